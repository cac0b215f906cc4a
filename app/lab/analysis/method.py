"""How an analysis is run. A technician never changes this; a researcher can change all of it."""

from collections.abc import Callable, Mapping
from typing import Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from app.core.arrays import Indices
from app.core.models import MODELS
from app.core.models.base import Model, Sample
from app.core.models.papers.box_cox import with_box_cox
from app.core.search.optimizers import OPTIMIZERS
from app.core.search.optimizers.base import Optimizer
from app.core.stats.folds import folds, split
from app.errors import UserError
from app.lab.text.words import listed

DEFAULT_MODEL = "gp"
Entry = TypeVar("Entry")
Checked = TypeVar("Checked", bound=BaseModel)
Progress = Callable[[str, float], None]
"""Told the stage, and the share of the work that is done."""


def silent(stage: str, done: float) -> None:
    """For callers that show no progress."""


class Method(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    model: str = DEFAULT_MODEL
    models: dict[str, str] = {}
    """By response name, where a response has a model of its own."""
    optimizer: str | None = None
    """None is a short NSGA-II run, sized to the region."""
    parameters: dict[str, dict[str, Any]] = {}
    """By the name of a model or an optimiser. What is absent is tuned, or has the paper's value."""
    folds: int | None = Field(None, ge=2, le=100, title="Folds")
    repeats: int | None = Field(None, ge=1, le=20, title="Repeats")
    test_percent: float | None = Field(None, ge=5, le=50, title="Or one split: % held out")
    box_cox: tuple[str, ...] = ()
    """The names of the responses to transform."""
    seed: int = Field(0, ge=0, lt=2**32, title="Seed")

    def checked(self) -> Self:
        """Refuse unknown names and wrong parameters now, and not after the training."""
        for name in {self.model, *self.models.values()}:
            self.trainer("", name)
        self.searcher()
        return self

    def model_for(self, response: str) -> str:
        return self.models.get(response, self.model)

    def kind(self, response: str, model: str = "") -> type[Model]:
        kind = _look_up("model", model or self.model_for(response), MODELS)
        return with_box_cox(kind) if response in self.box_cox else kind

    def trainer(self, response: str, model: str = "") -> Callable[[Sample], Model]:
        """Trains the response's own model, or the one that is named."""
        kind = self.kind(response, model)
        parameters = validated(kind.parameters, self.parameters.get(model or self.model_for(response), {}))
        return lambda sample: kind.fit(sample, self.seed, parameters)

    @property
    def names_its_folds(self) -> bool:
        return bool(self.folds or self.repeats or self.test_percent)

    def held_out(self, treatments: int) -> list[Indices]:
        if self.test_percent:
            return split(treatments, self.seed, self.test_percent / 100)
        return folds(treatments, self.seed, self.folds, self.repeats)

    def searcher(self, name: str = "") -> Optimizer | None:
        chosen = name or self.optimizer
        return validated(_look_up("optimiser", chosen, OPTIMIZERS), self.parameters.get(chosen, {})) if chosen else None

    @property
    def title(self) -> str:
        """Such as "GRNN + NSGA-II"."""
        models = listed(
            dict.fromkeys(name.upper().replace("M5", "M5′") for name in (self.model, *self.models.values()))
        )
        return models + (f" + {self.optimizer.upper().replace('NSGA2', 'NSGA-II')}" if self.optimizer else "")


PRESETS = {
    "chrysanthemum": Method(model="mlp", optimizer="nsga2", test_percent=25),
    "petunia": Method(model="grnn", optimizer="nsga2", test_percent=20),
    "cannabis": Method(model="grnn", optimizer="sos", folds=5, repeats=10),
    "pear": Method(model="m5", optimizer="mopso"),
    "walnut": Method(model="gep", optimizer="mopso", folds=10, repeats=1),
}
"""Each paper's method, by its crop."""
BOX_COX_PRESETS = {"cannabis"}


def preset(name: str, responses: tuple[str, ...]) -> Method:
    method = _look_up("preset", name, PRESETS)
    return method.model_copy(update={"box_cox": responses}) if name in BOX_COX_PRESETS else method


def validated(kind: type[Checked], values: Mapping[str, Any]) -> Checked:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        field = kind.model_fields.get(str(first["loc"][0])) if first["loc"] else None
        where = (field and field.title) or ".".join(map(str, first["loc"]))
        raise UserError(first["msg"].replace("Input", "It") + ".", "", where) from None


def _look_up(what: str, name: str, registry: Mapping[str, Entry]) -> Entry:
    if name not in registry:
        raise UserError(f'There is no {what} called "{name}".', f"Choose {listed(registry, 99, 'or')}.")
    return registry[name]
