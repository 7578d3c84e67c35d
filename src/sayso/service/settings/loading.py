"""Loads the settings from the environment, then `.env` and then `sayso.toml`, both in the data folder."""

import logging
import os
from collections.abc import Callable, Mapping
from datetime import datetime
from decimal import Decimal
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self, TypeVar
from zoneinfo import ZoneInfo

import platformdirs
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, SecretStr, model_validator
from pydantic_settings import (
    BaseSettings,
    EnvSettingsSource,
    InitSettingsSource,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
)

from sayso.kit import Frozen, Money
from sayso.kit.urls import web_address
from sayso.resolve.amounts import read_amount
from sayso.service.settings import model_environment
from sayso.service.settings.files import UnreadableError, read_env, read_toml
from sayso.service.settings.validation import SettingsError, suggestion, validated
from sayso.tool_servers.settings import NAME, ServerSettings

if TYPE_CHECKING:
    from sayso.store import Store

M = TypeVar("M", bound=BaseModel)
T = TypeVar("T")

DEFAULT_EMBEDDING_MODEL = "Xenova/all-MiniLM-L6-v2"
CHANNELS = ("telegram", "whatsapp")
_ONLY_IN_THE_FILE = ("providers", "keep_sandbox", "channels", "tools")
_PREFIX = "SAYSO_"
_DUFFEL_KEY = "DUFFEL_API_KEY"
_API_KEYS = tuple(f"{it}_API_KEY" for it in ("ANTHROPIC", "OPENAI", "GOOGLE", "GROQ", "MISTRAL", "DUFFEL"))
_TYPO_SIMILARITY = 0.88  # by difflib's ratio: SASYO_MODEL is, and another program's DATABASE_URL is not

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
    """Holds the validated settings. Built directly it reads no variable or file: `load_settings` does that."""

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
    allow_private_calendars: bool = False
    """Whether a user's calendar may be on a private network, or on this machine."""
    database_url: SecretStr | None = None
    turns_at_once: int = Field(100, ge=1)
    """How many users' turns one process takes at a time."""
    providers: dict[str, dict[str, Any]] = {}
    channels: dict[str, dict[str, Any]] = {}
    tools: dict[str, ServerSettings] = {}
    keep_sandbox: tuple[str, ...] = ()
    _duffel_api_key: str = ""  # not a field, or it would be a setting in sayso.toml too

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        if self.database_url and not self.database_url.get_secret_value().startswith(("postgresql://", "postgres://")):
            raise ValueError("SAYSO_DATABASE_URL must start with postgresql://")
        if self.model_url and not self.model:
            raise ValueError("SAYSO_MODEL_URL is set, but SAYSO_MODEL does not say which model to ask for")
        if self.model and not self.model_url and ":" not in self.model:
            raise ValueError(f"SAYSO_MODEL is {self.model!r}: write provider:name, or set SAYSO_MODEL_URL too")
        if unknown := [name for name in self.channels if name not in CHANNELS]:
            advice = suggestion(unknown[0], CHANNELS) or f" There are {' and '.join(CHANNELS)}."
            raise SettingsError(f"sayso.toml names the channel {unknown[0]!r}, which does not exist.{advice}")
        for name in self.tools:
            if not NAME.fullmatch(name):
                raise SettingsError(
                    f"sayso.toml names the tool server {name!r}. A name is up to 32 letters and digits, with a letter"
                    " first, and may have a single _ or - between them."
                )
        return self

    def open_store(self, clock: Callable[[], datetime] | None = None) -> "Store":
        from sayso.store import Store  # slow to import, and a search for flights needs none

        return Store.open(self.home, clock, self.database_url.get_secret_value() if self.database_url else None)

    @property
    def duffel_api_key(self) -> str:
        """Return DUFFEL_API_KEY from the environment or `.env`, or "" if it is in neither."""
        return self._duffel_api_key

    @property
    def new_users_zone(self) -> str:
        from tzlocal import get_localzone_name

        try:
            return self.timezone or _zone(get_localzone_name() or "UTC")
        except (ValueError, LookupError):
            return "UTC"


VARIABLES = {_PREFIX + name.upper(): name for name in Settings.model_fields if name not in _ONLY_IN_THE_FILE}


class _VariablesSource(EnvSettingsSource):
    """Takes settings from the given variables, where its parent takes them from `os.environ`."""

    def __init__(self, settings_cls: type[BaseSettings], variables: Mapping[str, str]) -> None:
        super().__init__(settings_cls, env_prefix=_PREFIX, case_sensitive=False)
        self.env_vars = {variable.lower(): value for variable, value in _own_variables(variables).items()}


