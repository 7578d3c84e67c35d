"""What the scaffold is given, apart from the store. Clock, ids and transport are passed in, so all can be replaced."""

import secrets
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, NamedTuple

import httpx2

from sayso.calendars.reader import CalendarReader
from sayso.core.outside import ToolServers
from sayso.core.proposal import Venue
from sayso.core.rules import Cap
from sayso.kit import Account, Adapter, Domain, Failure, Field, Mode, Offer, Pace, Payment, Refusal, Request, Response
from sayso.resolve.photon import Photon

_ID_ALPHABET = "23456789ABCDEFGHJKLMNPQRSTUVWXYZ"  # 32, so that each is as likely


def random_id(length: int) -> str:
    return "".join(_ID_ALPHABET[byte % len(_ID_ALPHABET)] for byte in secrets.token_bytes(length))


@dataclass(frozen=True)
class Provider:
    """An adapter, with the account it uses here."""

    adapter: Adapter[Any]
    account: Account
    carrier: Callable[[str, Request], Awaitable[Response]] | None = None
    """Carries a user's requests, if the provider is not reached by HTTP."""

    @property
    def key(self) -> str:
        """Return the prefix that sets this account's tokens and links apart from any other's."""
        return f"{self.adapter.name} {self.account.mode} {self.account.identity} "

    @cached_property
    def venue(self) -> Venue:
        adapter, account = self.adapter, self.account
        return Venue(provider=adapter.name, domain=adapter.domain.name, account=account.identity, mode=account.mode)

    @property
    def pace(self) -> Pace:
        """Return how often a watch may search: as the adapter declares, but for what the operator has set."""
        declared, minutes = self.adapter.pace, (self.account.watch_slowest_minutes, self.account.watch_fastest_minutes)
        slowest, fastest = (timedelta(minutes=it) if it else None for it in minutes)
        fastest = fastest or min(declared.fastest, slowest or declared.fastest)
        return Pace(slowest=max(slowest or declared.slowest, fastest), fastest=fastest)

    def payments(self, user: str) -> tuple[Payment, ...]:
        return tuple(Payment(id=grant.id, label=grant.label) for grant in self.account.for_user(user).payments)


def is_assured(provider: Provider, among: Sequence[Provider]) -> bool:
    """Say whether having the account means having this. It does not where signing up gives only its other adapters."""
    if provider.adapter.sign_up or provider.account.mode is Mode.SANDBOX:
        return True
    return not any(it.adapter.sign_up for it in among if it.adapter.name == provider.adapter.name)


class RateSource(NamedTuple):
    url: str
    name: str


@dataclass(frozen=True, kw_only=True)
class Deps:
    providers: tuple[Provider, ...]
    client: httpx2.AsyncClient
    geocoder: Photon | None
    rates: RateSource
    calendars: CalendarReader
    sandbox_url: str | None
    """None when nothing runs against the sandbox."""
    public_url: str | None = None
    """Where providers, and users' browsers, reach the server."""
    unserved: tuple[Adapter[Any], ...] = ()
    """The installed adapters of the domains that have no provider."""
    default_limit: Cap | None = None
    tool_servers: ToolServers | None = None
    tool_providers: tuple[Provider, ...] = ()
    """One for each of those servers. They are apart from `providers`, since they have no `find_` tool or examples."""
    limits_on_news: Mapping[str, str] = field(default_factory=dict)
    """By the name of a channel that cannot always reach a user: a sentence that warns them of it."""
    clock: Callable[[], datetime]
    new_id: Callable[[int], str] = random_id

    @property
    def domains(self) -> dict[str, Domain]:
        return {provider.adapter.domain.name: provider.adapter.domain for provider in self.providers}

    @property
    def is_all_invented(self) -> bool:
        return self.geocoder is not None and self.geocoder.invents

    @property
    def linkable(self) -> list[Provider]:
        return [provider for provider in self.providers if provider.adapter.link]

    def fields(self, domain: str, *offers: Offer | None) -> dict[str, Field[Any]]:
        """Return the domain's own fields, then any that its adapters add, and then the questions of these offers."""
        declared = [it for provider in self.serving(domain) for it in provider.adapter.fields]
        declared += (question.field for offer in offers if offer for question in offer.questions)
        return {it.name: it for it in declared}

    def leave_before(self, domain: str) -> timedelta:
        return self.domains[domain].leave_before if domain in self.domains else Domain.leave_before

    def serving(self, domain: str) -> list[Provider]:
        return [provider for provider in (*self.providers, *self.tool_providers) if provider.venue.domain == domain]

    def provider_for(self, domain: str, preferred: Sequence[str] = ()) -> Provider:
        serving = {provider.adapter.name: provider for provider in self.serving(domain)}
        for name in (*preferred, *serving):
            if name in serving:
                return serving[name]
        raise Refusal(Failure.SETUP, f"no {domain} provider is set up any more")

    def named(self, name: str) -> list[Provider]:
        """Return the providers with this name or title. There is one for each domain that it serves."""
        return [it for it in self.providers if name.casefold() in (it.adapter.name, it.adapter.title.casefold())]

    def alternatives_to(self, venue: Venue) -> list[Provider]:
        """List the other providers of a venue's domain. They are in its mode, so play money never becomes real."""
        return [it for it in self.serving(venue.domain) if it.venue != venue and it.venue.mode is venue.mode]

    def adapter_at(self, venue: Venue | None) -> Adapter[Any] | None:
        """Return the adapter for this venue, unless that account is no longer set up."""
        return next((it.adapter for it in self.providers if it.venue == venue), None)

    def provider_at(self, venue: Venue | None) -> Provider:
        """Return the provider for exactly this venue, so that no sandbox booking is cancelled at a live account."""
        for provider in (*self.providers, *self.tool_providers):
            if provider.venue == venue:
                return provider
        raise Refusal(Failure.SETUP, "the provider account that this belongs to is no longer set up")
