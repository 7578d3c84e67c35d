"""The operator's commands about who may use Sayso."""

from contextlib import closing

from sayso.cli import tables
from sayso.cli.environment import address_file, read_settings
from sayso.cli.process import DEFAULT_PORT, DEFAULT_USER, CommandError
from sayso.cli.records import existing_store, store_holding
from sayso.core.conversation import Conversation
from sayso.core.entries import Admitted
from sayso.scaffold.inbound import invitations
from sayso.service.settings import Settings
from sayso.service.settings.validation import validated
from sayso.store import Store, host_connections


def add(user: str, timezone: str | None) -> None:
    settings = read_settings()
    if timezone:
        settings = validated(Settings, dict(settings, timezone=timezone), called={"timezone": "--timezone"})
    with closing(settings.open_store()) as store:
        if user in store.users():
            raise CommandError(f"There is already a user named {user}.")
        store.ensure_user(user, settings.new_users_zone)
        with store.edit(user) as tx:
            tx.append(Admitted(welcome=True))
    print(f"Added {user}. To let them in: sayso user invite {user}")


def invite(user: str) -> None:
    settings = read_settings()
    with store_holding(user) as store:
        chat = store.state(user).chat
        code = invitations.invite(store, user, local=user == DEFAULT_USER and chat.welcome is None)
        limit = _limit_of(store.state(user).chat, settings)
    days = invitations.INVITATION_LIFE.days
    print(f"This lets {user} in on one channel, once, within {days} days. Give it only to them.")
    print(f"  Web: {_web_link(settings, code)}")
    for channel in settings.channels:
        print(f"  {channel.title()}: send the bot {code}")
    print(f"Their limit: {limit}. To change it: sayso user limit {user} AMOUNT")


def disable(user: str) -> None:
    with store_holding(user) as store:
        invitations.disable(store, user)
    print(f"Disabled {user}. Their bookings are still watched. An invitation lets them back in.")


def token(user: str) -> None:
    from sayso.channels.mcp import issue_token

    with store_holding(user) as store:
        if store.state(user).chat.welcome is False:
            raise CommandError(f"{user} is disabled.")
        print(issue_token(store, user))


def list_users() -> None:
    settings = read_settings()
    with existing_store() as store:
        rows = [_row(store, user, settings) for user in store.users()] if store else []
    if rows:
        tables.print_rows(("User", "Status", "Now on", "Holds", "Limit"), rows)
    else:
        print("There are no users yet. Add one with: sayso user add NAME")


def _web_link(settings: Settings, code: str) -> str:
    try:
        return f"{settings.public_url or address_file(settings).read_text(encoding='utf-8')}/join/{code}"
    except FileNotFoundError:
        return f"http://127.0.0.1:{DEFAULT_PORT}/join/{code} (once `sayso serve` runs, if that is its port)"


def _row(store: Store, user: str, settings: Settings) -> tuple[str, ...]:
    chat = store.state(user).chat
    status = {None: "local", True: "invited", False: "disabled"}[chat.welcome]
    holds = store.identities.kinds(user) + (["oauth"] if host_connections.listed(store.secrets_of(user)) else [])
    return user, status, chat.channel or "", ", ".join(holds), _limit_of(chat, settings)


def _limit_of(chat: Conversation, settings: Settings) -> str:
    if limit := chat.profile.limit:
        return f"{limit.amount} a {limit.per}"
    by_default = chat.welcome is not None and not chat.profile.limit_set
    return f"{settings.invited_limit} a month of live bookings" if by_default else "none"
