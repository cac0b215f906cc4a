"""A round's pack: what is common to its media made once and split, and what each medium gets besides."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from app.errors import UserError
from app.lab.chemistry.catalogue import built_in_substances
from app.lab.chemistry.substances import ORDER_OF_WORK, Form
from app.lab.planning.vessels import Vessel
from app.lab.recipes.composition import Composition
from app.lab.recipes.dose_check import Solutions, check_medium, check_sterilisation
from app.lab.recipes.measures import Measure, Source, from_stock, measure, rounded_up, significant, volume
from app.lab.recipes.premixes import Portions, measure_all, portions
from app.lab.recipes.preparations import Preparation, preparations, total_by_source
from app.lab.recipes.recipe import RecipeInputs, check_volume, hazards
from app.lab.recipes.steps import Batch, NoRoomError, Step
from app.lab.recipes.sterilising import Sterilisation
from app.lab.recipes.stocks import Inventory
from app.lab.recipes.treatment import about
from app.lab.text.words import number
from app.lab.trial import Settings

SPARE = 1.1
"""Some medium is always left in the bottle."""
_SHARES = (0.8, 0.5)
"""Of each medium that is common mix. The weaker mix is tried first, since calcium salts fall out of a strong one."""


@dataclass(frozen=True)
class Medium:
    """Treatments that were planned to differ only in their conditions or genotype share one."""

    name: str
    composition: Composition
    vessels: int
    batch: Batch


@dataclass(frozen=True)
class Packed:
    number: int
    settings: Settings
    title: str
    medium: str
    sterilisation: Sterilisation | None
    conditions: list[tuple[str, str]]
    codes: list[str]

    @property
    def conditions_text(self) -> str:
        return ", ".join(f"{name} {value}" for name, value in self.conditions)


class Row(NamedTuple):
    """A line of the table of additions, with a cell for each medium."""

    stage: str
    name: str
    cells: list[str]


@dataclass(frozen=True)
class Pack:
    inventory: Inventory
    vessels: Sequence[Vessel]
    ml_each: float
    treatments: list[Packed]
    common: Batch | None
    media: list[Medium]
    notes: list[str]
    cautions: list[str]

    @cached_property
    def measures(self) -> list[Measure]:
        parts = [self.common, *(each.batch for each in self.media), *(each.sterilisation for each in self.treatments)]
        return [each for part in parts if part for each in part.measures if each.source != COMMON_MIX]

    @cached_property
    def preparations(self) -> list[Preparation]:
        return preparations(self.inventory, self.measures)

    @property
    def common_steps(self) -> list[Step]:
        return self.common.dissolving() if self.common else []

    @property
    def totals(self) -> list[Measure]:
        """All that is taken from the inventory, and what the preparations take."""
        taken = total_by_source([*self.measures, *(each.takes for each in self.preparations)])
        own = [Measure(s, significant(total, 4)) for s, total in taken.items() if s.in_stock and not s.tenfold]
        return sorted(own, key=lambda each: _place(each.source))

    @property
    def waste(self) -> list[str]:
        soaks = [soak for each in self.treatments if each.sterilisation for soak in each.sterilisation.soaks]
        return list(dict.fromkeys(f"{soak.form.name}: {soak.waste}" for soak in soaks if soak.form))

    @property
    def hazards(self) -> dict[str, str]:
        return hazards(self.totals)


COMMON_MIX = Source("Common mix", "macro", liquid=True)


def additions(media: Sequence[Medium]) -> list[Row]:
    """The table of additions.

    In the order of work. A stock and its dilution have a row each, so that no cell needs a footnote.
    """
    batches = [medium.batch for medium in media]

    def rows(stage: str, measures: Sequence[Sequence[Measure]]) -> list[Row]:
        texts = [{each.source: each.text for each in own} for own in measures]
        sources = sorted(dict.fromkeys(source for own in texts for source in own), key=_place)
        return [Row(stage, source.name, [own.get(source, "") for own in texts]) for source in sources]

    return (
        [
            *rows("Add", [batch.dissolved for batch in batches]),
            Row("Make up", "with purified water to", [volume(batch.autoclaved_ml) for batch in batches]),
            Row("Set", "the pH to", [number(batch.ph) for batch in batches]),
            *rows("Then add", [batch.gels for batch in batches]),
            *rows("After autoclaving", [batch.filtered for batch in batches]),
        ]
        if batches
        else []
    )


def _place(source: Source) -> tuple[int, int, str, float]:
    """A sort key: by kind, with premixes first, and the ways to measure one substance together."""
    substance, known = source.form.substance if source.form else None, built_in_substances()
    rank = -1 if substance is None else known.index(substance) if substance in known else len(known)
    return ORDER_OF_WORK.index(source.kind), rank, substance.name if substance else "", source.tenfold


def make_pack(inputs: RecipeInputs, vessels: Sequence[Vessel], ml_each: float, soak_ml: float) -> Pack:
    """Work out a round's pack, and check it against each treatment."""
    by_treatment: dict[int, list[Vessel]] = {}
    for vessel in sorted(vessels, key=lambda each: each.treatment):
        by_treatment.setdefault(vessel.treatment, []).append(vessel)
    names = _media_names(inputs, [own[0] for own in by_treatment.values()])
    compositions: dict[str, Composition] = {}
    treatments = []
    for place, own in by_treatment.items():
        settings, name = own[0].settings, ""
        with about(f"Treatment {place}"):
            if composition := inputs.composition(settings):
                inputs.check_media(composition)
                name = names[place]
                compositions[name] = composition
            sterilisation = inputs.sterilisation(settings, soak_ml)
        title, conditions, codes = inputs.describe(settings), inputs.conditions(settings), [each.code for each in own]
        treatments.append(Packed(place, settings, title, name, sterilisation, conditions, codes))

    counts = {name: sum(len(each.codes) for each in treatments if each.medium == name) for name in compositions}
    volumes = {name: check_volume(rounded_up(count * ml_each * SPARE)) for name, count in counts.items()}
    wanted = {name: portions(inputs.inventory, each, volumes[name]) for name, each in compositions.items()}
    common, batches = _split(inputs.inventory, compositions, {name: pair[0] for name, pair in wanted.items()}, volumes)
    media = [Medium(name, each, counts[name], batches[name]) for name, each in compositions.items()]
    notes = _said_of({name: each.notes + wanted[name][1] for name, each in compositions.items()})
    cautions = inputs.cautions + _said_of({name: each.cautions for name, each in compositions.items()})
    sterilisations = [each.sterilisation for each in treatments if each.sterilisation]
    cautions += dict.fromkeys(text for each in sterilisations for text in each.cautions())
    pack = Pack(inputs.inventory, vessels, ml_each, treatments, common, media, notes, cautions)
    _check(inputs, pack)
    return pack


