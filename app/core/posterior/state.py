"""A posterior as JSON, from which it comes back without fitting."""

from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from app.core.posterior.batches import Batches
from app.core.posterior.data import Input, Outcome
from app.core.posterior.held_out import HeldOut
from app.core.posterior.hyperparameters import Hyperparameters
from app.core.posterior.likelihood import Likelihood
from app.core.posterior.posterior import Posterior

FORMAT = 1
"""Priors may change freely, since the hyperparameters are saved. A change to the kernel or the likelihood may not."""


def to_state(posterior: Posterior) -> dict[str, Any]:
    return {"format": FORMAT, **_plain(posterior)}


def from_state(state: dict[str, Any]) -> Posterior:
    if state.get("format") != FORMAT:
        raise ValueError(f"A posterior of format {state.get('format')} can't be read; this release reads {FORMAT}.")
    likelihood = _with_arrays(state["likelihood"])
    batches = _with_arrays(likelihood["batches"])
    batches["levels"] = [tuple(level) for level in likelihood["batches"]["levels"]]
    likelihood["batches"] = Batches(**batches)
    likelihood["outcome"] = Outcome(**likelihood["outcome"])
    return Posterior(
        inputs=tuple(Input(**each) for each in state["inputs"]),
        likelihood=Likelihood(**likelihood),
        sets=Hyperparameters(**_with_arrays(state["sets"])),
        shares=np.array(state["shares"]),
        weights=np.array(state["weights"]),
        held_out=HeldOut(**_with_arrays(state["held_out"])),
    )


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return {each.name: _plain(getattr(value, each.name)) for each in fields(value) if each.init}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def _with_arrays(saved: dict[str, Any]) -> dict[str, Any]:
    return {name: np.array(value) if isinstance(value, list) else value for name, value in saved.items()}
