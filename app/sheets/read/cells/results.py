"""A response's cells as measurements."""

import math
import re
from dataclasses import dataclass, replace

from app.lab.trial import Measurement, Response
from app.sheets.read import structure, words
from app.sheets.read.cells import outcomes
from app.sheets.read.cells.amounts import Amounts
from app.sheets.read.cells.unmeasured import note_unmeasured, results_among
from app.sheets.read.cells.values import typed
from app.sheets.read.journal import quoted
from app.sheets.read.roles import shares
from app.sheets.read.roles.companions import Companions, read_numbers
from app.sheets.read.roles.goals import goal_in_words, read_goal
from app.sheets.read.roles.spreads import read_errors
from app.sheets.read.roles.uses import Use
from app.sheets.read.table import FEW


@dataclass(eq=False)
class ResultColumn:
    use: Use
    response: Response
    results: list[Measurement | None]
    successes: list[str] | None = None
    """For outcomes in words."""


def read_results(use: Use, companions: Companions, amounts: Amounts) -> ResultColumn:
    field, journal = use.field, amounts.journal
    # A footnote such as "1 = excellent" may turn a score around.
    has_key = words.has(use.name, "score") and any(re.search(r"\b[01] ?=", text) for text in amounts.table.captions)
    is_timed = all(field.values[text].unit in ("days", "weeks") for text in field.sample)
    guess = None if has_key else goal_in_words(f"{use.name} (days)" if is_timed else use.name)
    successes = None
    scale = field.header.scale
    is_known_number = use.known is not None and use.known.unit != "%"
    if scores := outcomes.plus_scores(field):
        journal.note(f'"{use.name}" is read as a score: each + is one point.')
        results, unit, out_of, scale = _from_words(use, amounts, scores), None, None, (0.0, max(scores.values()))
    elif outcomes.is_outcome(field, companions.total is not None) and len(field.counts) <= FEW and not is_known_number:
        percentages, successes = outcomes.read_outcomes(field, journal)
        results, unit, out_of = _from_words(use, amounts, percentages, total=1), "%", outcomes.EACH_ROW
        if not field.header.sounds_measured and not structure.is_yes_no(field) and not field.is_numeric:
            guess = "minimize" if successes and all(words.says(text, "spoilt") for text in successes) else "maximize"
    else:
        results, unit, out_of = _from_numbers(use, companions, amounts)
        if companions.total and not out_of and shares.is_per_explant(use, companions.total, amounts):
            results, unit = _divided(use, results, companions.total, amounts), shares.PER_EXPLANT
    if isinstance(use.known, Response):
        _check_known(use, use.known, results, amounts)
        return ResultColumn(use, use.known, results, successes)
    goal, target = read_goal(use.name, guess, journal)
    low, high = _scale(use, unit, scale, {result.value for result in results if result}, amounts)
    response = Response(name=use.name, unit=unit, short=use.short, goal=goal, target=target, low=low, high=high)
    return ResultColumn(use, replace(response, out_of=out_of), results, successes)


def _from_words(
    use: Use, amounts: Amounts, numbers: dict[str, float], total: int | None = None
) -> list[Measurement | None]:
    note_unmeasured(use, amounts, [t for t, v in use.field.values.items() if t not in numbers and v.kind != "blank"])
    cells = list(zip(use.field.cells, use.field.sources, strict=True))
    made = {
        (text, column): Measurement(numbers[text], total, column=column)
        for text, column in set(cells)
        if text in numbers
    }
    return [made.get(cell) for cell in cells]


def _divided(use: Use, results: list[Measurement | None], total: Use, amounts: Amounts) -> list[Measurement | None]:
    rows = list(zip(results, read_numbers(total, amounts, whole=True), strict=True))
    bare = [i for i, (result, size) in enumerate(rows) if result and result.value and not size]
    amounts.journal.bad_cells(amounts.table, use.field, bare, "has no total.", f'Fill in "{total.name}".')
    return [result._replace(value=result.value / size) if result and size else None for result, size in rows]


def _from_numbers(
    use: Use, companions: Companions, amounts: Amounts
) -> tuple[list[Measurement | None], str | None, str | None]:
    field = use.field
    values, unit = amounts.read(use)
    values = results_among(use, values, amounts)
    totals, out_of, is_count = shares.read_totals(use, companions, unit, amounts)
    has_fractions = any(value.kind == "fraction" for value in values.values())
    if has_fractions and not is_count and unit != "%":
        bare = [text for text, value in values.items() if value.kind == "number" and value.number]
        why = "has no total, while other cells in the column have."
        if not (use.known and use.known.unit == "%"):
            amounts.refuse(use, bare, why, "Type it like 7/20.")
    if has_fractions or is_count:
        unit, out_of = "%", out_of or "the total typed in each cell"
        amounts.journal.note(
            f'"{use.name}" is read as a percentage of {out_of if not companions.total else quoted([out_of])}.'
        )
    scale, unit = (1.0, unit) if has_fractions or is_count else shares.percent_scale(use, values, unit, amounts)
    errors, sizes = read_errors(use, companions, values, unit, amounts)
    impossible: set[tuple[object, ...]] = set()

    def measure(key: tuple[str, int | None, float | None, float | None, float | None]) -> Measurement | None:
        text, column, total, se, n = key
        if (value := values.get(text)) is None:
            return None
        ratio = scale
        if value.kind == "fraction" or is_count:
            total = value.total if value.kind == "fraction" else total
            if total == 0 == value.number:
                return None
            if not total or not 0 <= value.number <= total:
                impossible.add(key)
                return None
            ratio = 100 / total
        number = value.number if ratio == 1 else round(value.number * ratio, 11)
        return Measurement(number + 0.0, total or None, se and se * ratio, int(n or 1), column)

    keys = list(zip(field.cells, field.sources, totals, errors, sizes, strict=True))
    made = {key: measure(key) for key in set(keys)}
    rows = [i for i, key in enumerate(keys) if key in impossible] if impossible else []
    why = "is more than its total, or has no total."
    amounts.journal.bad_cells(amounts.table, field, rows, why, "Correct the count or the total.")
    return [made[key] for key in keys], unit, out_of


def _scale(
    use: Use, unit: str | None, stated: tuple[float, float] | None, values: set[float], amounts: Amounts
) -> tuple[float | None, float | None]:
    least, most = min(values, default=0), max(values, default=0)
    name = use.field.header.short
    ends = (0.0, 100.0) if unit == "%" else stated
    if ends is None and unit is None and words.has(name, "score") and use.field.header.out_of:
        ends = (0.0, use.field.header.out_of)
    if ends and ends[0] <= least and most <= ends[1]:
        return ends
    if ends and values:
        outside = typed(most if most > ends[1] else least)
        amounts.journal.note(f'"{use.name}" holds {outside}, which is outside {ends[0]:g} to {ends[1]:g}. Check it.')
    elif unit is None and words.has(name, "score") and use.field.is_whole and 2 < most <= 5:
        low = min(least, 1.0)
        amounts.journal.note(f'"{use.name}" is taken as a score from {low:g} to 5.')
        return low, 5.0
    return 0.0 if least >= 0 else None, None


def _check_known(use: Use, known: Response, results: list[Measurement | None], amounts: Amounts) -> None:
    low = -math.inf if known.low is None else known.low
    high = math.inf if known.high is None else known.high
    if outside := [result.value for result in results if result and not low <= result.value <= high]:
        amounts.journal.note(
            f'"{use.name}" holds {typed(outside[0])}, which is off its scale in earlier rounds. Check it.'
        )
