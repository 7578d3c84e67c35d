"""The few words by which the user knows a step, and how one step takes a value from another."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from sayso.core.entries import Pin
from sayso.core.request import Resolved, Tie, values_of
from sayso.core.standing_requests.kinds import Draft
from sayso.kit import Adapter, Domain, Offer, PlaceField, When, Window, WindowField, describe_day, describe_time

PROFILE_EDIT = "change to your rules and memory"


def of_request(adapter: Adapter[Any], values: Mapping[str, Resolved], picked: Offer | None = None) -> str:
    if picked and picked.seller and picked.itinerary:
        visit = picked.itinerary[0]
        return of_visit(adapter.domain, values, picked.seller, When(at=visit.starts_at, zone=visit.zone))
    place = picked and (picked.seller or (picked.where and picked.where.address.partition(",")[0]))
    words = [_noun(adapter.domain, values), *([f"at {place}"] if place else ())]
    onward = ""
    for field in adapter.fields:
        value = values[field.name].value if field.name in values else None
        if (
            value
            and isinstance(field, PlaceField)
            and field.role in ("destination", None)
            and field.searched
            and not field.position
        ):
            if field.role or not place:
                words.append(f"{'to' if field.role else 'near'} {str(value).partition(',')[0]}")
        elif isinstance(value, When) and (moment := value.arrive_by or value.at):
            words.append(f"{'by' if value.arrive_by else 'on'} {describe_time(moment, value.zone)}")
        elif isinstance(value, Window) and value.around and picked and picked.do_it_yourself:
            words.append(f"on {describe_time(value.around, value.zone)}")
        elif isinstance(value, Window) and isinstance(field, WindowField) and field.position:
            onward = f"and onward{_stops(adapter, values)} until {describe_day(value.day)}"
        elif isinstance(value, Window) and isinstance(field, WindowField):
            link = "until" if field.after else "from" if value.end - value.start > timedelta(days=1.5) else "on"
            words.append(f"{link} {describe_day(value.day)}")
    return " ".join(filter(None, (*words, onward)))


def _stops(adapter: Adapter[Any], values: Mapping[str, Resolved]) -> str:
    """Name where the later legs go, but for a place that the request has outside them, such as where it began."""
    places = [
        (field, str(values[field.name].value).partition(",")[0])
        for field in adapter.fields
        if isinstance(field, PlaceField) and field.name in values
    ]
    ends = {field.position.number: name for field, name in places if field.position}  # a leg's last place is its end
    first = {name for field, name in places if not field.position}
    stops = [name for name in ends.values() if name not in first]
    return f" to {', then '.join(stops)}" if stops else ""


def of_draft(draft: Draft, label: str) -> str:
    return f"{'repeat' if draft.rule else 'watch'} ({label})"


def of_visit(domain: Domain, values: Mapping[str, Resolved], seller: str, when: When) -> str:
    return f"{_before_the_time(domain, values, seller)}{when}"


def stem(domain: Domain, values: Mapping[str, Resolved], offer: Offer | None) -> str:
    """Return what comes before the time in a visit's label. Nothing else has a stem."""
    return _before_the_time(domain, values, offer.seller) if offer and offer.seller and offer.itinerary else ""


def of_pin(pin: Pin) -> str:
    return pin.label or f"Your pin ({pin.latitude:.5f}, {pin.longitude:.5f})"


def of_link(tie: Tie, label: str) -> str:
    """Describe a link to the step with this label, as in "2 h before the start of your visit"."""
    minutes = abs(tie.offset) // timedelta(minutes=1)
    lengths = {"d": minutes // 1440, "h": minutes // 60 % 24, "min": minutes % 60}
    gap = " ".join(f"{number} {unit}" for unit, number in lengths.items() if number)
    relation = f"{gap} {'before' if tie.offset < timedelta() else 'after'} " if gap else ""
    return f"{'the day of ' if tie.clock else ''}{relation}the {tie.point.replace('_', ' ')} of your {label}"


def _before_the_time(domain: Domain, values: Mapping[str, Resolved], seller: str) -> str:
    return f"{_noun(domain, values)} at {seller} on "


def _noun(domain: Domain, values: Mapping[str, Resolved]) -> str:
    return domain.called(values_of(values)) or domain.name
