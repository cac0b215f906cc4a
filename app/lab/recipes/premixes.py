"""Using the lab's powders and mixed stocks for as much of a medium as they can give."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from app.errors import UserError
from app.lab.chemistry.substances import ORDER_OF_WORK, Form
from app.lab.recipes.composition import Composition, with_own_iron
from app.lab.recipes.measures import Measure, Source, from_stock, measure, pipette, weigh
from app.lab.recipes.stocks import Amounts, Inventory, MixedStock, Powder
from app.lab.text.words import listed, number

Portions = dict[Source | Form, float]
"""In a litre: mg or mL of each premix, then what is still needed of each substance, as in `Amounts`."""

_NEGLIGIBLE = 0.002
_MOST_ML_PER_L = 250
# Vendors dry these salts before milling.
_WATER_IN_POWDERS = {"CaCl2": 0, "Ca(NO3)2": 0, "MgSO4": 0, "MnSO4": 1}


@dataclass(frozen=True)
class Premix:
    source: Source
    gives: Amounts
    dose: float
    """The mg or mL that gives those amounts in a litre."""

    @classmethod
    def of(cls, source: Source, gives: Amounts, dose: float) -> "Premix":
        return cls(replace(source, holds=tuple((each, mg / dose) for each, mg in gives.items())), gives, dose)

    def multiple(self, wanted: Amounts) -> float:
        """The most that can be used without too much of anything."""
        return min(wanted.get(substance, 0.0) / amount for substance, amount in self.gives.items())


def powder_g_per_l(inventory: Inventory, basal: str, vitamins: bool) -> float:
    """What a vendor's powder of this medium should weigh."""
    total = 0.0
    for form, mg in inventory.contents(basal).items():
        if vitamins or form.substance.kind != "vitamin":
            dried = Form(form.substance, _WATER_IN_POWDERS.get(form.substance.formula, form.water))
            total += mg * dried.heavier / form.heavier
    return total / 1000


def from_powder(inventory: Inventory, powder: Powder) -> Premix:
    expected, other = (powder_g_per_l(inventory, powder.basal, has) for has in (powder.vitamins, not powder.vitamins))
    is_the_other = abs(powder.g_per_l - other) < 0.015 < abs(powder.g_per_l - expected)
    if is_the_other or abs(powder.g_per_l - expected) > 0.06 * expected or not expected:
        raise UserError(
            f"{powder.basal} {'with' if powder.vitamins else 'without'} vitamins comes to {number(expected, 2)} g/L, "
            f"not {number(powder.g_per_l)}.",
            "Check the label for vitamins. A powder with sugar, gel or a buffer needs a basal medium of its own.",
        )
    gives = {
        each: mg for each, mg in inventory.amounts(powder.basal).items() if powder.vitamins or each.kind != "vitamin"
    }
    return Premix.of(Source(powder.name, "macro"), with_own_iron(inventory, gives), powder.g_per_l * 1000)


def from_mixed_stock(inventory: Inventory, stock: MixedStock) -> Premix:
    members = inventory.members(stock.group)
    gives = {each: mg for each, mg in inventory.amounts(stock.basal).items() if each in members}
    if not gives:
        raise UserError(f"{stock.basal} has none of the group {stock.group}.", "Choose another group.")
    kind = min((each.kind for each in gives), key=ORDER_OF_WORK.index)
    source = Source(f"{stock.name} ({number(stock.fold)} ×)", kind, liquid=True)
    return Premix.of(source, with_own_iron(inventory, gives), 1000 / stock.fold)


def portions(inventory: Inventory, composition: Composition, ml: float) -> tuple[Portions, list[str]]:
    """What `ml` of a medium is made from, and why a powder could not do it all."""
    powders = [from_powder(inventory, each) for each in inventory.powders if each.basal in composition.media]
    stocks = [from_mixed_stock(inventory, each) for each in inventory.mixed_stocks if each.basal in composition.media]
    wanted, notes = composition.amounts, []
    rest, portioned = dict(wanted), Portions()
    powders.sort(key=lambda each: -each.multiple(wanted) * each.dose)
    for premix in powders[:1] + sorted(stocks, key=lambda each: -len(each.gives)):
        times = premix.multiple(rest)
        dose = times * premix.dose
        if not premix.source.liquid:
            notes += _powder_notes(premix, wanted)
        if 0 < dose <= _MOST_ML_PER_L if premix.source.liquid else weigh(inventory, premix.source, dose * ml / 1000):
            portioned[premix.source] = dose
            if premix.source.liquid:
                notes.append(f"{premix.source.name} is taken to hold {listed((s.label for s in premix.gives), 30)}.")
            for substance, amount in premix.gives.items():
                left = rest[substance] - times * amount
                rest[substance] = left if left > _NEGLIGIBLE * wanted[substance] else 0.0
    portioned |= {composition.forms[substance]: amount for substance, amount in rest.items() if amount}
    return portioned, notes


def _powder_notes(powder: Premix, wanted: Amounts) -> list[str]:
    times = powder.multiple(wanted)
    shares = {substance: wanted.get(substance, 0.0) / amount for substance, amount in powder.gives.items()}
    lowest = listed(each.label for each, share in shares.items() if share <= times * (1 + _NEGLIGIBLE))
    if max(shares.values()) <= times * (1 + _NEGLIGIBLE):
        return []
    if not times:
        return [f"{powder.source.name} can't be used, since this medium has no {lowest}."]
    return [
        f"{powder.source.name} is used at {number(times, 2)} ×, since more would give too much {lowest}. "
        "The other amounts top it up."
    ]


def measure_all(
    inventory: Inventory, wanted: Portions, ml: float, stocks: Mapping[Form, Source] | None = None
) -> list[Measure]:
    """Measure every portion, in the order of work. `stocks` are used wherever they can be."""
    measures = []
    for what, per_litre in wanted.items():
        if isinstance(what, Form):
            preferred = from_stock(inventory, stocks[what], per_litre, ml) if stocks and what in stocks else None
            measures.append(preferred or measure(inventory, what, per_litre, ml))
        elif each := (pipette if what.liquid else weigh)(inventory, what, per_litre * ml / 1000):
            measures.append(each)
        else:
            raise UserError(f"There is too little {what.name} to weigh.", "Make more.")
    return sorted(measures, key=lambda each: ORDER_OF_WORK.index(each.source.kind))
