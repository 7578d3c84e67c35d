"""The commands and their options. Each imports its own work when it runs, which keeps `sayso --help` quick."""

import re
from pathlib import Path
from typing import Annotated

import typer

from sayso.cli import process
from sayso.cli.process import DEFAULT_PORT, DEFAULT_USER

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
log = typer.Typer(no_args_is_help=True, help="Export or verify the log, or rebuild what follows from it.")
key = typer.Typer(no_args_is_help=True, help="Rotate the master key.")
sandbox = typer.Typer(no_args_is_help=True, help="Run the stand-ins for providers.")
people = typer.Typer(no_args_is_help=True, help="Admit, limit, export or erase users.")
adapter = typer.Typer(no_args_is_help=True, help="List the installed adapters, or check them.")
tools = typer.Typer(no_args_is_help=True, help="List the tools of other people's MCP servers, or accept them.")
app.add_typer(tools, name="tools")
app.add_typer(adapter, name="adapter")
app.add_typer(people, name="user")
app.add_typer(log, name="log")
app.add_typer(key, name="key")
app.add_typer(sandbox, name="sandbox")


def main() -> None:
    with process.well_behaved():
        app(prog_name="sayso")


def _user_name(name: str | None) -> str | None:
    if name is not None and not re.fullmatch(r"[A-Za-z0-9._@-]{1,64}", name):
        raise process.CommandError("A user's name must be 1 to 64 letters, digits, or any of . _ - @")
    return name


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"sayso {version('sayso')}")
        raise typer.Exit


User = Annotated[
    str | None,
    typer.Option("--user", metavar="NAME", callback=_user_name, help=f"Whose. The default is {DEFAULT_USER}."),
]
Events = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="The file of searches' traces. The default is events.jsonl in the data folder."),
]
AsObject = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


Name = Annotated[str, typer.Argument(metavar="NAME", callback=_user_name, help="The user.")]


@app.callback()
def sayso(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """A booking concierge that books nothing without your say-so, and nothing twice. Start with: sayso chat"""


@app.command()
def init(
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="provider:name, a name at --model-url, or none.")
    ] = None,
    model_url: Annotated[str | None, typer.Option(metavar="URL", help="An OpenAI-compatible server.")] = None,
    telegram: Annotated[bool, typer.Option("--telegram", help="Set up a Telegram bot.")] = False,
    provider: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Repeat it for more.")] = None,
    geocoder: Annotated[str | None, typer.Option(metavar="URL", help="A Photon server, or public.")] = None,
    url: Annotated[
        list[str] | None, typer.Option(metavar="NAME=URL", help="A proxy or stand-in for a provider, or for telegram.")
    ] = None,
    no_check: Annotated[bool, typer.Option("--no-check", help="Save without calling any service.")] = False,
) -> None:
    """Set up a model, Telegram, providers and a geocoder. It asks, unless flags say which.

    No flag takes a key. Type it when asked, or set a variable, such as ANTHROPIC_API_KEY, SAYSO_MODEL_KEY,
    TELEGRAM_TOKEN, or a provider's name followed by _API_KEY.
    """
    from sayso.cli import init

    init.init(init.Flags(model, model_url, telegram, provider or (), geocoder, url or (), check=not no_check))


@app.command()
def chat(
    user: User = None,
    as_json: Annotated[bool, typer.Option("--json", help="Read and write one JSON object a line.")] = False,
) -> None:
    """Talk to Sayso, from a terminal or a pipe."""
    from sayso.cli import chat

    chat.chat(user or DEFAULT_USER, as_json=as_json)


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 picks a free one.")] = DEFAULT_PORT,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
) -> None:
    """Serve the web app, chat platforms and MCP, and watch every booking."""
    from sayso.cli import serve

    serve.serve(host, port)


@app.command()
def unresolved() -> None:
    """List every user's steps in recovery."""
    from sayso.cli import records

    records.unresolved()


@app.command()
def plans(
    user: User = None, as_json: Annotated[bool, typer.Option("--json", help="Print one JSON array.")] = False
) -> None:
    """List plans, newest first."""
    from sayso.cli import records

    records.plans(user, as_json=as_json)


@app.command()
def agenda(
    user: User = None, as_json: Annotated[bool, typer.Option("--json", help="Print one JSON array.")] = False
) -> None:
    """List what is coming, in time order."""
    from sayso.cli import agenda

    agenda.show(user, as_json=as_json)


