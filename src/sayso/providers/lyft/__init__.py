"""Lyft v1, a legacy API: each user books for now, through their own account, at a price that is only estimated."""

from datetime import timedelta

from sayso.domains.ride import MOVING, RIDE, RIDER
from sayso.kit import ActionClass, Adapter, Disposition, Mutation, Pace, Phase
from sayso.providers.lyft import api, booking, cancelling, estimates, rides
from sayso.providers.shared.offers import afresh

LYFT = Adapter(
    name="lyft",
    pace=Pace(slowest=timedelta(hours=3), fastest=timedelta(minutes=5)),
    title="Lyft",
    domain=RIDE,
    account=api.LyftAccount,
    sandbox=api.sandbox_account,
    link=api.as_rider,
    holder=RIDER,
    rank=1,
    mutations={
        "book": Mutation(
            search=estimates.search,
            quote=estimates.quote,
            send=booking.send,
            look_up=booking.look_up,
            action_class=ActionClass.REVERSIBLE,
            lag=timedelta(minutes=2),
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
    probe=api.probe,
    track=rides.track,
    phases=rides.PHASES,
    progress=Phase(Disposition.SILENT, event=MOVING),
    webhook=rides.signal,
)
