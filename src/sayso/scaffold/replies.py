"""A typed yes or no: which card it is about, if any. Whether it counts is for the gate to say."""

from sayso.core import entries as facts
from sayso.core.consent import Reply, read_reply
from sayso.core.entries import Entry
from sayso.core.gate import Consent, Objection
from sayso.core.messages import Decline, Kind, Message
from sayso.scaffold import drawing, gate, showing
from sayso.scaffold.work import Work


async def handle(work: Work, entry: Entry, text: str, saw: int | None, seen: Message | None) -> bool:
    """Returns False if the text is not a plain yes or no, or is one that answers some other question."""
    if seen and seen.confirm:
        consent = Consent(work.user, seen.confirm, entry.seq, entry.at, pressed=False, saw=saw)
        return await _to_card(work, text, consent)
    if seen and seen.asks:
        return work.state.chat.is_in_focus(saw) and await _to_question(work, text, seen)
    return await _to_nothing(work, text, seen)


async def _to_card(work: Work, text: str, consent: Consent) -> bool:
    card = consent.card
    step = work.state.step(card.step)
    match read_reply(text, card.operation):
        case Reply.ASSENT:
            await gate.confirm(work, consent)
        # Once a card is spent, "cancel it" is about the booking.
        case Reply.REFUSAL if step and step.proposal and step.proposal.id == card.proposal:
            await gate.decline(work, Decline(step=card.step, proposal=card.proposal))
        case _:
            return False
    return True


async def _to_question(work: Work, text: str, question: Message) -> bool:
    """To a model's own question, "no" is an answer. To one of ours it means "forget it"."""
    step = work.state.step(question.step) if question.step else None
    if step is None or not (step.unbooked or step.amendment) or read_reply(text) is not Reply.REFUSAL:
        return False
    if ours := bool(step.questions) or question.kind is not Kind.QUESTION:
        await gate.decline(work, Decline(step=step.id))
    return ours


async def _to_nothing(work: Work, text: str, seen: Message | None) -> bool:
    proposals = [step.proposal for step in sorted(work.state.open_steps(), key=lambda s: s.seq) if step.proposal]
    # After a word about something else, such as a price, "book it" may mean that, and so is for the agent.
    about_the_card = proposals and (seen is None or seen.step in (None, proposals[-1].step))
    if read_reply(text, proposals[-1].operation if about_the_card else "") is not Reply.ASSENT:
        return False
    if proposals:
        await gate.reject(work, proposals[-1].step, proposals[-1].id, Objection.OUT_OF_FOCUS)
        return True
    work.note(facts.Rejected(step=None, reason="no card was open"))
    if step := next(showing.waiting(work.state, work.now), None):
        showing.show(work, step.id, "There is no card to say yes to yet.")
    else:
        work.say(Message(kind=Kind.TEXT, body=f"Nothing is waiting for a yes. {drawing.status_line(work.state)}"))
    return True
