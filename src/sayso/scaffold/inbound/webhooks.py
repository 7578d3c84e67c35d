"""Providers' webhooks. A verified one brings a read forward, and nothing in it is believed."""

from collections.abc import Mapping
from functools import partial

from sayso.core import entries as facts
from sayso.kit import Signal, Webhook
from sayso.kit.call import LARGE_BYTES
from sayso.scaffold.adapter_calls import offloading
from sayso.scaffold.deps import Deps
from sayso.store import AsyncStore, Store

_LONGEST_TYPE = 100


class NoWebhookError(Exception):
    """No provider of that name takes webhooks here."""


async def receive(store: AsyncStore, deps: Deps, name: str, headers: Mapping[str, str], body: bytes) -> None:
    """Log a webhook for each step that it is about. Raises `ForgedError`, or ValueError if it cannot be read."""
    provider = next((it for it in deps.named(name) if it.adapter.webhook), None)
    secret = provider.account.webhook_secret.get_secret_value() if provider and provider.account.webhook_secret else ""
    if not (provider and provider.adapter.webhook and secret):
        raise NoWebhookError
    verify = partial(provider.adapter.webhook, Webhook(f"{deps.public_url}/webhooks/{name}", headers, body, secret))
    try:
        signal = verify() if len(body) < LARGE_BYTES else await offloading.in_thread(verify)
    except (LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError(type(error).__name__) from error
    if signal:
        for user, step_id in await store.read(lambda it: it.due_checks.watching(provider.adapter.name, signal.booking)):
            await store.write(user, _log, user, step_id, provider.adapter.name, signal)


def _log(store: Store, user: str, step_id: str, provider: str, signal: Signal) -> None:
    key = ascii(f"webhook {provider} {signal.id}")
    with store.edit(user) as tx:
        if tx.state.step(step_id) and not tx.has_received(key):
            kind = ascii(signal.type)[1:-1][:_LONGEST_TYPE]
            tx.append(facts.Signalled(step=step_id, key=key, type=kind, worth_a_read=signal.worth_a_read))
