"""A later file's columns, matched to the experiment that it joins."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from app.lab.chemistry import units
from app.lab.trial import Factor, Quantity, Response, Setting, Trial
from app.lab.trial.background import FormerName
from app.sheets.read import words
from app.sheets.read.answers import Answers, ColumnRole
from app.sheets.read.cells.values import clean, read_value
from app.sheets.read.headers import identity, read_header
from app.sheets.read.journal import Journal
from app.sheets.read.reasons import Reason
from app.sheets.read.roles.naming import BLOCK_PREFIX
from app.sheets.read.roles.uses import FACTOR_ROLES, Use

_MATCHED = "as in earlier rounds"
_Known = TypeVar("_Known", Factor, Response)


def role_of(quantity: Factor | Response) -> ColumnRole:
    if isinstance(quantity, Response):
        return "response"
    return "given" if quantity.given else "factor" if quantity.kind == "number" else "category"


def open_journal(answers: Answers, filename: str, known: Trial, former_names: Sequence[FormerName] = ()) -> Journal:
    roles = {quantity.name: role_of(quantity) for quantity in _quantities(known)}
    roles |= {former.name: roles[former.present] for former in former_names if former.present in roles}
    return Journal(answers, filename, roles, {level for row in known.treatments() for level in row})


def _fits(use: Use, quantity: Quantity) -> bool:
    """Whether the units could be of the same thing."""
    unit = use.field.header.unit
    if not unit or not quantity.unit:
        return unit != "%" or isinstance(quantity, Factor)
    return units.ratio(unit, quantity.unit, molar_mass=1) is not None


def join(use: Use, quantity: Factor | Response, journal: Journal) -> None:
    use.known = quantity
    use.take(role_of(quantity), _MATCHED)
    if use.name != quantity.name:
        journal.note(f'"{use.name}" is taken as "{quantity.name}" of the earlier rounds.')
    unit = use.field.header.unit or journal.answer(use.name).unit or any(v.unit for v in use.field.values.values())
    if quantity.unit and quantity.unit != "%" and not unit and use.name != quantity.name:
        journal.note(f'"{use.name}" has no unit, and is taken to be in {quantity.unit}.')


def match_former_names(uses: list[Use], known: Trial, former_names: Sequence[FormerName], journal: Journal) -> None:
    """Know a column by the header that it had before it was renamed, converted or removed."""
    by_name, quantities = {use.name: use for use in uses}, {quantity.name: quantity for quantity in _quantities(known)}
    for former in former_names:
        use, quantity = by_name.get(former.name), quantities.get(former.present or "")
        if use is None or former.present in by_name:
            continue
        answer = journal.answer(use.name)
        if quantity is None:
            if answer.role is None:
                use.take("ignore", "it was removed from this experiment")
        elif answer.role in (None, role_of(quantity)) and quantity in _unmatched(uses, known):
            if answer.unit is None:
                journal.columns[use.name] = answer.model_copy(update={"unit": _former_unit(use, former, journal)})
            join(use, quantity, journal)


def _former_unit(use: Use, former: FormerName, journal: Journal) -> str:
    """A header whose unit was corrected on the Data page may be wrong again, or right this time."""
    stated = use.field.header.unit
    if not stated or not former.unit or stated == former.unit:
        return former.unit or ""
    question = f'"{use.name}" of the earlier rounds turned out to be in {former.unit}. Which unit is it in here?'
    return journal.ask(f"unit:{use.name}", question, {former.unit: former.unit, stated: stated}) or former.unit


def match_by_name(uses: list[Use], known: Trial, journal: Journal) -> None:
    for is_exact in (True, False):
        for quantity in _unmatched(uses, known):
            allowed = (None, "response") if isinstance(quantity, Response) else (None, *FACTOR_ROLES)
            free = [use for use in uses if not use.role and journal.answer(use.name).role in allowed]
            if is_exact:
                candidates = [use for use in free if use.name == quantity.name]
            else:
                candidates = [
                    use for use in free if identity(use.name) == identity(quantity.name) and _fits(use, quantity)
                ]
            if len(candidates) == 1 and candidates[0].field.reason is not Reason.SPLIT:
                join(candidates[0], quantity, journal)
    for use in uses:
        name = use.name.removeprefix(BLOCK_PREFIX)
        block = next((block for block in known.blocks if words.spelling(block) == words.spelling(name)), "")
        if block and not use.known and journal.answer(use.name).role in (None, "block"):
            use.block = block
            use.take("block", _MATCHED)


def _unmatched(uses: list[Use], known: Trial) -> list[Factor | Response]:
    taken = {use.known.name for use in uses if use.known}
    return [quantity for quantity in _quantities(known) if quantity.name not in taken]


def _quantities(trial: Trial) -> list[Factor | Response]:
    return [*trial.factors, *trial.responses]


def match_by_asking(uses: list[Use], known: Trial, journal: Journal) -> bool:
    """Ask about each new column that could be a known one renamed. Returns whether all are settled."""
    is_settled = True
    for use in uses:
        if use.known or not (use.is_factor or use.role == "response"):
            continue
        candidates = {quantity.name: quantity for quantity in _unmatched(uses, known) if _could_be(use, quantity)}
        if not candidates:
            continue
        choices = {name: f'"{name}" of the earlier rounds' for name in candidates} | {"new": "Something new"}
        reply = journal.ask(f"match:{use.name}", f'"{use.name}" is not in the earlier rounds. What is it?', choices)
        is_settled &= reply is not None
        if reply in candidates:
            join(use, candidates[reply], journal)
    return is_settled


def _could_be(use: Use, quantity: Factor | Response) -> bool:
    if isinstance(quantity, Response) != (use.role == "response"):
        return False
    if isinstance(quantity, Factor) and quantity.kind == "number" and use.role != "factor":
        return False
    own, other = use.field.header.substance, read_header(quantity.name).substance
    return own == other if own and other else _fits(use, quantity)


def with_earlier_units(uses: list[Use], known: Trial, journal: Journal) -> Trial:
    """Ask for the unit of each earlier column that had none, where this file gives one to convert from."""

    def with_unit(quantity: _Known) -> _Known:
        use = next((use for use in uses if use.known is quantity), None)
        if use is None or quantity.unit or use.role not in ("factor", "response"):
            return quantity
        unit = _own_unit(use, journal)
        if unit is None:
            return quantity
        choices = _units_like(unit, use)
        question = f'"{use.name}" is in {unit}, and "{quantity.name}" of the earlier rounds has no unit. What was it?'
        earlier = journal.ask(f"earlier unit:{quantity.name}", question, choices) if len(choices) > 1 else unit
        use.known = settled = replace(quantity, unit=earlier)
        return settled

    factors, responses = tuple(map(with_unit, known.factors)), tuple(map(with_unit, known.responses))
    return replace(known, factors=factors, responses=responses)


def _own_unit(use: Use, journal: Journal) -> str | None:
    """The unit that the user, the header or the cells give a column that joins one with no unit."""
    if chosen := journal.answer(use.name).unit:
        return units.usual(chosen, use.field.header.is_dose or None) or words.collapse(chosen)
    if use.field.header.unit:
        # Under the same header as before, it was the user who took the unit away.
        return None if use.known and use.known.name == use.name else use.field.header.unit
    # Beside a result, a letter may mark significance.
    return min((value.unit for value in use.field.values.values() if value.unit and use.is_factor), default=None)


def _units_like(unit: str, use: Use) -> dict[str, str]:
    """The units that the same thing could have been written in, this one first."""
    dimension = units.dimension(unit)
    is_dose = dimension in units.DOSES or (
        use.is_factor and use.field.header.is_dose and dimension in (None, "percentage")
    )
    alike = units.of(*units.DOSES, "percentage") if is_dose else units.of(dimension)
    return {each: each for each in (unit, *alike)}


def ask_setting(
    factor: Factor, key: str, question: str, levels: list[Setting], journal: Journal, default: str | None = None
) -> Setting | None:
    """One setting of a factor, for all the rows that lack it."""
    hint = (
        f" Type a number{f' in {factor.unit}' if factor.unit else ''}, or 0 for none."
        if factor.kind == "number"
        else ""
    )
    reply = journal.ask(key, question + hint, default=default)
    if reply is None:
        return None
    if factor.kind == "category":
        return next(
            (level for level in levels if words.spelling(str(level)) == words.spelling(reply)), words.collapse(reply)
        )
    value = read_value(reply)
    substance = read_header(factor.name).substance
    ratio = units.ratio(value.unit, factor.unit or "", substance and substance.molar_mass) if value.unit else 1
    if value.kind == "number" and ratio:
        return clean(value.number * ratio)
    if value.kind == "fraction" and value.total:
        return clean(value.number / value.total)
    if value.kind == "dash" or words.says(reply, "control"):
        return 0.0
    journal.problem(f'"{reply}" is not a setting of "{factor.name}".', hint.strip())
    return None
