"""Replies to what the user has just done, where there is no step to draw or something must be said first."""

from collections.abc import Iterable, Mapping
from datetime import datetime

from sayso.core import emergency
from sayso.core.conversation import MOST_A_MINUTE
from sayso.core.message_parts import Row
from sayso.core.messages import Message, plan_of
from sayso.core.plans import Step
from sayso.core.proposal import CANCEL
from sayso.core.request import Goal
from sayso.core.standing import standing_of
from sayso.core.state import UserState
from sayso.kit import Place, ProviderError, describe_time
from sayso.scaffold.render.standing.words import named
from sayso.scaffold.render.text import error, lines, notice, plain
from sayso.scaffold.render.tracker import with_what_is_new, with_what_stands

STOPPED_IN_TIME = notice("Your next message reached me in time, so I sent nothing.")
RULES_CHANGED = "Your rules changed after that card, so I did nothing."
CARD_EXPIRED = "The last card expired, so here is a fresh one."
NOT_CONFIRMED = "That did not confirm this card. To confirm it, say just: yes"
NO_CARD_YET = "There is no card to say yes to yet."
UNKNOWN_BUTTON = error("I don't recognise that button, so I did nothing.")
INTERRUPTED_EACH_TIME = error("I was interrupted each time I tried your last message, so I've left it.")
TOOL_CALL_INTERRUPTED = "That was interrupted. Check the status before trying it again."
TOO_MANY = notice(f"That's {MOST_A_MINUTE} messages in a minute, which is the limit, so I'm ignoring any more for now.")
PRIVATE = "Sorry, this Sayso is private. If you have an invitation, send me its code."


def price_unchecked(cause: str) -> str:
    return f"I couldn't check the price, so I sent nothing. {cause}"


def already_settled(step: Step) -> Message:
    """Reply to a second answer to a card, when its step has ended or is booked."""
    if step.ending or step.booking is None:
        ending = standing_of(step).label.lower()
        return plain(f"Nothing is waiting for an answer: your {step.label} has already ended ({ending}).", step)
    done = f"{'requested' if step.requested else 'booked'} (reference {step.booking.reference})"
    return plain(f"Your {step.label} is already {done}, so I did nothing more.", step)


def card_closed(*, used: bool) -> str:
    return f"That card {'has already been used' if used else 'is no longer open'}, so your answer to it did nothing."


def turned_down(state: UserState, step: Step, changes: Iterable[Row]) -> str:
    """Answer a no. Where it was to a change, say that the booking stands, and with what."""
    if step.booking and step.proposal and step.proposal.operation == CANCEL:
        noun = step.noun
        return f'OK, I\'ve cancelled nothing: your {step.label} stands. To cancel it after all, say "cancel my {noun}".'
    if booked := step if step.booking else state.replaced_by(step):
        kept = "; ".join(f"{row.label.lower()}: {row.was}" for row in changes)
        return f"OK, your {booked.label} stands{f' as booked ({kept})' if kept else ''}."
    if step.is_a_tool_call:
        return f"OK, I've dropped the {step.label}, and won't send it."
    if step.draft and (saved := state.chat.profile.standing.get(step.draft.id)):
        return f"OK, {named(saved)} stays as it was."
    if step.request.goal is Goal.EDIT:
        return f"OK, I've dropped the {step.label}." if step.draft else "OK, I've dropped the change that I proposed."
    if step.is_an_unanswered_occurrence and step.repeat in state.chat.progress:
        return f"OK, I've skipped the {step.label}. Nothing was booked, and the repeat goes on."
    others_stand = any(other.stands for other in state.plans[plan_of(step.id)].steps.values())
    return f"OK, I've dropped the {step.label}. {'It was not' if others_stand else 'Nothing was'} booked."


def nothing_to_confirm(state: UserState) -> Message:
    return with_what_stands(plain("Nothing is waiting for a yes."), state)


def pleasantry(state: UserState, carded: Step | None) -> Message:
    """Acknowledge a "great". This is a notice too, so that another "great" cannot land on the card either."""
    if carded is None:
        return with_what_is_new(notice("OK."), state)
    return notice(f"OK. The card for your {carded.label} still waits. Press its button, or say yes to see it again.")


def refused(why: str) -> Message:
    return error(why)


def choice_closed(state: UserState) -> Message:
    return with_what_stands(error("That choice is no longer open, so I did nothing."), state)


def late(sent_at: datetime, zone: str) -> Message:
    sent = describe_time(sent_at, zone)
    return notice(f"Your message of {sent} has only just reached me, so I did nothing. Send it again if need be.")


def unreadable(what: str) -> Message:
    return notice(f"I can't act on {what}. Type a new message, share a location, or press a button.")


def located(place: Place) -> Message:
    return notice(f"For this session, you are at: {place}.")


def moved_here(closed: Iterable[Step]) -> Message:
    labels = "; ".join(step.label for step in closed)
    return notice(f"We've moved here, so I closed the open card for: {labels}. Ask, and I'll show it again.")


def new_session(state: UserState, dropped: list[Step]) -> Message:
    said = "This is a new session: of the places and details you gave me, I know only those you had me remember."
    gone = f"Dropped, unbooked: {'; '.join(step.label for step in dropped)}." if dropped else ""
    return with_what_stands(plain(lines(said, gone)), state)


def emergency_warning(country: str | None) -> Message:
    anywhere = "911 in North America, 999 in the UK, 112 in Europe and much of the world"
    number = emergency.NUMBERS.get(country or "", anywhere)
    return notice(f"If this is an emergency, call the emergency services now ({number}). Don't wait for a booking.")


def apology(state: UserState, failure: Exception | None) -> Message:
    """Explain a turn that failed. With no error to explain, a step had moved on meanwhile."""
    cause = "That changed while I was working on it."
    if isinstance(failure, ProviderError):
        cause = f"I can't do that: {failure.words}."
    elif failure:
        cause = "Something went wrong on my side, and it's in the log."
    return with_what_stands(error(cause), state)


def asked_by(host: str) -> str:
    return f"Asked by {host}"


def sent_by(host: str) -> str:
    return f"From {host}:"


def basic_mode(model_failure: str | None) -> Message:
    if model_failure:
        return notice(f"The language model {model_failure}, so I'm answering in basic mode.")
    return notice("No language model is set up, so I'm in basic mode: plain requests work best.")


def gave_up(model_failure: str | None) -> str:
    if model_failure:
        return f"The language model {model_failure}, so I may have missed part of that."
    return "I couldn't work that out in basic mode. Try saying it another way."


def noted(person: object, location: Place | None, places: Mapping[str, Place]) -> list[str]:
    known = {"you are": person, "you are at": location} | {f"{name} is": it for name, it in places.items()}
    return [f"For this session, {what} {value}." for what, value in known.items() if value]
