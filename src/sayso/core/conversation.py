"""A user's conversation, as a pure fold over their log."""

from datetime import datetime, timedelta

from pydantic import AwareDatetime, Field

from sayso.core import entries as facts
from sayso.core.entries import Entry
from sayso.core.messages import Confirm
from sayso.core.profile import DETAILS, ZONE, Edit, Memory, Profile, place_key
from sayso.core.request import Session
from sayso.core.rules import LIMIT, Cap
from sayso.core.standing_requests import progress
from sayso.core.standing_requests.progress import Progress
from sayso.kit import Frozen, Person

IDLE_LIMIT = timedelta(minutes=30)
MOST_A_MINUTE = 30
_RECENT_MESSAGES = 12
_MOST_CALLS = 8


class Focus(Frozen):
    """The last message that is no aside, which a typed answer is taken to be about."""

    seq: int
    prompted: bool
    sent_at: AwareDatetime
    delivered_at: AwareDatetime | None = None
    card: Confirm | None = None
    asks: bool = False
    interrupted_by: int | None = None
    """The first aside sent after it. Assent that arrives later may be to that, and so confirms nothing."""

    def was_interrupted_before(self, seq: int) -> bool:
        return self.interrupted_by is not None and self.interrupted_by < seq


class Turn(Frozen):
    """A turn that has begun. Finding one here means that a process died in it."""

    message: int
    tries: int = 1
    answered: bool = False

    def is_same_try(self, other: "Turn | None") -> bool:
        return other is not None and (other.message, other.tries) == (self.message, self.tries)


class Conversation(Frozen):
    zone: str = "UTC"
    client: int | None = None
    channel: str | None = None
    address: str | None = None
    welcome: bool | None = None
    """None for a local user, who was never invited."""
    arrivals: tuple[AwareDatetime, ...] = ()
    """Those of the last minute."""
    profile: Profile = Profile()
    progress: dict[str, Progress] = Field({}, exclude_if=lambda progress: not progress)
    """That of each standing request in the profile, by its id."""
    linked: tuple[str, ...] = ()
    """The provider accounts at which the user has linked an account of their own."""
    secrets: tuple[str, ...] = Field((), exclude_if=lambda names: not names)
    """The names of those that the user has put in their vault."""
    has_called_tools: bool = False
    """A write to an outside tool has been claimed, at any time."""
    calls: dict[str, bool] = {}
    """The steps of the latest such writes, each with whether the model has been shown its result."""
    session: Session = Session()
    session_began: AwareDatetime | None = None
    active_at: AwareDatetime | None = None
    recent: tuple[int, ...] = ()
    focus: Focus | None = None
    held: dict[int, facts.Held] = {}
    """The notices that wait behind a card, by their entries."""
    turn: Turn | None = None
    received: int = 0
    """The last message to join the inbox."""
    handled: int = 0
    """The last message whose turn has ended."""

    @property
    def is_busy(self) -> bool:
        """Say whether anything is in the inbox. Its messages are handled in order."""
        return self.handled < self.received

    def is_in_focus(self, seq: int | None) -> bool:
        return self.focus is not None and self.focus.seq == seq

    def arrivals_before(self, now: datetime) -> tuple[datetime, ...]:
        return tuple(at for at in self.arrivals if now - at < timedelta(minutes=1))

    @property
    def oneself(self) -> Person | None:
        """Return the user's own details, from this session or else as they are saved."""
        return self.session.person or self.profile.recall(DETAILS, Person)

    @property
    def unsaved(self) -> list[Memory]:
        """List what the user has told us in this session, and has not had remembered."""
        known = [Memory.of_place(name, place) for name, place in self.session.places.items()]
        known += [Memory.of_details(self.session.person)] if self.session.person else []
        return [memory for memory in known if self.profile.memories.get(memory.id) != memory]

    @property
    def country(self) -> str | None:
        return self.session.location.country if self.session.location else None

    @property
    def local_zone(self) -> str:
        """Return the time zone of wherever the user is."""
        return self.session.location.zone if self.session.location else self.own_zone

    @property
    def own_zone(self) -> str:
        return self.profile.recall(ZONE, str) or self.zone

    def zone_of(self, cap: Cap) -> str:
        """Return the zone that a cap's periods go by. The user can do nothing to move that of the operator's limit."""
        return cap.zone or (self.zone if cap.id == LIMIT else self.own_zone)


def fold(chat: Conversation, entry: Entry) -> Conversation:
    chat = _after(chat, entry)
    if not (chat.progress or isinstance(entry.fact, facts.Edited)):
        return chat
    latest = progress.fold(chat.progress, chat.profile.standing, entry)
    return chat if latest is chat.progress else chat.but(progress=latest)


