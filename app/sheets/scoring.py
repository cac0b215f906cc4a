"""The scoring sheet of a round: a row for each vessel, in shelf order."""

from collections.abc import Sequence
from dataclasses import replace

from app.lab.planning.vessels import BLOCK, Vessel
from app.lab.trial import Trial
from app.sheets.files.cells import Row, Workbook
from app.sheets.headers import with_unit
from app.sheets.writing import OutColumn, block_name, factor_columns, uniquely_named, with_legend

VESSEL, LOST = "Vessel", "Lost (cause)"


def scoring_sheet(columns: Trial, vessels: Sequence[Vessel], title: str) -> bytes:
    """Filled in wholly or partly, it reads back with no questions. Every row bears the round's `title`."""
    empty = [None] * len(vessels)
    blocks = {name: OutColumn(block_name(name), "block", empty) for name in columns.blocks if name != BLOCK}
    if any(vessel.block for vessel in vessels):
        blocks[BLOCK] = OutColumn(BLOCK, "block", [vessel.block for vessel in vessels])
    return with_legend(
        uniquely_named(
            [
                OutColumn(VESSEL, "vessel", [vessel.code for vessel in vessels]),
                *blocks.values(),
                OutColumn("Treatment", "ignore", [vessel.treatment for vessel in vessels]),
                *factor_columns(columns, [vessel.settings for vessel in vessels]),
                *(OutColumn(response.name, "response", empty, response) for response in columns.responses),
                OutColumn(LOST, "ignore", empty),
                OutColumn("Notes", "ignore", empty),
                OutColumn("Sheet of", "ignore", [title] * len(vessels)),
            ]
        )
    )


def causes_of_loss(workbook: Workbook) -> dict[str, str]:
    """Every vessel code in a scoring sheet, with the cause if it is lost. Any other sheet has none."""
    header, *rows = _own_rows(workbook)
    cells = (dict(zip(header, row, strict=False)) for row in rows)
    return {row[VESSEL]: row.get(LOST, "") for row in cells if row.get(VESSEL)}


def columns_then(workbook: Workbook, columns: Trial) -> Trial:
    """An experiment's columns without the factors that it has gained since this scoring sheet was written."""
    header, factors = _own_rows(workbook)[0], columns.factors
    while (
        header
        and len(factors) > 1
        and not {factors[-1].name, with_unit(factors[-1].name, factors[-1].unit)} & {*header}
    ):
        factors = factors[:-1]
    return replace(columns, factors=factors)


def _own_rows(workbook: Workbook) -> Sequence[Row]:
    return next((sheet.rows for sheet in workbook.sheets if sheet.rows and {VESSEL, LOST} <= {*sheet.rows[0]}), [()])
