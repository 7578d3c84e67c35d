"""Businesses with no API, only a booking page or a phone. Sayso hands these off, and books nothing."""

from collections.abc import Callable
from functools import partial
from typing import Literal, Self

from pydantic import model_validator

from sayso.domains import appointment, service, table
from sayso.domains.nearby import NEAR
from sayso.kit import Account, Adapter, Business, Call, Domain, Mode, Offer, Offers, Term, Values, matching
from sayso.providers.shared.visits import SELF_BOOKED, is_invented, ways_to_book

_SAMPLES = (
    ("appointment", "Placeholder Physiotherapy", ("physiotherapist", "physio"), "+1 212 555 0141", None),
    ("service", "Daydream Massage", ("massage",), None, "https://daydream.example/book"),
    ("service", "Sparks & Daughters", ("electrician",), "+1 212 555 0142", None),
    ("table", "Casa Inventada", ("mexican",), "+1 212 555 0143", "https://inventada.example/reserve"),
)


class Listing(Business):
    domain: Literal["appointment", "service", "table"]

    @model_validator(mode="after")
    def _can_be_reached(self) -> Self:
        if not (self.page or self.phone):
            raise ValueError("it needs a page or a phone")
        return self


class Directory(Account):
    mode: Mode = Mode.LIVE
    businesses: tuple[Listing, ...] = ()


def _sample_directory(_url: str) -> Directory:
    here = {"latitude": 40.742, "longitude": -73.992, "timezone": "America/New_York"}
    listings = (
        Listing.model_validate(
            {"domain": domain, "name": name, "kinds": kinds, "phone": phone, "page": page, **here}
            | {"address": f"{number} Sample Street, New York"}
        )
        for number, (domain, name, kinds, phone, page) in enumerate(_SAMPLES, start=1)
    )
    return Directory(mode=Mode.SANDBOX, businesses=tuple(listings))


async def _hand_off(
    domain: Domain, wanted: Callable[[Values], tuple[str | None, str]], call: Call[Directory]
) -> Offers:
    listed, values = [it for it in call.account.businesses if it.domain == domain.name], call.values.by_name
    name, (kind, zone) = values.get(domain.seller or ""), wanted(call.values)
    found = matching(listed, name=str(name) if name else None, kind=kind, near=call.values.get(NEAR), zone=zone)
    return Offers(items=tuple(_offer(it, invented=is_invented(call)) for it in found))


def _offer(listing: Listing, *, invented: bool) -> Offer:
    return Offer(
        key=listing.name,
        title=listing.name,
        seller=listing.name,
        where=listing.place(invented=invented),
        phone=listing.phone,
        price=None,
        facts=(Term(label="Address", text=listing.address), SELF_BOOKED),
        do_it_yourself=ways_to_book(listing),
    )


def _adapter(domain: Domain, wanted: Callable[[Values], tuple[str | None, str]]) -> Adapter[Directory]:
    return Adapter(
        name="directory",
        title="The directory",
        domain=domain,
        account=Directory,
        sandbox=_sample_directory,
        hand_off=partial(_hand_off, domain, wanted),
        rank=9,
    )


APPOINTMENTS = _adapter(appointment.APPOINTMENT, lambda it: (it[appointment.SPECIALTY], it[appointment.WHEN].zone))
SERVICES = _adapter(service.SERVICE, lambda it: (it[service.JOB], it[service.WHEN].zone))
TABLES = _adapter(table.TABLE, lambda it: (it.get(table.CUISINE), it[table.TIME].zone))
