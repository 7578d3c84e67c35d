"""Checks a price against the user's caps and the operator's limit. It is done for the card, and again in the claim."""

from contextlib import suppress
from datetime import timedelta

from sayso.core import spending
from sayso.core.charges import is_direct
from sayso.core.plans import Step
from sayso.core.proposal import CANCEL
from sayso.core.rules import LIMIT, Cap
from sayso.core.spending import RATES_LIFE, CapCheck, Clock, Rates
from sayso.core.state import UserState
from sayso.kit import Mode, Offer, ProviderError
from sayso.resolve import ecb
from sayso.scaffold import calls
from sayso.scaffold.work import Work
from sayso.store import Transaction

_RATES_FRESH_FOR = timedelta(hours=6)
_LONGEST_STRETCH = timedelta(days=32)


def checks(work: Work, tx: Transaction, step: Step, operation: str, offer: Offer) -> tuple[CapCheck, ...]:
    """Cancelling is never held up by a cap, and nor is anything free."""
    caps = _caps(tx.state, step, work)
    price = offer.price.high if offer.price else None
    if not caps or operation == CANCEL or (price and not price.amount):
        return ()
    chat, rates = tx.state.chat, _rates(work)
    clock = Clock(tx.now, chat.local_zone, chat.session_began or tx.now)
    real = step.venue is None or step.venue.mode is Mode.LIVE
    found = []
    for cap in caps:
        start = spending.since(cap, clock)
        charges = tx.charges(start) if start else [charge for charge in step.charges if not charge.final]
        earlier = [charge for charge in charges if cap.covers(charge.domain) and (charge.mode is Mode.LIVE) == real]
        if hard := cap.id == LIMIT:  # or nothing unpriced could be booked, though Sayso pays none of it
            earlier = [charge for charge in earlier if charge.amount or not charge.direct]
            if price is None and is_direct(step.values):
                continue
        found.append(spending.check(cap, price, earlier, rates, hard=hard))
    return tuple(found)


async def prepare(work: Work, step: Step, offers: tuple[Offer, ...]) -> None:
    """Fetch exchange rates if a check will need them, since the check itself runs inside a transaction."""
    caps, store, source = _caps(work.state, step, work), work.world.store, work.world.rates
    if not caps or store.secrets.get(f"fresh rates {source.url}"):
        return
    start = min(cap.starts or work.now - _LONGEST_STRETCH for cap in caps) - _LONGEST_STRETCH
    amounts = [cap.amount for cap in caps] + [offer.price.high for offer in offers if offer.price]
    amounts += [charge.amount for charge in store.charges(work.user, start) if charge.amount]
    if len({amount.currency for amount in amounts}) > 1:
        with suppress(ProviderError):  # without rates a cap counts as exceeded, and the card says so
            rates = await calls.consult(work, "rates", lambda http: ecb.fetch(http, source.url, source.name))
            store.secrets.put(f"rates {source.url}", rates.model_dump_json(), work.now + RATES_LIFE)
            store.secrets.put(f"fresh rates {source.url}", "yes", work.now + _RATES_FRESH_FOR)


def _caps(state: UserState, step: Step, work: Work) -> list[Cap]:
    profile = state.chat.profile
    is_live = step.venue is not None and step.venue.mode is Mode.LIVE
    by_default = work.world.default_limit if is_live and state.chat.welcome and not profile.limit_set else None
    caps = [*profile.of_kind(Cap, step.domain), *filter(None, [profile.limit or by_default])]
    return [cap for cap in caps if spending.applies(cap, step.domain, work.now)]


def _rates(work: Work) -> Rates | None:
    stored = work.world.store.secrets.get(f"rates {work.world.rates.url}")
    rates = Rates.model_validate_json(stored) if stored else None
    return rates if rates and work.now.date() - rates.day <= RATES_LIFE else None
