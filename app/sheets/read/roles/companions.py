"""The columns that go with a response: its total, its SE or SD, and its n."""

from dataclasses import dataclass

from app.sheets.read import words
from app.sheets.read.cells.amounts import Amounts
from app.sheets.read.cells.values import read_value
from app.sheets.read.reasons import Reason
from app.sheets.read.roles.naming import partner
from app.sheets.read.roles.uses import Use
from app.sheets.read.structure import number_pairs

Numbers = list[float | None]


@dataclass
class Companions:
    spread: Use | None = None
    n: Use | None = None
    total: Use | None = None
    is_own_total: bool = False


def find_companions(uses: list[Use], amounts: Amounts) -> dict[Use, Companions]:
    responses = [use for use in uses if use.role == "response"]
    by_response = {use: Companions() for use in responses}
    named = {use.field: use for use in uses if use.role in ("response", "ignore")}
    shared: list[Use] = []
    for use in sorted(uses, key=lambda use: use.role == "se"):
        if use.role not in ("se", "sd", "n", "total"):
            continue
        before = [other for other in uses[: uses.index(use)] if other.field in named and other.field.is_numeric]
        is_spread = use.role in ("se", "sd")
        is_tied = is_spread or words.fold(use.name).endswith((" n", "out of"))
        field = partner(use.field, list(named), use.role) if is_tied else None
        owner = named[field] if field else before[-1] if before and is_spread else None
        if owner is None:
            shared.append(use)
        elif owner in by_response and is_spread:
            by_response[owner].spread = use
        elif owner in by_response and use.role == "n":
            by_response[owner].n = use
        elif owner in by_response:
            by_response[owner].total, by_response[owner].is_own_total = use, True
    for use, companions in by_response.items():
        companions.n = companions.n or _nearest(use, uses, shared, "n")
        companions.total = companions.total or _nearest(use, uses, shared, "total")
    _count_out_of_n(by_response, amounts)
    return by_response


def _nearest(response: Use, uses: list[Use], shared: list[Use], role: str) -> Use | None:
    """Of several such columns, a total comes before its counts and an n after its mean."""
    position = uses.index(response)
    before = [use for use in uses[:position] if use in shared and use.role == role][::-1]
    after = [use for use in uses[position:] if use in shared and use.role == role]
    leads = role == "total" or not any(
        use.role == "response" for use in uses[: uses.index((before or after or uses)[-1])]
    )
    return next(iter(before + after if leads else after + before), None)


def _count_out_of_n(by_response: dict[Use, Companions], amounts: Amounts) -> None:
    """A column called n holds the replicates behind a mean, or else what a count is out of."""
    for use, companions in by_response.items():
        n, field = companions.n, use.field
        if (
            not n
            or companions.total
            or companions.spread
            or n.reason is Reason.CHOSEN
            or not could_be_count(use, n, amounts)
        ):
            continue
        if words.has(field.header.short, "share"):
            reply: str | None = "total"
        elif field.header.sounds_measured:
            continue
        else:
            reply = amounts.journal.ask(
                f"total:{use.name}",
                f'Is "{use.name}" a count out of "{n.name}"?',
                {"total": "Yes, make it a percentage", "mean": f'No, it is a mean of "{n.name}" replicates'},
                flag=f'--total "{n.name}", or --answer "total:{use.name}=mean"',
            )
        if reply != "mean":
            companions.total, companions.n, companions.is_own_total = n, None, True
    in_use = {companions.n for companions in by_response.values() if companions.spread}
    for companions in by_response.values():
        if companions.total and companions.total.role == "n" and companions.total not in in_use:
            companions.total.take("total", "what counts are out of")
    for companions in by_response.values():
        if companions.n and companions.n.role == "total":
            companions.total, companions.n = companions.n, None


def is_bare_count(use: Use, amounts: Amounts) -> bool:
    return use.field.is_whole and use.field.is_bare and not amounts.stated_unit(use) and not use.field.header.scale


def could_be_count(use: Use, total: Use, amounts: Amounts) -> bool:
    return is_bare_count(use, amounts) and all(count <= size for count, size in number_pairs(use.field, total.field))


def read_numbers(use: Use, amounts: Amounts, whole: bool = False) -> Numbers:
    """A companion's number in each row."""
    values = amounts.read(use)[0]
    values |= {text: read_value(text.lstrip("± ")) for text in values if text.startswith("±")}
    numbers = {
        text: value.number
        for text, value in values.items()
        if value.kind == "number" and value.number >= 0 and (value.number.is_integer() or not whole)
    }
    bad = [
        text for text, value in values.items() if text not in numbers and value.kind in ("number", "range", "fraction")
    ]
    why = f"is not a {'whole ' if whole else ''}number of 0 or more."
    amounts.refuse(use, bad, why, "Correct it, or empty the cell.")
    return [numbers.get(cell) for cell in use.field.cells]
