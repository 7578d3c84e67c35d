"""Finds the installed adapters that can be used, and gives each its account: a configured one, or the sandbox's."""

import logging
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from sayso.agent.arguments import Find
from sayso.core.proposal import BOOK
from sayso.kit import Account, ActionClass, Adapter, Mode, Mutation, WindowField
from sayso.scaffold.deps import Provider, is_assured
from sayso.service.settings import Settings, table_as
from sayso.service.settings.validation import SettingsError, suggestion

IN_PROCESS_SANDBOX = "http://sandbox.invalid"

# Names end up in URLs, in commands, and as a model's tools and their arguments.
_NAME = re.compile(r"[a-z][a-z0-9_-]{0,39}")
_RESERVED_FIELD_NAMES = {*Find.model_fields, "provider"}
_BUNDLED_LATER = ("calcom", "liteapi")
"""Our entry points that the first release lacked. A plug-in may already have their name or domain, and keeps it."""

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class PlugIn:
    """One `sayso.adapters` entry point."""

    entry_point: str
    package: str
    adapter: Adapter[Any] | None
    faults: tuple[str, ...] = ()
    """What is wrong with the plug-in. One that has any fault is skipped."""

    @property
    def name(self) -> str:
        return str(self.adapter.name) if self.adapter else self.entry_point

    @property
    def domain(self) -> str:
        return str(getattr(self.adapter.domain, "name", "")) if self.adapter else ""


def plug_ins() -> list[PlugIn]:
    """Load every `sayso.adapters` entry point. Ours come first, so that in a clash the other package's is skipped."""
    found: list[PlugIn] = []
    points = sorted(entry_points(group="sayso.adapters"), key=lambda it: (_package(it) != "sayso", it.name))
    for point in sorted(points, key=_gives_way):
        earlier = [it for it in found if not it.faults]
        loaded = _load(point, earlier)
        if not (_gives_way(point) and loaded.adapter and _is_taken(loaded.adapter, earlier)):
            found.append(loaded)
    return found


def _gives_way(point: EntryPoint) -> bool:
    return _package(point) == "sayso" and point.name in _BUNDLED_LATER


def _is_taken(adapter: Adapter[Any], earlier: Sequence[PlugIn]) -> bool:
    return bool(_clash_faults(adapter, earlier)) or any(it.name == adapter.name for it in earlier)


def usable(found: Sequence[PlugIn]) -> list[Adapter[Any]]:
    """Return the adapters of the plug-ins that have no faults, and log a warning for each of the others."""
    for it in found:
        if it.faults:
            logger.warning("Skipped the adapter %s, from %s: %s.", it.name, it.package, "; ".join(it.faults))
    return [it.adapter for it in found if it.adapter and not it.faults]


def installed_adapters() -> list[Adapter[Any]]:
    return usable(plug_ins())


def providers_for(
    settings: Settings, adapters: Sequence[Adapter[Any]], sandbox_url: str, found: Sequence[PlugIn] = ()
) -> Iterator[Provider]:
    """Pair each adapter with its configured account or its sandbox account, skipping any that has neither.

    Configuring any provider turns the sandbox off for the rest, except those in `keep_sandbox`, so that test bookings
    and real ones do not mix.
    """
    # A skipped plug-in may keep its table in sayso.toml, so that it does not stop the others from starting.
    names = [it.name for it in adapters] + [it.name for it in found]
    for name in (*settings.providers, *settings.keep_sandbox):
        if name not in names:
            raise SettingsError(
                f"sayso.toml names the provider {name!r}, which is not installed.{suggestion(name, names)}"
            )
    providers = list(_with_accounts(settings, adapters, sandbox_url))

    def is_a_dead_end(provider: Provider) -> bool:
        """Say whether the account may lack this, where a fallback, which never crosses modes, would miss another."""
        modes = {it.account.mode for it in providers if it.venue.domain == provider.venue.domain}
        return len(modes - {Mode.SANDBOX}) > 1 and not is_assured(provider, providers)

    yield from sorted(providers, key=is_a_dead_end)


def _with_accounts(settings: Settings, adapters: Sequence[Adapter[Any]], sandbox_url: str) -> Iterator[Provider]:
    for adapter in sorted(adapters, key=lambda adapter: adapter.rank):
        if adapter.name in settings.providers:
            table = settings.providers[adapter.name]
            yield Provider(adapter, table_as(adapter.account, table, f"providers.{adapter.name}"))
        elif adapter.sandbox and (not settings.providers or adapter.name in settings.keep_sandbox):
            yield Provider(adapter, adapter.sandbox(base_url(adapter, sandbox_url)))


