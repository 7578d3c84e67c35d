"""Sets up the geocoder. The public one is only ever the user's own choice, since it is sent home addresses."""

import asyncio
from collections.abc import Callable

from sayso.cli.init.session import NotSetUpError, Session
from sayso.kit.urls import web_address
from sayso.service import trying
from sayso.service.settings import SettingsError
from sayso.service.settings.loading import variable_for

PUBLIC = "public"

_PUBLIC_URL = "https://photon.komoot.io"
_DISCLOSURE = (
    "Photon's public server is run by komoot. It sees this machine's IP address, every address and place that anyone"
    " types here, their homes too, and where they are to about a kilometre. It is for modest use only: it throttles or"
    " bans heavy use, and may be down at any time."
)


def ask(session: Session) -> None:
    about = "It finds addresses and places. Without one, a real provider can be sent only airports and shared pins."
    session.begin("Geocoder", about)
    current = session.files.setting("geocoder_url")
    if current and not session.wants("The geocoder", is_set_up=True):
        return
    session.say(_DISCLOSURE)
    choices = ["Leave it as it is" if current else "None", "A Photon server of your own", "Photon's public server"]
    match session.choose(choices, 0):
        case 1:
            _settle(session, lambda: _address(session.text("Its address", "http://127.0.0.1:2322")))
        case 2:
            _settle(session, lambda: _PUBLIC_URL)


def set_up(session: Session, url: str) -> None:
    try:
        address = _PUBLIC_URL if url == PUBLIC else _address(url)
    except SettingsError as error:
        raise NotSetUpError(str(error)) from None  # asking again would not change a flag
    if address == _PUBLIC_URL:
        session.say(_DISCLOSURE)
    _settle(session, lambda: address)


def _address(url: str) -> str:
    try:
        return web_address(url.strip()).removesuffix("/api")
    except ValueError as error:
        raise SettingsError(f"The geocoder {error}.") from None


def _settle(session: Session, gather: Callable[[], str]) -> None:
    url = session.settle(gather, lambda url: asyncio.run(trying.geocoder(url)))
    session.files.set_settings({"geocoder_url": url}, {})
    session.saved("the geocoder", {variable_for("geocoder_url"): url})
