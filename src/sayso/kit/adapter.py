"""An adapter declares what one provider can do. The scaffold branches on these declarations, never on a name."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from decimal import Decimal
from enum import StrEnum
from functools import cached_property
from typing import Any, Generic, Self, TypeVar

from pydantic import PositiveInt, SecretStr

from sayso.kit.call import Attempt, Call, Request, Response
from sayso.kit.domain import Domain, Issue, Values
from sayso.kit.fields import Field, PaymentField, PersonField
from sayso.kit.frozen import Frozen
from sayso.kit.oauth import UserGrant
from sayso.kit.offers import Booking, Lookup, Offer, Offers
from sayso.kit.values import Payment
from sayso.kit.watching import Disposition, Pace, Phase, Signal, Webhook


class Mode(StrEnum):
    SANDBOX = "sandbox"
    """Sayso's own stand-in."""
    TEST = "test"
    """The provider's test environment."""
    LIVE = "live"


class Grant(Frozen):
    """A payment method, and who may use it."""

    id: str
    label: str
    users: tuple[str, ...]
    """User names, or "*" for everyone."""


class Account(Frozen):
    """An adapter's table in `sayso.toml`. Subclass it to add credentials, as `SecretStr`."""

    mode: Mode
    payments: tuple[Grant, ...] = ()
    """The first that a user may use is their default."""
    reads_per_hour: PositiveInt | None = None
    """The provider's limit on reading bookings, which all users share."""
    watch_slowest_minutes: PositiveInt | None = None
    watch_fastest_minutes: PositiveInt | None = None
    """The operator's own bounds on how often a watch searches, in place of the adapter's `pace`."""
    webhook_secret: SecretStr | None = None

    @property
    def identity(self) -> str:
        """Tells this account from another at the same provider. Not a secret: it is bound into proposals."""
        return "default"

    def for_user(self, user: str) -> Self:
        """Only what this user may use."""
        mine = (grant.but(users=(user,)) for grant in self.payments if {user, "*"} & set(grant.users))
        return self.but(payments=tuple(mine))


A = TypeVar("A", bound=Account)


class ActionClass(StrEnum):
    QUERY = "query"
    REVERSIBLE = "mutation_reversible"
    IRREVERSIBLE = "mutation_irreversible"


@dataclass(frozen=True, kw_only=True)
class Mutation(Generic[A]):
    """An operation that changes something at the provider. Of its functions only `send` may write."""

    search: Callable[[Call[A]], Awaitable[Offers]]
    """The ways to do it, with their terms."""
    quote: Callable[[Call[A], Offer], Awaitable[Offer]]
    """The same offer as it stands now."""
    send: Callable[[Call[A], Offer, Attempt], Awaitable[Booking]]
    """Do it, once. Answers with the booking as that leaves it."""
    look_up: Callable[[Call[A], Offer, Attempt], Awaitable[Lookup]]
    """Find out what became of a `send` whose answer was lost."""
    action_class: ActionClass
    revises: tuple[str, ...] = ()
    """The fields of a booking that it changes. Its calls get the values wanted, not those booked."""
    tolerance: Decimal | None = Decimal(0)
    """The share by which the price may rise unasked, which the card discloses. With None it may not even fall."""
    timeout: timedelta = timedelta(seconds=30)
    lag: timedelta = timedelta(minutes=5)
    """How long after the timeout a write may still be invisible to `look_up`."""
    how_to_check: str = ""
    """A sentence on how the user can tell whether it went through, for when `look_up` cannot."""
    reprice: Callable[[Call[A], Offer], Awaitable[Offer]] | None = None
    """For booking, where an answer may change the terms: the offer once its questions are answered, for the card."""


