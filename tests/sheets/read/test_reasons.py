"""The reader goes by typed facts, so that its wording can change without changing a reading."""

import pytest

from app.sheets.read.reasons import Reason
from tests.sheets.helpers import SAMPLES, reading, roles


@pytest.mark.parametrize("path", [path for path in SAMPLES if path.suffix == ".csv"], ids=lambda path: path.name)
def test_rewording_the_reasons_changes_no_reading(path, monkeypatch):
    before = reading(path)
    monkeypatch.setattr(Reason, "__str__", lambda _: "reworded")
    after = reading(path)
    assert (roles(after), after.trial, after.questions) == (roles(before), before.trial, before.questions)


def test_a_heading_that_reads_like_a_made_up_label_is_a_heading_like_any_other():
    def role_of_headings(first):
        rows = "0,1\n0,2\n1,4\n1,5\n"
        found = reading(f"BA (mg/L),Shoots\n{first}\n{rows}Gala\n{rows.replace('4', '6')}")
        return roles(found)["Heading"], found.ready

    assert role_of_headings("First rows") == role_of_headings("Early Fuji") == ("given", True)
