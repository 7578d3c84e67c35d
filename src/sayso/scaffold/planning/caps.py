"""Gathers what `core/caps.py` needs to check an offer: the caps, earlier charges and exchange rates."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta

from sayso.core import caps
from sayso.core.conversation import IDLE_LIMIT, Conversation
from sayso.core.plans import Step
from sayso.core.rules import Cap
from sayso.core.spending import RATES_LIFE, CapCheck, Rates, Usage
from sayso.kit import Mode, Money, Offer, ProviderError
from sayso.resolve import ecb
from sayso.scaffold.adapter_calls import reference
from sayso.scaffold.deps import Deps
from sayso.scaffold.render.caps import as_shown
from sayso.scaffold.unit_of_work import UnitOfWork
from sayso.store import Secrets, Transaction, UserStore

_RATES_FRESH_FOR = timedelta(hours=6)
_LONGEST_PERIOD = timedelta(days=32)


def budget(work: UnitOfWork, tx: Transaction, step: Step) -> caps.Budget:
    if not (applying := caps.applying(tx.state.chat, step, work.deps.default_limit, tx.now)):
        return caps.Budget()
    start = caps.counted_from(applying, tx.state.chat, tx.now)
    rates = _if_current(tx.operators_secret(f"rates {work.deps.rates.url}"), tx.now)
    return caps.Budget(applying, tx.charges(start) if start else (), rates)


def limit_to_show(deps: Deps, chat: Conversation) -> Cap | None:
    """Return the operator's limit for a list of the user's rules. The default one holds only for live bookings."""
    is_live = any(provider.account.mode is Mode.LIVE for provider in deps.providers)
    return caps.limit_for(chat, deps.default_limit if is_live else None)


async def usage(deps: Deps, store: UserStore, chat: Conversation, shown: Iterable[Cap]) -> list[Usage]:
    """Work out what already counts toward each cap that is running. A cap on each booking has nothing to count."""
    now, found = deps.clock(), []
    rates = _if_current(await store.read_secrets(lambda shared, _: shared.get(f"rates {deps.rates.url}")), now)
    if chat.active_at and now - chat.active_at > IDLE_LIMIT:  # the next message will begin a session
        chat = chat.but(session_began=now)
    for cap in shown:
        start = caps.counted_from([cap], chat, now)
        if start is None or (cap.starts or now) > now:
            continue
        zero, charges = Money.of(0, cap.amount.currency), caps.toward(cap, await store.charges(start))
        modes = [it.mode for it in charges] + [it.account.mode for it in deps.providers if cap.covers(it.venue.domain)]
        for is_real in sorted({mode is Mode.LIVE for mode in modes}, reverse=True):
            counted = [it for it in charges if (it.mode is Mode.LIVE) == is_real]
            found.append(Usage(cap, is_real, caps.check(cap, zero, None, counted, rates).spent))
    return found


def checks(work: UnitOfWork, tx: Transaction, step: Step, operation: str, offer: Offer) -> tuple[CapCheck, ...]:
    """Check an offer against each cap that applies, as a card shows it."""
    readings = caps.readings(budget(work, tx, step), tx.state.chat, step, operation, offer, tx.now)
    return tuple(as_shown(reading, tx.state.chat, tx.now) for reading in readings)


async def fetch_rates(work: UnitOfWork, step: Step, offers: tuple[Offer, ...]) -> None:
    """Fetch exchange rates if a check will need them, since the check itself runs inside a transaction."""
    applying, source = caps.applying(work.state.chat, step, work.deps.default_limit, work.now), work.deps.rates
    if not applying or await work.store.read_secrets(lambda shared, _: bool(shared.get(f"fresh rates {source.url}"))):
        return
    start = min(cap.starts or work.now - _LONGEST_PERIOD for cap in applying) - _LONGEST_PERIOD
    amounts = [cap.amount for cap in applying] + [offer.price.high for offer in offers if offer.price]
    amounts += [offer.due_later for offer in offers if isinstance(offer.due_later, Money)]
    amounts += [it for charge in await work.store.charges(start) for it in (charge.amount, charge.due_later) if it]

    def keep(shared: Secrets, _: Secrets) -> None:
        shared.put(f"rates {source.url}", rates.model_dump_json(), work.now + RATES_LIFE)
        shared.put(f"fresh rates {source.url}", "yes", work.now + _RATES_FRESH_FOR)

    if len({amount.currency for amount in amounts}) > 1:
        with suppress(ProviderError):  # without rates a cap counts as exceeded, and the card says so
            rates = await reference.consult(work, "rates", lambda http: ecb.fetch(http, source.url, source.name))
            await work.store.write_secrets(keep)


def _if_current(stored: str | None, now: datetime) -> Rates | None:
    rates = Rates.model_validate_json(stored) if stored else None
    return rates if rates and now.date() - rates.day <= RATES_LIFE else None
