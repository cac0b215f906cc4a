"""The scoring sheet of a round: a row for each vessel, in shelf order."""

from collections.abc import Sequence

from app.lab.planning.vessels import BLOCK, Vessel
from app.lab.trial import Trial
from app.sheets.legend import LOST
from app.sheets.write.trial_files import OutColumn, block_name, factor_columns, uniquely_named, with_legend

VESSEL, TREATMENT, NOTES, SHEET_OF = "Vessel", "Treatment", "Notes", "Sheet of"


def scoring_sheet(columns: Trial, vessels: Sequence[Vessel], title: str, token: str) -> bytes:
    """The round's title and token stand in every row and in the legend, so that they survive most edits."""
    empty, identity = [None] * len(vessels), f"{title} [{token}]"
    blocks = [OutColumn(BLOCK, "block", [vessel.block for vessel in vessels])] if vessels[0].block else []
    blocks += [OutColumn(block_name(name), "block", empty) for name in columns.blocks if name != BLOCK]
    sheet = [
        OutColumn(VESSEL, "vessel", [vessel.code for vessel in vessels]),
        *blocks,
        OutColumn(TREATMENT, "ignore", [vessel.treatment for vessel in vessels]),
        *factor_columns(columns, [vessel.settings for vessel in vessels]),
        *(OutColumn(response.name, "response", empty, response) for response in columns.responses),
        OutColumn(LOST, "ignore", empty),
        OutColumn(NOTES, "ignore", empty),
        OutColumn(SHEET_OF, "ignore", [identity] * len(vessels)),
    ]
    return with_legend(uniquely_named(sheet), footnote=identity)
