"""What the providers did, from the sandbox's ledger and the records that it points to. Nothing comes from our log."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from pydantic import TypeAdapter

from sayso.sandbox.calcom import pages as calcom
from sayso.sandbox.duffel.airports import airports
from sayso.sandbox.duffel.flights.model import Order, Slice
from sayso.sandbox.duffel.stays.model import StayBooking
from sayso.sandbox.fhir.clinics import CLINICS
from sayso.sandbox.hours import NEW_YORK
from sayso.sandbox.liteapi import offers as liteapi
from sayso.sandbox.lyft import products as lyft
from sayso.sandbox.square.sellers import PLUMBER, SALON
from sayso.sandbox.uber import products as uber
from sayso.sandbox.wix.restaurants import RESTAURANTS

Term = str | int | bool
Terms = dict[str, Term]

TERMS: dict[str, dict[str, type]] = {
    "ride": dict.fromkeys(("provider", "pickup", "dropoff", "at", "product", "name"), str),
    "flight": dict.fromkeys(
        ("origin", "destination", "at", "back", "cabin", "name", "family_name", "born", "email"), str
    )
    | {"passengers": int, "stops": int, "refundable": bool, "bag": bool},
    "stay": dict.fromkeys(("hotel", "city", "check_in", "check_out", "room", "name"), str)
    | {"guests": int, "rooms": int, "refundable": bool, "breakfast": bool},
    "table": dict.fromkeys(("restaurant", "at", "name"), str) | {"party": int},
    "appointment": dict.fromkeys(("clinic", "visit", "at", "name"), str),
    "service": dict.fromkeys(("business", "job", "at", "address", "name"), str),
}
TIMES = ("at", "back", "check_in", "check_out")

# The rest, such as a hold or a new customer, only prepare one of these.
_VERBS = {"create": "book", "change": "change", "cancel": "cancel", "accept": "accept"}


@dataclass(frozen=True)
class Write:
    verb: str
    domain: str
    terms: Terms
    confirmed: bool = False


class Ledger:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._read_through = 0

    def news(self) -> Iterator[Write]:
        """The writes that have taken effect since the last call, each with its booking's terms as they now stand."""
        query = "SELECT rowid, * FROM ledger WHERE took_effect AND rowid > ? ORDER BY rowid"
        for row in self._db.execute(query, (self._read_through,)).fetchall():
            self._read_through = row["rowid"]
            if verb := _VERBS.get(row["operation"]):
                table, describe = _READERS[row["provider"]]
                record = self._db.execute(f"SELECT * FROM {table} WHERE id = ?", (row["id"],)).fetchone()
                yield Write(verb, *describe(self._db, record))


def _uber(_: sqlite3.Connection, ride: sqlite3.Row) -> tuple[str, Terms]:
    order = json.loads(ride["details"])
    return "ride", {
        "provider": "uber",
        "pickup": order["pickup"]["address"],
        "dropoff": order["dropoff"]["address"],
        "at": _local(order["scheduling"]["pickup_time"] / 1000) if "scheduling" in order else "now",
        "product": uber.PRODUCTS[order["product_id"]].name,
        "name": f"{order['guest']['first_name']} {order['guest']['last_name']}",
    }


def _lyft(_: sqlite3.Connection, ride: sqlite3.Row) -> tuple[str, Terms]:
    order = json.loads(ride["details"])
    return "ride", {
        "provider": "lyft",
        "pickup": order["origin"]["address"],
        "dropoff": order["destination"]["address"],
        "at": "now",
        "product": lyft.PRODUCTS[order["ride_type"]].name,
        "name": "none",  # Lyft knows only whose account it is
    }


def _duffel(_: sqlite3.Connection, record: sqlite3.Row) -> tuple[str, Terms]:
    if record["kind"] == Order.__name__:
        return "flight", _flight(TypeAdapter(Order).validate_json(record["body"]))
    return "stay", _stay(TypeAdapter(StayBooking).validate_json(record["body"]))


def _liteapi(_: sqlite3.Connection, record: sqlite3.Row) -> tuple[str, Terms]:
    booking = json.loads(record["body"])
    offer, holder = liteapi.with_id(booking["offer"]), booking["asked"]["holder"]
    return "stay", {
        "hotel": offer.hotel.design.name,
        "city": offer.hotel.town.city_name,
        "check_in": str(offer.stay.checkin),
        "check_out": str(offer.stay.checkout),
        "room": offer.plan.room,
        "name": f"{holder['firstName']} {holder['lastName']}",
        "guests": sum(room.adults + len(room.children) for room in offer.stay.occupancies),
        "rooms": len(offer.stay.occupancies),
        "refundable": offer.refundable,
        "breakfast": offer.plan.board != "RO",
    }


