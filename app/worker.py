"""Runs queued jobs. Each queue has a child process that does the work, so that a job can be stopped or can crash."""

import multiprocessing
import os
import socket
import threading
import time
from collections.abc import Callable
from itertools import count
from multiprocessing.process import BaseProcess
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout

from app.settings import Installation

# DBOS strands interrupted jobs whenever this changes, and by default it changes with the source.
APPLICATION_VERSION = "1"
GRACE_SECONDS = 1.0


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

    follower = threading.Thread(target=follow_parent, daemon=True)
    follower.start()
    try:
        target(*arguments)
    except (KeyboardInterrupt, EOFError):
        # Ctrl-C reaches every process at once. Going last keeps the parent from taking it for a crash.
        while True:
            time.sleep(1)


def _compute(installation: Installation, pipe: Any) -> None:
    # The default model imports this when it first trains. Doing so now spares the first job the wait.
    import scipy.optimize  # noqa: F401

    from app.services import computing
    from app.services.workspace import Workspace

    workspace = Workspace(installation)
    while True:
        computing.run(workspace, pipe.recv())
        pipe.send(True)


class Computer:
    """A child process that stays ready between jobs."""

    def __init__(self, installation: Installation) -> None:
        self._installation = installation
        self._process: BaseProcess | None = None

    def start(self) -> None:
        if self._process is None or not self._process.is_alive():
            self._pipe, theirs = multiprocessing.Pipe()
            self._process = spawn(_compute, self._installation, theirs)
            theirs.close()

    def run(self, job_id: str, wanted: Callable[[], bool]) -> None:
        """Return when the job has ended, has crashed its process, or has been stopped."""
        self.start()
        assert self._process is not None
        try:
            self._pipe.send(job_id)
            while not self._pipe.poll(0.25):
                # A cancelled job stops by itself at its next report, which saves starting a new process.
                if not wanted() and not self._pipe.poll(GRACE_SECONDS):
                    raise EOFError
            self._pipe.recv()
        except (EOFError, OSError):
            self._process.kill()
            self._process.join()
            self.start()


def _claim_name(installation: Installation) -> tuple[str, BaseFileLock]:
    """The first name that no live worker holds. A restarted worker gets its old name, and its unfinished job."""
    for number in count(1):
        lock = FileLock(installation.data / f"worker-{number}.lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            continue
        return f"{socket.gethostname()}-{number}" if installation.database_url else f"worker-{number}", lock
    raise AssertionError


def work(installation: Installation) -> None:
    """Take jobs until the process is stopped."""
    computers = {"answers": Computer(installation), "comparisons": Computer(installation)}
    computers["answers"].start()

    from dbos import DBOS, DBOSPortableJSONSerializer

    from app.services import jobs
    from app.services.workspace import Workspace

    workspace = Workspace(installation)
    name, _held = _claim_name(installation)

    @DBOS.step()
    def compute(job_id: str, queue: str) -> None:
        def wanted() -> bool:
            state = DBOS.get_workflow_status(job_id)
            return jobs.is_wanted(workspace, job_id) and not (state and state.status == "CANCELLED")

        if wanted():
            computers[queue].run(job_id, wanted)
            # This changes nothing unless the job was left unfinished.
            jobs.fail(workspace, job_id, "The work stopped early, perhaps for lack of memory. Your data is safe.")

    @DBOS.workflow(name=jobs.WORKFLOW, max_recovery_attempts=2)
    def run_job(job_id: str, queue: str) -> None:
        compute(job_id, queue)

    DBOS(
        config={
            "name": "explant",
            "system_database_url": workspace.url,
            "run_migrations": False,
            "application_version": APPLICATION_VERSION,
            "executor_id": name,
            "serializer": DBOSPortableJSONSerializer(),
            "log_level": "WARNING",
        }
    )
    DBOS.launch()
    DBOS.register_queue("answers", worker_concurrency=1, polling_interval_sec=0.1)
    DBOS.register_queue("comparisons", worker_concurrency=1, polling_interval_sec=0.5)
    while True:
        time.sleep(1)
