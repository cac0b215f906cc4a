"""Calling a function in a child process whose time and memory are capped.

What users send is parsed this way, so that no file can hold the web process. A child is kept for the next call, and
each call has one to itself. The caps are kept by watching, since Windows and macOS enforce no memory limit.
"""

import atexit
import faulthandler
import os
import pickle
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, TypeVarTuple

import psutil

from app.errors import UserError
from app.tuning import tune_process

MEMORY = 1024**3
MOST_AT_ONCE = 6
MOST_IDLE = 2
# Python seldom gives memory back, so a child that has grown is not kept.
LARGEST_IDLE = 300 * 1024**2
WATCH_SECONDS = 0.02

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")


class CapExceededError(Exception):
    """The child ran out of time or memory, or crashed."""


class ChildError(Exception):
    """The function raised something other than a user's error. The text is its traceback."""


class _Child:
    def __init__(self) -> None:
        # It imports from where this process does. Rust's backtrace can hang when memory is short.
        paths = os.pathsep.join([str(Path(__file__).parents[1]), *filter(None, sys.path)])
        environment = os.environ | {"PYTHONPATH": paths, "RUST_BACKTRACE": "0"}
        command = [sys.executable, "-P", "-c", f"import {__name__}; {__name__}.serve()"]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
        assert self._process.stdin
        assert self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout
        # On Windows, the process that was started may be only a launcher, so the child says which it is.
        self._interpreter = psutil.Process(pickle.load(self._replies))

    def call(self, function: Callable[..., Any], arguments: tuple[Any, ...], seconds: float) -> Any:
        """The function's result, or the error that it raised."""
        answered = threading.Event()
        watcher = threading.Thread(target=self._watch, args=(answered, time.monotonic() + seconds), daemon=True)
        watcher.start()
        try:
            # Pickle goes through a pipe in small frames, between which other threads run.
            pickle.dump((function, arguments, seconds), self._requests)
            self._requests.flush()
            return pickle.load(self._replies)
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            raise CapExceededError from error
        finally:
            answered.set()
            watcher.join()

    def _watch(self, answered: threading.Event, deadline: float) -> None:
        while not answered.wait(WATCH_SECONDS):
            if time.monotonic() > deadline or not self.is_within(MEMORY):
                self._kill()
                return

    def is_within(self, memory: int) -> bool:
        """Whether it is alive, and uses no more than this."""
        try:
            return self._process.poll() is None and self._interpreter.memory_info().rss <= memory
        except psutil.Error:
            return False

    def _kill(self) -> None:
        with suppress(psutil.Error):
            self._interpreter.kill()
        self._process.wait()

    def stop(self) -> None:
        self._kill()
        for pipe in (self._requests, self._replies):
            with suppress(OSError):
                pipe.close()


_idle: list[_Child] = []
_idle_lock = threading.Lock()
_places = threading.BoundedSemaphore(MOST_AT_ONCE)


def call(function: Callable[[*Arguments], Result], *arguments: *Arguments, seconds: float) -> Result:
    """What a module's function returns, or the user's error that it raises. Both travel by pickle."""
    # Waiting for long would use up the threads that serve other pages.
    if not _places.acquire(timeout=5):
        raise UserError("Explant is busy reading other files.", "Try again in a minute.")
    try:
        child = _take_child()
        try:
            outcome: Result | UserError | ChildError = child.call(function, arguments, seconds)
        except BaseException:
            child.stop()
            raise
        _keep_or_stop(child)
    finally:
        _places.release()
    if isinstance(outcome, UserError | ChildError):
        raise outcome
    return outcome


def _take_child() -> _Child:
    with _idle_lock:
        while _idle:
            child = _idle.pop()
            if child.is_within(LARGEST_IDLE):
                return child
            child.stop()
    return _Child()


def _keep_or_stop(child: _Child) -> None:
    with _idle_lock:
        if len(_idle) < MOST_IDLE and child.is_within(LARGEST_IDLE):
            _idle.append(child)
            return
    child.stop()


@atexit.register
def _stop_idle() -> None:
    while _idle:
        _idle.pop().stop()


def serve() -> None:
    """The child's side: answer calls until the parent closes the pipe, as it does however it ends."""
    tune_process()
    # Whatever a library prints must stay out of the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    # Ctrl-C reaches every process at once.
    with suppress(EOFError, OSError, KeyboardInterrupt):
        pickle.dump(os.getpid(), replies)
        while True:
            replies.flush()
            pickle.dump(_answer(*pickle.load(sys.stdin.buffer)), replies)
    os._exit(0)


def _answer(function: Callable[..., Any], arguments: tuple[Any, ...], seconds: float) -> Any:
    # This ends a child whose parent is no longer there to watch it, even in the middle of a regular expression.
    faulthandler.dump_traceback_later(seconds + 5, exit=True, file=2)
    try:
        return function(*arguments)
    except UserError as error:
        return error
    except Exception:
        return ChildError(traceback.format_exc())
    finally:
        faulthandler.cancel_dump_traceback_later()