def load_settings(environment: Mapping[str, str] = os.environ) -> Settings:
    """Load the settings, or raise a `SettingsError` that names the wrong one.

    What `.env` holds for a model's client, such as its key, is exported, because the client looks in `os.environ`.
    """
    model_environment.restore()
    home = data_folder(environment)
    toml, dotenv = read_if_there(home / "sayso.toml", read_toml), read_if_there(home / ".env", read_env)
    if "home" in toml or "SAYSO_HOME" in dotenv:
        raise SettingsError("The data folder cannot be set in a file that is found by it: export SAYSO_HOME.")
    _warn_of_ignored(dotenv, in_dotenv=True)
    _warn_of_ignored(environment, in_dotenv=False)
    model_environment.export(dotenv)

    called = {VARIABLES[variable]: f"{variable} in .env" for variable in _own_variables(dotenv)}
    called |= {VARIABLES[variable]: variable for variable in _own_variables(environment)}
    layered = validated(_layered(environment, dotenv, toml), {"home": home}, called=called)
    settings = Settings.model_construct(layered.model_fields_set, **dict(layered))  # so it compares and pickles as one
    settings._duffel_api_key = environment.get(_DUFFEL_KEY, "").strip() or dotenv.get(_DUFFEL_KEY, "")
    return settings


def data_folder(environment: Mapping[str, str]) -> Path:
    return Path(environment.get("SAYSO_HOME", "").strip() or platformdirs.user_data_path("sayso")).expanduser()


def variable_for(setting: str) -> str:
    return _PREFIX + setting.upper()


def table_as(model: type[M], table: Mapping[str, Any], within: str) -> M:
    """Validate a provider's or a channel's table in `sayso.toml`."""
    return validated(model, table, within=within, outer=Settings.model_fields)


def _layered(environment: Mapping[str, str], dotenv: Mapping[str, str], toml: dict[str, Any]) -> type[Settings]:
    """Return a `Settings` class that fills itself from these sources, of which the first wins.

    The files come already read. pydantic-settings' own readers take one encoding, expand `${NAME}` in a secret, and
    skip a bad line.
    """

    class LayeredSettings(BaseSettings, Settings):
        # Without decoding, SAYSO_INVITED_LIMIT is read as an amount and not as JSON.
        model_config = SettingsConfigDict(case_sensitive=True, enable_decoding=False, frozen=True)

        @classmethod
        def settings_customise_sources(
            cls,
            settings_cls: type[BaseSettings],
            init_settings: PydanticBaseSettingsSource,
            env_settings: PydanticBaseSettingsSource,
            dotenv_settings: PydanticBaseSettingsSource,
            file_secret_settings: PydanticBaseSettingsSource,
        ) -> tuple[PydanticBaseSettingsSource, ...]:
            return (
                init_settings,
                _VariablesSource(cls, environment),
                _VariablesSource(cls, dotenv),
                InitSettingsSource(cls, toml),
            )

    return LayeredSettings


def _own_variables(variables: Mapping[str, str]) -> dict[str, str]:
    """Pick out the variables that give a setting, without the spaces around them. A blank one counts as unset."""
    return {variable: value.strip() for variable, value in variables.items() if variable in VARIABLES and value.strip()}


def read_if_there(path: Path, read: Callable[[Path], dict[str, T]]) -> dict[str, T]:
    """Read a settings file. A missing one counts as empty."""
    try:
        return read(path)
    except (FileNotFoundError, NotADirectoryError):
        if (misnamed := path.with_name(f"{path.name}.txt")).exists():  # as Notepad saves it, and Windows hides that
            logger.warning("%s is ignored: rename it to %s.", misnamed, path.name)
        return {}
    except OSError as error:
        raise SettingsError(f"Cannot read {path}: {error.strerror}.") from None
    except UnreadableError as error:
        raise SettingsError(str(error)) from None


def _warn_of_ignored(variables: Mapping[str, str], *, in_dotenv: bool) -> None:
    where = " in .env" if in_dotenv else ""
    for variable in sorted(variables.keys() - VARIABLES.keys()):
        if why := _why_ignored(variable, in_dotenv=in_dotenv):
            logger.warning("%s%s %s", variable, where, why)


def _why_ignored(variable: str, *, in_dotenv: bool) -> str | None:
    """Say why a variable has no effect. Return None if it has one, or may well be another program's."""
    name = variable.strip().upper()
    if name.startswith(_PREFIX):
        name = name.removeprefix(_PREFIX).lower()  # the prefix would make any two names look alike
        if table := next((it for it in _ONLY_IN_THE_FILE if name.startswith(it.removesuffix("s"))), None):
            return f"is ignored: set {table} in sayso.toml."
        return _not_a_setting([_PREFIX + it.upper() for it in get_close_matches(name, VARIABLES.values(), n=1)])
    if in_dotenv and _PREFIX + name in VARIABLES:
        return _not_a_setting([_PREFIX + name])
    known = [*VARIABLES, *_API_KEYS] if in_dotenv else list(VARIABLES)
    meant = get_close_matches(name, known, n=1, cutoff=_TYPO_SIMILARITY)
    if meant and meant != [variable]:
        return _not_a_setting(meant)
    is_used = variable == _DUFFEL_KEY or model_environment.is_needed(variable)
    if in_dotenv and not is_used:
        return "is ignored: it is neither Sayso's nor a model's, so set it in the environment."
    return None


def _not_a_setting(meant: list[str]) -> str:
    return "is not a setting, so it is ignored." + "".join(f" Did you mean {it}?" for it in meant)
