"""The copy of its data that an analysis keeps: JSON, which is packed once it is large."""

import base64
import zlib

from pydantic import TypeAdapter

from app.lab.trial import Trial
from app.storage.archive import MOST_UNPACKED

LARGEST_PLAIN = 2**20
_TRIAL = TypeAdapter(Trial)


def dump(trial: Trial) -> str:
    text = _TRIAL.dump_json(trial, exclude={"observations": {"__all__": {"id"}}}, warnings=False)
    return (text if len(text) <= LARGEST_PLAIN else base64.b64encode(zlib.compress(text, 3))).decode()


def load(stored: str) -> Trial:
    if stored.startswith("{"):
        return _TRIAL.validate_json(stored)
    # An imported one could unpack to any size.
    return _TRIAL.validate_json(zlib.decompressobj().decompress(base64.b64decode(stored), 4 * MOST_UNPACKED))