@dataclass(frozen=True, kw_only=True)
class SignUp:
    """What `sayso init` needs in order to offer a provider that anyone can use."""

    about: str
    """What it books and what that takes, in a sentence or two."""
    settings: Mapping[str, str] = field(default_factory=dict)
    """The account's settings to ask for, each with a sentence on where it comes from."""
    payment: Payment | None = None
    """How the account pays. It is granted to the operator alone."""


@dataclass(frozen=True, kw_only=True)
class Adapter(Generic[A]):
    """Point a `sayso.adapters` entry point at one of these."""

    name: str
    title: str
    domain: Domain
    account: type[A]
    sandbox: Callable[[str], A] | None = None
    """The account to use with the sandbox at this base URL."""
    stand_in: Callable[[Request], Response] | None = None
    """Plays the provider in the sandbox, for an adapter that is not bundled."""
    mutations: Mapping[str, Mutation[A]] = field(default_factory=dict)
    """By verb. "book" makes a booking; "cancel" and any others act on one."""
    hand_off: Callable[[Call[A]], Awaitable[Offers]] | None = None
    """In place of mutations, where there is no API: offers that the user can take up for themselves."""
    track: Callable[[Call[A]], Awaitable[Booking]] | None = None
    """Reads a booking. Without it, a booking is assumed complete at its `over_at`, or a day after it starts."""
    phases: Mapping[str, Phase] = field(default_factory=dict)
    """By `Booking.status`."""
    progress: Phase = field(default_factory=lambda: Phase(Disposition.SILENT))
    """For a change in `Booking.progress` alone."""
    pace: Pace = field(default_factory=Pace)
    """How often a watch may search. Keep it modest where the provider limits searches for each booking."""
    webhook: Callable[[Webhook], Signal | None] | None = None
    """Verifies a delivery, or raises `ForgedError`. None is for an event that is about no booking."""
    probe: Callable[[Call[A]], Awaitable[object]] | None = None
    """A cheap read that proves the account's credentials, for `sayso doctor`. Its call has no values."""
    sign_up: SignUp | None = None
    """Of adapters that share an account, set it on those that every such account can use."""
    extra_fields: tuple[Field[Any], ...] = ()
    takes: tuple[Field[Any], ...] = ()
    """The domain's `detail` fields that it passes on to the provider."""
    own_key: str | None = None
    """Set if a user may give a key of their own, as `call.own_key`: a sentence on where to get one, and what for."""
    link: Callable[[A], UserGrant] | None = None
    """Set if each user books through an account of their own."""
    holder: PersonField | None = None
    """A field of the domain that can only be the holder of that account, and so is not asked for."""
    rank: int = 0
    """Among a domain's providers, the lowest is tried first and the rest are fallbacks."""

    @cached_property
    def fields(self) -> tuple[Field[Any], ...]:
        """With one for each entry that a list can hold."""
        return tuple(field for one in self.declared for field in one.flattened())

    @cached_property
    def declared(self) -> tuple[Field[Any], ...]:
        """The domain's fields and its own, less those that it has no use for."""
        shared = (it for it in self.domain.fields if it.name not in self._replaced)
        fields = (it for it in (*shared, *self.extra_fields) if it is not self.holder)
        return tuple(it for it in fields if not (self.hand_off and isinstance(it, PaymentField)))

    @cached_property
    def untaken(self) -> tuple[Field[Any], ...]:
        """The fields whose values do not reach the provider."""
        others = (it for it in self.declared if it not in (*self.takes, *self.extra_fields))
        return tuple(field for one in others for field in one.flattened() if field.detail)

    def issues(self, values: Values) -> list[Issue]:
        """Run the domain's check, on the values that are the domain's."""
        return self.domain.check(
            Values({name: it for name, it in values.by_name.items() if name not in self._replaced})
        )

    @cached_property
    def _replaced(self) -> set[str]:
        """A field of its own takes the place of a detail with that name, which the domain may have gained since."""
        details = (it for it in self.domain.fields if it.flattened()[0].detail)
        return {it.name for it in details} & {it.name for it in self.extra_fields}
