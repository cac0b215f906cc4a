"""The base of the records that are kept as JSON."""

from pydantic import BaseModel, ConfigDict


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)
