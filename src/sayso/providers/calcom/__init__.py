"""Cal.com: a meeting on anyone's public booking page, from its link and with no key."""

from datetime import timedelta

from sayso.domains.meeting import MEETING, NOTE, WHEN
from sayso.kit import ActionClass, Adapter, Mutation, SignUp
from sayso.providers.calcom import account, booking, cancelling, meetings, rescheduling, slots
from sayso.providers.shared.offers import afresh

CALCOM = Adapter(
    name="calcom",
    title="Cal.com",
    domain=MEETING,
    account=account.CalcomAccount,
    sandbox=account.sandbox_account,
    mutations={
        "book": Mutation(
            search=slots.search,
            quote=slots.quote,
            send=booking.send,
            look_up=booking.look_up,
            action_class=ActionClass.REVERSIBLE,
            lag=timedelta(seconds=30),
            how_to_check="If it did, Cal.com will have sent an email to the address that I gave it.",
        ),
        "change": Mutation(
            search=rescheduling.search,
            quote=rescheduling.quote,
            send=rescheduling.send,
            look_up=rescheduling.look_up,
            action_class=ActionClass.REVERSIBLE,
            revises=(WHEN.name,),
            lag=timedelta(minutes=1),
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
    probe=booking.probe,
    sign_up=SignUp(about="Meetings, booked from a link to anyone's Cal.com page. It needs no account or key."),
    track=meetings.track,
    phases=meetings.PHASES,
    takes=(NOTE,),
    own_key=(
        "Booking needs no key. With one from your own Cal.com account (Settings, Developer, API keys),"
        " I can look for a booking whose answer was lost instead of asking you."
    ),
)
