"""The operator's CalDAV settings. Nothing of them comes from a request, or goes into a log."""

import os
import tomllib
from pathlib import Path
from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, ValidationError, field_validator, model_validator

from envcore.core.data import Frozen
from envcore.core.errors import NotSetUpError, ServerError

VARIABLE = "PLAYTHROUGH_CALDAV"
AccountName = Literal["acting", "colleagues", "strangers"]


class Account(Frozen):
    username: str | None = None
    password: SecretStr | None = None
    token: SecretStr | None = None

    @model_validator(mode="after")
    def _can_sign_in(self) -> Self:
        if bool(self.token) == bool(self.username and self.password):
            raise ValueError("give a username and a password, or a token")
        return self


class Settings(Frozen):
    url: str
    acting: Account
    """Holds the calendars that the acting user may write to, and makes all of that user's calls."""
    colleagues: Account
    """Holds those that `acting` may read, and not write."""
    strangers: Account
    """Holds those that `acting` may not read."""
    requests_per_second: float = Field(default=50, gt=0)
    cache_seconds: float = Field(default=30, ge=0)
    timeout_seconds: float = Field(default=10, gt=0)

    @field_validator("url")
    @classmethod
    def _is_plain(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc:
            raise ValueError("give an http or https URL, without credentials")
        return url

    def account(self, name: AccountName) -> Account:
        account: Account = getattr(self, name)
        return account


def is_configured() -> bool:
    return bool(os.environ.get(VARIABLE))


def read_settings() -> Settings:
    """Its errors name the key at fault, and never a value."""
    if not is_configured():
        raise NotSetUpError(f"No CalDAV server is set up. Name its settings file in {VARIABLE}.")
    try:
        return Settings(**tomllib.loads(Path(os.environ[VARIABLE]).read_text(encoding="utf-8-sig")))
    except OSError as error:
        fault = error.strerror
    except ValidationError as error:
        first = error.errors()[0]
        fault = f"{'.'.join(map(str, first['loc']))}: {first['msg'].removeprefix('Value error, ')}"
    except ValueError:
        fault = "It is not valid TOML"
    raise ServerError(f"The file in {VARIABLE} cannot be used. {fault}.")
