"""Which rows share a vessel, and so are not independent."""

from collections.abc import Sequence

from app.sheets.read import structure, words
from app.sheets.read.journal import Journal
from app.sheets.read.roles.uses import FACTOR_ROLES, Use, fields_of
from app.sheets.read.table import Field


def labels(fields: Sequence[Field], rows: int) -> list[str]:
    """One label for each row, from any number of columns."""
    fields = [field.recoded(dict.fromkeys(field.texts_of("dash"), "")) for field in fields]
    if len(fields) == 1:
        return list(fields[0].cells)
    joined = (" / ".join(cells) if any(cells) else "" for cells in zip(*(f.cells for f in fields), strict=True))
    return list(joined) or [""] * rows


def vessel_names(uses: list[Use], rows: int, journal: Journal) -> list[str]:
    _find_explants(uses, journal)
    fields = fields_of(uses, "vessel")
    if not fields:
        return [""] * rows
    # A jar whose number is never used again needs no replicate number before it.
    fields = next(([field] for field in fields if structure.determine([field], fields)), fields)
    own = labels(fields, rows)
    # "Jar 1" on two sheets is two jars.
    groups = [use.field for use in uses if use.role == "ignore" and use.field.is_heading]
    full = labels(groups + fields, rows) if groups else own
    return [name if label else "" for name, label in zip(full, own, strict=True)]


def _find_explants(uses: list[Use], journal: Journal) -> None:
    """In "Rep, Jar" each jar is a vessel. In "Jar, Rep" the replicates are explants that share the jar."""
    numbered = [use for use in uses if use.role == "vessel"]
    jars = [use for use in numbered if words.has(use.name, "vessel")] or numbered[:1]
    if not jars:
        return
    treatment = fields_of(uses, *FACTOR_ROLES, "round", "block")
    for use in numbered[numbered.index(jars[0]) + 1 :]:
        if use in jars or use.is_fixed or structure.determine([*treatment, jars[0].field], [use.field]):
            continue
        question = f'Do rows with the same "{jars[0].name}" and a different "{use.name}" share a vessel?'
        replies = "Yes, they are explants in one vessel", "No, each is a vessel of its own"
        if journal.confirm(f"within:{use.name}", question, *replies, default="yes"):
            use.take("explant", f'it numbers the explants in each "{jars[0].name}"')
