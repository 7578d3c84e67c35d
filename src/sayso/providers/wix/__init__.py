"""Wix Table Reservations: tables at the restaurants listed in `sayso.toml`, each of which has installed one app."""

from datetime import timedelta

from sayso.domains.table import NOTE, TABLE
from sayso.kit import ActionClass, Adapter, Mutation
from sayso.providers.shared.offers import afresh
from sayso.providers.wix import account, booking, cancelling, reservations, slots

WIX = Adapter(
    name="wix",
    title="Wix",
    domain=TABLE,
    account=account.WixAccount,
    sandbox=account.sandbox_account,
    mutations={
        "book": Mutation(
            search=slots.search,
            quote=slots.quote,
            send=booking.send,
            look_up=booking.look_up,
            action_class=ActionClass.REVERSIBLE,
            lag=booking.HOLD_LIFE,  # until the hold lapses, a delayed request could still reserve it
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
    takes=(NOTE,),
    probe=slots.probe,
    track=reservations.track,
    phases=reservations.PHASES,
)
