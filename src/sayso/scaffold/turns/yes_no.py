"""A typed yes or no: which card it is about, if any. Whether it counts is for the gate to say."""

from sayso.core import entries as facts
from sayso.core.confirmation import Consent, Objection
from sayso.core.entries import Entry
from sayso.core.messages import Confirm, Decline, Kind, Message
from sayso.core.yes_no import Assent, Reply, assent_in, opens_with_assent, read_reply
from sayso.scaffold.execution import rejections
from sayso.scaffold.planning import present, revisions
from sayso.scaffold.render import replies
from sayso.scaffold.turns import confirmations
from sayso.scaffold.unit_of_work import UnitOfWork

_ANSWERS = ("no", "none", "nope", "nothing")


async def handle(work: UnitOfWork, entry: Entry, text: str, saw: int | None, seen: Message | None) -> bool:
    """Handle a typed yes or no. Returns False if the text is neither, or answers some other question."""
    if seen and seen.confirm:
        return await _to_card(work, entry, text, saw, seen.confirm)
    if seen and seen.asks:
        return work.state.chat.is_in_focus(saw) and await _to_question(work, text, seen)
    return await _to_nothing(work, entry, text, seen)


def card_perhaps_agreed_to(text: str, seen: Message | None) -> Confirm | None:
    """Return the card that the user saw, if their message begins as a yes to it would."""
    card = seen.confirm if seen else None
    return card if card and opens_with_assent(text, card.operation) else None


async def bring_back_after_words(work: UnitOfWork, card: Confirm) -> None:
    """Put a card last again if the agent left it open and asked nothing, or else the next yes would not count."""
    step, focus = work.state.step(card.step), work.state.chat.focus
    if step and step.has_card(card.proposal) and focus and not (focus.card or focus.asks):
        await revisions.bring_back(work, step, replies.NOT_CONFIRMED)


async def _to_card(work: UnitOfWork, entry: Entry, text: str, saw: int | None, card: Confirm) -> bool:
    step = work.state.step(card.step)
    domain = work.deps.domains.get(step.domain) if step else None
    nouns = (domain.name, *domain.nouns[:1]) if domain else ("call",) if step and step.is_a_tool_call else ()
    if assent := assent_in(text, card.operation, nouns):
        if not await _answered_as_a_pleasantry(work, entry, assent):
            consent = Consent(work.user, card, entry.seq, entry.at, pressed=False, saw=saw, assent=assent)
            await confirmations.confirm(work, consent)
        return True
    # Once a card is spent, "cancel it" is about the booking. After a notice, it may be about that one's.
    is_open = step and step.has_card(card.proposal)
    if is_open and not _follows_a_notice(work, entry) and read_reply(text, card.operation) is Reply.REFUSAL:
        await rejections.decline(work, Decline(step=card.step, proposal=card.proposal))
        return True
    return False


async def _to_question(work: UnitOfWork, text: str, question: Message) -> bool:
    """Take a "no" to one of our questions as "forget it". To a model's or a provider's, it is an answer."""
    step = work.state.step(question.step) if question.step else None
    if step is None or not (step.unbooked or step.request.amendment) or read_reply(text) is not Reply.REFUSAL:
        return False
    if any(field.type == "answer" for field in question.fields) and text.casefold().strip(" .!") in _ANSWERS:
        return False
    if ours := bool(step.request.questions) or question.kind is not Kind.QUESTION:
        await rejections.decline(work, Decline(step=step.id))
    return ours


async def _to_nothing(work: UnitOfWork, entry: Entry, text: str, seen: Message | None) -> bool:
    proposals = [step.proposal for step in sorted(work.state.open_steps(), key=lambda s: s.seq) if step.proposal]
    # After a word about something else, such as a price, "book it" may mean that, and so is for the agent.
    about_the_card = proposals and (seen is None or seen.step in (None, proposals[-1].step))
    if (assent := assent_in(text, proposals[-1].operation if about_the_card else "")) is None:
        return False
    if await _answered_as_a_pleasantry(work, entry, assent):
        return True
    if proposals:
        await rejections.reject(work, proposals[-1].step, proposals[-1].id, Objection.OUT_OF_FOCUS)
        return True
    work.note(facts.Rejected(step=None, reason="no card was open"))
    if step := next(work.state.awaiting_answers(work.now), None):
        await work.edit(present.show, step.id, replies.NO_CARD_YET)
    else:
        await work.say(replies.nothing_to_confirm(work.state))
    return True


def _follows_a_notice(work: UnitOfWork, entry: Entry) -> bool:
    focus = work.state.chat.focus
    return focus is not None and focus.was_interrupted_before(entry.seq)


async def _answered_as_a_pleasantry(work: UnitOfWork, entry: Entry, assent: Assent) -> bool:
    """Acknowledge a "great" that follows a notice. It brings no card back, or the next "great" would land on that."""
    if assent is not Assent.APPROVAL or not _follows_a_notice(work, entry):
        return False
    if step := max((it for it in work.state.open_steps() if it.proposal), key=lambda it: it.seq, default=None):
        work.note(facts.Rejected(step=step.id, reason=Objection.INTERRUPTED))
    await work.say(replies.pleasantry(work.state, step))
    return True
