"""LiteAPI: hotels, on an account that anyone can open."""

from datetime import timedelta

from sayso.domains import stay
from sayso.kit import ActionClass, Adapter, Disposition, Mutation, Pace, Payment, Phase, SignUp
from sayso.providers.liteapi import bookings, prebook, rates
from sayso.providers.liteapi.api import LiteApiAccount, sandbox_account
from sayso.providers.shared.offers import afresh

_WRITE_TIMEOUT = timedelta(seconds=130)  # it waits on the hotel's supplier, and states no limit
_STALE_AFTER = timedelta(hours=6)

LITEAPI = Adapter(
    name="liteapi",
    pace=Pace(slowest=timedelta(hours=12), fastest=timedelta(hours=2)),  # its terms ask for few searches a booking
    title="LiteAPI",
    domain=stay.STAY,
    account=LiteApiAccount,
    sandbox=sandbox_account,
    mutations={
        "book": Mutation(
            search=rates.search,
            reprice=rates.reprice,
            quote=prebook.quote,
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
    probe=bookings.probe,
    sign_up=SignUp(
        about="Hotels, charged to the card on your LiteAPI account. Its terms for personal use are unconfirmed.",
        settings={
            "api_key": "Sign up at https://dashboard.liteapi.travel, which gives a sandbox key for tests."
            " Adding a card there gives a production key."
        },
        payment=Payment(id="ACC_CREDIT_CARD", label="The card on the LiteAPI account"),
    ),
    track=bookings.track,
    phases={
        bookings.CONFIRMED: Phase(Disposition.NOTIFY, _STALE_AFTER, stay.CHANGED),
        **dict.fromkeys(bookings.CANCELLED, Phase(Disposition.NOTIFY, _STALE_AFTER, stay.CANCELLED)),
    },
    takes=(stay.CHILDREN, stay.NOTE),
    rank=1,
)
