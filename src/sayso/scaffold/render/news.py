"""Sentences about what has become of a step. They make up notices, or lead the message that draws it."""

from collections.abc import Iterable
from datetime import date
from enum import Enum

from sayso.core import costs
from sayso.core.charges import is_unexpected
from sayso.core.plans import News, Step
from sayso.core.proposal import Claim
from sayso.core.text import one_line
from sayso.kit import Booking, Failure, Money, Offer, Price, ProviderError, Stage, describe_day, describe_time
from sayso.scaffold.deps import Deps, Provider
from sayso.scaffold.render import prices, steps
from sayso.scaffold.render.providers import blame, whom
from sayso.scaffold.render.text import lines

ITS_TURN = "Its turn had come."


class Remark(Enum):
    """A reason to speak about a step, with words that need nothing but the step."""

    # Before a card
    NEXT = "Next: your {label}."
    STILL_WAITING = "Still waiting: your {label}."
    INTERRUPTED = "I was interrupted. Your {label} is not booked."
    NO_BUDGET_FOR_A_CHANGE = "A budget applies only to a new booking, so check what this change costs."
    NO_LONGER_SERVED = "I've dropped your {label}, which was not booked: its provider is no longer set up."
    # A step that another depends on has changed
    CALLED_OFF = "Your {label} is off."
    BOOKED = "Your {label} has been booked."
    MOVED = "Your {label} has moved."
    MAY_MOVE_BACK = "A delay can shrink again, so leave room."
    NOW_TWO = "You now have both. Your earlier {label} stands until you cancel it."
    STILL_STANDS = "Your {label} was for that, and still stands."
    STAYS_AS_BOOKED = "Your {label} stays as booked unless you confirm a change."
    MOVE_IT_YOURSELF = "You may want to move your {label}, which you booked yourself."
    ASK_TO_MOVE = "Your {label} stays as booked. To change it, tell me its new dates."
    HAS_BEGUN = "Your {label} has begun, so I can't change it. Contact them, or ask me to book any further days."
    NO_NEED_TO_MOVE = "I've dropped my suggestion to move your {label}."
    CANCEL_IT_YOURSELF = "I can't cancel your {label} from here, so if you no longer want it, contact them."
    # After a lost answer
    MADE_TWICE = "That one request turned into more than one booking."
    ANSWERED_LATE = "The answer to my request has come after all."
    TURNED_UP = "A booking that I had found no record of has now turned up."
    NO_NEED_TO_BOOK = "There's no need to book it again. If you no longer want it, ask me to cancel it."
    MAY_CANCEL = "If you don't want it, I can cancel it."
    NOT_UNTIL_KNOWN = "I can't act on it until I know how it stands. Ask me again when I do."
    STILL_NO_NEWS = "I've just looked again, and there is no news of it."
    # On the user's word
    ACKNOWLEDGED = "OK."
    STILL_LOOKING = "OK, I won't send it again. I'll keep looking, but may never find out, so tell me when you know."
    LEFT_AS_IT_IS = "OK, I've left it as it is."
    TAKEN_AS_ABSENT = (
        "OK, I'll take it that it did not go through."
        " If it did after all, I may never find out, so watch for word from the provider."
    )
    SAID_BOOKED = "I have your word that it is booked. With no reference, I can't follow or cancel it."
    SAID_WENT_THROUGH = "You said that it went through."
    SAID_TOOK_PLACE = "You said that it took place."
    SAID_CANCELLED = "You said that it is cancelled."
    SAID_FELL_THROUGH = "You said so, and I've stopped following it."
    SELF_BOOKED = "You booked it yourself, so I have only your word for it, and can't follow or cancel it."
    NOT_HEARD_BACK = "I haven't heard how this went."
    REMINDER = "A reminder: your {label}, which you booked yourself."

    def about(self, step: Step) -> str:
        return self.value.format(label=step.label)

    def after_the_change(self, step: Step) -> str:
        """Say first what has changed in the step that this one depends on."""
        return f"{step.follow_up.unsettled} {self.about(step)}"


def untold(item: News) -> str:
    match item.kind:
        case "time_to_book":
            return f"It's time to book your {item.label}."
        case "fell_through":
            return f"Your {item.label} has fallen through. {item.detail}"
    return item.detail


def search_failed(deps: Deps, step: Step, error: ProviderError) -> str:
    return f"{error.words}." if error.failure is Failure.UNSERVED else _cause(deps, step, error)


def period(first: date | None, last: date | None) -> str:
    if first and first == last:
        return f"on {describe_day(first)}"
    return " ".join(f"{word} {describe_day(day)}" for word, day in (("from", first), ("until", last)) if day)