@app.command()
def why(
    plan: Annotated[str, typer.Argument(metavar="PLAN", help="Its id, from `sayso plans`.")],
    user: User = None,
    file: Annotated[Path | None, typer.Option("--log", metavar="FILE", help="Read an exported log instead.")] = None,
) -> None:
    """Tell a plan's story, from the log alone."""
    from sayso.cli import records

    if file:
        records.why_from_file(plan, file)
    else:
        records.why(plan, user)


@app.command()
def calendar(
    plan: Annotated[str | None, typer.Argument(metavar="[PLAN]", help="Its id, from `sayso plans`.")] = None,
    user: User = None,
) -> None:
    """Print a plan's bookings, or all that are coming, as an iCalendar file."""
    from sayso.cli import records

    records.calendar(plan, user)


@app.command()
def search(
    origin: Annotated[str, typer.Argument(metavar="FROM", help="An airport's or a city's code, such as JFK or NYC.")],
    destination: Annotated[str, typer.Argument(metavar="TO", help="Another.")],
    day: Annotated[str, typer.Argument(metavar="DATE", help="As YYYY-MM-DD.")],
    back: Annotated[str | None, typer.Option("--return", metavar="DATE", help="The day to fly back.")] = None,
    adults: Annotated[int, typer.Option(metavar="N", help="Aged 18 or over.")] = 1,
    child: Annotated[list[int] | None, typer.Option(metavar="AGE", help="Once for each child or infant.")] = None,
    cabin: Annotated[
        str | None, typer.Option(metavar="NAME", help="economy, premium_economy, business or first.")
    ] = None,
    direct: Annotated[bool, typer.Option("--direct", help="No connections, in either direction.")] = False,
    max_connections: Annotated[int | None, typer.Option(metavar="N", help="In each direction.")] = None,
    max_results: Annotated[int, typer.Option(metavar="N", help="At most 200.")] = 50,
    sort: Annotated[
        str, typer.Option(metavar="BY", help="price, duration, departure, arrival or connections.")
    ] = "price",
    descending: Annotated[bool, typer.Option("--descending", help="Sort the other way.")] = False,
    as_json: AsObject = False,
    events: Events = None,
) -> None:
    """Search for flights. It books nothing."""
    from sayso.cli import search

    query = {
        "origin": origin,
        "destination": destination,
        "departure_date": day,
        "return_date": back,
        "passengers": search.passengers(adults, child or []),
        "cabin_class": cabin,
        "direct_only": direct,
        "max_connections": max_connections,
        "max_results": max_results,
        "sort_by": sort,
        "sort_order": "desc" if descending else "asc",
    }
    search.search(query, events, as_json=as_json)


@app.command()
def trace(
    run_id: Annotated[str, typer.Argument(metavar="ID", help="A search's, or a plan's from `sayso plans`.")],
    as_json: AsObject = False,
    events: Events = None,
    user: User = None,
) -> None:
    """Show the gates that a search's or a plan's calls passed."""
    from sayso.cli import trace

    trace.trace(run_id, events, user, as_json=as_json)


@adapter.command("list")
def list_adapters() -> None:
    """List what is installed, and how each is in use."""
    from sayso.cli import adapters

    adapters.show_installed()


@adapter.command("check")
def check_adapters(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Only this one. The default is all.")] = None,
) -> None:
    """Run the conformance checks, against the sandbox alone."""
    from sayso.cli import adapters

    adapters.check(name)


@log.command()
def export(user: User = None) -> None:
    """Print a user's log as JSON Lines, decrypted."""
    from sayso.cli import records

    records.export(user)


@log.command()
def verify(
    against: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Check that the log still holds these heads.")
    ] = None,
    save: Annotated[Path | None, typer.Option(metavar="FILE", help="If it verifies, save each chain's head.")] = None,
) -> None:
    """Check that no user's log has been altered, and that the rest of the data agrees with it."""
    from sayso.cli import log

    log.verify(against, save)


@log.command()
def rebuild() -> None:
    """Make every user's plans, charges, due checks and queues again from their log."""
    from sayso.cli import log

    log.rebuild()


@key.command()
def rotate() -> None:
    """Add a new master key to sayso.key, and move the data on to it. Stop Sayso first."""
    from sayso.cli import key

    key.rotate()


@app.command()
def backup(file: Annotated[Path, typer.Argument(metavar="FILE", help="A new file.")]) -> None:
    """Save all the data, still encrypted, while Sayso runs."""
    from sayso.cli import backup

    backup.backup(file)


