"""Columns of weeks or dates: scorings, blocks, or a length of time that was set."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from app.sheets.read import structure, words
from app.sheets.read.answers import ColumnRole
from app.sheets.read.journal import Journal
from app.sheets.read.reasons import Reason
from app.sheets.read.roles.asking import ask_role
from app.sheets.read.roles.uses import FACTOR_ROLES, Use, fields_of
from app.sheets.read.table import Field, rows_of


def settle_time(use: Use, uses: list[Use], journal: Journal, is_date: bool) -> None:
    """Weeks or dates are scorings where the same cultures recur, and blocks where they don't."""
    field = use.field
    treatment = fields_of(uses, *FACTOR_ROLES, "round", "block")
    cultures = fields_of(uses, "vessel", "explant")
    recurs = structure.combinations([*treatment, *cultures, field]) >= 1.3 * structure.combinations(
        treatment + cultures
    )
    roles: tuple[ColumnRole, ...] = ("scoring", "block", "factor", "response", "ignore")
    says_so = words.has(field.name, "scoring")
    if len(field.counts) == 1:
        use.take("scoring" if says_so or not is_date else "ignore", Reason.UNVARIED)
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


def settle_subcultures(uses: list[Use]) -> None:
    """Subcultures that most treatments went through are scorings, so that the last one counts. Others are blocks."""
    treatment = fields_of(uses, *FACTOR_ROLES, "round")
    scorings = [use for use in uses if use.role == "scoring"]
    named = (use for use in uses if use.role == "block" and words.names(use.field.name, "subculture"))
    use = next((use for use in named if not use.is_fixed), None)
    if not (use and treatment) or use.field.counts.total() < len(use.field.cells):
        return
    if any(other.is_fixed or structure.varies(other.field) or not structure.varies(use.field) for other in scorings):
        return
    complete = structure.combinations(treatment) * len(use.field.counts)
    if structure.combinations([*treatment, use.field]) >= 0.75 * complete:
        for other in scorings:
            other.take("ignore", Reason.UNVARIED)
        use.take("scoring", "the same treatments are followed over subcultures")


def _may_be_set(field: Field, uses: list[Use]) -> bool:
    """Whether each length of time may have had other cultures. The same ones keep their numbers, and only grow."""
    treatment = fields_of(uses, *FACTOR_ROLES, "round", "block")
    cultures = fields_of(uses, "vessel", "explant")
    if cultures and structure.determine(cultures, treatment):
        return False
    keys = rows_of(treatment + cultures)
    is_span = may_be_set = words.names(field.name, "span")
    for result in fields_of(uses, "response"):
        rises, falls = _trend(result, field, keys)
        # A few falls are miscounts.
        if rises > 9 * falls:
            return is_span and not cultures
        may_be_set |= min(rises, falls) > 2
    return may_be_set


def grows_with(field: Field, uses: list[Use]) -> bool:
    """Whether the cultures only get larger along it, as they do over a time course."""
    keys = rows_of(other for other in fields_of(uses, *FACTOR_ROLES, "vessel", "explant") if other is not field)
    sizes = [result for result in fields_of(uses, "response") if not words.has(result.name, "share")]
    return any(rises > 9 * falls + 3 for rises, falls in (_trend(size, field, keys) for size in sizes))


def _trend(result: Field, times: Field, keys: Sequence[object]) -> tuple[int, int]:
    """How often a culture's result rises, and how often it falls."""
    histories: dict[object, dict[float, float]] = defaultdict(lambda: defaultdict(float))
    for key, time, value in zip(keys, times.levels, result.levels, strict=True):
        if isinstance(time, float) and isinstance(value, float):
            histories[key][time] += value
    steps = [b - a for history in histories.values() for (_, a), (_, b) in pairwise(sorted(history.items()))]
    return sum(step > 0 for step in steps), sum(step < 0 for step in steps)
