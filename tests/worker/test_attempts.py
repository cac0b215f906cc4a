"""When a job is tried again and when it is given up, on a simulated clock."""

import pytest

from app.services import jobs
from app.worker import attempts
from app.worker.job_process import Attempt

HOUR = 3600


class Clock:
    now = 0.0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


class Work:
    """Stands for the child process. Each try is watched after each of `gaps` seconds, and ends as `outcome` says."""

    def __init__(self, clock, gaps, outcome=lambda: Attempt.ENDED):
        self.clock, self.gaps, self.outcome, self.tries = clock, gaps, outcome, 0

    def run(self, _, wanted):
        self.tries += 1
        for gap in self.gaps:
            self.clock.sleep(gap)
            if not wanted():
                return Attempt.INTERRUPTED
        return self.outcome()


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(attempts, "time", simulated := Clock())
    return simulated


def give_up_reason(work, wanted=lambda: True):
    return attempts.run_with_retries(work, "job", wanted)


def test_a_night_asleep_does_not_count_towards_the_time_limit(clock):
    work = Work(clock, [1] * HOUR + [12 * HOUR] + [1] * (HOUR - 60))
    assert (give_up_reason(work), work.tries) == (None, 1)


def test_two_hours_of_work_do(clock):
    assert give_up_reason(Work(clock, [1] * 3 * HOUR)) == jobs.OUT_OF_TIME
    assert clock.now == 2 * HOUR


@pytest.mark.parametrize(("outage", "reason"), [(10, None), (HOUR, None), (3 * HOUR, jobs.NO_DATABASE)])
def test_a_full_disk_is_waited_out_within_the_time_limit(clock, outage, reason):
    work = Work(clock, [1], lambda: Attempt.LOST_DATABASE if clock.now < outage else Attempt.ENDED)
    assert give_up_reason(work) == reason
    assert clock.now < min(outage, 2 * HOUR) + 35


def test_a_job_that_keeps_crashing_gets_three_tries(clock):
    work = Work(clock, [1], lambda: Attempt.INTERRUPTED)
    assert (give_up_reason(work), work.tries) == (jobs.GAVE_UP, 3)


def test_a_job_that_is_cancelled_while_it_waits_is_neither_tried_again_nor_failed(clock):
    work = Work(clock, [1], lambda: Attempt.LOST_DATABASE)
    assert (give_up_reason(work, lambda: clock.now < 1.5), work.tries) == (None, 1)
