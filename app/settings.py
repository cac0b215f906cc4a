"""How an installation is set up. Each setting is an environment variable with the prefix EXPLANT_."""

from ipaddress import ip_address
from pathlib import Path

from platformdirs import user_data_path
from pydantic import AnyHttpUrl, Field
from pydantic_settings import BaseSettings, SettingsConfigDict


class Installation(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="EXPLANT_", env_ignore_empty=True, frozen=True)

    data: Path = Field(default_factory=lambda: user_data_path("explant", appauthor=False))
    database_url: str | None = Field(None, repr=False)
    """A Postgres URL. Without one, the database is a SQLite file in the data folder."""
    url: AnyHttpUrl | None = None
    """The address that users open, on a shared server. Setting it makes accounts required."""
    worker_timeout: float = Field(20, ge=1)
    """After this many seconds of silence a worker counts as dead, and another takes its job."""

    @property
    def origin(self) -> str | None:
        """`url` as browsers send it, with no path and no default port."""
        return "/".join(str(self.url).split("/")[:3]) if self.url else None


def is_loopback(host: str) -> bool:
    """Whether a name or an address means this computer and no other."""
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
