"""Ends `sayso init`: makes the operator's user, and says what is set up and what to run next."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any
from urllib.parse import urlsplit

from sayso.cli.init import telegram
from sayso.cli.init.session import Session
from sayso.cli.process import DEFAULT_USER, CommandError
from sayso.kit import Adapter, Mode
from sayso.scaffold.deps import Provider, is_assured
from sayso.scaffold.inbound import invitations
from sayso.service.plugins import IN_PROCESS_SANDBOX, plug_ins, providers_for
from sayso.service.settings import Settings, SettingsError, load_settings
from sayso.store import Store


def show(session: Session, adapters: Sequence[Adapter[Any]]) -> None:
    try:
        settings = load_settings(session.environment)
        providers = list(providers_for(settings, adapters, IN_PROCESS_SANDBOX, plug_ins()))
    except SettingsError as error:
        raise CommandError(f"Sayso will not start until this is put right: {error}") from None
    with closing(settings.open_store()) as store:
        store.ensure_user(DEFAULT_USER, settings.new_users_zone)
        zone, next_steps = store.state(DEFAULT_USER).chat.zone, list(_next_steps(session, settings, store))
        stranded = list(_stranded(store, providers))
    rows = [
        ("Folder", str(settings.home)),
        ("You", f"{DEFAULT_USER}, in {zone}"),
        ("Model", settings.model or "None, so basic mode answers"),
        *_bookings(session, settings, adapters, providers),
        ("Geocoder", _geocoder(settings, providers)),
        ("Chat apps", ", ".join(name.title() for name in settings.channels) or "None"),
        *stranded,
    ]
    print("\nAs it stands")
    print(*(f"  {label:<11} {text}" for label, text in rows), "", *next_steps, sep="\n")


def _bookings(
    session: Session, settings: Settings, adapters: Sequence[Adapter[Any]], providers: Sequence[Provider]
) -> Iterator[tuple[str, str]]:
    if not settings.providers:
        yield "Providers", "None, so every booking is made up, in the sandbox"
        return
    unserved = dict.fromkeys(adapter.domain.name for adapter in adapters)
    for domain in list(unserved):
        serving = [it for it in providers if it.venue.domain == domain]
        if named := [words for it in serving if (words := _provider(session, it, providers))]:
            del unserved[domain]
            yield domain.capitalize(), ", then ".join(named)
    if unserved:
        yield "No provider", f"{', '.join(unserved)}. The sandbox is off once any provider is set up"


def _provider(session: Session, provider: Provider, providers: Sequence[Provider]) -> str | None:
    adapter = provider.adapter
    has_access = session.access.get((adapter.name, adapter.domain.name))
    if has_access is False:
        return None
    how = "you book it yourself" if adapter.hand_off else provider.account.mode
    doubt = "" if has_access or is_assured(provider, providers) else ", if your account includes it"
    return f"{adapter.title} ({how}{doubt})"


def _stranded(store: Store, providers: Sequence[Provider]) -> Iterator[tuple[str, str]]:
    """Count the bookings whose account is no longer in use, such as those made while trying the sandbox."""
    in_use = [provider.venue for provider in providers]
    booked = (step.venue for user in store.users() for step in store.state(user).open_steps() if step.booking)
    for mode, count in Counter(venue.mode for venue in booked if venue and venue not in in_use).items():
        what = f"{count} earlier {mode} booking{'s' if count > 1 else ''}"
        yield "Left over", f"{what}, which cannot be followed or cancelled with these settings"


def _geocoder(settings: Settings, providers: Sequence[Provider]) -> str:
    if settings.geocoder_url:
        return urlsplit(settings.geocoder_url).netloc.rpartition("@")[2]
    if all(provider.account.mode is Mode.SANDBOX for provider in providers):
        return "The sandbox's"
    return "None, so the only places known are airports, their towns and shared pins"


def _next_steps(session: Session, settings: Settings, store: Store) -> Iterator[str]:
    if telegram.NAME not in settings.channels:
        yield "Next: sayso chat"
        return
    yield "Next: sayso serve (or sayso chat, to talk here)"
    is_linked = telegram.NAME in store.identities.kinds(DEFAULT_USER)
    if session.bot is not None and not is_linked:
        code = invitations.invite(store, DEFAULT_USER, local=store.state(DEFAULT_USER).chat.welcome is None)
        way_in = f"open https://t.me/{session.bot}?start={code}" if session.bot else f"send your bot {code}"
        yield f"Then {way_in}"
        yield f"That works once, within {invitations.INVITATION_LIFE.days} days. Whoever uses it can book as you."
    elif not is_linked:
        yield f"For a code to send your bot: sayso user invite {DEFAULT_USER}"
