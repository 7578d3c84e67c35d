"""When something that the user did not ask for waits: behind what they are answering, or for their quiet hours."""

from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from sayso.core.conversation import IDLE_LIMIT, Conversation
from sayso.core.rules import QuietHours
from sayso.core.state import UserState

LONGEST_WAIT = timedelta(minutes=1)
LONGEST_URGENT_WAIT = timedelta(seconds=20)
LONGEST_WAIT_TO_ASK = timedelta(minutes=10)
USUAL_QUIET_HOURS = (time(22), time(7))

_TIME_TO_ACT = timedelta(hours=1)


def held_until(state: UserState, now: datetime, *, urgent: bool) -> datetime | None:
    """Return until when a notice should wait, or None to send it now.

    An urgent one waits only behind a card that has come back. Otherwise one notice after another could defeat each yes.
    """
    focus = state.chat.focus
    if focus is None or focus.card is None or focus.interrupted_by or (urgent and not focus.card.returned):
        return None
    step = state.step(focus.card.step)
    if step is None or step.proposal is None or step.proposal.id != focus.card.proposal:
        return None
    until = min(focus.sent_at + (LONGEST_URGENT_WAIT if urgent else LONGEST_WAIT), step.proposal.expires_at)
    return until if until > now else None


def turn_to_ask(state: UserState, due: datetime, useful_until: datetime | None) -> datetime:
    """Return when a card that is due may be put to the user, who may be in the middle of something else."""
    latest = due + LONGEST_WAIT_TO_ASK
    latest = min(latest, useful_until - LONGEST_WAIT_TO_ASK) if useful_until else latest
    return max([due, *(min(since + LONGEST_WAIT_TO_ASK, latest) for since in _busy_since(state))])


def quiet_hours(chat: Conversation) -> tuple[time, time]:
    own = chat.profile.of_kind(QuietHours, "")
    return (own[0].start, own[0].end) if own else USUAL_QUIET_HOURS


def quiet_until(chat: Conversation, now: datetime, useful_until: datetime | None = None) -> datetime | None:
    """Return when the quiet hours end, or None if there is no call to wait: the user is up, or it would be too late."""
    end = end_of_quiet_hours(chat, now, useful_until)
    return None if chat.active_at and now - chat.active_at < IDLE_LIMIT else end


def end_of_quiet_hours(chat: Conversation, moment: datetime, useful_until: datetime | None) -> datetime | None:
    (start, end), local = quiet_hours(chat), moment.astimezone(ZoneInfo(chat.local_zone))
    is_quiet = start <= local.time() < end if start <= end else not end <= local.time() < start
    ends_at = datetime.combine(local.date() + timedelta(days=local.time() >= end), end, local.tzinfo).astimezone(UTC)
    is_in_time = useful_until is None or ends_at <= useful_until - _TIME_TO_ACT
    return ends_at if is_quiet and is_in_time else None


def _busy_since(state: UserState) -> list[datetime]:
    """List when each thing began that the user is answering, is being answered, or is about to be shown."""
    chat, focus = state.chat, state.chat.focus
    since = [step.moved_at for step in state.open_steps() if step.follow_up.events]
    since += [chat.active_at] if chat.turn and chat.active_at else []
    if focus and focus.card:
        step = state.step(focus.card.step)
        return [*since, focus.sent_at] if step and step.has_card(focus.card.proposal) else since
    return [*since, focus.sent_at] if focus and focus.asks else since
