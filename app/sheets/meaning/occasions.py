"""Columns of weeks or dates, and the names of sheets: when or where, rather than what."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from app.sheets import structure, words
from app.sheets.answers import Role
from app.sheets.headers import read_header
from app.sheets.journal import Journal, quoted
from app.sheets.meaning.asking import ask_role
from app.sheets.meaning.uses import FACTOR_ROLES, UNVARIED, Use, fields_of
from app.sheets.table import UNHEADED, Field


def settle_time(use: Use, uses: list[Use], journal: Journal, is_date: bool) -> None:
    """Weeks or dates are scorings where the same cultures recur, and blocks where they don't."""
    field = use.field
    treatment = fields_of(uses, *FACTOR_ROLES, "round", "block")
    cultures = fields_of(uses, "vessel", "explant")
    recurs = structure.combinations([*treatment, *cultures, field]) >= 1.3 * structure.combinations(
        treatment + cultures
    )
    roles: tuple[Role, ...] = ("scoring", "block", "factor", "response", "ignore")
    says_so = words.has(field.name, "scoring")
    if len(field.counts) == 1:
        use.take("scoring" if says_so or not is_date else "ignore", UNVARIED)
    elif is_date and words.has(field.name, "start") and not says_so:
        use.take("block", "it is the date of setting up")
    elif fields_of(uses, "scoring"):
        use.take("ignore", "another column says when the cultures were scored")
    elif not is_date and not any(len(other.counts) > 1 for other in fields_of(uses, *FACTOR_ROLES)):
        use.take("factor", "it is all that tells the treatments apart")
    elif not is_date and not (structure.is_designed(field) or says_so or (recurs and cultures)):
        ask_role(use, journal, "response", roles=roles)
    elif recurs and not is_date and not says_so and _may_be_set(field, uses):
        # Days of darkness or of cold are set, and other cultures get each length.
        ask_role(use, journal, "scoring", roles=roles)
    elif recurs and not words.names(field.header.short, "time") and (cultures or says_so or not is_date):
        use.take("scoring", "the same cultures were scored more than once")
    elif is_date and not recurs and says_so:
        use.take("ignore", "each culture was scored once")
    elif is_date and not recurs:
        use.take("block", "it is allowed for, and never chosen")
    else:
        ask_role(use, journal, "scoring", roles=roles)


def settle_recurring(uses: list[Use]) -> None:
    """Weeks that pass within a vessel with a number of its own are scorings, whatever else their name says."""
    vessels = fields_of(uses, "vessel")
    for use in uses:
        if use.role == "factor" and vessels and not use.is_fixed and words.has(use.field.header.short, "period"):
            others = [field for field in fields_of(uses, *FACTOR_ROLES) if field is not use.field]
            is_own = any(map(structure.varies, others)) and structure.determine(vessels, others)
            if is_own and not structure.determine(vessels, [use.field]):
                use.take("scoring", "the same cultures were scored more than once")


def _may_be_set(field: Field, uses: list[Use]) -> bool:
    """Whether each length of time may have had other cultures. The same ones keep their numbers, and only grow."""
    treatment = fields_of(uses, *FACTOR_ROLES, "round", "block")
    cultures = fields_of(uses, "vessel", "explant")
    if cultures and structure.determine(cultures, treatment):
        return False
    keys = list(zip(*(other.levels for other in treatment + cultures), strict=True))
    trends = [_trend(result, field, keys) for result in fields_of(uses, "response")]
    # A few falls are miscounts.
    grows = any(rises > 9 * falls for rises, falls in trends)
    if words.names(field.name, "span"):
        return not (cultures and grows)
    return not grows and any(min(trend) > 2 for trend in trends)


def _trend(result: Field, times: Field, keys: Sequence[object]) -> tuple[int, int]:
    """How often a culture's result rises, and how often it falls."""
    histories: dict[object, dict[float, float]] = defaultdict(lambda: defaultdict(float))
    for key, time, value in zip(keys, times.levels, result.levels, strict=True):
        if isinstance(time, float) and isinstance(value, float):
            histories[key][time] += value
    steps = [b - a for history in histories.values() for (_, a), (_, b) in pairwise(sorted(history.items()))]
    return sum(step > 0 for step in steps), sum(step < 0 for step in steps)


def settle_headings(uses: list[Use], journal: Journal) -> None:
    """The names of sheets, or headings between rows, whose words gave no role."""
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
                and UNHEADED not in names
                and not use.field.is_numeric
            )
            default: Role | None = "round" if is_plain else "given" if is_named else None
            roles: tuple[Role, ...] = ("given", "factor", "vessel", "round", "scoring", "block", "ignore")
            ask_role(
                use, journal, "round", default, roles, f"The results come in groups: {quoted(names)}. What are they?"
            )
            if default and use.role == default:
                kind = "rounds of one trial" if is_plain else "genotypes or the like, each with an answer of its own"
                journal.note(f"{quoted(names)} are taken as {kind}.")


def _are_numbered(names: list[str]) -> bool:
    """One unknown word with several numbers, as in "Woche 2" and "Woche 6", may be anything."""
    stems = {re.sub(r"\s*\d+$", "", name) for name in names}
    return len(stems) == 1 and len(min(stems)) > 3
