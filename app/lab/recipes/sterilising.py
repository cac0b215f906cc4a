"""A sterilisation as ordered steps."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.errors import UserError
from app.lab.chemistry.substances import Form, Substance
from app.lab.recipes import doses
from app.lab.recipes.measures import Measure, Source, measure, pipette, significant, volume, weigh
from app.lab.recipes.setup import Base, Dose
from app.lab.recipes.steps import NoRoomError, Step
from app.lab.recipes.stocks import Bottle, Inventory
from app.lab.recipes.treatment import Meaning, about, check_own_formula
from app.lab.text.words import counted, number

BEFORE = "Wash and trim the explants as in the trial, with any pre-treatment that all its treatments had."


@dataclass(frozen=True)
class Soak:
    form: Form | None
    """None for a control in sterile water."""
    name: str
    minutes: float | None
    mg_per_l: float = 0.0
    measure: Measure | None = None
    caution: str = ""

    @property
    def time(self) -> str:
        if self.minutes is None:
            return "as long as in the trial"
        whole, seconds = divmod(round(self.minutes * 60), 60)
        return f"{whole} min {seconds} s" if whole and seconds else f"{whole} min" if whole else f"{seconds} s"

    @property
    def waste(self) -> str:
        return self.form.substance.waste or "Dispose of the used solution by your lab's rules." if self.form else ""


@dataclass(frozen=True)
class Sterilisation:
    soaks: tuple[Soak, ...]
    ml: float
    rinses: int

    @property
    def measures(self) -> list[Measure]:
        return [soak.measure for soak in self.soaks if soak.measure]

    @property
    def rinsing(self) -> str:
        return f"Rinse in sterile water, {counted(self.rinses, 'time')}." if self.rinses else "Do not rinse."

    def steps(self) -> list[Step]:
        steps = [Step(BEFORE)]
        for soak in self.soaks:
            if soak.measure:
                steps.append(
                    Step(f"For {soak.name}, make this up to {volume(self.ml)} with sterile water:", [soak.measure])
                )
        for soak in self.soaks:
            steps += [
                Step(f"In the hood, soak the explants in {soak.name} for {soak.time}, swirling."),
                Step(self.rinsing),
            ]
        return steps + [Step(waste) for waste in dict.fromkeys(soak.waste for soak in self.soaks) if waste]

    def notes(self) -> list[str]:
        notes = []
        for soak in self.soaks:
            if soak.form and soak.form.formula == doses.BLEACH:
                percent = soak.mg_per_l / doses.MG_PER_L["%"]
                shares = (1, doses.chlorine_share(soak.form.substance))
                own, chlorine = (number(significant(percent * share, 3)) for share in shares)
                notes.append(f"The solution is {own}% NaOCl by weight per volume, or {chlorine}% available chlorine.")
            elif soak.measure and not soak.measure.source.liquid and not soak.measure.source.holds:
                notes.append(f"The mass of {soak.measure.source.name} is of the solid as sold, whatever its purity.")
        return notes

    def cautions(self) -> list[str]:
        several = "The sterilants are used one after the other, and never mixed. Check that the order is the trial's."
        return ([several] if len(self.soaks) > 1 else []) + [soak.caution for soak in self.soaks if soak.caution]


def sterilise(inventory: Inventory, base: Base, meanings: Sequence[Meaning], ml: float) -> Sterilisation | None:
    """Work out a treatment's sterilisation. None where no factor is about sterilising."""
    own = [each for each in meanings if each.role in ("sterilant", "time")]
    if not own:
        return None
    wanted: dict[Substance, tuple[Dose | None, str]] = {}
    times: dict[Substance | None, float] = {}
    for each in sorted(own, key=lambda each: each.role == "time"):
        with about(each.factor.name):
            substance = inventory.substance(each.target) if each.target else None
            if substance in (times if each.role == "time" else wanted):
                raise UserError("Another factor stands for the same thing.", "Change what one of them stands for.")
            if each.role == "time":
                times[substance] = each.value * doses.MINUTES[doses.check_unit(each.match.unit, [*doses.MINUTES])]
                dose = each.match.dose and each.match.dose.model_copy(update={"substance": each.target})
            else:
                dose = Dose(substance=each.target, amount=each.value, unit=each.match.unit or "")
            if substance:
                wanted.setdefault(substance, (dose, each.factor.name))
    if not any(each.role == "sterilant" or each.target for each in own):
        raise UserError(
            "No factor is a sterilant.", "Choose the sterilant that this is the time in.", own[0].factor.name
        )
    usual, soaks = times.get(None, base.minutes), []
    for substance, (dose, where) in wanted.items():
        with about(where):
            if dose is None:
                raise UserError(f"The strength of the {substance.name} is not known.", "Enter it beside the time.")
            if dose.amount and times.get(substance, usual) != 0:
                soaks.append(_soak(inventory, dose, times.get(substance, usual), ml))
    # A dip in ethanol wets the surface for what follows.
    soaks.sort(key=lambda soak: soak.form is None or soak.form.name != doses.ETHANOL)
    return Sterilisation(tuple(soaks or ([Soak(None, "sterile water", usual)] if usual else [])), ml, base.rinses)


