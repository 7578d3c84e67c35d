"""Square Bookings: local services at the sellers listed in `sayso.toml`, each with a token of its own."""

from datetime import timedelta

from sayso.domains.service import NOTE, SERVICE, STAFF
from sayso.kit import ActionClass, Adapter, Mutation
from sayso.providers.shared.offers import afresh
from sayso.providers.square import account, availability, booking, cancelling, probe, visits

SQUARE = Adapter(
    name="square",
    title="Square",
    domain=SERVICE,
    account=account.SquareAccount,
    sandbox=account.sandbox_account,
    mutations={
        "book": Mutation(
            search=availability.search,
            quote=availability.quote,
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
            lag=timedelta(seconds=30),
        ),
    },
    probe=probe.probe,
    takes=(NOTE, STAFF),
    track=visits.track,
    phases=visits.PHASES,
    webhook=visits.signal,
)
