"""The commands and their options. Each imports its own work when it runs, which keeps `sayso --help` quick."""

import re
from typing import Annotated

import typer

from sayso.cli import process

DEFAULT_USER = "local"

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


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


@app.callback()
def sayso(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """A booking concierge that books nothing without your say-so, and nothing twice. Start with: sayso chat"""


@app.command()
def chat(
    user: User = None,
    as_json: Annotated[bool, typer.Option("--json", help="Read and write one JSON object a line.")] = False,
) -> None:
    """Talk to Sayso, from a terminal or a pipe."""
    from sayso.cli import chatting

    chatting.chat(user or DEFAULT_USER, as_json=as_json)
