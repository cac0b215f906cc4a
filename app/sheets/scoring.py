"""The scoring sheet of a round: a row for each vessel, in shelf order."""

from collections.abc import Sequence

from app.lab.planning.vessels import BLOCK, Vessel, treatment_numbers
from app.lab.trial import Trial
from app.sheets.writing import _block_name, _Column, _factor_columns, _named, _with_legend

VESSEL, LOST = "Vessel", "Lost (cause)"


def scoring_sheet(columns: Trial, vessels: Sequence[Vessel], title: str) -> bytes:
    """Filled in wholly or partly, it reads back with no questions. Every row bears the round's `title`."""
    numbers, empty = treatment_numbers(vessels), [None] * len(vessels)
    blocks = {name: _Column(_block_name(name), "block", empty) for name in columns.blocks if name != BLOCK}
    if any(vessel.block for vessel in vessels):
        blocks[BLOCK] = _Column(BLOCK, "block", [vessel.block for vessel in vessels])
    return _with_legend(
        _named(
            [
                _Column(VESSEL, "vessel", [vessel.code for vessel in vessels]),
                *blocks.values(),
                _Column("Treatment", "ignore", [numbers[vessel.settings] for vessel in vessels]),
                *_factor_columns(columns, [vessel.settings for vessel in vessels]),
                *(_Column(response.name, "response", empty, response) for response in columns.responses),
                _Column(LOST, "ignore", empty),
                _Column("Notes", "ignore", empty),
                _Column("Sheet of", "ignore", [title] * len(vessels)),
            ]
        )
    )
