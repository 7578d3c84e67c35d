"""Checks a price against the user's caps and the operator's limit. It is done for the card, and again in the claim."""

from contextlib import suppress
from datetime import timedelta
from zoneinfo import ZoneInfo

from sayso.core import spending
from sayso.core.charges import is_direct
from sayso.core.plans import Step
from sayso.core.proposal import CANCEL
from sayso.core.rules import LIMIT, Cap
from sayso.core.spending import RATES_LIFE, CapCheck, Charge, Clock, Rates
from sayso.core.state import UserState
from sayso.kit import Mode, Money, Offer, ProviderError
from sayso.resolve import ecb
from sayso.scaffold.adapter_calls import operations
from sayso.scaffold.unit_of_work import UnitOfWork
from sayso.store import Transaction

_RATES_FRESH_FOR = timedelta(hours=6)
_LONGEST_STRETCH = timedelta(days=32)


def checks(work: UnitOfWork, tx: Transaction, step: Step, operation: str, offer: Offer) -> tuple[CapCheck, ...]:
    """Check an offer against each cap that applies. None holds up cancelling, or anything that is wholly free."""
    caps = _caps(tx.state, step, work)
    price = offer.price.high if offer.price else None
    is_free = price is not None and not price.amount and not offer.due_later
    if not caps or operation == CANCEL or is_free:
        return ()
    rates, found = _rates(work), []
    for cap in caps:
        earlier, counted = _counted_so_far(tx, step, cap), price
        if hard := cap.id == LIMIT:  # or nothing unpriced could be booked, though Sayso pays none of it
            earlier = [_zero_if_unpriced(charge, cap) for charge in earlier]
            if price is None and is_direct(step.request.values):
                if not isinstance(offer.due_later, Money):
                    continue
                counted = Money.of(0, cap.amount.currency)
        check = spending.check(cap, counted, offer.due_later, earlier, rates, hard=hard)
        if price and not price.amount and offer.due_later == "unknown":  # all that it adds is unknown, and bars nothing
            check = check.but(over=False)
        found.append(_naming_the_zone(check, cap, tx))
    return tuple(found)


def _counted_so_far(tx: Transaction, step: Step, cap: Cap) -> list[Charge]:
    chat, is_real = tx.state.chat, step.venue is None or step.venue.mode is Mode.LIVE
    start = spending.since(cap, Clock(tx.now, chat.zone_of(cap), chat.session_began or tx.now))
    charges = tx.charges(start) if start else [charge for charge in step.purchase.charges if not charge.final]
    return [charge for charge in charges if cap.covers(charge.domain) and (charge.mode is Mode.LIVE) == is_real]


def _zero_if_unpriced(charge: Charge, cap: Cap) -> Charge:
    return charge.but(amount=Money.of(0, cap.amount.currency)) if charge.direct and not charge.amount else charge


def _naming_the_zone(check: CapCheck, cap: Cap, tx: Transaction) -> CapCheck:
    """Where the user's own midnight is not the cap's, the card says so."""
    zone = tx.state.chat.zone_of(cap)
    offsets = {tx.now.astimezone(ZoneInfo(it)).utcoffset() for it in (zone, tx.state.chat.local_zone)}
    if cap.per in ("day", "week", "month") and len(offsets) > 1:
        return check.but(text=f"{check.text}. Its {cap.per} goes by the time in {zone}")
    return check


async def prepare(work: UnitOfWork, step: Step, offers: tuple[Offer, ...]) -> None:
    """Fetch exchange rates if a check will need them, since the check itself runs inside a transaction."""
    caps, store, source = _caps(work.state, step, work), work.deps.store, work.deps.rates
    if not caps or store.secrets.get(f"fresh rates {source.url}"):
        return
    start = min(cap.starts or work.now - _LONGEST_STRETCH for cap in caps) - _LONGEST_STRETCH
    amounts = [cap.amount for cap in caps] + [offer.price.high for offer in offers if offer.price]
    amounts += [offer.due_later for offer in offers if isinstance(offer.due_later, Money)]
    amounts += [it for charge in store.charges(work.user, start) for it in (charge.amount, charge.due_later) if it]
    if len({amount.currency for amount in amounts}) > 1:
        with suppress(ProviderError):  # without rates a cap counts as exceeded, and the card says so
            rates = await operations.consult(work, "rates", lambda http: ecb.fetch(http, source.url, source.name))
            store.secrets.put(f"rates {source.url}", rates.model_dump_json(), work.now + RATES_LIFE)
            store.secrets.put(f"fresh rates {source.url}", "yes", work.now + _RATES_FRESH_FOR)


def _caps(state: UserState, step: Step, work: UnitOfWork) -> list[Cap]:
    profile = state.chat.profile
    is_live = step.venue is not None and step.venue.mode is Mode.LIVE
    by_default = work.deps.default_limit if is_live and state.chat.welcome and not profile.limit_set else None
    caps = [*profile.of_kind(Cap, step.domain), *filter(None, [profile.limit or by_default])]
    return [cap for cap in caps if spending.applies(cap, step.domain, work.now)]


def _rates(work: UnitOfWork) -> Rates | None:
    stored = work.deps.store.secrets.get(f"rates {work.deps.rates.url}")
    rates = Rates.model_validate_json(stored) if stored else None
    return rates if rates and work.now.date() - rates.day <= RATES_LIFE else None
