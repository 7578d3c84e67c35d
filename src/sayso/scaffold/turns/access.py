"""The commands by which a user signs in to the web app, and sees and ends their connections to assistants."""

from sayso.scaffold.render import access
from sayso.scaffold.unit_of_work import UnitOfWork
from sayso.store import Transaction, host_connections


async def sign_in(work: UnitOfWork, _: str) -> None:
    """Ask the user's messaging app to send a link. It is made only on the way out, so no log or model has it."""
    if not work.state.chat.address:
        await work.say(access.sign_in_elsewhere(work.user))
    else:
        await work.say(access.SIGN_IN if work.deps.public_url else access.NO_WEB_ADDRESS)


async def connections(work: UnitOfWork, _: str) -> None:
    each = await work.store.read_secrets(lambda _, own: host_connections.listed(own))
    await work.say(access.connections(each, work.state.chat.local_zone))


def disconnect(work: UnitOfWork, tx: Transaction, words: str) -> None:
    each = list(host_connections.locked(tx).values())
    meant = [it for it in each if words.strip(" .!") in ("all", it.id.casefold())]
    for connection in meant:
        host_connections.end(tx, connection, "the user revoked it")
    work.send(tx, access.disconnected(meant) if meant else access.not_a_connection(each, tx.state.chat.local_zone))
