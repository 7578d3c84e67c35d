"""Uber Guest Rides: an organisation books and pays, and the rider needs only a name and a phone."""

from datetime import timedelta
from decimal import Decimal

from sayso.domains.ride import MOVING, NOTE, RIDE, STOPS
from sayso.kit import ActionClass, Adapter, Disposition, Mutation, Pace, Phase
from sayso.providers.shared.offers import afresh
from sayso.providers.uber import booking, cancelling, estimates, trips
from sayso.providers.uber.api import UberAccount, probe, sandbox_account

UBER = Adapter(
    name="uber",
    pace=Pace(slowest=timedelta(hours=3), fastest=timedelta(minutes=5)),
    title="Uber",
    domain=RIDE,
    account=UberAccount,
    sandbox=sandbox_account,
    mutations={
        "book": Mutation(
            search=estimates.search,
            quote=estimates.quote,
            send=booking.send,
            look_up=booking.look_up,
            action_class=ActionClass.REVERSIBLE,
            tolerance=Decimal("0.02"),
            lag=timedelta(minutes=3),  # how far its trip list trails is undocumented
        ),
        "cancel": Mutation(
            search=cancelling.search,
            quote=afresh(cancelling.search),
            send=cancelling.send,
            look_up=cancelling.look_up,
            action_class=ActionClass.IRREVERSIBLE,
            lag=timedelta(seconds=15),
        ),
    },
    takes=(NOTE, STOPS),
    probe=probe,
    track=trips.track,
    phases=trips.PHASES,
    progress=Phase(Disposition.SILENT, event=MOVING),
    webhook=trips.signal,
)
