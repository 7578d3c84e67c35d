"""What the operator is told of a server's tools, by `sayso tools` and `sayso doctor`."""

from collections.abc import Iterator
from difflib import get_close_matches

from sayso.core.outside import ToolServer
from sayso.core.text import cut, one_line
from sayso.kit import Failure, ProviderError
from sayso.tool_servers.servers import Survey

_STDERR_LINES = 4
_STDERR_CHARACTERS = 600


def class_of(server: ToolServer, survey: Survey, name: str) -> str:
    if flaw := survey.listed[name].flaw:
        return f"withheld: {flaw}"
    if survey.accepted(name) is None:
        return "withheld: changed" if name in survey.pinned else "withheld: new"
    if name in server.read_only:
        return "read"
    return "write, free" if name in server.free else "write"


def warnings(server: ToolServer, survey: Survey) -> Iterator[str]:
    for setting, names in (("read_only", server.read_only), ("free", server.free)):
        for name in names:
            if name not in survey.listed:
                near = "".join(f" Did you mean {it}?" for it in get_close_matches(name, survey.listed, n=1))
                yield f"{setting} names {name}, which the server does not have.{near}"
    for name in server.read_only:
        if name in survey.listed and survey.listed[name].says_it_writes:
            yield f"read_only names {name}, which the server itself marks as writing. It runs with no confirmation."
    if unaccepted := [name for name, it in survey.listed.items() if not (it.flaw or survey.accepted(name))]:
        count = f"{len(unaccepted)} tools are" if len(unaccepted) > 1 else "1 tool is"
        yield f"{count} withheld as new or changed. Read `sayso tools list`, then `sayso tools accept {server.name}`."


def failure(server: ToolServer, error: ProviderError, stderr: str) -> str:
    if error.failure is Failure.UNLINKED:
        return f"Each user signs in to it with /link {server.name}. `sayso tools` then takes --user, to ask as them."
    cause = str(error)
    unindented = [line for line in stderr.splitlines() if line[:1].strip()]  # which leaves out a stack trace
    last_lines = one_line(" | ".join(unindented[-_STDERR_LINES:]))
    said = f" Its last words on stderr: {cut(last_lines, _STDERR_CHARACTERS)}" if last_lines else ""
    return f"{cause[0].upper()}{cause[1:]}. Check [tools.{server.name}] in sayso.toml.{said}"
