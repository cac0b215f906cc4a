"""Runs queued jobs. Any number of workers, on any machines, share the queue."""

from app.settings import Installation
from app.worker.computer import Computer
from app.worker.processes import spawn, start_logging

__all__ = ["spawn", "start_logging", "work"]


def work(installation: Installation, log_level: int) -> None:
    """Take jobs until the process is stopped."""
    start_logging(log_level)
    computers = {queue: Computer(installation, log_level) for queue in ("answers", "comparisons")}
    # Started before the queue's library is imported, so that the two load side by side.
    computers["answers"].start()

    from app.worker.queueing import take_jobs

    take_jobs(installation, computers)