def _after(chat: Conversation, entry: Entry) -> Conversation:
    match fact := entry.fact:
        case facts.UserCreated():
            return chat.but(zone=fact.zone, session_began=entry.at)
        case facts.Edited():
            return chat.but(profile=chat.profile.after(fact.edit), session=_without_saved(chat.session, fact.edit))
        case facts.StandingEnded():
            return chat.but(profile=chat.profile.without(fact.request))
        case facts.LimitSet():
            return chat.but(profile=chat.profile.but(limit=fact.limit, limit_set=True))
        case facts.Linked():
            others = tuple(name for name in chat.linked if name != fact.account)
            secrets = tuple(name for name in chat.secrets if fact.linked or not name.startswith(fact.account))
            return chat.but(linked=(*others, fact.account) if fact.linked else others, secrets=secrets)
        case facts.SecretSet():
            others = tuple(name for name in chat.secrets if name != fact.name)
            return chat.but(secrets=(*others, fact.name) if fact.kept else others)
        case facts.MemoryOffered():
            return chat.but(profile=chat.profile.but(offered=True))
        case facts.Admitted():
            return chat.but(welcome=fact.welcome)
        case facts.Received(text=str(text)) if chat.profile.forgotten:
            return _arrived(chat, entry).but(profile=chat.profile.told_again(text))
        case facts.Received() | facts.HostCalled():
            return _arrived(chat, entry)
        case facts.Attached():
            return chat.but(client=entry.seq, channel=fact.channel, address=fact.address)
        case facts.HostAnswered():
            # A host polls, which would soon push out all that the user has said.
            return _answered(chat, fact.call).but(recent=tuple(seq for seq in chat.recent if seq != fact.call))
        case facts.NotTold() if chat.is_in_focus(fact.message):
            return chat.but(focus=None)
        case facts.TurnBegan() if chat.turn and chat.turn.message == fact.message:
            return chat.but(turn=chat.turn.but(tries=chat.turn.tries + 1))
        case facts.TurnBegan():
            return _recalling(chat, fact.message).but(turn=Turn(message=fact.message), active_at=entry.at)
        case facts.TurnEnded():
            return chat.but(turn=None, handled=fact.message)
        case facts.Claimed() if fact.claim.proposal.venue.is_a_tool_server:
            calls = dict([*chat.calls.items(), (fact.step, False)][-_MOST_CALLS:])
            return _answered(chat, fact.claim.message).but(has_called_tools=True, calls=calls)
        case facts.Claimed():
            return _answered(chat, fact.claim.message)
        case facts.ResultsShown():
            return chat.but(calls={step: seen or step in fact.steps for step, seen in chat.calls.items()})
        case facts.Held():
            return chat.but(held=chat.held | {entry.seq: fact})
        case facts.Sent():
            return _after_sending(_recalling(chat, entry.seq), entry, fact)
        case facts.Delivered() if chat.focus and not chat.focus.delivered_at and chat.focus.seq <= fact.through:
            return chat.but(focus=chat.focus.but(delivered_at=entry.at))
        case facts.SessionChanged():
            return chat.but(session=fact.session)
        case facts.SessionEnded():
            # Forgetting something is no way to start a session's cap afresh.
            began = chat.session_began if fact.reason == "forgetting" else entry.at
            unseen = {step: seen for step, seen in chat.calls.items() if not seen and fact.reason == "idle"}
            return chat.but(session=Session(), recent=(), session_began=began, calls=unseen)
    return chat


def _after_sending(chat: Conversation, entry: Entry, sent: facts.Sent) -> Conversation:
    if sent.held:
        chat = chat.but(held={seq: notice for seq, notice in chat.held.items() if seq != sent.held})
    if not sent.message.is_aside:
        focus = Focus(
            seq=entry.seq, prompted=sent.prompted, sent_at=entry.at, card=sent.message.confirm, asks=sent.message.asks
        )
        return _answered(chat, sent.answers).but(focus=focus)
    if chat.focus and not chat.focus.interrupted_by:
        return chat.but(focus=chat.focus.but(interrupted_by=entry.seq))
    return chat


def _without_saved(session: Session, edit: Edit) -> Session:
    """Drop from the session whatever an edit has just saved under the same name, since that is newer."""
    saved = {item.id for item in edit.add}
    places = {name: place for name, place in session.places.items() if place_key(name) not in saved}
    return session.but(places=places, person=None if DETAILS in saved else session.person)


def _arrived(chat: Conversation, entry: Entry) -> Conversation:
    return chat.but(received=entry.seq, arrivals=(*chat.arrivals_before(entry.at), entry.at)[-MOST_A_MINUTE - 1 :])


def _recalling(chat: Conversation, seq: int) -> Conversation:
    return chat.but(recent=(*chat.recent, seq)[-_RECENT_MESSAGES:])


def _answered(chat: Conversation, message: int | None) -> Conversation:
    return chat.but(turn=chat.turn.but(answered=True)) if chat.turn and chat.turn.message == message else chat