def not_offered_again(old: Step) -> tuple[str, ...]:
    booked = old.purchase.offer
    if booked and booked.seller:
        return (f'{booked.seller} has no "{booked.title}" free then, which is what you have booked.',)
    return (f"I found nothing for this at {booked.title}, where you are booked.",) if booked and booked.where else ()


def not_the_holder(provider: Provider) -> str:
    return f"{provider.adapter.title} books only for the holder of the account, and this is for somebody else."


def priced(offer: Offer) -> str:
    return f"{offer.title} at {offer.price or 'an unknown price'}"


def needs_linking(provider: Provider, offer: Offer) -> str:
    return f"{provider.adapter.title} has {priced(offer)}, and books through your own account."


def turned_to(provider: Provider, reasons: Iterable[str]) -> str:
    turning = "Here is another way." if provider.adapter.hand_off else f"So I've turned to {provider.adapter.title}."
    return " ".join((*reasons, turning))


def fee_to_cancel(old: Step, offer: Offer | None) -> str:
    if offer is None:
        return "I can't tell what cancelling the old one would cost."
    if offer.refund is None:
        return f"Cancelling the old one now would cost {prices.price_of(offer)}."
    lost = costs.if_cancelled([(old, offer)]).lost
    return f"If you cancel the old one now, you lose {lost}. Refund: {offer.refund}."


def missed(step: Step, zone: str, *, was_asked: bool) -> str:
    asked = describe_time(step.deferral.wakes_at, zone) if step.deferral else ""
    cause = "it was not confirmed in time" if was_asked else "Sayso was not running when it was time to ask you"
    return f"Your {step.label}, due to be asked about on {asked}, was missed: {cause}."


def refused(deps: Deps, step: Step, claim: Claim, words: str) -> str:
    return f"That didn't go through. {blame(deps, step.venue, words, claim.offer.seller)}"


def uncharged(cause: str) -> str:
    return f"{cause} Nothing was charged."


def answer_lost(deps: Deps, step: Step, error: ProviderError | None) -> str:
    """With no error, it was Sayso that stopped."""
    cause = _cause(deps, step, error) if error else "I was interrupted."
    return f"{cause} {steps.unknown_outcome(deps, step)}"


def found(deps: Deps, step: Step, *, guessed: bool) -> str:
    if guessed:
        return f"{whom(deps, step)} has one just like it, made at that moment, so I take it to be this one."
    return f"I found it in {whom(deps, step)}'s records: it did go through."


def no_record(deps: Deps, step: Step, operation: str) -> str:
    return f"{whom(deps, step)} has no record of my request to {operation} your {step.label}."


def stray_from(step: Step) -> str:
    return f"A stray booking from your {step.label}"


def silent(deps: Deps, step: Step, error: ProviderError | None) -> str:
    return _cause(deps, step, error) if error else "Something went wrong on my side."


def cannot(operation: str) -> str:
    return f"I can't {operation[:20]} it from here, so contact the provider."


def stale(deps: Deps, step: Step, error: ProviderError) -> str:
    return f"I couldn't get a fresh status. {_cause(deps, step, error)} This is the last that I knew."


def tracked(deps: Deps, step: Step, booking: Booking, *, was_silent: bool) -> str:
    back = f"{whom(deps, step)} is answering again." if was_silent else ""
    return lines(back, steps.progress(step, booking), _charge(step, booking))


def charged(step: Step, booking: Booking) -> str:
    return f"Your {step.label}. {_charge(step, booking)}"


def _cause(deps: Deps, step: Step, error: ProviderError) -> str:
    return blame(deps, step.venue, error.words, step.seller)


def _charge(step: Step, booking: Booking) -> str:
    paid, agreed = booking.charged, step.agreed_price
    if paid is None:
        return ""
    if not (agreed and booking.stage is Stage.COMPLETED and is_unexpected(paid, agreed)):
        return f"Charged: {paid}"
    return lines(f"Charged: {paid}, {_beside(paid, agreed)}", _receipt_lines(booking))


def _receipt_lines(booking: Booking) -> str:
    items = ", ".join(one_line(f"{line.label} {line.text}") for line in booking.charge_lines)
    return f"The receipt lists: {items}" if items else "I was given no reason."


def _beside(paid: Money, agreed: Price) -> str:
    if paid.currency != agreed.high.currency:
        return f"though it was booked at {agreed}"
    over = not paid.within(agreed.high)
    gap = paid.but(amount=paid.amount - agreed.high.amount if over else agreed.low.amount - paid.amount)
    return f"which is {gap} {'more' if over else 'less'} than the {agreed} it was booked at"
