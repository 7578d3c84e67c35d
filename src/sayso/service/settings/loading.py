"""Settings, from the environment, then `.env` and then `sayso.toml`, both in the data folder."""

import logging
import os
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from decimal import Decimal
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self, TypeVar
from zoneinfo import ZoneInfo

import platformdirs
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, SecretStr, model_validator

from sayso.kit import Frozen, Money
from sayso.kit.urls import web_address
from sayso.resolve.amounts import read_amount
from sayso.service.settings.files import UnreadableError, read_env, read_toml
from sayso.service.settings.validation import SettingsError, suggestion, validated

if TYPE_CHECKING:
    from sayso.store import Store

M = TypeVar("M", bound=BaseModel)
T = TypeVar("T")

DEFAULT_EMBEDDING_MODEL = "Xenova/all-MiniLM-L6-v2"
CHANNELS = ("telegram", "whatsapp")
_ONLY_IN_THE_FILE = ("providers", "keep_sandbox", "channels")
_PREFIX = "SAYSO_"
_KEYS = tuple(f"{it}_API_KEY" for it in ("ANTHROPIC", "OPENAI", "GOOGLE", "GROQ", "MISTRAL", "DUFFEL"))
_TYPO_SIMILARITY = 0.88  # by difflib's ratio: SASYO_MODEL is, and another program's DATABASE_URL is not

_lent: dict[str, str] = {}

logger = logging.getLogger(__name__)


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


Url = Annotated[str, AfterValidator(web_address)]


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
        if unknown := [name for name in self.channels if name not in CHANNELS]:
            advice = suggestion(unknown[0], CHANNELS) or f" There are {' and '.join(CHANNELS)}."
            raise SettingsError(f"sayso.toml names the channel {unknown[0]!r}, which does not exist.{advice}")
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


VARIABLES = {_PREFIX + name.upper(): name for name in Settings.model_fields if name not in _ONLY_IN_THE_FILE}


def load_settings(environment: Mapping[str, str] = os.environ) -> Settings:
    """What `.env` holds for others, such as a model's key, joins this process's environment, where they look for it."""
    _take_back_what_was_lent()
    home = Path(environment.get("SAYSO_HOME", "").strip() or platformdirs.user_data_path("sayso")).expanduser()
    table, saved = _read(home / "sayso.toml", read_toml), _read(home / ".env", read_env)
    if "home" in table or "SAYSO_HOME" in saved:
        raise SettingsError("The data folder cannot be set in a file that is found by it: export SAYSO_HOME.")

    called = {}
    for variables, where in ((saved, " in .env"), (environment, "")):
        for variable, value in sorted(variables.items()):
            if name := VARIABLES.get(variable):
                if value.strip():
                    table[name], called[name] = value.strip(), variable + where
            elif why := _why_ignored(variable, is_ours=variables is saved):
                logger.warning("%s%s %s", variable, where, why)
            elif not (variables is environment or os.environ.get(variable)):
                os.environ[variable] = _lent[variable] = value
    return validated(Settings, table | {"home": home}, called=called)


def _take_back_what_was_lent() -> None:
    """Or one data folder's keys would pass for the environment's, and win over another's."""
    while _lent:
        variable, value = _lent.popitem()
        if os.environ.get(variable) == value:
            del os.environ[variable]


def table_as(model: type[M], table: Mapping[str, Any], within: str) -> M:
    """A provider's or a channel's table in `sayso.toml`."""
    return validated(model, table, within=within, outer=Settings.model_fields)


def _read(path: Path, read: Callable[[Path], dict[str, T]]) -> dict[str, T]:
    try:
        return read(path)
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise SettingsError(f"Cannot read {path}: {error.strerror}.") from None
    except UnreadableError as error:
        raise SettingsError(str(error)) from None


def _why_ignored(variable: str, *, is_ours: bool) -> str | None:
    """Nothing, if it may well be another program's."""
    name = variable.strip().upper()
    if name.startswith(_PREFIX):
        name = name.removeprefix(_PREFIX).lower()  # the prefix would make any two names look alike
        if table := next((it for it in _ONLY_IN_THE_FILE if name.startswith(it.removesuffix("s"))), None):
            return f"is ignored: set {table} in sayso.toml."
        meant = [_PREFIX + it.upper() for it in get_close_matches(name, VARIABLES.values(), n=1)]
    elif is_ours and _PREFIX + name in VARIABLES:
        meant = [_PREFIX + name]
    else:
        meant = get_close_matches(name, [*VARIABLES, *_KEYS * is_ours], n=1, cutoff=_TYPO_SIMILARITY)
        if meant in ([], [variable]):
            return None
    return "is not a setting, so it is ignored." + "".join(f" Did you mean {it}?" for it in meant)
