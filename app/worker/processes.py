"""Child processes that end with their parent, on every system."""

import logging
import multiprocessing
import os
import threading
import time
from collections.abc import Callable
from multiprocessing.process import BaseProcess
from typing import Any

from app.tuning import tune_process


def start_logging(level: int) -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("app").setLevel(level)


def spawn(target: Callable[..., None], *arguments: Any) -> BaseProcess:
    """Start a process that ends when this one does, however this one ends."""
    process = multiprocessing.get_context("spawn").Process(target=_as_child, args=(target, *arguments))
    process.start()
    return process


def _as_child(target: Callable[..., None], *arguments: Any) -> None:
    def follow_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(0)

    tune_process()
    threading.Thread(target=follow_parent, daemon=True).start()
    try:
        target(*arguments)
    except (KeyboardInterrupt, EOFError):
        # Ctrl-C reaches every process at once. Going last keeps the parent from taking it for a crash.
        while True:
            time.sleep(1)
    except Exception:
        # A normal exit would wait for ever for this process's own children, which wait for it.
        logging.getLogger(__name__).exception("A worker's process failed")
        os._exit(1)
