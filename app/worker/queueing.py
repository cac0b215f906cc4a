"""The worker's side of the DBOS queue."""

import logging
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from uuid import uuid4

from dbos import DBOS, DBOSPortableJSONSerializer
from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy.exc import OperationalError

from app.services import jobs
from app.services.jobs.heartbeats import Pulse
from app.services.workspace import Workspace
from app.settings import Installation
from app.worker.attempts import TRIES, see_through
from app.worker.computer import Computer

# DBOS strands interrupted jobs whenever this changes, and by default it changes with the source.
APPLICATION_VERSION = "1"
logger = logging.getLogger(__name__)


def _claim_name(installation: Installation) -> tuple[str, BaseFileLock]:
    """The first name that no live worker holds. A restarted worker gets its old name, and with it its old job."""
    for number in count(1):
        lock, file = FileLock(installation.data / f"worker-{number}.lock"), installation.data / f"worker-{number}.name"
        try:
            lock.acquire(blocking=False)
        except Timeout:
            continue
        if not file.exists() or not file.read_text():
            file.write_text(uuid4().hex)
        return file.read_text(), lock
    raise AssertionError


def _is_wanted(workspace: Workspace, job_id: str, worker: str) -> bool:
    """Waits out a database that is restarting."""
    while True:
        try:
            state = DBOS.get_workflow_status(job_id)
            ours = state is not None and state.status == "PENDING" and state.executor_id == worker
            return ours and jobs.is_active(workspace, job_id)
        except OperationalError:
            time.sleep(1)


class Holdings:
    """The jobs that this worker is really working on.

    When the queue can't write, as on a full disk, it drops a job and still lists it as this worker's.
    """

    def __init__(self, worker: str) -> None:
        self._worker = worker
        self._held: set[str] = set()
        self._idle: set[str] = set()

    @contextmanager
    def holding(self, job_id: str) -> Iterator[None]:
        self._held.add(job_id)
        try:
            yield
        finally:
            self._held.discard(job_id)

    def requeue_dropped(self) -> None:
        """A job must be idle at two calls in a row, since at one it may be only starting or ending."""
        ours = DBOS.list_workflows(status="PENDING", executor_id=self._worker, load_input=False, load_output=False)
        queues = {state.workflow_id: state.queue_name for state in ours}
        idle_before, self._idle = self._idle, queues.keys() - self._held
        for job_id in idle_before & self._idle:
            DBOS.resume_workflow(job_id, queue_name=queues[job_id])


def take_jobs(installation: Installation, computers: Mapping[str, Computer]) -> None:
    workspace = Workspace(installation)
    name, _held = _claim_name(installation)
    pulse = Pulse(workspace, name)
    pulse.beat()
    holdings = Holdings(name)

    @DBOS.step()
    def compute(job_id: str, queue: str) -> None:
        with holdings.holding(job_id):
            reason = see_through(computers[queue], job_id, lambda: _is_wanted(workspace, job_id, name))
            if reason:
                jobs.fail(workspace, job_id, reason)

    @DBOS.workflow(name=jobs.WORKFLOW, max_recovery_attempts=TRIES - 1)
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
        time.sleep(installation.worker_timeout / 5)
        try:
            for dead in pulse.beat():
                logger.warning("Worker %s is silent, so its jobs go back in the queue", dead)
                DBOS.recover_workflows([dead])
                pulse.forget(dead)
            holdings.requeue_dropped()
            jobs.sweep(workspace)
        except OperationalError as error:
            logger.warning("The database can't be written to: %s", error.orig)
