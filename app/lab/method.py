"""How an analysis is run. A technician never changes this; a researcher can change all of it."""

from collections.abc import Callable, Mapping
from typing import Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from app.core.arrays import Indices
from app.core.folds import folds
from app.core.models import MODELS
from app.core.models.base import Model, Sample
from app.core.optimizers import OPTIMIZERS
from app.core.optimizers.base import Optimizer
from app.errors import UserError
from app.lab.words import listed

Entry = TypeVar("Entry")
Progress = Callable[[str, float], None]
"""Told the stage, and the share of the work that is done."""


def silent(stage: str, done: float) -> None:
    """For callers that show no progress."""


class Method(BaseModel):
    model_config = ConfigDict(frozen=True)

    model: str = "gp"
    optimizer: str | None = None
    """None is a short NSGA-II run, sized to the region."""
    seed: int = Field(0, ge=0)

    def checked(self) -> Self:
        """Refuse unknown names now, and not after the training."""
        self.trainer("")
        self.searcher()
        return self

    def model_for(self, response: str) -> str:
        return self.model

    def trainer(self, response: str) -> Callable[[Sample], Model]:
        kind = _look_up("model", self.model_for(response), MODELS)
        return lambda sample: kind.fit(sample, self.seed, kind.parameters())

    def restore(self, response: str, state: dict[str, Any]) -> Model:
        return MODELS[self.model_for(response)].model_validate(state)

    def folds(self, treatments: int) -> list[Indices]:
        return folds(treatments, self.seed)

    def searcher(self) -> Optimizer | None:
        return _look_up("optimiser", self.optimizer, OPTIMIZERS)() if self.optimizer else None


def _look_up(what: str, name: str, registry: Mapping[str, Entry]) -> Entry:
    if name not in registry:
        raise UserError(f'There is no {what} called "{name}".', f"Choose {listed(registry, 99, 'or')}.")
    return registry[name]
