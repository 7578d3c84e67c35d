"""OAuth: tokens for the app alone, and for a rider who has linked their account."""

import base64
import secrets
from dataclasses import dataclass, replace
from urllib.parse import urlencode

from starlette.responses import JSONResponse, RedirectResponse, Response

from sayso.sandbox import faults
from sayso.sandbox.calls import EVERYONE, Call, Refusal
from sayso.sandbox.faults import Fault
from sayso.sandbox.lyft.shapes import Consent, Grant

# `scope` is the sandbox's, as in every table. OAuth's scopes are `permissions`.
SCHEMA = """
CREATE TABLE IF NOT EXISTS lyft_codes (
    code TEXT PRIMARY KEY, permissions TEXT NOT NULL, redirect_uri TEXT NOT NULL, scope TEXT NOT NULL,
    expires_at REAL NOT NULL
);
CREATE TABLE IF NOT EXISTS lyft_tokens (
    token TEXT PRIMARY KEY, kind TEXT NOT NULL, account TEXT NOT NULL, scope TEXT NOT NULL,
    permissions TEXT NOT NULL, expires_at REAL
);
"""

CLIENT_ID = "sandbox"
CLIENT_SECRET = "SANDBOX-sandbox-secret"  # at Lyft, the same secret without its prefix books real rides
PERMISSIONS = {"public", "profile", "rides.read", "rides.request", "offline"}
CODE_TTL_SECONDS = 600
TOKEN_TTL_SECONDS = 3600


@dataclass(frozen=True)
class Holder:
    account: str  # empty for the app itself
    scope: str
    permissions: str


APP = Holder("", EVERYONE, "public")


def authorize(call: Call) -> Response:
    asked = call.query(Consent)
    if asked.client_id != CLIENT_ID:
        raise Refusal(400, "invalid_client", "The client id is wrong.")
    if not asked.scope.split() or set(asked.scope.split()) - PERMISSIONS:
        raise Refusal(400, "invalid_scope", f"scope must be among: {' '.join(sorted(PERMISSIONS))}.")
    code = secrets.token_urlsafe(12)
    call.db.execute("DELETE FROM lyft_codes WHERE expires_at <= ?", (call.now,))
    call.db.execute(
        "INSERT INTO lyft_codes VALUES (?, ?, ?, ?, ?)",
        (code, asked.scope, asked.redirect_uri, call.scope, call.now + CODE_TTL_SECONDS),
    )
    joiner = "&" if "?" in asked.redirect_uri else "?"
    return RedirectResponse(asked.redirect_uri + joiner + urlencode({"code": code, "state": asked.state}), 302)


def issue_token(call: Call) -> Response:
    if _credentials(call, "basic") != base64.b64encode(f"{CLIENT_ID}:{CLIENT_SECRET}".encode()).decode():
        raise Refusal(401, "invalid_client", "HTTP Basic must carry the client id and the SANDBOX- secret.")
    grant = call.json(Grant)
    holder = _grantee(call, grant)
    call.db.execute("DELETE FROM lyft_tokens WHERE expires_at <= ?", (call.now,))
    answer = {
        "access_token": _mint(call, "access", holder, call.now + TOKEN_TTL_SECONDS),
        "token_type": "Bearer",
        "expires_in": TOKEN_TTL_SECONDS,
        "scope": holder.permissions,
    }
    if grant.grant_type == "authorization_code" and "offline" in holder.permissions.split():
        answer["refresh_token"] = _mint(call, "refresh", holder, None)
    return JSONResponse(answer)


def authenticate(call: Call, permission: str | None = None) -> Holder:
    holder = _holder(call, "access", _credentials(call, "bearer"))
    if holder is None:
        raise Refusal(401, "invalid_token", "The bearer token is missing, expired or revoked.")
    if permission and permission not in holder.permissions.split():
        raise Refusal(403, "insufficient_scope", f"This call needs a rider's token with the scope {permission}.")
    return holder


def on_behalf(call: Call, rider: Holder) -> Call:
    """The call in the rider's own scope, so that what it stores is erased with them."""
    return replace(call, scope=rider.scope or call.scope)


def _grantee(call: Call, grant: Grant) -> Holder:
    match grant.grant_type:
        case "client_credentials":
            if grant.scope not in ("", APP.permissions):
                raise Refusal(400, "invalid_scope", "Without a rider, scope must be public.")
            return APP
        case "authorization_code":
            return _redeem(call, grant)
        case "refresh_token":
            if holder := _holder(call, "refresh", grant.refresh_token):
                return holder
            raise Refusal(400, "invalid_grant", "The refresh token is unknown or revoked.")
    raise Refusal(400, "unsupported_grant_type", "There is no such grant_type.")


def _redeem(call: Call, grant: Grant) -> Holder:
    row = call.db.execute(
        "SELECT * FROM lyft_codes WHERE code = ? AND expires_at > ?", (grant.code, call.now)
    ).fetchone()
    if row is None or grant.redirect_uri not in ("", row["redirect_uri"]):
        raise Refusal(400, "invalid_grant", "The code is unknown, used, expired or for another redirect_uri.")
    call.db.execute("DELETE FROM lyft_codes WHERE code = ?", (grant.code,))
    rider = Holder(f"lyft:{call.scope or secrets.token_hex(16)}", call.scope, row["permissions"])
    if call.db.execute("SELECT 1 FROM lyft_tokens WHERE account = ?", (rider.account,)).fetchone():
        _revoke_if_armed(call, rider)  # a waiting fault is meant for the old link, not this one
    return rider


def _mint(call: Call, kind: str, holder: Holder, expires_at: float | None) -> str:
    token = secrets.token_urlsafe(24)
    call.db.execute(
        "INSERT INTO lyft_tokens VALUES (?, ?, ?, ?, ?, ?)",
        (token, kind, holder.account, holder.scope, holder.permissions, expires_at),
    )
    return token


def _holder(call: Call, kind: str, token: str) -> Holder | None:
    row = call.db.execute(
        """SELECT account, scope, permissions FROM lyft_tokens
           WHERE token = ? AND kind = ? AND (expires_at IS NULL OR expires_at > ?)""",
        (token, kind, call.now),
    ).fetchone()
    if row is None:
        return None
    holder = Holder(**row)
    return None if holder != APP and _revoke_if_armed(call, holder) else holder


def _revoke_if_armed(call: Call, rider: Holder) -> bool:
    if not faults.strike(on_behalf(call, rider), Fault.REVOKED_LINK):
        return False
    call.db.execute("DELETE FROM lyft_tokens WHERE account = ?", (rider.account,))
    return True


def _credentials(call: Call, scheme: str) -> str:
    sent, _, credentials = call.request.headers.get("authorization", "").partition(" ")
    return credentials if sent.lower() == scheme else ""
