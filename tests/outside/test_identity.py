"""A server's identity, which a card is bound to."""

from sayso.tool_servers.credentials import identity_of
from sayso.tool_servers.settings import ServerSettings


def identity(**env):
    usual = {"BASE_URL": "https://dav.example", "USERNAME": "ana", "PASSWORD": "hunter2"}
    return identity_of(ServerSettings(command=["server"], users=["*"], env=usual | env))


def test_it_changes_with_where_a_call_acts_but_says_nothing_of_a_secret():
    assert len({identity(), identity(USERNAME="ben"), identity(BASE_URL="https://other.example")}) == 3
    assert identity(PASSWORD="hunter3") == identity()
