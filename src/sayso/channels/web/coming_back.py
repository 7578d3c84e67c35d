"""Brings a user who had to sign in back to the card or the consent page that they had opened."""

import re
from dataclasses import replace
from datetime import timedelta

from starlette.responses import Response

from sayso.channels.web import pages, sessions
from sayso.channels.web.visit import Handler, Visit

_COOKIE = "sayso-back"
_REMEMBERED_FOR = timedelta(minutes=30)
_PAGES = re.compile(r"/cards/[\w.]{1,40}|/connect\?request=[\w-]+", re.ASCII)


def after_signing_in(page: Handler) -> Handler:
    """Make a handler, for a public route, that gives the page only to someone who is signed in."""

    async def handler(visit: Visit) -> Response:
        if visit.user:
            return await page(visit)
        url = visit.request.url
        return door(visit, _checked(f"{url.path}?request={visit.text('request')}") or _checked(url.path))

    return handler


def door(visit: Visit, back: str, problem: str = "") -> Response:
    """Say how to sign in, and remember the page to come back to. It shows nothing of what is there."""
    secret = visit.secret or sessions.new_secret()  # it signs nobody in, and only ties the form to this browser
    response = pages.page(replace(visit, secret=secret, user=""), "sign_in.html", 401, back=back, problem=problem)
    sessions.set_cookie(visit.deps, response, _COOKIE, back, _REMEMBERED_FOR)
    return response if visit.secret else sessions.set_secret(visit.deps, response, secret)


def wanted(visit: Visit) -> str:
    """Return the page to come back to, if there is one. It is always one of ours."""
    return _checked(visit.text("back") or sessions.cookie_in(visit.deps, visit.request, _COOKIE))


def forget(visit: Visit, response: Response) -> Response:
    is_remembered = sessions.cookie_in(visit.deps, visit.request, _COOKIE)
    return sessions.set_cookie(visit.deps, response, _COOKIE, "") if is_remembered else response


def _checked(path: str) -> str:
    return path if _PAGES.fullmatch(path) else ""
