"""The stocks and dilutions to make before starting, each large enough for all that is taken from it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from app.lab.recipes.measures import MOST_DILUTIONS, Measure, Source, jar, rounded_up, significant, volume
from app.lab.recipes.stocks import Inventory

FLASKS = (10.0, 25.0, 50.0, 100.0, 250.0, 500.0, 1000.0)
_SPARE = 1.1
_CLEAR_OF_LIMIT = 2.5
"""A stock's error is in every medium made from it, so it is not weighed at the very limit of the balance."""


@dataclass(frozen=True)
class Preparation:
    makes: Source
    takes: Measure
    ml: float

    @property
    def text(self) -> str:
        substance = self.makes.form.substance if self.makes.form else None
        solvent = substance.solvent if substance else "water"
        finish = f"make up to {volume(self.ml)} with {solvent}"
        if self.takes.source.liquid or not substance:
            return f"Take {self.takes.text} of {self.takes.source.name}, and {finish}."
        wet = f"dissolve it in a little {substance.wet_with}, " if substance.wet_with else ""
        handling = f" ({substance.handling})" if substance.handling else ""
        return f"Weigh {self.takes.text} of {self.takes.source.name}, {wet}and {finish}{handling}."


def total_by_source(measures: Iterable[Measure]) -> dict[Source, float]:
    totals: dict[Source, float] = defaultdict(float)
    for each in measures:
        totals[each.source] += each.amount
    return totals


def preparations(inventory: Inventory, measures: Iterable[Measure]) -> list[Preparation]:
    """The stocks and dilutions to make, in an order in which each needs only what is at hand or already made."""
    needed, made = total_by_source(measures), []
    order = list(dict.fromkeys(replace(source, tenfold=0) for source in needed))
    for tenfold in range(MOST_DILUTIONS, -1, -1):
        for source in [each for each in needed if each.tenfold == tenfold and (tenfold or not each.in_stock)]:
            made.append(_prepare(inventory, source, needed[source]))
            needed[made[-1].takes.source] += made[-1].takes.amount
    return sorted(made, key=lambda each: (order.index(replace(each.makes, tenfold=0)), each.makes.tenfold))


def _prepare(inventory: Inventory, source: Source, needed_ml: float) -> Preparation:
    if source.tenfold or not source.form:
        steps = min(source.tenfold, 2)
        parent, per_ml, least = (
            replace(source, tenfold=source.tenfold - steps),
            10.0**-steps,
            inventory.smallest_ul / 1000,
        )
    else:
        parent, per_ml, least = jar(source.form), source.mg_per_ml or 1.0, _CLEAR_OF_LIMIT * inventory.smallest_mg
    enough = max(needed_ml * _SPARE, least / per_ml)
    ml = next((flask for flask in FLASKS if flask >= enough * (1 - 1e-12)), None) or rounded_up(enough)
    return Preparation(source, Measure(parent, significant(ml * per_ml, 5)), ml)
