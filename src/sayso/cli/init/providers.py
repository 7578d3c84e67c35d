"""Sets up a provider, from what its adapter declares in `sign_up`."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, cast, get_args

from pydantic import SecretStr

from sayso.cli.init.session import Session
from sayso.cli.process import DEFAULT_USER
from sayso.kit import Account, Adapter, Mode, SignUp
from sayso.service import trying
from sayso.service.doctor import Finding
from sayso.service.settings import SettingsError
from sayso.service.settings.validation import validated

_MODES = {Mode.LIVE: "Its bookings are real", Mode.TEST: "Its bookings are only tests, and cost nothing"}


def offered(adapters: Sequence[Adapter[Any]]) -> dict[str, Adapter[Any]]:
    """Return the adapters that anyone can sign up for, by name, with those that only hand off last."""
    declaring = (adapter for adapter in adapters if adapter.sign_up)
    return {adapter.name: adapter for adapter in sorted(declaring, key=lambda it: (bool(it.hand_off), it.name))}


def ask(session: Session, adapter: Adapter[Any]) -> None:
    session.begin(adapter.title, _sign_up(adapter).about)
    stored = session.files.table("providers")
    is_set_up = adapter.name in stored and _is_valid(adapter, session.files.table("providers", adapter.name))
    if is_set_up and not (_sign_up(adapter).settings or adapter.name in session.urls):
        session.say("It is set up.")
    elif session.wants(adapter.title, is_set_up=is_set_up):
        set_up(session, adapter)


def set_up(session: Session, adapter: Adapter[Any]) -> None:
    path = ("providers", adapter.name)
    stored = session.files.table(*path)
    table = session.settle(partial(_gather, session, adapter, stored), partial(_check, session, adapter))
    changes = {name: table.get(name) for name in stored | table if table.get(name) != stored.get(name)}
    session.files.set_table(path, changes)
    session.saved(adapter.title)
    if adapter.mutations and (words := _MODES.get(_account(adapter, table).mode)):
        session.say(f"{words}.")
    if "payments" in changes:
        session.say(f"Only you, the user {DEFAULT_USER}, may pay there. To let others, add them in sayso.toml.")


def _gather(session: Session, adapter: Adapter[Any], stored: Mapping[str, Any]) -> dict[str, Any]:
    sign_up, table = _sign_up(adapter), dict(stored)
    for name, source in sign_up.settings.items():
        variable = f"{adapter.name}_{name}".upper().replace("-", "_")
        annotation = adapter.account.model_fields[name].annotation
        is_secret = SecretStr in (annotation, *get_args(annotation))
        label = _label(adapter, name)
        table[name] = session.needed_key(label, source, variable, str(stored.get(name, "")), hidden=is_secret)
    if adapter.name in session.urls:
        table["url"] = session.urls[adapter.name]
    if sign_up.payment and not stored.get("payments"):
        table["payments"] = [{"id": sign_up.payment.id, "label": sign_up.payment.label, "users": [DEFAULT_USER]}]
    without_mode = {name: value for name, value in table.items() if name != "mode"}
    has_a_new_key = any(table[name] != stored.get(name) for name in sign_up.settings)
    if has_a_new_key and not _is_valid(adapter, table) and _is_valid(adapter, without_mode):
        return without_mode  # the mode was that of the old key, and follows from the new one
    _account(adapter, table)
    return table


def _check(session: Session, adapter: Adapter[Any], table: Mapping[str, Any]) -> list[Finding]:
    findings = asyncio.run(trying.provider(adapter.name, table))
    if all(finding.verdict != "FAIL" for finding in findings):
        session.access |= {(adapter.name, domain): it.verdict == "ok" for it in findings for domain in it.domains}
    return findings


def _account(adapter: Adapter[Any], table: Mapping[str, Any]) -> Account:
    called = {name: _label(adapter, name) for name in (*_sign_up(adapter).settings, "url")}
    account: Account = validated(
        adapter.account,
        table,
        within=f"providers.{adapter.name}",
        called={"": f"What {adapter.title} was given"} | called,
    )
    return account


def _is_valid(adapter: Adapter[Any], table: Mapping[str, Any]) -> bool:
    with suppress(SettingsError):
        return bool(_account(adapter, table))
    return False


def _label(adapter: Adapter[Any], setting: str) -> str:
    return f"{adapter.title}'s {setting.replace('_', ' ').replace('api', 'API')}"


def _sign_up(adapter: Adapter[Any]) -> SignUp:
    return cast(SignUp, adapter.sign_up)  # no other adapter is offered
