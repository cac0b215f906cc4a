"""The child process whose time and memory are capped."""

import os
import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from app import capped
from app.errors import UserError
from app.lab.text.words import parse_number


def test_a_child_answers_and_is_used_again():
    first = capped.call(os.getpid, seconds=60)
    assert first != os.getpid()
    assert capped.call(print, "noise on its standard output", seconds=60) is None
    assert capped.call(os.getpid, seconds=60) == first


def test_errors_come_back():
    with pytest.raises(UserError, match='Dose: "x" is not a number'):
        capped.call(parse_number, "x", "Dose", seconds=60)
    with pytest.raises(capped.ChildError, match="ZeroDivisionError"):
        capped.call(divmod, 1, 0, seconds=60)


@pytest.mark.slow
def test_a_child_is_stopped_at_its_time_even_inside_a_regular_expression():
    with pytest.raises(capped.CapExceededError):
        capped.call(re.findall, "(a+)+b", "a" * 99, seconds=0.2)
    assert capped.call(abs, -1, seconds=60) == 1


def hoard():
    held = b"x" * 150 * 2**20
    time.sleep(5)
    return len(held)


def test_a_child_is_stopped_at_its_memory(monkeypatch):
    monkeypatch.setattr(capped, "MEMORY", 100 * 2**20)
    with pytest.raises(capped.CapExceededError):
        capped.call(hoard, seconds=60)


def test_a_crash_is_survived():
    with pytest.raises(capped.CapExceededError):
        capped.call(os._exit, 1, seconds=60)


def meet(own, other):
    own.touch()
    while not other.exists():
        time.sleep(0.01)
    return own.name


def test_a_call_does_not_wait_for_another_to_end(tmp_path):
    a, b = tmp_path / "a", tmp_path / "b"
    with ThreadPoolExecutor() as threads:
        first = threads.submit(capped.call, meet, a, b, seconds=60)
        assert (capped.call(meet, b, a, seconds=60), first.result()) == ("b", "a")
