"""Questions about a field."""

from collections.abc import Iterable
from enum import Enum
from typing import Any

from sayso.core.request import Choice, Given, Question
from sayso.core.text import cut
from sayso.kit import AnswerField, Field, LinkField, PaymentField, PlaceField, TimeField, Value
from sayso.kit.questions import NO, YES

ANY_PLACE = PlaceField(name="place", label="Place", question="What's its address?", description="")
ANY_PAYMENT = PaymentField(name="payment", label="Payment", question="Which account?", description="")
ANY_LINK = LinkField(name="link", label="Link", question="What is its web address?")
BOOKED_FOR = TimeField(name="booked_for", label="Time", question="When is it for?", description="")
"""Asked of a user who has booked something themselves, as `COST` is."""
COST = "cost"
COST_UNKNOWN = "I don't know"

_ANSWERS = {
    "number": "a number",
    "phone": "a phone number",
    "email": "an email address",
    "country": "the name of a country that I know",
    "yes_no": "a yes or a no",
    "one_of": "one of the choices",
    "any_of": "among the choices",
}
_HINTS = {
    "number": " (a number)",
    "country": " (the country's name, such as Canada)",
    "any_of": ' (one or more, such as "1, 2")',
}


class Doubt(Enum):
    """Why a field must be asked about. Each `{}` takes one detail."""

    MISSING = "{field.question}"
    PROBLEM = "{} {field.question}"
    UNKNOWN_NICKNAME = "What's the address of {}?"
    ANY_AIRPORT = "Which airport?"
    SEVERAL_AIRPORTS = "{field.question} Which airport?"
    UNSURE_AIRPORT = "I'm not sure which airport you want for {}. Choose one, or give me its city or three-letter code."
    NO_AIRPORT = "I don't know an airport for {}. Give me its city or three-letter code."
    GEOCODER_FAILED = "I couldn't look up {}: {}. {field.question}"
    NO_GEOCODER = (
        "I can't look up {}: without a geocoder I know only airports and places you have already given me."
        " {field.question}"
    )
    NO_SUCH_TOWN = "I couldn't find {}. {field.question}"
    NO_SUCH_PLACE = "I couldn't find {}. What's its street address?"
    SEVERAL_PLACES = "Which {} do you mean?"
    OTHER_ADDRESS = "I couldn't find {}, only {}. Choose that, or give me another address or a landmark."
    TOO_ROUGH = "Where exactly in {}? I need a street address or a landmark."
    NO_HOUR = "At what time?"
    NO_HOUR_WITHIN = "At what time, between {} and {}?"
    NO_DATE = "On which date, and at what time?"
    SEVERAL_TIMES = "Which time do you mean?"
    NOT_AS_WORDED = "I'm not sure what you meant by {}. Which is it?"
    PASSED = "{} has passed. {field.question}"
    UNKNOWN_JOURNEY = "I can't tell how long it will take, so I need a time to leave."
    TOO_LATE = "It takes about {} min, so you can't be there by {}. Give me a later time, or leave now."
    NO_PAYMENTS = "You have no payment method here: ask whoever runs Sayso to grant you one."
    UNKNOWN_PAYMENT = "I don't know {} as a way to pay for this. {field.question}"
    FURTHER_ENTRY = "{field.label}?"
    OUT_OF_RANGE = "{field.label} must be a number from {field.least} to {field.most}. {field.question}"
    UNKNOWN_LINK = "{} is not a link, nor the name of one that I have saved. {field.question}"
    NOT_A_CHOICE = "{} isn't one of the choices. {field.question}"


def ask(field: Field[Any], why: Doubt, *details: object, options: Iterable[Value] = ()) -> Question:
    text = why.value.format(*details, field=field)
    choices = tuple(Choice(label=str(option), given=Given(value=option)) for option in options)
    return Question(field=field.name, type=field.type, text=text, choices=choices)


def of_an_offer(field: AnswerField, unfit: str) -> Question:
    """Put an offer's own question, in quotes since the words are not ours. `unfit` is an answer that would not do."""
    kind, options = field.asks.kind, (YES, NO) if field.asks.kind == "yes_no" else field.asks.options
    problem = f"{quoted(unfit)} isn't {_ANSWERS[kind]}. " if unfit else ""
    question = ask(field, Doubt.MISSING, options=options)
    return question.but(text=f'{problem}They ask: "{question.text}"{_HINTS.get(kind, "")}')


def quoted(words: str) -> str:
    return f'"{cut(words, 60)}"'


def leave_or_arrive(field: TimeField, when: object | None) -> Question:
    choices = (
        Choice(label=f"{field.label}: leave then", given=Given(means="departure")),
        Choice(label="Arrival time: be there by then", given=Given(means="arrival")),
    )
    text = f"Is {when or 'that'} when you leave, or when you need to arrive?"
    return Question(field=field.name, type="choice", text=text, choices=choices)


def for_the_cost(problem: str = "") -> Question:
    unknown = (Choice(label=COST_UNKNOWN, given=Given(words=COST_UNKNOWN)),)
    return Question(field=COST, type="money", text=f"{problem} What will it cost?".strip(), choices=unknown)
