"""The operator's CalDAV settings. Nothing of them comes from a request, or goes into a log."""

import os
import tomllib
from pathlib import Path
from typing import Literal, Self, get_args
from urllib.parse import urljoin, urlsplit

from pydantic import Field, SecretStr, ValidationError, field_validator, model_validator

from envcore.core.data import Frozen
from envcore.core.errors import NotSetUpError, ServerError

VARIABLE = "PLAYTHROUGH_CALDAV"
AccountName = Literal["acting", "colleagues", "strangers"]
ACCOUNTS: tuple[AccountName, ...] = get_args(AccountName)


class Account(Frozen):
    username: str | None = None
    password: SecretStr | None = None
    token: SecretStr | None = None
    calendars: tuple[str, ...] = ()
    """Existing calendars to use, as URLs or relative to `url`. With any, none is made."""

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

    @model_validator(mode="after")
    def _names_calendars_of_this_server(self) -> Self:
        seen = set()
        for name in ACCOUNTS:
            for number, url in enumerate(self.named_calendars(name), start=1):
                entry, parts = f"{name}.calendars: entry {number}", urlsplit(url)
                # The account's credentials are sent there.
                if parts[:2] != urlsplit(self.url)[:2]:
                    raise ValueError(f"{entry} is not on the server that url names")
                if parts.query or parts.fragment or url == self.url.rstrip("/") + "/":
                    raise ValueError(f"{entry} is not the path of a calendar")
                if url in seen:
                    raise ValueError(f"{entry} is named twice")
                seen.add(url)
        return self

    def named_calendars(self, name: AccountName) -> list[str]:
        base = self.url.rstrip("/") + "/"
        return [urljoin(base, path).rstrip("/") + "/" for path in self.account(name).calendars]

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
        key, message = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
        fault = f"{key}: {message}" if key else message
    except ValueError:
        fault = "It is not valid TOML"
    raise ServerError(f"The file in {VARIABLE} cannot be used. {fault}.")
