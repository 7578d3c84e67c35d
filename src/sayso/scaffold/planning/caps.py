"""Gathers what `core/caps.py` needs to check an offer: the caps, earlier charges and exchange rates."""

from contextlib import suppress
from datetime import timedelta

from sayso.core import caps
from sayso.core.plans import Step
from sayso.core.spending import RATES_LIFE, CapCheck, Rates
from sayso.kit import Money, Offer, ProviderError
from sayso.resolve import ecb
from sayso.scaffold.adapter_calls import reference
from sayso.scaffold.render.caps import as_shown
from sayso.scaffold.unit_of_work import UnitOfWork
from sayso.store import Secrets, Transaction

_RATES_FRESH_FOR = timedelta(hours=6)
_LONGEST_PERIOD = timedelta(days=32)


def budget(work: UnitOfWork, tx: Transaction, step: Step) -> caps.Budget:
    if not (applying := caps.applying(tx.state.chat, step, work.deps.default_limit, tx.now)):
        return caps.Budget()
    start = caps.counted_from(applying, tx.state.chat, tx.now)
    stored = tx.operators_secret(f"rates {work.deps.rates.url}")
    rates = Rates.model_validate_json(stored) if stored else None
    is_current = rates is not None and tx.now.date() - rates.day <= RATES_LIFE
    return caps.Budget(applying, tx.charges(start) if start else (), rates if is_current else None)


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
