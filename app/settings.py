"""Where an installation keeps its data. Each setting is an environment variable with the prefix EXPLANT_."""

from ipaddress import ip_address
from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict


class Installation(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="EXPLANT_", frozen=True)

    data: Path = Field(default_factory=lambda: user_data_path("explant", appauthor=False))
    database_url: str | None = None
    """A Postgres URL. Without one, the database is a SQLite file in the data folder."""


def is_loopback(host: str) -> bool:
    """Whether a name or an address means this computer and no other."""
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
