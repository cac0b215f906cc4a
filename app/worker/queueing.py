"""The worker's side of the DBOS queue."""

import logging
import time
from collections.abc import Mapping
from itertools import count
from uuid import uuid4

from dbos import DBOS, DBOSPortableJSONSerializer
from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy.exc import OperationalError

from app.services import jobs
from app.services.heartbeats import Pulse
from app.services.workspace import Workspace
from app.settings import Installation
from app.worker.computer import Computer

# DBOS strands interrupted jobs whenever this changes, and by default it changes with the source.
APPLICATION_VERSION = "1"
TRIES = 3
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


def take_jobs(installation: Installation, computers: Mapping[str, Computer]) -> None:
    workspace = Workspace(installation)
    name, _held = _claim_name(installation)
    pulse = Pulse(workspace, name)
    pulse.beat()

    @DBOS.step()
    def compute(job_id: str, queue: str) -> None:
        def wanted() -> bool:
            return _is_wanted(workspace, job_id, name)

        for attempt in range(TRIES):
            time.sleep(attempt)
            if not wanted() or computers[queue].run(job_id, wanted):
                return
            logger.warning("Job %s was interrupted", job_id)
        if wanted():
            jobs.fail(workspace, job_id, jobs.GAVE_UP)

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
            jobs.sweep(workspace)
        except OperationalError as error:
            logger.warning("The database can't be written to: %s", error.orig)
