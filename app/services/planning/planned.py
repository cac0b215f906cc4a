"""A planned round or a validation, as it now stands."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from sqlalchemy.orm import Session

from app.errors import NotFoundError
from app.lab.planning.suggestion import Suggestion, control
from app.lab.planning.vessels import Vessel
from app.lab.trial import Observation, Settings, Trial
from app.lab.validation import Plan
from app.lab.words import counted, listed
from app.storage import trials, vessels
from app.storage.tables import Round, Upload


@dataclass(frozen=True)
class Planned:
    round: Round
    columns: Trial
    treatments: dict[int, Suggestion]
    """By the number that each goes by."""
    notes: list[str]
    vessels: list[Vessel]
    lost: dict[str, str]
    """The cause, by vessel code."""
    rows: Sequence[Observation]
    upload: Upload | None
    made: dict[Settings, Settings]
    """For each planned treatment, the settings that were really used."""

    @property
    def numbers(self) -> dict[Settings, int]:
        return dict(sorted((vessel.settings, vessel.treatment) for vessel in self.vessels))

    def treatment(self, number: int) -> Settings:
        if number not in self.treatments:
            raise NotFoundError(f"{self.round.name} has no such treatment.")
        return self.treatments[number].settings

    @property
    def scored(self) -> dict[str, Observation]:
        """By vessel code. A row that was added on the Data page belongs to no vessel, and is not here."""
        codes = {vessel.code for vessel in self.vessels}
        return {row.vessel: row for row in self.rows if row.vessel in codes}

    @property
    def by_vessel(self) -> bool:
        """False once a sheet of the lab's own has given it rows that the grid can't hold."""
        scored = self.scored
        one_each = len(scored) == sum(row.vessel in scored for row in self.rows)
        return one_each and not any(row.row and row.vessel not in scored for row in self.rows)

    @property
    def waiting(self) -> int:
        return len({vessel.code for vessel in self.vessels} - {*self.scored, *self.lost})

    @property
    def tally(self) -> str:
        if not self.by_vessel:
            return f"{counted(len(self.rows), 'row')} of results"
        lost = f", {len(self.lost)} lost" if self.lost else ""
        return f"{len(self.scored)} of {counted(len(self.vessels), 'vessel')} scored{lost}"

    @property
    def heavy_losses(self) -> list[str]:
        """Losses that fall on one treatment are a result in themselves, which an analysis of the rest would miss."""
        planned = Counter(vessel.settings for vessel in self.vessels)
        causes: dict[Settings, list[str]] = {}
        for vessel in self.vessels:
            if vessel.code in self.lost and vessel.code not in self.scored:
                causes.setdefault(vessel.settings, []).append(self.lost[vessel.code].lower())
        return [
            f"Treatment {number} lost {len(own)} of its {planned[settings]} vessels ({listed(dict.fromkeys(own))}). "
            "Lost vessels count for nothing, so if the treatment is to blame, score them instead."
            for settings, number in self.numbers.items()
            if len(own := causes.get(settings, [])) >= max(2, planned[settings] / 2)
        ]


def _suggestions(round_: Round) -> list[Suggestion]:
    experiment = round_.experiment
    if round_.kind == "planned":
        stored = round_.plan["treatments"]
        return [Suggestion(trials.settings_from(experiment, t["settings"]), t["role"], t["why"]) for t in stored]
    plan, found = Plan.model_validate(round_.plan), []
    for frozen, predicted in zip(plan.treatments, plan.predictions, strict=True):
        settings = trials.widened(experiment, frozen)
        each = control(settings) if frozen in plan.controls else Suggestion(settings, "design", "")
        found.append(replace(each, predicted=predicted))
    return found


def departures(round_: Round) -> dict[Settings, Settings]:
    """The planned treatments that were made with other settings, and those settings."""
    read = partial(trials.settings_from, round_.experiment)
    return {read(planned): read(used) for planned, used in round_.plan.get("made", ())}


def vessels_as_made(db: Session, round_: Round) -> list[Vessel]:
    """For recipes, labels and sheets, which follow any change of settings."""
    made, own = departures(round_), vessels.of_round(db, round_)
    return [replace(v, settings=made[v.settings], planned=v.settings) if v.settings in made else v for v in own]


def controls_of(round_: Round) -> list[Settings]:
    """As they were really made. Adopting a protocol later doesn't change them."""
    if round_.kind == "validation":
        planned = [trials.widened(round_.experiment, each) for each in round_.plan["controls"]]
    else:
        planned = [each.settings for each in _suggestions(round_) if each.role == "control"]
    made = departures(round_)
    return [made.get(settings, settings) for settings in planned]


def read(db: Session, round_: Round) -> Planned:
    experiment, own, found = round_.experiment, vessels.of_round(db, round_), _suggestions(round_)
    numbers = dict(sorted((vessel.settings, vessel.treatment) for vessel in own))
    trial = trials.load(db, experiment, round_id=round_.id)
    return Planned(
        round=round_,
        columns=replace(trial, observations=()),
        treatments={numbers[each.settings]: each for each in sorted(found, key=lambda each: numbers[each.settings])},
        notes=round_.plan.get("notes", []),
        vessels=own,
        lost={record.code: record.lost for record in vessels.records(db, round_) if record.lost},
        rows=trial.observations,
        upload=round_.upload,
        made={settings: settings for settings in numbers} | departures(round_),
    )
