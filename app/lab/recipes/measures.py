"""Turning an amount into something that the lab can weigh or pipette."""

from dataclasses import dataclass, field, replace
from math import ceil, floor, log10

from app.errors import UserError
from app.lab.chemistry.substances import Form, Kind, Substance
from app.lab.recipes.stocks import Inventory, Stock
from app.lab.text.words import number

MOST_STOCK = 0.1
"""The share of a medium's volume that one stock may take before weighing is better."""
MOST_DILUTIONS = 9
_STRONG_STOCKS = (2.0, 5.0, 10.0, 20.0, 50.0, 100.0)


@dataclass(frozen=True)
class Source:
    """A jar, bottle or solution that an amount is taken from."""

    title: str
    kind: Kind
    liquid: bool = False
    form: Form | None = None
    """None for a powder or stock of several substances."""
    mg_per_ml: float | None = None
    """Of `form`, in a stock before any dilution."""
    in_stock: bool = True
    """False for a stock that has to be made."""
    tenfold: int = 0
    """How many times it is diluted tenfold."""
    holds: tuple[tuple[Substance, float], ...] = field(default=(), compare=False)
    """For a premix or a sterilant as it is bought: the mg of each anhydrous substance in a mg or mL of it."""

    @property
    def name(self) -> str:
        if self.mg_per_ml and (self.tenfold or not self.in_stock) and self.form:
            return f"{self.form.label} stock, {number(self.mg_per_ml / 10**self.tenfold)} mg/mL"
        return f"{self.title}, diluted 1 in {10**self.tenfold:,}" if self.tenfold else self.title

    @property
    def filtered(self) -> bool:
        return bool(self.form and self.form.substance.filtered)

    @property
    def detail(self) -> str:
        """What the name leaves out: a formula for a jar, the full name for a stock."""
        if not self.form:
            return ""
        if self.mg_per_ml:
            return self.form.name if self.form.name != self.form.label else ""
        return self.form.label if self.form.substance.kind == "regulator" else self.form.formula


@dataclass(frozen=True)
class Measure:
    source: Source
    amount: float
    """As written: mg of a solid, or mL of a liquid."""

    @property
    def ml(self) -> float:
        return self.amount if self.source.liquid else 0.0

    @property
    def text(self) -> str:
        return volume(self.amount) if self.source.liquid else mass(self.amount)

    @property
    def hint(self) -> str:
        """How to get a solid to dissolve."""
        if self.source.liquid or not self.source.form:
            return ""
        substance = self.source.form.substance
        first = substance.wet_with or (substance.solvent if substance.solvent != "water" else "")
        return f"dissolve it in a little {first} first" if first else substance.handling


def significant(value: float, digits: int) -> float:
    return round(value, digits - 1 - floor(log10(value))) if value > 0 else 0.0


def rounded_up(value: float, digits: int = 2) -> float:
    step = 10.0 ** (floor(log10(value)) + 1 - digits)
    return significant(ceil(value / step - 1e-9) * step, digits + 1)


def mass(mg: float) -> str:
    return f"{number(mg / 1000)} g" if mg >= 1000 else f"{number(mg)} mg"


def volume(ml: float) -> str:
    return f"{number(ml / 1000)} L" if ml >= 1000 else f"{number(ml)} mL" if ml >= 1 else f"{number(ml * 1000)} µL"


def jar(form: Form) -> Source:
    return Source(form.name, form.substance.kind, form.substance.liquid, form)


def weigh(inventory: Inventory, source: Source, mg: float) -> Measure | None:
    """Measure a solid by mass, or None if it is too little. The digits give 0.5%, and no more than a balance shows."""
    written = significant(mg, 4 if mg >= 100 else 3)
    return Measure(source, written) if written >= inventory.smallest_mg else None


