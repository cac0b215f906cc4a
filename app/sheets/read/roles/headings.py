"""What the names of sheets, or the headings between rows, stand for."""

import re

from app.sheets.read import structure, words
from app.sheets.read.answers import ColumnRole
from app.sheets.read.headers import read_header
from app.sheets.read.journal import Journal, quoted
from app.sheets.read.roles.asking import ask_role
from app.sheets.read.roles.uses import FACTOR_ROLES, Use, fields_of


def settle_headings(uses: list[Use], journal: Journal) -> None:
    """Give a role to those whose words gave none."""
    for use in uses:
        if use.role is not None:
            continue
        names = list(use.field.counts)
        factors = fields_of(uses, *FACTOR_ROLES)
        is_plain = all(words.names(name.rstrip("0123456789() "), "default_sheet") for name in names)
        is_set = all(words.substances_in(name) or words.has(name, "setting", "control") for name in names)
        if (not use.field.is_numeric and not any(map(structure.varies, factors))) or (
            is_set and not structure.determine(factors, [use.field])
        ):
            use.take("category", "it tells the treatments apart")
        elif structure.determine(factors, [use.field]) and (is_plain or is_set):
            use.take("ignore", "the settings already tell these groups apart")
        else:
            is_named = (
                all(len(name.split()) <= 4 and not read_header(name).is_familiar for name in names)
                and not any(words.has(name, "occasion") for name in names)
                and not _are_numbered(names)
                and not use.field.has_unheaded_rows
                and not use.field.is_numeric
            )
            default: ColumnRole | None = "round" if is_plain else "given" if is_named else None
            roles: tuple[ColumnRole, ...] = ("given", "factor", "vessel", "round", "scoring", "block", "ignore")
            ask_role(
                use, journal, "round", default, roles, f"The results come in groups: {quoted(names)}. What are they?"
            )
            if default and use.role == default:
                kind = "rounds of one trial" if is_plain else "genotypes or the like, each with an answer of its own"
                journal.note(f"{quoted(names)} are taken as {kind}.")


def _are_numbered(names: list[str]) -> bool:
    """One unknown word with several numbers, as in "Woche 2" and "Woche 6", may be anything."""
    stems = {re.sub(r"\s?(?<!\d)\d+$", "", name) for name in names}
    return len(stems) == 1 and len(min(stems)) > 3