@app.command()
def restore(file: Annotated[Path, typer.Argument(metavar="FILE", help="From `sayso backup`.")]) -> None:
    """Fill a new database from a backup."""
    from sayso.cli import backup

    backup.restore(file)


AsUser = Annotated[
    str | None,
    typer.Option("--user", metavar="NAME", callback=_user_name, help="Ask as this user, who has signed in to it."),
]


@tools.command("list")
def tools_list(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Only this server.")] = None,
    full: Annotated[bool, typer.Option("--full", help="Print each description and schema whole.")] = False,
    user: AsUser = None,
) -> None:
    """Show each server's tools, and whether each is a read, a write or withheld."""
    from sayso.cli import tools

    tools.show_all(name, user, in_full=full)


@tools.command("accept")
def tools_accept(name: Annotated[str, typer.Argument(metavar="NAME", help="The server.")], user: AsUser = None) -> None:
    """Pin a server's tools as they are now. One that later changes is withheld."""
    from sayso.cli import tools

    tools.accept(name, user)


@app.command()
def doctor() -> None:
    """Check the settings, database, model, providers and channels, and say how to fix each."""
    from sayso.cli import doctor

    doctor.doctor()


@app.command("eval")
def evaluate(
    repeats: Annotated[int, typer.Option(min=1, max=100, metavar="K", help="How many times to play each case.")] = 1,
    case: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this case. Repeat it for more.")] = None,
    cases: Annotated[Path | None, typer.Option(metavar="FILE", help="Your own cases, in place of Sayso's.")] = None,
    as_json: AsObject = False,
) -> None:
    """Score the configured model on whole conversations, against the sandbox alone."""
    from sayso.cli import eval

    eval.evaluate(cases, case or [], repeats, as_json=as_json)


@app.command()
def mcp(user: User = None) -> None:
    """Serve MCP on standard input and output, for an assistant on this machine."""
    from sayso.cli import mcp

    mcp.serve_stdio(user or DEFAULT_USER)


@sandbox.command("serve")
def serve_sandbox(
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 picks a free one.")] = 8900,
) -> None:
    """Serve the sandbox on 127.0.0.1."""
    from sayso.cli import serve

    serve.serve_sandbox(port)


@app.command()
def spend(
    user: Annotated[str | None, typer.Option(metavar="NAME", callback=_user_name, help="Only this user.")] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="From this day, as YYYY-MM-DD in UTC.")] = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
) -> None:
    """Total what has been spent, by user and domain."""
    from sayso.cli import users

    users.spend(user, since, as_csv=as_csv)


@people.command()
def add(
    name: Name, timezone: Annotated[str | None, typer.Option(metavar="ZONE", help="Such as Europe/Lisbon.")] = None
) -> None:
    """Add a user, who can then be invited."""
    from sayso.cli import invite

    invite.add(name, timezone)


@people.command("list")
def list_users() -> None:
    """List the users."""
    from sayso.cli import invite

    invite.list_users()


@people.command()
def invite(name: Name) -> None:
    """Make an invitation, which links one channel, once."""
    from sayso.cli import invite

    invite.invite(name)


@people.command()
def token(name: Name) -> None:
    """Print a new token for MCP over HTTP. It replaces the user's last."""
    from sayso.cli import invite

    invite.token(name)


@people.command()
def disable(name: Name) -> None:
    """Shut a user out of every channel, and void their open cards."""
    from sayso.cli import invite

    invite.disable(name)


@people.command("export")
def export_user(name: Name) -> None:
    """Print everything held about a user, as one JSON object."""
    from sayso.cli import users

    users.export(name)


@people.command()
def erase(name: Name, yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False) -> None:
    """Destroy a user's key and data. The log still verifies, but their part of it can never be read."""
    from sayso.cli import users

    users.erase(name, confirmed=yes)


@people.command(context_settings={"ignore_unknown_options": True})  # so that -5 is read as an amount
def limit(
    name: Name,
    amount: Annotated[str, typer.Argument(metavar="AMOUNT", help='Such as "500 USD", or "none".')],
    per: Annotated[str, typer.Option(metavar="PERIOD", help="booking, day, week or month.")] = "month",
) -> None:
    """Set the most that a user can spend. No confirmation passes it."""
    from sayso.cli import users

    users.limit(name, amount, per)
