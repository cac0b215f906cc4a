"""What is in a litre of a treatment's medium."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from app.errors import UserError
from app.lab.chemistry import catalogue
from app.lab.chemistry.substances import ORDER_OF_WORK, Form, Substance
from app.lab.recipes import ions
from app.lab.recipes.doses import MILLIMOLAR, TIMES, basal_in, check_unit, is_multiple, per_litre
from app.lab.recipes.setup import SCOPES, Base, Scope, in_scope
from app.lab.recipes.stocks import Amounts, Inventory
from app.lab.recipes.treatment import Meaning, about, check_own_formula
from app.lab.text.words import listed, number

MOST_SOLIDS = 500_000
"""mg/L. More than this is a slip in a unit."""
IRON_PAIR, _CHELATE = ("ferrous sulfate", "disodium EDTA"), "FeNaEDTA"


@dataclass
class Composition:
    basal: str
    ph: float
    amounts: Amounts = field(default_factory=dict)
    forms: dict[Substance, Form] = field(default_factory=dict)
    """The hydrate to weigh."""
    media: set[str] = field(default_factory=set)
    """Every basal medium whose table was used."""
    beneath: Amounts = field(default_factory=dict)
    """What there is before any factor goes on top."""
    is_chelated: bool = False
    """Whether the lab's FeNaEDTA stands in for ferrous sulfate and EDTA."""
    notes: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)

    @property
    def components(self) -> dict[Form, float]:
        """mg/L of each hydrate, or mL/L of each liquid."""
        return {self.forms[each]: amount * self.forms[each].heavier for each, amount in self.amounts.items()}


def compose(inventory: Inventory, base: Base, meanings: Sequence[Meaning]) -> Composition | None:
    """Work out a treatment's medium. None for a sterilisation alone."""
    in_medium = [each for each in meanings if each.role not in ("sterilant", "time")]
    basal = next((each.target for each in in_medium if each.role == "basal" and each.target), base.basal)
    if basal is not None:
        return _Composer(inventory, base, inventory.basal(basal).name, in_medium).run()
    if in_medium:
        raise UserError(
            "This belongs in a medium, and there is none.", "Choose a basal medium.", in_medium[0].factor.name
        )
    return None


def with_own_iron(inventory: Inventory, amounts: Amounts) -> Amounts:
    """Swap ferrous sulfate and EDTA for FeNaEDTA if the lab uses that, and they are there mole for mole."""
    pair = [inventory.substance(name) for name in IRON_PAIR]
    iron, edta = (amounts.get(each, 0.0) / (each.molar_mass or 1) for each in pair)
    if not inventory.chelated_iron or not iron or abs(edta / iron - 1) > 0.01:
        return amounts
    chelate = inventory.substance(_CHELATE)
    rest = {each: mg for each, mg in amounts.items() if each not in pair}
    return rest | {chelate: amounts.get(chelate, 0.0) + iron * (chelate.molar_mass or 0)}


def is_sugar_alcohol(substance: Substance) -> bool:
    """Whether it is a sugar alcohol.

    Most plants can't live on one, so it is as often an osmoticum as a source of carbon.
    """
    entry = catalogue.substance(substance.name)
    return entry is not None and entry.kind == "sugar alcohol"


def _summed(first: Amounts, second: Amounts) -> Amounts:
    return first | {each: first.get(each, 0.0) + amount for each, amount in second.items()}


