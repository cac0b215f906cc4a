"""Which results are percentages, and what each is out of."""

from app.sheets.read import words
from app.sheets.read.cells.amounts import Amounts
from app.sheets.read.cells.values import Value, read_value, typed
from app.sheets.read.reasons import Reason
from app.sheets.read.roles.companions import Companions, Numbers, could_be_count, is_bare_count, read_numbers
from app.sheets.read.roles.uses import Use

PER_EXPLANT = "per explant"


def read_totals(
    use: Use, companions: Companions, unit: str | None, amounts: Amounts
) -> tuple[Numbers, str | None, bool]:
    """Each row's total, its name, and whether the cells are counts still to be made percentages."""
    header, total, rows = use.field.header, companions.total, len(use.field.cells)
    # "Days to rooting" is a time, and "Rooted at 30 days" a count.
    is_time = words.has(header.short, "period") and not any(map(str.isdigit, header.short))
    is_share = words.has(header.short, "share") and not words.has(header.short, "score", "size") and not is_time
    if header.out_of and not words.has(header.short, "score") and not unit:
        return [header.out_of] * rows, typed(header.out_of), True
    if total and unit == "%" and (is_share or companions.is_own_total):
        return read_numbers(total, amounts, whole=True), total.name, False
    is_known_share = use.known is not None and use.known.unit == "%"
    is_plain = not unit and (is_bare_count(use, amounts) or use.field.kinds["fraction"])
    if total and is_plain and (is_known_share or not use.known):
        is_rate = words.has(header.short, "rate")
        if is_rate and not could_be_count(use, total, amounts):
            is_counted = False
        elif companions.is_own_total or is_known_share:
            is_counted = True
        elif is_share:
            # A "Survival rate" of 20, beside 30 explants, may be a count or a percentage.
            is_counted = not is_rate or total.reason is Reason.CHOSEN or _ask_if_counted(use, total, amounts)
        else:
            is_counted = _is_counted_out_of(use, total, amounts)
        if is_counted:
            return read_numbers(total, amounts, whole=True), total.name, True
    if is_known_share and not unit and is_bare_count(use, amounts) and getattr(use.known, "out_of", None):
        question = f'"{use.name}" was a percentage before. Type "%" if it is one here, or the number that it is out of.'
        reply = amounts.journal.ask(f"out of:{use.name}", question)
        if reply and (size := read_value(reply)).kind == "number" and size.number > 0:
            return [size.number] * rows, reply, True
        if reply and reply != "%":
            amounts.journal.problem(f'"{reply}" is not a total for "{use.name}".', 'Type a number, or "%".')
    return [None] * rows, None, False


def is_per_explant(use: Use, total: Use, amounts: Amounts) -> bool:
    """Whether a count is to be divided: more explants give more shoots, on any medium."""
    if use.known and use.known.unit == PER_EXPLANT and not amounts.stated_unit(use):
        return True
    is_own = words.has(use.name, "score", "size", "rate", "mean", "period", "explant")
    if (
        use.known
        or is_own
        or f"total:{use.name}" in amounts.journal.open_keys
        or len(total.field.numbers) < 2
        or not is_bare_count(use, amounts)
    ):
        return False
    question = f'"{total.name}" differs between rows. Is "{use.name}" the sum for all of them?'
    choices = {"yes": "Yes, divide it by their number", "no": "No, take it as it is"}
    # A few explants more or fewer change little, and a column that was named is wanted as it is.
    is_even = total.field.numbers[-1] < 1.25 * total.field.numbers[0]
    default = "no" if is_even or amounts.journal.answers.only_named_responses else None
    reply = amounts.journal.ask(f"per:{use.name}", question, choices, default)
    if reply:
        amounts.journal.note(f'"{use.name}" is {"" if reply == "yes" else "not "}divided by "{total.name}".')
    return reply == "yes"


def _is_counted_out_of(use: Use, total: Use, amounts: Amounts) -> bool:
    """Shoots are not a share of the explants, however few they are. An unknown name may be."""
    if words.has(use.name, "score", "size") or not could_be_count(use, total, amounts):
        return False
    is_sized = words.has(use.name, "higher") and not words.has(use.name, "starters", "plants")
    if total.reason is Reason.CHOSEN:
        return not is_sized or sum(field.header.sounds_measured for field in amounts.table.fields) == 1
    return not is_sized and _ask_if_counted(use, total, amounts)


def _ask_if_counted(use: Use, total: Use, amounts: Amounts) -> bool:
    question = f'Is "{use.name}" a count out of "{total.name}"?'
    flag = f'--total "{total.name}", or --answer "total:{use.name}=no"'
    return amounts.journal.confirm(f"total:{use.name}", question, "Yes, make it a percentage", "No", flag=flag)


def percent_scale(use: Use, values: dict[str, Value], unit: str | None, amounts: Amounts) -> tuple[float, str | None]:
    """0.35 under a name such as "Rooting (%)" may be 35%."""
    name = use.field.header.short
    if unit is None and (words.has(name, "percent") or (use.known and use.known.unit == "%")):
        unit = "%"
    bare = [value.number for value in values.values() if not value.unit]
    is_share = words.has(name, "share") and not words.has(name, "score", "size") and not use.known
    if not bare or not (unit == "%" or (unit is None and is_share)) or min(bare) < 0 or not 0 < max(bare) <= 1:
        return 1, unit
    example = max(bare)
    if amounts.journal.answer(use.name).unit and set(bare) <= {0, 1} and not getattr(use.known, "out_of", None):
        return 1, unit
    reply = amounts.journal.ask(
        f"percent:{use.name}",
        f'Does {example:.3g} in "{use.name}" mean {example * 100:.3g}%?',
        {"yes": "Yes", "no": "No, take the numbers as they are"},
        # A plain proportion ranks the treatments just as its percentage does.
        "no" if unit is None and amounts.workbook.percent_formats_known else None,
    )
    if reply == "no" and unit is None:
        amounts.journal.note(f'"{use.name}" is taken as it is, from 0 to 1, and not as a percentage.')
    if reply != "yes":
        return 1, unit
    amounts.journal.note(f'"{use.name}" is read as a percentage: {example:.3g} is {example * 100:.3g}%.')
    values |= {text: value._replace(number=value.number / 100) for text, value in values.items() if value.unit}
    return 100, "%"


def bracketed(use: Use, values: dict[str, Value], amounts: Amounts) -> dict[str, Value]:
    """Under "Rooted, n (%)", the 60 of "12 (60)" is the result. Under "Mean (SE)" it is the spread."""
    inside = {text: read_value(value.marks.strip("()")) for text, value in values.items() if value.marks[:1] == "("}
    inside = {text: value for text, value in inside.items() if value.is_numeric}
    if words.has(use.name, "mean") and words.has(use.name, "se", "sd"):
        return {text: values[text]._replace(spread=value.number, marks="") for text, value in inside.items()}
    is_count_first = use.field.header.unit == "%" and words.has(use.name, "count")
    if not inside or not (is_count_first or any(words.has(text, "original") for text in amounts.table.captions)):
        return {}
    question = f'In "{use.name}", which number of "{next(iter(inside))}" is the result?'
    choices = {"first": "The first", "brackets": "The one in brackets"}
    return inside if amounts.journal.ask(f"brackets:{use.name}", question, choices) == "brackets" else {}
