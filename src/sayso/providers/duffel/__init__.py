"""Duffel: flights and hotels, on one account."""

from datetime import timedelta

from sayso.domains import flight, stay
from sayso.domains.flight import FLIGHT
from sayso.domains.stay import STAY
from sayso.kit import ActionClass, Adapter, Disposition, Mutation, Pace, Payment, Phase, SignUp
from sayso.providers.duffel.api import DuffelAccount, probe, sandbox_account, signal
from sayso.providers.duffel.flights import accepting, cancelling, changing, offers, orders
from sayso.providers.duffel.stays import bookings, rates
from sayso.providers.shared.offers import afresh

_WRITE_TIMEOUT = timedelta(seconds=130)  # Duffel lets a call run for 120
_STALE_AFTER = timedelta(hours=6)

_PACE = Pace(slowest=timedelta(hours=12), fastest=timedelta(hours=2))  # a search is slow, and goes to many suppliers

FLIGHTS = Adapter(
    name="duffel",
    pace=_PACE,
    title="Duffel",
    domain=FLIGHT,
    account=DuffelAccount,
    sandbox=sandbox_account,
    mutations={
        "book": Mutation(
            search=offers.search,
            quote=offers.quote,
            send=orders.send,
            look_up=orders.look_up,
            action_class=ActionClass.IRREVERSIBLE,
            tolerance=None,
            timeout=_WRITE_TIMEOUT,
            lag=timedelta(minutes=15),
        ),
        "cancel": Mutation(
            search=cancelling.search,
            quote=cancelling.quote,
            send=cancelling.send,
            look_up=cancelling.look_up,
            action_class=ActionClass.IRREVERSIBLE,
            timeout=_WRITE_TIMEOUT,
        ),
        "change": Mutation(
            search=changing.search,
            quote=changing.quote,
            send=changing.send,
            look_up=changing.look_up,
            action_class=ActionClass.IRREVERSIBLE,
            revises=flight.DAYS,
            tolerance=None,
            timeout=_WRITE_TIMEOUT,
        ),
        "accept": Mutation(
            search=accepting.search,
            quote=afresh(accepting.search),
            send=accepting.send,
            look_up=accepting.look_up,
            action_class=ActionClass.IRREVERSIBLE,
            timeout=_WRITE_TIMEOUT,
        ),
    },
    takes=(flight.LEGS, flight.BABY, flight.SEAT, flight.CHECKED_BAGS, flight.LOYALTY),
    probe=probe,
    sign_up=SignUp(
        about="Flights, paid from your Duffel balance. It books hotels only for accounts that Duffel has given Stays.",
        settings={
            "api_key": "Sign up at https://app.duffel.com, and make a read-write access token under Developers."
            " A test token works at once. For a live one, activate the account and top up its balance."
        },
        payment=Payment(id="balance", label="Duffel balance"),
    ),
    track=orders.track,
    phases={
        orders.CONFIRMED: Phase(Disposition.NOTIFY, _STALE_AFTER, flight.CONFIRMED),
        orders.CHANGED_BY_AIRLINE: Phase(Disposition.OFFER, _STALE_AFTER, flight.MOVED),
        orders.CANCELLED: Phase(Disposition.NOTIFY, _STALE_AFTER, flight.CANCELLED),
    },
    webhook=signal,
)

STAYS = Adapter(
    name="duffel",
    pace=_PACE,
    title="Duffel",
    domain=STAY,
    account=DuffelAccount,
    sandbox=sandbox_account,
    mutations={
        "book": Mutation(
            search=rates.search,
            quote=rates.quote,
            send=bookings.send,
            look_up=bookings.look_up,
            action_class=ActionClass.IRREVERSIBLE,
            tolerance=None,
            timeout=_WRITE_TIMEOUT,
            lag=timedelta(minutes=15),
        ),
        "cancel": Mutation(
            search=bookings.search_cancellation,
            quote=afresh(bookings.search_cancellation),
            send=bookings.cancel,
            look_up=bookings.look_up_cancellation,
            action_class=ActionClass.IRREVERSIBLE,
            timeout=_WRITE_TIMEOUT,
        ),
    },
    takes=(stay.CHILDREN, stay.NOTE),
    probe=rates.probe,
    track=bookings.track,
    phases={
        "confirmed": Phase(Disposition.NOTIFY, _STALE_AFTER, stay.CHANGED),
        "cancelled": Phase(Disposition.NOTIFY, _STALE_AFTER, stay.CANCELLED),
    },
    webhook=signal,
)