class _Composer:
    def __init__(self, inventory: Inventory, base: Base, basal: str, meanings: Sequence[Meaning]) -> None:
        self.inventory, self.base, self.meanings = inventory, base, meanings
        self.made = Composition(basal, base.ph)
        self.set_by: dict[object, Meaning] = {}
        self.wanted_ions: dict[str, float] = {}
        self.extras: Amounts = {}
        self.on_top: Amounts = {}

    def run(self) -> Composition:
        made, inventory = self.made, self.inventory
        self._start()
        steps = {"substance": self._dose, "group": self._multiple, "ion": self._ion, "ph": self._ph}
        for each in self.meanings:
            with about(each.factor.name):
                if each.role in steps:
                    steps[each.role](each)
        for each in self.meanings:
            with about(each.factor.name):
                self._displace(each)
        made.beneath = _summed(made.amounts, self.extras)
        made.amounts = _summed(made.beneath, self.on_top)
        self._settle_iron()  # Before the ions, since one source of iron brings sulfate.
        if self.wanted_ions:
            self._solve()
        self._check_solids()
        self._check_sugar()
        order = sorted(inventory.all_substances, key=lambda each: ORDER_OF_WORK.index(each.kind))
        made.amounts = {each: made.amounts[each] for each in order if made.amounts.get(each)}
        made.forms = {each: inventory.owned(each, made.forms.get(each)) for each in made.amounts}
        for substance in made.amounts:
            check_own_formula(inventory, substance)
        return made

    def _table(self, basal: str) -> Amounts:
        self.made.media.add(self.inventory.basal(basal).name)
        self.made.forms = {form.substance: form for form in self.inventory.contents(basal)} | self.made.forms
        return self.inventory.amounts(basal)

    def _claim(self, what: object, name: str, meaning: Meaning) -> None:
        if (other := self.set_by.setdefault(what, meaning)) is not meaning:
            raise UserError(f"This and {other.factor.name} both set {name}.", "Change what one of them stands for.")

    def _start(self) -> None:
        base, made, inventory = self.base, self.made, self.inventory
        strength, scope = self._strength()
        table = self._table(made.basal)
        made.amounts = {each: mg * (strength if in_scope(each.kind, scope) else 1) for each, mg in table.items()}
        made.notes.append(
            f"The basal medium is {made.basal} at "
            + ("full strength." if strength == 1 else f"{number(strength)} × ({SCOPES[scope]}).")
        )
        # The extras are kept apart, since only a factor that names one of them replaces it.
        doses = [("sucrose", base.sucrose, "g/L", made.amounts), (base.gel, base.gel_g_per_l, "g/L", made.amounts)]
        for name, amount, unit, into in doses + [(e.substance, e.amount, e.unit, self.extras) for e in base.extras]:
            with about(f"{name} in the base medium"):
                substance = inventory.substance(name)
                into[substance] = into.get(substance, 0.0) + per_litre(inventory, name, amount, unit)
                self._note_form(name)

    def _note_form(self, name: str) -> None:
        if form := self.inventory.stated(name):
            self.made.forms[form.substance] = form

    def _strength(self) -> tuple[float, Scope]:
        strength, scope = self.base.strength, self.base.scope
        for each in self.meanings:
            with about(each.factor.name):
                if each.role == "basal":
                    self._claim("basal", "the basal medium", each)
                    if not each.target or each.value >= 0:
                        self._claim("strength", "the strength", each)
                        strength = each.value if each.target else 0.0
                elif each.role == "strength":
                    self._claim("strength", "the strength", each)
                    strength, scope = self._tested_strength(each)
        return strength, scope

    def _tested_strength(self, meaning: Meaning) -> tuple[float, Scope]:
        basal, unit = self.made.basal, TIMES if is_multiple(meaning.match.unit) else meaning.match.unit
        if self._basal_of(meaning) != basal:
            raise UserError(f"The basal medium is {basal}.", "Make the two agree.")
        scope = next((key for key in SCOPES if key == meaning.target), self.base.scope)
        strength = meaning.value / (100 if check_unit(unit, [TIMES, "%", "g/L"]) == "%" else 1)
        if unit == "g/L":
            powders = [each for each in self.inventory.powders if each.basal == basal]
            if len(powders) != 1:
                raise UserError("It is not known which powder was weighed.", f"Have one {basal} powder in your stocks.")
            strength, scope = meaning.value / powders[0].g_per_l, "all" if powders[0].vitamins else "salts"
        if strength > 10:
            raise UserError(f"A strength of {number(strength)} × can't be meant.", "Check the unit.")
        return strength, scope

    def _basal_of(self, meaning: Meaning) -> str:
        return self.inventory.basal(basal_in(meaning.match.unit) or self.made.basal).name

    def _dose(self, meaning: Meaning) -> None:
        if not meaning.target:
            return
        if is_multiple(meaning.match.unit):
            self._multiple(meaning)
            return
        substance = self.inventory.substance(meaning.target)
        amount = per_litre(self.inventory, meaning.target, meaning.value, meaning.match.unit)
        self._note_form(meaning.target)
        if self.made.amounts.get(substance) or (meaning.match.on_top and self.extras.get(substance)):
            how = "is added to" if meaning.match.on_top else "replaces"
            self.made.notes.append(f"{meaning.name} {how} the base medium's own {substance.name}.")
        self._put(substance, amount, meaning)

    def _put(self, substance: Substance, amount: float, meaning: Meaning) -> None:
        if meaning.match.on_top:
            self.on_top[substance] = self.on_top.get(substance, 0.0) + amount
        else:
            self._claim(substance, substance.name, meaning)
            self.made.amounts[substance] = amount
            self._drop_extra(substance, meaning)

    def _drop_extra(self, substance: Substance, meaning: Meaning) -> None:
        note = f"{meaning.name} replaces the base medium's own {substance.name}."
        if self.extras.pop(substance, 0.0) and note not in self.made.notes:
            self.made.notes.append(note)

    def _multiple(self, meaning: Meaning) -> None:
        if not is_multiple(meaning.match.unit):
            check_unit(meaning.match.unit, [f"{TIMES} {self.made.basal}"])
        inventory, basal, is_group = self.inventory, self._basal_of(meaning), meaning.role == "group"
        table = self._table(basal)
        members = inventory.members(meaning.target) if is_group else [inventory.substance(meaning.target)]
        absent = [each for each in members if each not in table]
        if absent and (absent == members or inventory.group(meaning.target).is_sum):
            raise UserError(
                f"{basal} has no {listed((each.label for each in absent), last='or')} to multiply.",
                "Give the amount in mg/L, or use a basal medium that has it.",
            )
        for member in members:
            if member in table or self.made.amounts.get(member):
                self._put(member, table.get(member, 0.0) * meaning.value, meaning)
        if is_group:
            scaled = listed((each.label for each in members if each in table), 30)
            self.made.notes.append(f"{meaning.name} scales {scaled}, from {basal} at full strength.")
        if basal != self.made.basal:
            self.made.cautions.append(f"{meaning.name} is taken from {basal}, and the rest from {self.made.basal}.")

    def _displace(self, meaning: Meaning) -> None:
        """A tested sugar, gel or iron chelate replaces the base medium's. A category replaces all its levels'."""
        if meaning.role != "substance" or meaning.match.on_top or is_multiple(meaning.match.unit):
            return
        tested = [self.inventory.substance(name) for name in meaning.rivals or filter(None, [meaning.target])]
        for rival in tested:
            self._drop_extra(rival, meaning)
        kinds = {each.kind for each in tested if each.name not in IRON_PAIR} & {"sugar", "gel", "iron"}
        for old, amount in self.made.amounts.items():
            if amount and old.kind in kinds and old not in self.set_by:
                self.made.amounts[old] = 0.0
                self.made.notes.append(f"{meaning.name} replaces the base medium's {old.name}.")

    def _ion(self, meaning: Meaning) -> None:
        if meaning.target not in ions.SETTABLE:
            raise UserError(
                f'"{meaning.target}" is not an ion that can be set.', f"Choose {listed(ions.SETTABLE, 20, 'or')}."
            )
        self._claim(meaning.target, meaning.target, meaning)
        size = 1.0 if meaning.target == ions.RATIO else MILLIMOLAR[check_unit(meaning.match.unit, [*MILLIMOLAR])]
        self.wanted_ions[meaning.target] = meaning.value * size

    def _ph(self, meaning: Meaning) -> None:
        self._claim("pH", "the pH", meaning)
        if not 2 <= meaning.value <= 11:
            raise UserError(f"A medium can't have a pH of {number(meaning.value)}.", "Check the setting.")
        self.made.ph = meaning.value

    def _solve(self) -> None:
        made, before = self.made, ions.totals(self.made.amounts)
        held = [each for each in made.amounts if each in self.set_by or each in self.extras or each in self.on_top]
        made.amounts = ions.solve(self.inventory, made.amounts, self.wanted_ions, held)
        moved = [
            f"{ion} goes from {number(before[ion], 1)} to {number(mm, 1)} mM"
            for ion, mm in ions.totals(made.amounts).items()
            if ion not in self.wanted_ions and abs(mm - before[ion]) > 0.05
        ]
        made.cautions.append(
            "The ions are made up from the salts below"
            + (f", so {listed(moved, 10)}." if moved else ".")
            + " If the trial used other salts for them, use those."
        )

    def _settle_iron(self) -> None:
        made = self.made
        sources = {each.name for each, amount in made.amounts.items() if amount and each.kind == "iron"}
        if {_CHELATE, IRON_PAIR[0]} <= sources:
            raise UserError(
                "The medium would have both FeNaEDTA and ferrous sulfate.",
                "Use one source of iron: let FeNaEDTA replace the other, and scale micros and not minors.",
            )
        if not sources:
            made.cautions.append("This medium has no iron.")
        tested = (
            self.inventory.find(each.target) for each in self.meanings if each.role == "substance" and each.target
        )
        if any(each and each.name in IRON_PAIR for each in tested):
            return
        if (swapped := with_own_iron(self.inventory, made.amounts)) != made.amounts:
            made.amounts, made.is_chelated = swapped, True
            made.notes.append("The iron is FeNaEDTA, as in your stocks, in place of ferrous sulfate and disodium EDTA.")

    def _check_sugar(self) -> None:
        sugars = [each for each, amount in self.made.amounts.items() if amount and each.kind == "sugar"]
        if all(map(is_sugar_alcohol, sugars)):
            only = f", only {listed(each.name for each in sugars)}" if sugars else ""
            self.made.cautions.append(f"This medium has no sugar{only}.")

    def _check_solids(self) -> None:
        amounts = self.made.amounts
        if sum(amounts.values()) > MOST_SOLIDS:
            most = max(amounts, key=amounts.__getitem__)
            raise UserError(f"{number(amounts[most] / 1000)} g/L of {most.name} won't dissolve.", "Check its unit.")
