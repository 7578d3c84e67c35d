"""The fixed token that lets a host act as one user's reasoner, and the check of any bearer token."""

import secrets
from datetime import datetime

from sayso.channels.mcp.oauth import tokens as oauth
from sayso.store import Store, StoreError

KIND = "mcp"


def issue_token(store: Store, user: str) -> str:
    """It replaces their last one, and cannot be shown again."""
    if store.state(user).chat.welcome is False:
        raise StoreError(f"The user {user} has been disabled.")
    token = f"sayso_mcp_{secrets.token_urlsafe(32)}"
    store.identities.revoke(user, KIND)
    store.identities.bind(KIND, token, user)
    return token


def bearer(store: Store, authorization: str, site: str, now: datetime) -> str | None:
    """Return the user whose token is in this header. It is a fixed one, or one that a host got by OAuth."""
    scheme, _, token = authorization.partition(" ")
    if scheme.lower() != "bearer":
        return None
    return store.identities.owner(KIND, token.strip()) or oauth.owner(store, token.strip(), site, now)
