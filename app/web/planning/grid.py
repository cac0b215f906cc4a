"""The boxes of a round's grid: what each holds, and reading what was typed in them."""

from dataclasses import dataclass
from typing import Any

from app.lab.trial import Measurement, Response
from app.lab.trial.typed_results import parse_result
from app.services.conflicts import Clash, Seen, as_text, label_of
from app.services.planning.planned import Planned
from app.services.planning.scoring import LOST, NOTE, Entries, grid_fields
from app.web.forms import Typed
from app.web.versions import seen_in, value_in


@dataclass(frozen=True)
class Box:
    name: str
    code: str
    field: str
    """A response's name, LOST or NOTE."""
    response: Response | None
    value: Any

    @property
    def label(self) -> str:
        return label_of(self.code, self.field)

    @property
    def text(self) -> str:
        return box_text(self.value)

    @property
    def version(self) -> str:
        return as_text(self.value)


def box_text(value: Measurement | str | None) -> str:
    return value.as_typed() if isinstance(value, Measurement) else value or ""


def boxes(planned: Planned) -> dict[str, Box]:
    """The grid's boxes, by name. A result's goes by its response's key, so a value that waits can't change columns."""
    keys = [f"r{int(record.key[1:]) - 1}" for record in planned.round.experiment.responses]
    columns: list[tuple[str, str, Response | None]] = [
        (key, response.name, response) for key, response in zip(keys, planned.columns.responses, strict=True)
    ]
    columns += [("lost", LOST, None), ("note", NOTE, None)]
    fields = grid_fields(planned)
    every = (
        Box(f"v{vessel.position}-{suffix}", vessel.code, field, response, fields[vessel.code].get(field))
        for vessel in planned.vessels
        for suffix, field, response in columns
    )
    return {box.name: box for box in every}


def read_entries(typed: Typed, grid: dict[str, Box]) -> tuple[Entries, Seen]:
    """The boxes that were changed, and what their sender had seen in them. A wrong box leaves an error."""
    whole = seen_in(typed)
    entries: Entries = {}
    seen: Seen = {}
    for box in (box for box in grid.values() if box.name in typed):
        if whole is not None:
            seen[box.label] = whole.get(box.label, "")
        else:  # grid.js sends a few boxes, each with its own version.
            seen[box.label] = typed.raw(f"{box.name}-was") if f"{box.name}-was" in typed else box.version
        with typed.catching(box.name):
            text = " ".join(typed.text(box.name).split())
            if text != (value_in(seen, box.label) if box.response else seen[box.label]):
                entries.setdefault(box.code, {})[box.field] = _value(typed, box, text, seen)
    return entries, seen


def _value(typed: Typed, box: Box, text: str, seen: Seen) -> Measurement | str | None:
    if box.response is None:
        return text
    if not text:
        return None
    total = (value_in(seen, box.label) or "").partition("/")[2] or typed.text(f"{box.name}-out-of")
    out_of = float(total) if total.replace(".", "", 1).isdecimal() else None
    return parse_result(text, box.response, f"Vessel {box.code}, {box.field}", out_of)


def clashing(grid: dict[str, Box], clashes: list[Clash]) -> dict[str, Clash]:
    """The clashes, by the name of their box."""
    by_label = {clash.label: clash for clash in clashes}
    return {box.name: by_label[box.label] for box in grid.values() if box.label in by_label}