def base_url(adapter: Adapter[Any], sandbox_url: str = IN_PROCESS_SANDBOX) -> str:
    """Return an adapter's sandbox URL. A stand-in always runs in process, since a remote sandbox does not know it."""
    return f"http://{adapter.name}.{adapter.domain.name}.stand-in.invalid" if adapter.stand_in else sandbox_url


def faults_in(adapter: Adapter[Any]) -> tuple[str, ...]:
    """List what is wrong with an adapter's declaration, as far as can be told without calling a provider."""
    try:
        return (*_field_faults(adapter), *_operation_faults(adapter), *_account_faults(adapter))
    except Exception as error:
        return (f"its declaration cannot be read ({error!r})",)


def _package(point: EntryPoint) -> str:
    return point.dist.name if point.dist else "an unknown package"


def _load(point: EntryPoint, earlier: Sequence[PlugIn]) -> PlugIn:
    try:
        adapter = point.load()
    except (Exception, SystemExit) as error:
        return PlugIn(point.name, _package(point), None, (f"it failed to load ({error!r})",))
    if not isinstance(adapter, Adapter):
        return PlugIn(point.name, _package(point), None, ("it is not a sayso.kit.Adapter",))
    return PlugIn(point.name, _package(point), adapter, faults_in(adapter) or _clash_faults(adapter, earlier))


def _clash_faults(adapter: Adapter[Any], earlier: Sequence[PlugIn]) -> tuple[str, ...]:
    peers = [it for it in earlier if it.domain == adapter.domain.name]
    if twin := next((it for it in peers if it.name == adapter.name), None):
        return (f"{twin.package} already has an adapter of that name for {twin.domain}",)
    if rival := next((it for it in peers if it.adapter and it.adapter.domain != adapter.domain), None):
        return (f"{rival.package} already declares a different domain called {rival.domain}",)
    return ()


def _field_faults(adapter: Adapter[Any]) -> Iterator[str]:
    domain, declared = adapter.domain, adapter.domain.fields + adapter.extra_fields
    names = [field.name for field in adapter.fields]
    for name in (adapter.name, domain.name, *dict.fromkeys(names)):
        if not _NAME.fullmatch(name):
            yield f"the name {name!r} is not a lower-case word"
    for name in dict.fromkeys(names):
        if names.count(name) > 1 or name in _RESERVED_FIELD_NAMES:
            yield f"the field name {name!r} is already taken"
    for field in declared:
        if not hasattr(field, "holds"):
            yield f"the field {field.name!r} is not of one of the kit's types"
        if isinstance(field, WindowField):
            yield from _unknown_name_faults(f"the field {field.name!r}", (field.after, field.zone_of), names, "field")
    yield from _unknown_name_faults("seller", (domain.seller,), names, "field")
    if adapter.holder and not any(field is adapter.holder for field in domain.fields):
        yield "holder is not one of the domain's fields"


def _operation_faults(adapter: Adapter[Any]) -> Iterator[str]:
    if BOOK not in adapter.mutations and not adapter.hand_off:
        yield 'it has neither a "book" mutation nor hand_off'
    if adapter.mutations and adapter.hand_off:
        yield "it has both mutations and hand_off"
    for verb, mutation in adapter.mutations.items():
        if not isinstance(mutation, Mutation):
            yield f"{verb} is not a sayso.kit.Mutation"
            continue
        if mutation.action_class is ActionClass.QUERY:  # the pipeline would ask it for no claim
            yield f"{verb} is a mutation, but its action_class says query"
        yield from _unknown_name_faults(
            f"{verb}.revises", mutation.revises, [field.name for field in adapter.fields], "field"
        )
    if adapter.phases and not adapter.track:
        yield "it has phases but no track"
    events = dict.fromkeys(phase.event for phase in (*adapter.phases.values(), adapter.progress))
    yield from _unknown_name_faults("a phase", events, adapter.domain.events, "event of the domain")
    if not isinstance(adapter.rank, int):
        yield "rank is not a whole number"


def _account_faults(adapter: Adapter[Any]) -> Iterator[str]:
    if not (isinstance(adapter.account, type) and issubclass(adapter.account, Account)):
        yield "account is not a subclass of sayso.kit.Account"
        return
    if adapter.sign_up:
        yield from _unknown_name_faults("sign_up", adapter.sign_up.settings, adapter.account.model_fields, "setting")
    if adapter.sandbox:
        try:
            account = adapter.sandbox(base_url(adapter))
        except (Exception, SystemExit) as error:
            yield f"its sandbox function raised {type(error).__name__}"  # the message may quote a key
        else:
            if not (isinstance(account, adapter.account) and account.mode is Mode.SANDBOX):
                yield "its sandbox function does not give its own kind of account, in sandbox mode"


def _unknown_name_faults(where: str, named: Collection[str | None], known: Collection[str], kind: str) -> Iterator[str]:
    return (f"{where} names {name!r}, which is no {kind}" for name in named if name and name not in known)
