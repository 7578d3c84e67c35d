"""The bearer token that lets a host act as one user's reasoner."""

import secrets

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


def bearer(store: Store, authorization: str) -> str | None:
    """The user whose token is in this header."""
    scheme, _, token = authorization.partition(" ")
    return store.identities.owner(KIND, token.strip()) if scheme.lower() == "bearer" else None
