"""Everything the author of a domain or an adapter needs, and all that they may import from Sayso.

Only what `__all__` names is public. The few names imported `as` themselves are for the rest of Sayso.
"""

from sayso.kit.adapter import Account, ActionClass, Adapter, Grant, Mode, Mutation, SignUp
from sayso.kit.call import OWN_KEY as OWN_KEY
from sayso.kit.call import Attempt, Call, Http, Request, Response
from sayso.kit.call import Vault as Vault
from sayso.kit.clock import describe_clock, describe_day, describe_time, describe_zone
from sayso.kit.directory import Business, ask_each, matching
from sayso.kit.domain import Domain, Issue, Values
from sayso.kit.errors import Failure, ProviderError, Refusal
from sayso.kit.fields import (
    ChoiceField,
    CountField,
    Field,
    LinkField,
    PaymentField,
    PersonField,
    PlaceField,
    TextField,
    TimeField,
    WindowField,
)
from sayso.kit.frozen import Frozen
from sayso.kit.lists import ListField, RecordField
from sayso.kit.money import Money, Price
from sayso.kit.oauth import ClientCredentials, UserGrant
from sayso.kit.offers import Booking, Extra, Lookup, Miss, Need, Offer, Offers, Refund, Stage, Term
from sayso.kit.questions import AnswerField as AnswerField
from sayso.kit.questions import Question
from sayso.kit.urls import BaseUrl
from sayso.kit.values import Occasion, Part, Payment, Person, Place, When, Window
from sayso.kit.values import Passport as Passport
from sayso.kit.values import Value as Value
from sayso.kit.watching import Disposition, ForgedError, Pace, Phase, Signal, Webhook

__all__ = [
    "Account",
    "ActionClass",
    "Adapter",
    "Attempt",
    "BaseUrl",
    "Booking",
    "Business",
    "Call",
    "ChoiceField",
    "ClientCredentials",
    "CountField",
    "Disposition",
    "Domain",
    "Extra",
    "Failure",
    "Field",
    "ForgedError",
    "Frozen",
    "Grant",
    "Http",
    "Issue",
    "LinkField",
    "ListField",
    "Lookup",
    "Miss",
    "Mode",
    "Money",
    "Mutation",
    "Need",
    "Occasion",
    "Offer",
    "Offers",
    "Pace",
    "Part",
    "Payment",
    "PaymentField",
    "Person",
    "PersonField",
    "Phase",
    "Place",
    "PlaceField",
    "Price",
    "ProviderError",
    "Question",
    "RecordField",
    "Refund",
    "Refusal",
    "Request",
    "Response",
    "SignUp",
    "Signal",
    "Stage",
    "Term",
    "TextField",
    "TimeField",
    "UserGrant",
    "Values",
    "Webhook",
    "When",
    "Window",
    "WindowField",
    "ask_each",
    "describe_clock",
    "describe_day",
    "describe_time",
    "describe_zone",
    "matching",
]
