"""The benchmarks still run. Nothing here is judged by its time."""

from importlib import import_module
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[1] / "benchmarks"


@pytest.fixture(autouse=True)
def on_the_path(monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)
    monkeypatch.delenv("EXPLANT_DATABASE_URL", raising=False)


@pytest.mark.parametrize("name", ["accuracy", "campaigns", "load", "optimizers", "reading", "speed"])
def test_each_part_can_be_imported(name):
    assert Path(import_module(name).__file__).parent == FOLDER


@pytest.mark.slow
def test_one_journey_on_a_real_server_visits_every_route(tmp_path):
    pages = import_module("pages")
    with pages.server(tmp_path) as client:
        assert pages.missed(pages.every_route(client, tmp_path, pages.SIZES[:1])) == []
