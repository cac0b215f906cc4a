"""A round's pack as a workbook. The scoring sheet is a file of its own, so that it can be uploaded as it is."""

from collections.abc import Iterator, Sequence

from app.lab.recipes.measures import Measure, volume
from app.lab.recipes.pack import Pack, additions
from app.lab.recipes.recipe import HAZARDS_NOTE
from app.lab.recipes.steps import Step
from app.lab.text.words import counted
from app.sheets.write.tables import Cell, Table, as_xlsx

_AMOUNT = ("Amount", "Unit", "Of", "Which is")


def pack_xlsx(pack: Pack, title: str, blind: bool = False) -> bytes:
    """With `blind`, only the Treatments sheet says which vessel has which treatment."""
    about = [title, f"{counted(len(pack.vessels), 'vessel')} of {volume(pack.ml_each)}" if pack.media else ""]
    hazards = [f"{name}: {hazard}" for name, hazard in pack.hazards.items()]
    media = [row for each in pack.media for row in _steps(each.name, each.batch.steps())]
    soaking = [(f"Treatment {t.number}", t.sterilisation) for t in pack.treatments if t.sterilisation]
    sheets = {
        "Read first": Table(
            ["Pack"], [[line] for line in (*about, *pack.cautions, *pack.notes, *hazards, HAZARDS_NOTE) if line]
        ),
        "Treatments": Table(
            ["Treatment", "Settings", "Medium", "Conditions", "Vessels"],
            [[t.number, t.title, t.medium, t.conditions_text, ", ".join(t.codes)] for t in pack.treatments],
        ),
        "Chemicals": Table(_AMOUNT, [_amount(each) for each in pack.totals]),
        "Stocks": Table(["Stock", "How to make it"], [[each.makes.name, each.text] for each in pack.preparations]),
        "Common mix": Table(["Batch", "Step", "Do", *_AMOUNT], list(_steps("Common mix", pack.common_steps))),
        "Additions": _additions(pack),
        "Each medium": Table(["Medium", "Step", "Do", *_AMOUNT], media),
        "Sterilisation": Table(
            ["Treatment", "Step", "Do", *_AMOUNT], [row for name, each in soaking for row in _steps(name, each.steps())]
        ),
        "Labels": _labels(pack, title, blind),
        "Layout": _layout(pack, blind),
    }
    return as_xlsx({name: table for name, table in sheets.items() if table.rows})


def _labels(pack: Pack, title: str, blind: bool) -> Table:
    if blind:  # In the shelf's order, since the treatments' order would give them away.
        return Table(["Vessel", "Round"], [[vessel.code, title] for vessel in pack.vessels])
    rows: list[list[Cell]] = [[code, t.number, t.medium, title] for t in pack.treatments for code in t.codes]
    return Table(["Vessel", "Treatment", "Medium", "Round"], rows)


def _layout(pack: Pack, blind: bool) -> Table:
    if blind:
        return Table(["Position", "Block", "Vessel"], [[v.position, v.block, v.code] for v in pack.vessels])
    rows: list[list[Cell]] = [[v.position, v.block, v.code, v.treatment] for v in pack.vessels]
    return Table(["Position", "Block", "Vessel", "Treatment"], rows)


def _amount(measure: Measure) -> list[Cell]:
    figure, unit = measure.text.split()
    return [float(figure), unit, measure.source.name, measure.source.detail]


def _steps(name: str, steps: Sequence[Step]) -> Iterator[list[Cell]]:
    for index, step in enumerate(steps, 1):
        yield [name, index, step.text]
        yield from ([name, index, each.hint, *_amount(each)] for each in step.measures)


def _additions(pack: Pack) -> Table:
    """With a unit in each cell, since one row can run from µL to mL."""
    rows = [[row.stage, row.name, *row.cells] for row in additions(pack.media)]
    return Table(["When", "What", *(each.name for each in pack.media)], rows)