def pipette(inventory: Inventory, source: Source, ml: float) -> Measure:
    """Measure a volume from the source, or from its first tenfold dilution that gives enough to pipette."""
    for tenfold in range(MOST_DILUTIONS + 1):
        written = significant(ml * 10**tenfold, 3)
        if written * 1000 >= inventory.smallest_ul * (1 - 1e-12):
            return Measure(replace(source, tenfold=tenfold), written)
    raise UserError(f"The amount of {source.title} is too small to make by dilution.", "Check its unit.")


def own_stock(inventory: Inventory, stock: Stock) -> Source:
    substance = inventory.substance(stock.name)
    if substance.liquid or substance.kind == "gel":
        raise UserError(f"There can be no stock of {substance.name}.", "A sterilant's bottle has its own list.")
    if stock.unit == "mg/mL":
        form, mg_per_ml = inventory.weighed(stock.name), stock.strength
    elif substance.molar_mass:
        form = inventory.stated(stock.name) or inventory.owned(substance)
        mg_per_ml = stock.strength * substance.molar_mass * form.heavier / 1000
    else:
        raise UserError(f"The molar mass of {substance.name} is not known.", "Give the stock in mg/mL.")
    return Source(f"{form.label} stock, {number(stock.strength)} {stock.unit}", substance.kind, True, form, mg_per_ml)


def from_stock(inventory: Inventory, source: Source, per_litre: float, ml: float) -> Measure | None:
    """Pipette from this very stock or dilution. None if that is too little to pipette, or too much of the medium."""
    assert source.form
    needed = per_litre * ml / 1000 * source.form.heavier / (source.mg_per_ml or 1) * 10**source.tenfold
    written = significant(needed, 3)
    return Measure(source, written) if inventory.smallest_ul / 1000 <= written <= MOST_STOCK * ml else None


def measure(inventory: Inventory, form: Form, per_litre: float, ml: float, filtering: bool = True) -> Measure:
    """How to get one substance into `ml`. `per_litre` is in mg of the anhydrous solid, or mL of the liquid."""
    substance, amount = form.substance, per_litre * ml / 1000
    if substance.liquid:
        return pipette(inventory, jar(form), amount)
    if pipetted := _from_own_stock(inventory, substance, amount, ml):
        return pipetted
    mg = amount * form.heavier
    weighed = weigh(inventory, jar(form), mg)
    is_usually_a_stock = substance.stock_mg_per_ml and mg / substance.stock_mg_per_ml <= MOST_STOCK / 2 * ml
    if weighed and not (substance.filtered and filtering) and not is_usually_a_stock:
        return weighed
    if substance.kind == "gel":
        raise UserError(f"{volume(ml)} takes too little {substance.name} to weigh.", "Make more.")
    mg_per_ml = _strength(substance, mg / ml)
    return pipette(inventory, Source(form.name, substance.kind, True, form, mg_per_ml, in_stock=False), mg / mg_per_ml)


def _from_own_stock(inventory: Inventory, substance: Substance, mg: float, ml: float) -> Measure | None:
    """Pipette from one of the lab's stocks that fit: the one that needs least diluting, then the strongest."""
    measures = []
    for stock in inventory.stocks_of(substance):
        source = own_stock(inventory, stock)
        assert source.form
        needed = mg * source.form.heavier / (source.mg_per_ml or 1)
        if needed <= MOST_STOCK * ml:
            measures.append(pipette(inventory, source, needed))
    return min(measures, key=lambda each: (each.source.tenfold, each.amount), default=None)


def _strength(substance: Substance, final: float) -> float:
    """The mg/mL of a stock to make: the usual, since some hardly dissolve, unless that would fill the medium."""
    usual = substance.stock_mg_per_ml or 1.0
    if substance.kind in ("macro", "micro", "iron") and substance.formula and final > usual / 100:
        usual = 10.0
    stronger = (usual, *(each for each in _STRONG_STOCKS if each > usual))
    return next((each for each in stronger if final / each <= MOST_STOCK), stronger[-1])
