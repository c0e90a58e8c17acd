"""Settings, from arguments and `MODULO7_*` environment variables."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

import platformdirs
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    FilePath,
    SecretStr,
    ValidationError,
    model_validator,
)

from modulo7.errors import UsageError

DEFAULT_DATABASE = "default_database"


def database_name(name: str) -> str:
    """Return a database's name in lower case, having checked that it can name nothing else."""
    if not re.fullmatch(r"[A-Za-z0-9_][A-Za-z0-9_-]{0,99}", name):
        raise UsageError(
            f"{name!r} cannot name a database. Use up to 100 of the characters a-z, 0-9, _ and -."
        )
    return name.lower()


def _checked_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("it must look like https://host:9200")
    return url.rstrip("/")


class Settings(BaseModel):
    """Each setting comes from its argument, or else from `MODULO7_` and its name in capitals."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    db: Annotated[str, AfterValidator(database_name)] = DEFAULT_DATABASE
    url: Annotated[str, AfterValidator(_checked_url)] | None = Field(default=None, repr=False)
    user: str | None = None
    password: SecretStr | None = None
    api_key: SecretStr | None = None
    ca_certs: FilePath | None = None
    allow_plain_http: bool = False
    home: Annotated[Path, AfterValidator(Path.expanduser)] = Field(
        default_factory=lambda: platformdirs.user_data_path("modulo7", appauthor=False)
    )
    heap_mb: int | None = Field(default=None, ge=256)
    opensearch_version: str = Field(default="3.5.0", pattern=r"^\d+\.\d+\.\d+$")
    lyrics_model: str | None = Field(default=None, min_length=1, max_length=1_000)
    workers: int | None = Field(default=None, ge=1)
    shards: int | None = Field(default=None, ge=1, le=1_024)
    replicas: int | None = Field(default=None, ge=0, le=100)

    @model_validator(mode="after")
    def _credentials_are_whole(self) -> Self:
        if (self.user is None) != (self.password is None):
            raise UsageError("Set both MODULO7_USER and MODULO7_PASSWORD, or neither.")
        return self

    @classmethod
    def load(cls, **arguments: Any) -> Self:
        """Read the settings. An argument that is None, or a variable that is empty, is not set."""
        variables = {name: os.environ.get(f"MODULO7_{name.upper()}") or None for name in cls.model_fields}
        given = {name: value for name, value in (*variables.items(), *arguments.items()) if value is not None}
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            # The value is left out of the message: a URL may hold a password.
            problem = error.errors()[0]
            name, reason = str(problem["loc"][0]), problem["msg"].removeprefix("Value error, ")
            where = name if arguments.get(name) is not None else f"MODULO7_{name.upper()}"
            raise UsageError(f"The setting {where} is not valid: {reason}.") from None
