"""The link that lets the operator into the web app, on the first run."""

from sayso.channels import web
from sayso.scaffold.deps import Deps
from sayso.scaffold.inbound import invitations
from sayso.store import Store

_FIRST_RUN_CODE = "first-run code"


def first_run_link(store: Store, deps: Deps, user: str, zone: str, listening_at: str) -> str | None:
    """Make the link. It replaces the last start's link, but never an invitation that the operator has handed out."""
    identities, secrets = store.identities, store.secrets
    if invitations.INVITATION in identities.kinds(user):
        last = secrets.get(_FIRST_RUN_CODE)
        if not (last and identities.owner(invitations.INVITATION, last)):
            return None
    link = web.first_run_link(store, deps, user, zone, listening_at)
    if link and (code := invitations.code_in(link)):
        secrets.put(_FIRST_RUN_CODE, code, deps.clock() + invitations.INVITATION_LIFE)
    return link