def _soak(inventory: Inventory, dose: Dose, minutes: float | None, ml: float) -> Soak:
    substance = inventory.substance(dose.substance)
    check_own_formula(inventory, substance)
    form, mg_per_l = (
        inventory.owned(substance),
        doses.sterilant_mg_per_l(inventory, dose.substance, dose.amount, dose.unit),
    )
    strength = doses.written(dose.amount, dose.unit)
    name = f"{strength} {form.name}" if " " not in dose.unit else f"{form.name} at {strength}"
    if not substance.liquid and mg_per_l > 300_000:
        raise UserError(f"{name} won't dissolve.", "Check its unit.")
    caution = ""
    if substance.liquid or inventory.bottles_of(substance):
        bottles = doses.bottles_of(inventory, substance)
        strong = (each for each in bottles if doses.bottle_mg_per_l(substance, each) >= mg_per_l * (1 - 1e-9))
        bottle = next(strong, None)
        # A dilution of the bottle in use is of no other bottle.
        if bottle is None or (bottle is not bottles[0] and doses.is_of_bottle(substance, dose.unit)):
            raise doses.BottleError(
                f"Your bottle ({_label(bottles[0])}) is too weak to give {name}.",
                "Use a stronger one, or check whether the trial meant a percentage of the bottle.",
                substance.name,
            )
        taken = _from_bottle(inventory, form, bottle, mg_per_l * ml / 1000)
        if len(bottles) > 1:
            caution = f"Your stocks have {len(bottles)} bottles of {substance.name}. Use the {_label(bottle)} one."
            caution += "" if bottle is bottles[0] else f" The {_label(bottles[0])} one is too weak for {name}."
    else:
        taken = measure(inventory, form, mg_per_l, ml, filtering=False)
    if taken.ml > ml * 1.005:
        raise NoRoomError(f"{volume(ml)} of {name} is too little to measure.", "Make more.")
    return Soak(form, name, minutes, mg_per_l * form.heavier, taken, caution)


def _label(bottle: Bottle) -> str:
    return doses.written(bottle.strength, bottle.unit)


def _from_bottle(inventory: Inventory, form: Form, bottle: Bottle, mg: float) -> Measure:
    """Measure `mg` of the sterilant itself, allowing for the strength of the solution or powder."""
    substance, strength = form.substance, doses.bottle_mg_per_l(form.substance, bottle)
    if not doses.is_powder(substance, bottle):
        title, mg_per_ml = f"{form.name}, from the {_label(bottle)} bottle", strength / 1000
        source = Source(title, "sterilant", True, form, holds=((substance, mg_per_ml),))
        return pipette(inventory, source, mg / mg_per_ml)
    title, purity = f"{form.name}, from the {_label(bottle)} powder", strength / 1e6
    if weighed := weigh(inventory, Source(title, "sterilant", False, form, holds=((substance, purity),)), mg / purity):
        return weighed
    raise UserError(f"This takes too little {form.name} to weigh.", "Make more of the solution.")
