"""What the Log page says of an entry. Bookkeeping, such as a turn's beginning or a poll, gets no sentence."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from sayso.core import entries as facts
from sayso.core.buttons import action_in, place_of
from sayso.core.entries import Entry, Fact
from sayso.core.messages import Confirm
from sayso.core.plans import Step
from sayso.core.profile import Edit, Memory
from sayso.core.proposal import BOOK, CANCEL, CHANGE, Proposal
from sayso.core.request import Goal, values_of
from sayso.core.standing_requests.kinds import StandingRequest
from sayso.core.text import cut
from sayso.kit import Money, Offer, Stage
from sayso.kit.call import OWN_KEY
from sayso.scaffold.deps import Deps
from sayso.scaffold.render import outside
from sayso.scaffold.render.profile import forgotten_by
from sayso.scaffold.render.providers import title_of
from sayso.scaffold.render.standing.words import named
from sayso.scaffold.render.text import listed, with_article

_LONGEST_QUOTE = 200
_CHANNELS = {"web": "the web app", "telegram": "Telegram", "whatsapp": "WhatsApp"}
_DOING = {CANCEL: "cancelling", CHANGE: "changing"}


class Sentence(NamedTuple):
    text: str
    tone: Literal["plain", "consent", "done", "trouble"] = "plain"


class Narrator:
    """Words entries one at a time. An entry that only names a card or a button is filled in from those around it.

    Those are given newest first.
    """

    def __init__(self, deps: Deps, around: Iterable[Entry]) -> None:
        self._deps = deps
        self._entries = {entry.seq: entry for entry in around}
        self._cards: dict[str, Proposal] = {}
        self._writes: list[Entry] = []
        for entry in self._entries.values():
            match entry.fact:
                case facts.Proposed(proposal=card):
                    self._cards[card.id] = card
                case facts.Claimed(claim=claim):
                    self._cards[claim.proposal.id] = claim.proposal
                    self._writes.append(entry)
                case facts.Writing():
                    self._writes.append(entry)

    def sentence(self, entry: Entry, step: Step | None) -> Sentence | None:
        """Word an entry. `step` is the one that it is about, as that stands today."""
        match fact := entry.fact:
            case facts.Received(press=str(pressed)):
                return self._pressed(pressed)
            case facts.Proposed(proposal=card):
                return Sentence(f"Sayso proposed {self._terms(card)}")
            case facts.Confirmed() if fact.proposal in self._cards:
                return Sentence(f"You confirmed {self._terms(self._cards[fact.proposal])}", "consent")
            case facts.Confirmed():
                return Sentence("You confirmed a card", "consent")
            case facts.Writing():
                is_further = isinstance(next(self._writes_before(entry), None), facts.Writing)
                return Sentence(f"Sent {'a further request ' if is_further else ''}to {self._whom(entry)}")
            case facts.Ended():
                return _ending(fact, step)
        return _of_a_write(fact, self._whom(entry)) or _of_a_plan(fact) or _of_the_user(fact) or _of_the_account(fact)

    def _pressed(self, action_id: str) -> Sentence | None:
        shown = self._entries.get(place_of(action_id))
        action = action_in([shown], action_id) if shown else None
        if action and isinstance(action.command, Confirm):
            return None  # the gate's own entry says whether it counted
        return Sentence(f"You pressed {_quoted(action.label) if action else 'a button'}")

    def _terms(self, card: Proposal) -> str:
        if card.edit:
            return "a change to your rules and memory"
        if card.venue.is_a_tool_server:
            return f"a {outside.label(card.venue.provider, card.offer.title)}"
        domain, offer = self._deps.domains.get(card.venue.domain), card.offer
        noun = (domain and domain.called(values_of(card.values))) or card.venue.domain
        if card.operation == BOOK:
            which = f"at {offer.seller}" if offer.seller else f"({offer.title})"
            return f"{with_article(noun)} {which}{_price(offer)}"
        doing = _DOING.get(card.operation, f"{_quoted(offer.title)} for")
        return f"{doing} your {noun}{_cost(offer)}"

    def _whom(self, entry: Entry) -> str:
        """Name the provider of the step's last write before this entry. The step may have gone to another since."""
        claims = (fact.claim for fact in self._writes_before(entry) if isinstance(fact, facts.Claimed))
        return next((title_of(self._deps, claim.proposal.venue) for claim in claims), "the provider")

    def _writes_before(self, entry: Entry) -> Iterator[Fact]:
        """Yield the earlier claims and writes of this entry's step, newest first."""
        return (it.fact for it in self._writes if it.seq < entry.seq and it.fact.step_id() == entry.fact.step_id())


def _of_a_write(fact: Fact, whom: str) -> Sentence | None:
    match fact:
        case facts.Succeeded() if fact.booking.stage in (Stage.REQUESTED, Stage.FAILED, None):
            return Sentence(f"It reached {whom}. {fact.booking.summary}")
        case facts.Succeeded():
            return Sentence(f"It went through at {whom}. {fact.booking.summary}", "done")
        case facts.Refused():
            return Sentence(f"It was refused by {whom}: {fact.words}", "trouble")
        case facts.Lost(pending=True):
            return Sentence(f"It reached {whom}, which had yet to decide")
        case facts.Lost():
            return Sentence(f"No clear answer came from {whom}, so the outcome was unknown", "trouble")
        case facts.Referred():
            return Sentence("Sayso could not find out whether it went through, and asked you", "trouble")
        case facts.FoundAbsent(users_word=True):
            return Sentence("You said that it had not gone through")
        case facts.FoundAbsent():
            return Sentence(f"There was no trace of it at {whom}", "trouble")
        case facts.Rejected():
            return Sentence("Sayso did not act on that, and sent nothing", "trouble")
    return None


