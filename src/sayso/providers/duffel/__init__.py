"""Duffel: flights and hotels, on one account."""

from datetime import timedelta

from sayso.domains.flight import DEPART, FLIGHT, RETURN
from sayso.domains.stay import STAY
from sayso.kit import ActionClass, Adapter, Disposition, Mutation, Phase
from sayso.providers.duffel.api import DuffelAccount, sandbox_account
from sayso.providers.duffel.flights import cancelling, changing, offers, orders
from sayso.providers.duffel.stays import bookings, rates

_WRITE_TIMEOUT = timedelta(seconds=130)  # Duffel lets a call run for 120
_WATCHED = Phase(Disposition.NOTIFY, stale_after=timedelta(hours=6))

FLIGHTS = Adapter(
    name="duffel",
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
            revises=(DEPART.name, RETURN.name),
            tolerance=None,
            timeout=_WRITE_TIMEOUT,
        ),
    },
    track=orders.track,
    phases=dict.fromkeys(orders.STATUSES, _WATCHED),
)

STAYS = Adapter(
    name="duffel",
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
            quote=bookings.quote_cancellation,
            send=bookings.cancel,
            look_up=bookings.look_up_cancellation,
            action_class=ActionClass.IRREVERSIBLE,
            timeout=_WRITE_TIMEOUT,
        ),
    },
    track=bookings.track,
    phases={"confirmed": _WATCHED, "cancelled": _WATCHED},
)
