"""The link that lets the operator into the web app, on the first run."""

from sayso.channels import web
from sayso.scaffold.deps import Deps
from sayso.scaffold.inbound import invitations

_FIRST_RUN_CODE = "first-run code"


def first_run_link(deps: Deps, user: str, zone: str, listening_at: str) -> str | None:
    """It replaces the last start's link, but never an invitation that the operator has handed out."""
    identities, secrets = deps.store.identities, deps.store.secrets
    if invitations.INVITATION in identities.kinds(user):
        last = secrets.get(_FIRST_RUN_CODE)
        if not (last and identities.owner(invitations.INVITATION, last)):
            return None
    link = web.first_run_link(deps, user, zone, listening_at)
    if link and (code := invitations.code_in(link)):
        secrets.put(_FIRST_RUN_CODE, code, deps.clock() + invitations.INVITATION_LIFE)
    return link
