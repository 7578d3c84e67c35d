"""Settings, from `sayso.toml` in the data folder, with the environment taking precedence."""

import os
import tomllib
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from decimal import Decimal
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self, TypeVar
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import platformdirs
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, SecretStr, ValidationError, model_validator

from sayso.kit import Frozen, Money
from sayso.resolve.amounts import read_amount

if TYPE_CHECKING:
    from sayso.store import Store

M = TypeVar("M", bound=BaseModel)

DEFAULT_EMBEDDING_MODEL = "Xenova/all-MiniLM-L6-v2"
_ONLY_IN_THE_FILE = ("providers", "keep_sandbox", "channels")


class SettingsError(Exception):
    """The message names the setting and what is wrong with it."""


def _web_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("must be an http:// or https:// address")
    return url.rstrip("/")


def _zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        raise ValueError(f"{name!r} is not a time zone; use a name like America/New_York") from None


def _amount(words: object) -> object:
    amount = read_amount(str(words), None) if isinstance(words, str | int | float) else words
    if isinstance(amount, Money) and amount.amount <= 0:
        raise ValueError("must be more than zero")
    return amount


Url = Annotated[str, AfterValidator(_web_address)]


class Settings(Frozen):
    home: Path
    timezone: Annotated[str, AfterValidator(_zone)] | None = None
    model: str | None = None
    model_url: Url | None = None
    model_key: SecretStr | None = None
    model_timeout: float = Field(60, gt=0, allow_inf_nan=False)
    embedding_model: str = DEFAULT_EMBEDDING_MODEL
    """For basic mode: a Hugging Face model, a folder, or "off"."""
    sandbox_url: Url | None = None
    public_url: Url | None = None
    geocoder_url: Url | None = None
    rates_url: Url | None = None
    invited_limit: Annotated[Money, BeforeValidator(_amount)] = Money.model_construct(
        amount=Decimal("500.00"), currency="USD"
    )
    """A month's live spending, for an invited user whose limit has not been set."""
    database_url: SecretStr | None = None
    providers: dict[str, dict[str, Any]] = {}
    channels: dict[str, dict[str, Any]] = {}
    keep_sandbox: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _can_work(self) -> Self:
        if self.database_url and not self.database_url.get_secret_value().startswith(("postgresql://", "postgres://")):
            raise ValueError("SAYSO_DATABASE_URL must start with postgresql://")
        if self.model_url and not self.model:
            raise ValueError("SAYSO_MODEL_URL is set, but SAYSO_MODEL does not say which model to ask for")
        if self.model and not self.model_url and ":" not in self.model:
            raise ValueError(f"SAYSO_MODEL is {self.model!r}: write provider:name, or set SAYSO_MODEL_URL too")
        return self

    def open_store(self, clock: Callable[[], datetime] = lambda: datetime.now(UTC)) -> "Store":
        from sayso.store import Store  # slow to import, and a search for flights needs none

        return Store.open(self.home, clock, self.database_url.get_secret_value() if self.database_url else None)

    @property
    def new_users_zone(self) -> str:
        from tzlocal import get_localzone_name

        try:
            return self.timezone or _zone(get_localzone_name() or "UTC")
        except (ValueError, LookupError):
            return "UTC"


VARIABLES = {f"SAYSO_{name.upper()}": name for name in Settings.model_fields if name not in _ONLY_IN_THE_FILE}


def load_settings(environment: Mapping[str, str] = os.environ) -> Settings:
    given = {variable: value for variable in VARIABLES if (value := environment.get(variable, "").strip())}
    overrides = {VARIABLES[variable]: value for variable, value in given.items()}
    home = Path(overrides.get("home") or platformdirs.user_data_path("sayso")).expanduser()
    variables = {VARIABLES[variable]: variable for variable in given}
    return validated(Settings, _read_file(home / "sayso.toml") | overrides | {"home": home}, called=variables)


def validated(model: type[M], data: object, *, within: str = "", called: Mapping[str, str] | None = None) -> M:
    """Turns the first fault into one sentence. It never quotes the value, which may be a secret."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        # A misspelt name also makes the real one missing, so it is the better thing to report.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        path, problem = ".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")
        if not path and not within:
            raise SettingsError(f"{problem}.") from None
        name = (called or {}).get(path) or f"{'.'.join(filter(None, (within, path)))} in sayso.toml"
        if fault["type"] == "extra_forbidden":
            raise SettingsError(f"{name} is not a setting.{suggestion(path, model.model_fields)}") from None
        raise SettingsError(
            f"{name} is missing." if fault["type"] == "missing" else f"{name} is wrong: {problem}."
        ) from None


def suggestion(word: str, known: Iterable[str]) -> str:
    return "".join(f" Did you mean {near}?" for near in get_close_matches(word, list(known), n=1))


def _read_file(path: Path) -> dict[str, Any]:
    try:
        raw = path.read_bytes()
        return tomllib.loads(raw.decode("utf-16" if raw[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise SettingsError(f"Cannot read {path}: {error.strerror}.") from None
    except ValueError as error:
        raise SettingsError(f"{path} is not valid TOML: {error}.") from None
