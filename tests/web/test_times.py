"""Times are stored in UTC, and shown in the lab's zone."""

import os
import time
from datetime import UTC, datetime

import pytest

from app.web.pages import templates


@pytest.mark.skipif(os.name == "nt", reason="Windows can't change a process's time zone")
@pytest.mark.parametrize(
    ("zone", "shown"),
    [
        ("IST-5:30", "2 Mar 2026, 03:30; 2 Mar 2026"),
        ("BRT3", "1 Mar 2026, 19:00; 1 Mar 2026"),
        ("UTC0", "1 Mar 2026, 22:00 UTC; 1 Mar 2026"),
        ("Mistyped/Zone", "1 Mar 2026, 22:00 UTC; 1 Mar 2026"),
    ],
)
def test_times_and_dates_are_in_the_labs_zone_and_utc_is_marked(monkeypatch, zone, shown):
    template = templates.from_string("{{ when | moment }}; {{ when.astimezone() | day }}")
    with monkeypatch.context() as patch:
        patch.setenv("TZ", zone)
        time.tzset()
        text = template.render(when=datetime(2026, 3, 1, 22, tzinfo=UTC))
    time.tzset()
    assert text == shown