def _flight(order: Order) -> Terms:
    ticket, (out, *back) = order.ticket, order.ticket.slices
    return {
        "origin": out.flights[0].origin,
        "destination": out.flights[-1].destination,
        "at": _departure(out),
        "back": _departure(back[0]) if back else "none",
        "cabin": out.cabin,
        "name": ", ".join(f"{it.given_name} {it.family_name}" for it in order.travellers),
        "family_name": ", ".join(it.family_name for it in order.travellers),
        "born": ", ".join(str(it.born_on) for it in order.travellers),
        "email": order.travellers[0].email,
        "passengers": len(ticket.passengers),
        "stops": max(len(it.flights) - 1 + sum(bool(leg.stop) for leg in it.flights) for it in ticket.slices),
        "refundable": bool(ticket.fare.refundable),
        "bag": bool(ticket.fare.checked_bags or order.bags),
    }


def _stay(booking: StayBooking) -> Terms:
    hotel, asked = booking.result.hotel, booking.result.search.asked
    return {
        "hotel": hotel.design.name,
        "city": hotel.town.city_name,
        "check_in": str(asked.check_in_date),
        "check_out": str(asked.check_out_date),
        "room": booking.rate.room,
        "name": ", ".join(f"{it.given_name} {it.family_name}" for it in booking.asked.guests),
        "guests": len(asked.guests),
        "rooms": asked.rooms,
        "refundable": bool(booking.rate.refunds),
        "breakfast": booking.rate.board_type != "room_only",
    }


def _wix(_: sqlite3.Connection, visit: sqlite3.Row) -> tuple[str, Terms]:
    restaurant, details = RESTAURANTS[visit["business"]], json.loads(visit["details"])
    return "table", {
        "restaurant": restaurant.name,
        "at": _local(visit["starts_at"], restaurant.zone),
        "name": f"{details['reservee']['firstName']} {details['reservee'].get('lastName', '')}".strip(),
        "party": details["party_size"],
    }


def _fhir(db: sqlite3.Connection, visit: sqlite3.Row) -> tuple[str, Terms]:
    details = json.loads(visit["details"])
    patient_id = details["participant"][0]["actor"]["reference"].removeprefix("Patient/")
    name = json.loads(_document(db, patient_id))["name"][0]
    return "appointment", {
        "clinic": CLINICS[visit["business"]].name,
        "visit": details["serviceType"][0]["text"],
        "at": _local(visit["starts_at"]),
        "name": " ".join((*name["given"], name["family"])),
    }


def _square(db: sqlite3.Connection, visit: sqlite3.Row) -> tuple[str, Terms]:
    seller = next(it for it in (SALON, PLUMBER) if it.id == visit["business"])
    details = json.loads(visit["details"])
    job, customer = details["appointment_segments"][0], json.loads(_document(db, details["customer_id"]))
    return "service", {
        "business": seller.name,
        "job": next(it.name for it in seller.services if it.id == job["service_variation_id"]),
        "at": _local(visit["starts_at"]),
        "address": details.get("address", {}).get("address_line_1", "none"),
        "name": f"{customer['given_name']} {customer['family_name']}",
    }


def _calcom(db: sqlite3.Connection, numbered: sqlite3.Row) -> tuple[str, Terms]:
    visit = db.execute("SELECT * FROM visits WHERE id = ?", (json.loads(numbered["body"])["uid"],)).fetchone()
    booking = json.loads(visit["details"])["shown"]
    page = calcom.BY_ID[booking["eventTypeId"]]
    return "meeting", {
        "page": f"{page.owner.slug}/{page.slug}",
        "at": _local(visit["starts_at"]),
        "name": booking["attendees"][0]["name"],
    }


def _document(db: sqlite3.Connection, key: str) -> str:
    return str(db.execute("SELECT body FROM documents WHERE id = ?", (key,)).fetchone()["body"])


def _departure(piece: Slice) -> str:
    return _local(piece.departs_at, ZoneInfo(airports()[piece.flights[0].origin].zone))


def _local(epoch: float, zone: ZoneInfo = NEW_YORK) -> str:
    return f"{datetime.fromtimestamp(epoch, zone):%Y-%m-%d %H:%M}"


_READERS: dict[str, tuple[str, Callable[[sqlite3.Connection, sqlite3.Row], tuple[str, Terms]]]] = {
    "uber": ("rides", _uber),
    "lyft": ("rides", _lyft),
    "duffel": ("duffel_records", _duffel),
    "liteapi": ("documents", _liteapi),
    "wix": ("visits", _wix),
    "fhir": ("visits", _fhir),
    "square": ("visits", _square),
    "calcom": ("documents", _calcom),
}