def _of_a_plan(fact: Fact) -> Sentence | None:
    match fact:
        case facts.Offered() if len(fact.offers) > 1:
            return Sentence(f"Sayso found {len(fact.offers)} options")
        case facts.SetBack():
            return Sentence(fact.reason, "trouble")
        case facts.Diverted():
            return Sentence("One provider failed, so Sayso tried another", "trouble")
        case facts.Deferred():
            return Sentence("It could not be reserved ahead, so Sayso was to ask you nearer the time")
        case facts.Fired():
            return Sentence(fact.lead)
        case facts.StandingEnded():
            return Sentence(fact.reason)
        case facts.Missed():
            return Sentence("The time to book it went by", "trouble")
        case facts.HandedOff():
            return Sentence(f"Sayso left {fact.offer.title} for you to book yourself")
        case facts.Vouched():
            return Sentence(f"On your word: {fact.booking.summary}")
        case facts.Tracked():
            return Sentence(f"News: {fact.booking.summary}")
        case facts.WentSilent():
            return Sentence("The provider stopped answering about this booking", "trouble")
        case facts.HeardAgain():
            return Sentence("The provider answered again")
        case facts.Charged():
            return Sentence(f"The final charge was {fact.amount or 'never given'}")
    return None


def _of_the_user(fact: Fact) -> Sentence | None:
    match fact:
        case facts.Received(text=str(text)):
            return Sentence(f"You wrote {_quoted(text)}")
        case facts.Received(pin=facts.Pin()):
            return Sentence("You shared a location")
        case facts.Received():
            return Sentence("You sent something that Sayso cannot read")
        case facts.FormSent():
            return Sentence("You filled in a form")
        case facts.HostCalled() if fact.call.name != "status":  # which a host polls
            return Sentence(f"Sayso had a request from {fact.host}")
        case facts.Edited():
            return Sentence(_edited(fact.edit), "done")
        case facts.NotTold():
            return Sentence("A message could not be delivered to you", "trouble")
        case facts.ModelFailed():
            return Sentence("The language model failed to answer", "trouble")
        case facts.Faulted():
            return Sentence("Something went wrong on Sayso's side", "trouble")
    return None


def _of_the_account(fact: Fact) -> Sentence | None:
    match fact:
        case facts.UserCreated():
            return Sentence("Your account was created")
        case facts.Admitted():
            return Sentence("You were invited" if fact.welcome else "Your access was turned off")
        case facts.Joined():
            return Sentence(f"You signed in on {_CHANNELS.get(fact.channel, fact.channel)}")
        case facts.HostConnected(ended=None):
            return Sentence(f"You connected {_quoted(fact.name)}, at {fact.site}", "consent")
        case facts.HostConnected():
            return Sentence(f"{_quoted(fact.name)} was disconnected, as {fact.ended}")
        case facts.LimitSet(limit=None):
            return Sentence("Whoever runs Sayso lifted your spending limit")
        case facts.LimitSet(limit=limit) if limit:
            return Sentence(f"Whoever runs Sayso limited your spending to {limit.amount} a {limit.per}")
        case facts.Linked():
            return Sentence(f"Your own account at a provider was {'linked' if fact.linked else 'unlinked'}")
        case facts.SecretSet():
            what = "your own key for a provider" if fact.name.endswith(OWN_KEY) else "your calendar's address"
            return Sentence(f"Sayso {'saved' if fact.kept else 'dropped'} {what}")
        case facts.Restored():
            return Sentence("Sayso was restored from a backup. What happened after the backup is not here", "trouble")
    return None


def _ending(fact: facts.Ended, step: Step | None) -> Sentence | None:
    if step and step.request.goal is Goal.EDIT:
        return Sentence("Your rules and memory were left as they were")
    if step is None or step.incidental:
        return None
    if fact.state == "failed":
        return Sentence("It ended with nothing booked", "trouble")
    if fact.state == "completed":
        return Sentence("The booking was completed", "done")
    return Sentence("The booking was cancelled" if step.booking else "The request was dropped, with nothing booked")


def _edited(edit: Edit) -> str:
    """Say what an edit did. Memories are only named."""
    remembered = [item.label.lower() for item in edit.add if isinstance(item, Memory) and not edit.only_removes]
    forgotten = [name.lower() for name in forgotten_by(edit)]
    done = [f"{verb} {listed(names)}" for verb, names in (("saved", remembered), ("forgot", forgotten)) if names]
    for verb, items in (("saved", edit.add), ("removed", edit.remove)):
        rules = (it for it in items if not isinstance(it, Memory))
        done += (
            f"{verb} {named(it) if isinstance(it, StandingRequest) else f'the rule {_quoted(it.text)}'}" for it in rules
        )
    return f"Sayso {listed(done)}"


def _cost(offer: Offer) -> str:
    if offer.price is None:
        return ", at an unknown cost"
    cost = f", for {offer.price}" if offer.price.high.amount else ""
    return cost + (f", with a refund of {offer.refund}" if offer.refund and offer.refund.amount else "")


def _price(offer: Offer) -> str:
    if offer.price is None:
        return " for an unknown price"
    later = offer.due_later if isinstance(offer.due_later, Money) and offer.due_later.amount else None
    return (f" for {offer.price}" if offer.price.high.amount else "") + (f", with {later} due later" if later else "")


def _quoted(text: str) -> str:
    return f"“{cut(text, _LONGEST_QUOTE)}”"
