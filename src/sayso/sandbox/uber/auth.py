"""Client-credentials tokens, and the organisations a token may act for."""

import secrets
from urllib.parse import parse_qsl

from starlette.responses import JSONResponse, Response

from sayso.sandbox.calls import Call, Refusal

SCHEMA = """
CREATE TABLE IF NOT EXISTS uber_tokens (
    number INTEGER PRIMARY KEY, token TEXT NOT NULL UNIQUE, expires_at REAL NOT NULL
);
"""

CLIENT = ("sandbox", "sandbox-secret")
SCOPE = "guests.trips"
TOKEN_TTL_SECONDS = 30 * 86_400
MAX_LIVE_TOKENS = 100
ORGANISATION_HEADER = "x-uber-organizationuuid"
ORGANISATIONS = {
    "11111111-1111-4111-8111-111111111111": "Personal",
    "22222222-2222-4222-8222-222222222222": "Work",
}


def issue_token(call: Call) -> Response:
    if call.media_type != "application/x-www-form-urlencoded":
        raise Refusal(400, "invalid_request", "The body must be form encoded.")
    form = dict(parse_qsl(call.body.decode(errors="replace")))
    if unknown := form.keys() - {"grant_type", "client_id", "client_secret", "scope"}:
        raise Refusal(400, "invalid_request", f"Unknown fields: {', '.join(sorted(unknown))}.")
    if (form.get("client_id"), form.get("client_secret")) != CLIENT:
        raise Refusal(401, "invalid_client", "The client id or secret is wrong.")
    if form.get("grant_type") != "client_credentials":
        raise Refusal(400, "unsupported_grant_type", "grant_type must be client_credentials.")
    if form.get("scope") != SCOPE:
        raise Refusal(400, "invalid_scope", f"scope must be {SCOPE}.")

    token = secrets.token_urlsafe(24)
    call.db.execute("INSERT INTO uber_tokens VALUES (NULL, ?, ?)", (token, call.now + TOKEN_TTL_SECONDS))
    call.db.execute("DELETE FROM uber_tokens WHERE number <= last_insert_rowid() - ?", (MAX_LIVE_TOKENS,))
    answer = {"access_token": token, "token_type": "Bearer", "expires_in": TOKEN_TTL_SECONDS, "scope": SCOPE}
    return JSONResponse(answer)


def authenticate(call: Call) -> str:
    """Check the token and return the organisation the call acts for."""
    scheme, _, token = call.request.headers.get("authorization", "").partition(" ")
    live = call.db.execute("SELECT 1 FROM uber_tokens WHERE token = ? AND expires_at > ?", (token, call.now)).fetchone()
    if scheme.lower() != "bearer" or not live:
        raise Refusal(401, "unauthorized", "The bearer token is missing, expired or revoked.")
    organisation = call.request.headers.get(ORGANISATION_HEADER, "")
    if organisation not in ORGANISATIONS:
        raise Refusal(403, "forbidden", f"{ORGANISATION_HEADER} must name an organisation this app may act for.")
    return organisation