def _media_names(inputs: RecipeInputs, one_of_each: Sequence[Vessel]) -> dict[int, str]:
    """The name of each treatment's medium. Names follow the plan, so that a change never makes other labels wrong."""

    def medium(settings: Settings) -> object:
        try:
            composition = inputs.composition(settings)
        except UserError:  # That it can't be made may be why it was changed.
            return settings
        return composition and (composition.ph, *composition.amounts.items())

    planned = {vessel.treatment: medium(vessel.planned or vessel.settings) for vessel in one_of_each}
    sharers = Counter(planned.values())
    numbers = {each: place for place, each in enumerate(sharers, 1)}
    names = {}
    for vessel in one_of_each:
        own = planned[vessel.treatment]
        has_left = vessel.planned and sharers[own] > 1 and medium(vessel.settings) != own
        names[vessel.treatment] = f"M{numbers[own]}" + (f"-T{vessel.treatment}" if has_left else "")
    return names


def _check(inputs: RecipeInputs, pack: Pack) -> None:
    solutions, media = Solutions(pack.preparations), {medium.name: medium for medium in pack.media}
    if pack.common:
        solutions.make(COMMON_MIX, pack.common.measures, pack.common.ml)
    for each in pack.treatments:
        meanings = inputs.meanings(each.settings)
        with about(f"Treatment {each.number}"):
            if composition := inputs.composition(each.settings):
                check_medium(inputs.inventory, meanings, composition, media[each.medium].batch, solutions)
            if each.sterilisation:
                check_sterilisation(inputs.inventory, meanings, each.sterilisation, solutions)


def _said_of(texts: dict[str, list[str]]) -> list[str]:
    """Each text once, with the media that it is about unless that is all of them."""
    about: dict[str, list[str]] = {}
    for name, own in texts.items():
        for text in dict.fromkeys(own):
            about.setdefault(text, []).append(name)
    return [text if len(names) == len(texts) else f"{', '.join(names)}: {text}" for text, names in about.items()]


def _split(
    inventory: Inventory, compositions: dict[str, Composition], wanted: dict[str, Portions], volumes: dict[str, float]
) -> tuple[Batch | None, dict[str, Batch]]:
    def batch(name: str, shared: Portions, share: float) -> Batch:
        own = {what: amount for what, amount in wanted[name].items() if what not in shared}
        mix = [Measure(COMMON_MIX, significant(volumes[name] * share, 6))] if shared else []
        return Batch(volumes[name], compositions[name].ph, mix + measure_all(inventory, own, volumes[name], stocks))

    shared, stocks = _shared(list(wanted.values())), _one_stock_each(inventory, wanted, volumes)
    for share in _SHARES if shared else ():
        ml = rounded_up(sum(volumes.values()) * share * 1.03)
        try:
            common = Batch(ml, 0, measure_all(inventory, {what: each / share for what, each in shared.items()}, ml))
            return common, {name: batch(name, shared, share) for name in wanted}
        except NoRoomError:
            continue
    try:
        return None, {name: batch(name, {}, 0) for name in wanted}
    except NoRoomError as error:
        least = volume(min(volumes.values()))
        raise NoRoomError(f"The liquids to add don't fit in a batch of {least}.", error.fix) from None


def _one_stock_each(inventory: Inventory, wanted: dict[str, Portions], volumes: dict[str, float]) -> dict[Form, Source]:
    """The stock of each substance that serves most media. Two bottles that differ tenfold are easily mixed up."""
    uses: dict[Form, list[tuple[float, float]]] = {}
    for name, own in wanted.items():
        for what, per_litre in own.items():
            if isinstance(what, Form):
                uses.setdefault(what, []).append((per_litre, volumes[name]))
    chosen = {}
    for form, own_uses in uses.items():
        sources = dict.fromkeys(measure(inventory, form, *use).source for use in own_uses)
        served = {s: sum(bool(from_stock(inventory, s, *use)) for use in own_uses) for s in sources if s.mg_per_ml}
        if served:
            chosen[form] = max(served, key=served.__getitem__)
    return chosen


def _shared(wanted: Sequence[Portions]) -> Portions:
    """What every medium has equally, and stays evenly dissolved until it is autoclaved."""
    if len(wanted) < 2:
        return {}

    def keeps(what: Source | Form) -> bool:
        substance = what.substance if isinstance(what, Form) else None
        return not substance or not (substance.filtered or substance.kind == "gel" or substance.settles)

    return {
        what: amount
        for what, amount in wanted[0].items()
        if keeps(what) and all(abs(other.get(what, 0) - amount) <= 1e-9 * amount for other in wanted)
    }
