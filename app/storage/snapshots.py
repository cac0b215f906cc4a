"""The copy of its data that an analysis keeps: JSON, which is packed once it is large."""

import base64
import io
import zlib
from dataclasses import replace
from functools import lru_cache
from typing import Any

from pydantic import TypeAdapter

from app.lab.trial import Observation, Trial
from app.storage.json_stream import JsonStream

LARGEST_PLAIN = 2**20
_TRIAL = TypeAdapter(Trial)
_OBSERVATION = TypeAdapter(Observation)


def dump(trial: Trial) -> str:
    text = _TRIAL.dump_json(trial, exclude={"observations": {"__all__": {"id"}}}, warnings=False)
    return (text if len(text) <= LARGEST_PLAIN else base64.b64encode(zlib.compress(text, 3))).decode()


def check(trial: Trial) -> None:
    """Raise ValueError unless every value has its declared type, so that the trial can be kept and read back."""
    for start in range(0, len(trial.observations) + 1, 500):
        part = replace(trial, observations=trial.observations[start : start + 500])
        _TRIAL.validate_json(_TRIAL.dump_json(part, warnings=False))


def load(stored: str) -> Trial:
    if stored.startswith("{"):
        return _TRIAL.validate_json(stored)
    # Parsed in one go, a large one would take gigabytes, and stop every other thread meanwhile.
    text = io.TextIOWrapper(io.BytesIO(zlib.decompress(base64.b64decode(stored))), encoding="utf-8")
    stream = JsonStream(text)
    parts = {key: _observations(stream) if key == "observations" else stream.value() for key in stream.members()}
    observations = parts.pop("observations", ())
    return replace(_TRIAL.validate_python(parts), observations=observations)


def _observations(stream: JsonStream) -> tuple[Observation, ...]:
    @lru_cache(2**16)
    def shared(value: Any) -> Any:
        """The first of equal values. Settings, names and results repeat, and a large trial has millions."""
        return value

    observations = []
    for row in map(_OBSERVATION.validate_python, stream.values()):
        row.settings, row.round = shared(row.settings), shared(row.round)
        row.results = {shared(name): shared(result) for name, result in row.results.items()}
        observations.append(row)
    return tuple(observations)
