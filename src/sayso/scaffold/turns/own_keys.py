"""A user's own key for a provider, which its adapter reads as `call.own_key`."""

import re
from collections.abc import Sequence

from sayso.core import entries as facts
from sayso.core.conversation import Conversation
from sayso.core.messages import Message
from sayso.kit import OWN_KEY, Failure
from sayso.scaffold.adapter_calls import reference
from sayso.scaffold.deps import Deps, Provider
from sayso.scaffold.render import secrets
from sayso.scaffold.unit_of_work import UnitOfWork
from sayso.store import Transaction
from sayso.store.secrets import NEVER

WRAPPING = "\"'`<>“”‘’"  # noqa: RUF001
"""What people and their apps put around something pasted."""

_KEY = re.compile(r"[!-~]{1,500}")  # it goes into a header


def providers_taking_one(deps: Deps) -> list[Provider]:
    """List each such provider once, however many domains it serves."""
    return list({it.adapter.name: it for it in deps.providers if it.adapter.own_key}.values())


def given(providers: Sequence[Provider], chat: Conversation) -> list[Provider]:
    """Pick out those for which the user has given a key."""
    return [it for it in providers if it.key + OWN_KEY in chat.secrets]


def is_off(words: str) -> bool:
    return words.casefold().rstrip(".!") == "off"


async def command(work: UnitOfWork, words: str) -> Message:
    """Carry out what follows /key, and return the reply."""
    providers = providers_taking_one(work.deps)
    keyed = given(providers, work.state.chat)
    if not words:
        return secrets.keys(providers, keyed)
    provider, key = _named_first(providers, words)
    if provider is None:
        return secrets.no_such_provider(providers, keyed)
    if not key:
        return secrets.keys([provider], keyed)
    if is_off(key):
        await work.edit(_keep, provider, None)
        return secrets.key_dropped(provider)
    if not _KEY.fullmatch(key):
        return secrets.NOT_A_KEY
    if (failure := await reference.try_own_key(work, provider, key)) is Failure.UNLINKED:
        return secrets.key_refused(provider)
    await work.edit(_keep, provider, key)
    return secrets.key_saved(provider, is_unproven=failure is not None)


def keep_secret(tx: Transaction, name: str, secret: str | None) -> None:
    """Put a secret in the user's vault, or with None drop it, and log only that this was done."""
    if secret is None:
        tx.drop_secret(name)
    else:
        tx.put_secret(name, secret, NEVER)
    tx.append(facts.SecretSet(name=name, kept=secret is not None))


def _named_first(providers: Sequence[Provider], words: str) -> tuple[Provider | None, str]:
    for provider in providers:
        names = f"{re.escape(provider.adapter.title)}|{re.escape(provider.adapter.name)}"
        if named := re.fullmatch(rf"(?:{names})(?:[\s:=]+(.*))?", words, re.IGNORECASE | re.DOTALL):
            return provider, (named[1] or "").strip(WRAPPING)
    return None, ""


def _keep(work: UnitOfWork, tx: Transaction, provider: Provider, key: str | None) -> None:
    for account in dict.fromkeys(it.key for it in work.deps.named(provider.adapter.name)):
        keep_secret(tx, account + OWN_KEY, key)
