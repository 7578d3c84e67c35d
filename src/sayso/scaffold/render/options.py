"""A step's offers as a list: to pick from, or only to give their prices."""

from collections.abc import Iterator

from sayso.core import costs, listing, sorting
from sayso.core.itinerary import is_a_slot
from sayso.core.message_parts import Option
from sayso.core.messages import Action, Browse, Kind, Message, Order, Pick
from sayso.core.offers import is_over_budget, moment_asked_for, moment_is_taken
from sayso.core.plans import Step
from sayso.core.state import UserState
from sayso.core.text import one_line
from sayso.kit import Money, Offer, Term, describe_clock, describe_time
from sayso.scaffold.deps import Deps
from sayso.scaffold.render import own_calendar, prices, value_rows
from sayso.scaffold.render.providers import title_of
from sayso.scaffold.render.text import capitalised, lines, numbered

OPTIONS_SHOWN = 8
_ORDERS: dict[Order, str] = {
    "price": "Cheapest first",
    "start": "Earliest first",
    "duration": "Shortest first",
    "distance": "Nearest first",
}


def to_pick_from(deps: Deps, step: Step, *, in_full: bool = False) -> Message:
    offers = step.search.offers if in_full else step.search.offers[:OPTIONS_SHOWN]
    options = tuple(_option(deps, step, offer).but(number=number) for number, offer in enumerate(offers, start=1))
    picks = (
        Action(label=label, command=Pick(step=step.id, operation=step.search.operation, key=offer.key))
        for label, offer in zip(_labels(offers, options), offers, strict=True)
    )
    source = "" if offers[0].seller else f"From {title_of(deps, step.venue)}. "
    notes = [f"I couldn't reach {name}." for name in step.search.unreached]
    notes.append(own_calendar.footnote(step))
    notes += (f"Your rule: {rule}." for rule in step.search.shaped_by)
    has_a_price = any(offer.price and offer.price.high.amount for offer in offers)
    notes += ["Prices are on top of what you have paid."] if step.booking and has_a_price else []
    notes += ["Each price is the total, for everyone."] if step.unbooked and _is_for_several(step, options) else []
    notes += [f"Your budget: {step.request.budget}, all in."] if step.request.budget else []
    return Message(
        kind=Kind.OPTIONS,
        body=not_free(step),
        title=capitalised(step.request.amendment.label if step.request.amendment else step.label),
        mode=step.venue.mode if step.venue else None,
        options=options,
        footer=lines(*notes, f"{source}Picking one shows its card, and books nothing."),
        actions=numbered((*picks, *_ways_to_browse(step, in_full))),
    )


def price_list(deps: Deps, state: UserState, step: Step) -> Message:
    offers = step.search.offers[:OPTIONS_SHOWN]
    expiry = min((offer.expires_at for offer in offers if offer.expires_at), default=None)
    holds = "No price is guaranteed."
    if expiry:
        minutes = max(round((expiry - deps.clock()).total_seconds() / 60), 1)
        holds = f"These prices hold for {minutes} min, until {describe_time(expiry, state.chat.local_zone)}."
    return Message(
        kind=Kind.TEXT,
        title=f"{title_of(deps, step.venue)}'s prices",
        mode=step.venue.mode if step.venue else None,
        rows=tuple(value_rows.of_values(deps.fields(step.domain), step.request.values, deps.clock())),
        options=tuple(_option(deps, step, offer) for offer in offers),
        footer=f"{holds} Nothing is booked or reserved.",
    )


def not_free(step: Step) -> str:
    return f"Nothing is free at {moment_asked_for(step)}." if moment_is_taken(step) else ""


def listed_as(offer: Offer) -> str:
    if is_a_slot(offer):
        return f"{describe_time(offer.itinerary[0].starts_at, offer.itinerary[0].zone)}, {offer.seller}"
    return offer.title


def in_brief(offer: Offer) -> str:
    """Put on one line what a list shows of an offer, but for its name and price."""
    legs = () if offer.seller else (listing.leg_in_words(leg) for leg in offer.itinerary if leg.is_a_journey)
    later = f"plus {offer.due_later} later" if isinstance(offer.due_later, Money) and offer.due_later.amount else ""
    parts = ("; then ".join(legs), later, *(fact.text for fact in offer.facts))
    return one_line(" · ".join(filter(None, parts))) if offer.facts else offer.summary


def _option(deps: Deps, step: Step, offer: Offer) -> Option:
    is_slot = is_a_slot(offer)
    km = sorting.distance_km(step, offer)
    distance = [] if km is None else [Term(label="Distance", text=f"{km:.1f} km away")]
    clash = own_calendar.clash(step, step.search.operation, offer)
    cost, cost_note = prices.in_a_list(deps, step, offer)
    return Option(
        title=offer.seller if is_slot and offer.seller else offer.title,
        price=costs.highest_price(offer),
        total=costs.all_in(offer).money,
        cost=cost,
        cost_note=cost_note,
        over_budget=step.unbooked and is_over_budget(step, offer),
        facts=(*([clash] if clash else ()), *distance, *_facts(offer)),
        legs=offer.itinerary,
        is_slot=is_slot,
    )


def _facts(offer: Offer) -> tuple[Term, ...]:
    """Return what a list shows of an offer: its facts, or else its summary, or else its terms."""
    if offer.facts:
        return offer.facts
    if offer.summary:
        return (Term(label="Details", text=offer.summary),)
    return tuple(term.but(text=f"{term.label}: {term.text}") for term in offer.terms + offer.notes)


def _labels(offers: tuple[Offer, ...], options: tuple[Option, ...]) -> Iterator[str]:
    """Name each button. Where two would read alike, each goes on to what tells them apart."""
    names = [listed_as(offer) for offer in offers]
    for name, offer, option in zip(names, offers, options, strict=True):
        if names.count(name) == 1:
            yield name
        elif offer.seller:
            yield f"{name}, {offer.title}"
        elif option.journeys:
            yield f"{name}, {describe_clock(option.journeys[0].local_start)}, {option.cost}"
        else:
            yield f"{name}, {option.cost}"


def _ways_to_browse(step: Step, in_full: bool) -> Iterator[Action]:
    browse = Browse(step=step.id, operation=step.search.operation, in_full=in_full)
    are_slots = all(map(is_a_slot, step.search.offers))  # which are read by day
    if not in_full and (more := len(step.search.offers[OPTIONS_SHOWN:])):
        yield Action(
            label=f"Show {more} more",
            command=browse.but(in_full=True, lengthens=True, by="start" if are_slots else None),
        )
    for by in sorting.worthwhile(step) if len(step.search.offers) > 2 else ():
        yield Action(label=_ORDERS[by], command=browse.but(by=by))


def _is_for_several(step: Step, options: tuple[Option, ...]) -> bool:
    counts = [item.value for item in step.request.values.values() if isinstance(item.value, int)]
    return max(counts, default=1) > 1 and any(it.price and it.price.amount for it in options)
