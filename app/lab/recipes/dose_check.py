"""Holding a recipe to its treatment, by working each concentration out again from what is weighed and pipetted."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import isclose

from app.errors import UserError
from app.lab.chemistry.substances import Substance
from app.lab.recipes import doses, ions
from app.lab.recipes.composition import IRON_PAIR, Composition, with_own_iron
from app.lab.recipes.measures import Measure, Source, significant
from app.lab.recipes.preparations import Preparation
from app.lab.recipes.steps import Batch
from app.lab.recipes.sterilising import Sterilisation
from app.lab.recipes.stocks import Amounts, Inventory
from app.lab.recipes.treatment import Meaning
from app.lab.text.words import number

TOLERANCE = 0.01
"""Amounts are written to the digits that a balance or a pipette shows. None means exactly none."""


class WrongRecipeError(UserError):
    """Made as written, a recipe would not give its treatment."""


class Solutions:
    """What is in each stock, dilution and mix once it has been made as written."""

    def __init__(self, preparations: Iterable[Preparation]) -> None:
        self._made: dict[Source, Amounts] = {}
        for each in preparations:
            self.make(each.makes, [each.takes], each.ml)

    def make(self, source: Source, measures: Iterable[Measure], ml: float) -> None:
        self._made[source] = {each: amount / 1000 for each, amount in self.per_litre(measures, ml).items()}

    def per_litre(self, measures: Iterable[Measure], ml: float) -> Amounts:
        """What these give when they are made up to `ml`."""
        flask: Amounts = defaultdict(float)
        for measure in measures:
            for substance, content in self._contents(measure.source).items():
                flask[substance] += measure.amount * content * 1000 / ml
        return dict(flask)

    def _contents(self, source: Source) -> Amounts:
        """What one mg or mL of a source holds."""
        if source in self._made:
            return self._made[source]
        if source.tenfold or not source.in_stock:
            return {}  # The recipe never says how to make it.
        if source.holds or not source.form:
            return dict(source.holds)
        return {source.form.substance: (source.mg_per_ml or 1) / source.form.heavier}


def check_medium(
    inventory: Inventory, meanings: Sequence[Meaning], composition: Composition, batch: Batch, solutions: Solutions
) -> None:
    """Refuse a batch unless each factor's substance ends at its dose, and everything else as in the composition."""
    flask = solutions.per_litre(batch.measures, batch.ml)
    dosed = _dosed(inventory, meanings, composition)
    for substance in [*dosed, *composition.amounts, *flask]:
        wanted = dosed.get(substance, composition.amounts.get(substance, 0.0))
        _compare(substance.name, flask.get(substance, 0.0), wanted, "mL/L" if substance.liquid else "mg/L")
    profile = ions.profile(flask)
    for each in meanings:
        if each.role == "ion":
            is_ratio = each.target == ions.RATIO
            wanted = each.value * (1 if is_ratio else doses.MILLIMOLAR[each.match.unit or ""])
            # A ratio carries the rounding of both of its ions.
            _compare(each.target, profile[each.target] or 0.0, wanted, "" if is_ratio else "mM", 2 if is_ratio else 1)
        elif each.role == "ph":
            _compare("the pH", batch.ph, each.value, "", 0)


def _dosed(inventory: Inventory, meanings: Sequence[Meaning], composition: Composition) -> Amounts:
    """What the settings alone say of each substance that they name."""
    dosed: Amounts = {}
    for each in sorted(meanings, key=lambda each: each.match.on_top):
        for substance, amount in _amounts(inventory, each, composition.basal).items():
            beneath = dosed.get(substance, composition.beneath.get(substance, 0.0)) if each.match.on_top else 0.0
            dosed[substance] = beneath + amount
    if composition.is_chelated:
        return {each: mg for each, mg in with_own_iron(inventory, dosed).items() if each.name not in IRON_PAIR}
    return dosed


def _amounts(inventory: Inventory, meaning: Meaning, basal: str) -> Amounts:
    if meaning.role not in ("substance", "group") or not meaning.target:
        return {}
    unit = meaning.match.unit
    if not doses.is_multiple(unit):
        return {inventory.substance(meaning.target): doses.per_litre(inventory, meaning.target, meaning.value, unit)}
    table = inventory.amounts(doses.basal_in(unit) or basal)
    members = inventory.members(meaning.target) if meaning.role == "group" else [inventory.substance(meaning.target)]
    return {each: table[each] * meaning.value for each in members if each in table}


def check_sterilisation(
    inventory: Inventory, meanings: Sequence[Meaning], sterilisation: Sterilisation, solutions: Solutions
) -> None:
    """Refuse a sterilisation unless each sterilant that explants spend any time in is at its strength."""
    baths: Amounts = {}
    for measure in sterilisation.measures:
        baths |= solutions.per_litre([measure], sterilisation.ml)
    times = {
        inventory.find(each.target) if each.target else None: each.value for each in meanings if each.role == "time"
    }
    wanted: dict[Substance, float] = {}
    for each in sorted(meanings, key=lambda each: each.role == "sterilant"):
        if each.role == "sterilant" and each.target:
            value, unit = each.value, each.match.unit
        elif each.role == "time" and each.target and each.match.dose:
            value, unit = each.match.dose.amount, each.match.dose.unit
        else:
            continue
        substance = inventory.substance(each.target)
        is_used = value and times.get(substance, times.get(None)) != 0
        wanted[substance] = doses.sterilant_mg_per_l(inventory, each.target, value, unit) if is_used else 0.0
    for substance in [*wanted, *baths]:
        unit = "µL/L" if substance.name == doses.ETHANOL else "mg/L"
        _compare(substance.name, baths.get(substance, 0.0), wanted.get(substance, 0.0), unit)


def _compare(name: str, made: float, wanted: float, unit: str, tolerances: int = 1) -> None:
    if not isclose(made, wanted, rel_tol=tolerances * TOLERANCE):
        made_text, wanted_text = (f"{number(significant(value, 4))} {unit}".strip() for value in (made, wanted))
        raise WrongRecipeError(
            f"Made as written, this would have {name} at {made_text} and not {wanted_text}, so it is not shown.",
            "This is a fault in Explant. Please report it, with the experiment's export.",
        )
