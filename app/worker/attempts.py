"""Retrying a job with back-off, within its time limit."""

import logging
import time
from collections.abc import Callable

from app.services import jobs
from app.worker.job_process import Attempt, JobProcess

TRIES = 3
LONGEST_PAUSE = 30
LONGEST_TICK = 5.0
logger = logging.getLogger(__name__)


class WorkingTime:
    """Counts the seconds for which the computer was awake. Read it every second or so."""

    def __init__(self) -> None:
        self._seconds, self._last_read = 0.0, time.monotonic()

    def read(self) -> float:
        # On Windows even the monotonic clock runs during sleep, which shows here as one long gap.
        moment = time.monotonic()
        self._seconds += min(moment - self._last_read, LONGEST_TICK)
        self._last_read = moment
        return self._seconds


def run_with_retries(job_process: JobProcess, job_id: str, wanted: Callable[[], bool]) -> str | None:
    """Try a job until it ends or is no longer wanted. Returns the reason for giving up, if it comes to that.

    A crash may be the job's own doing, so it gets few tries. A full disk or a missing database is waited out.
    """
    worked = WorkingTime()

    def may_go_on() -> bool:
        return worked.read() < jobs.TIME_LIMIT.total_seconds() and wanted()

    crashes, pause, reason = 0, 1, jobs.OUT_OF_TIME
    while may_go_on():
        attempt = job_process.run(job_id, may_go_on)
        if attempt is Attempt.ENDED:
            return None
        if attempt is Attempt.LOST_DATABASE:
            reason = jobs.NO_DATABASE
        elif may_go_on():
            logger.warning("Job %s was interrupted", job_id)
            crashes += 1
            if crashes == TRIES:
                return jobs.GAVE_UP
        resume_at = worked.read() + pause
        while worked.read() < resume_at and may_go_on():
            time.sleep(0.25)
        pause = min(2 * pause, LONGEST_PAUSE)
    return reason if wanted() else None
