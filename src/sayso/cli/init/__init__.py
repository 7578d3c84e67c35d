"""`sayso init`. Each part is checked and saved before the next is begun, so stopping loses none of them."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import typer

from sayso.cli.init import geocoder, model, providers, summary, telegram
from sayso.cli.init.session import NotSetUpError, Session
from sayso.cli.process import CommandError, warn
from sayso.kit import Adapter
from sayso.service.plugins import installed_adapters
from sayso.service.settings import SettingsError, model_environment
from sayso.service.settings.editing import SettingsFiles
from sayso.service.settings.loading import data_folder
from sayso.service.settings.validation import suggestion

Part = Callable[[Session], None]


@dataclass(frozen=True)
class Flags:
    model: str | None = None
    model_url: str | None = None
    telegram: bool = False
    providers: Sequence[str] = ()
    geocoder: str | None = None
    urls: Sequence[str] = ()
    check: bool = True


def init(flags: Flags) -> None:
    at_a_terminal = os.isatty(0) and os.isatty(1)
    adapters = installed_adapters()
    offered = providers.offered(adapters)
    named = _named_parts(flags, offered)
    if not (named or at_a_terminal):
        raise CommandError("There is no terminal to ask at: give --model, --telegram, --provider or --geocoder.")
    files = SettingsFiles(data_folder(os.environ))
    _ = files.table(), files.variables()  # a file that cannot be read stops us before any question
    urls = _urls(flags, offered, is_asked=not named)
    session = Session(files, dict(os.environ), at_a_terminal, flags.check, urls)
    model_environment.export(files.variables())  # a proxy there is for the checks too
    try:
        if not named:
            print(f"This sets up Sayso in {files.home}.\nEnter leaves a thing as it is. Keys do not show as you type.")
        failures = sum(not _run(session, part) for part in named or _every_part(offered))
    except (typer.Abort, KeyboardInterrupt):
        print("\nStopped. What was saved is kept, and sayso init goes on from there.", file=sys.stderr)
        raise KeyboardInterrupt from None
    summary.show(session, adapters)
    if failures and named:
        raise typer.Exit(1)


def _run(session: Session, part: Part) -> bool:
    try:
        part(session)
    except (NotSetUpError, SettingsError) as error:
        if str(error):
            warn(str(error))
        return False
    return True


def _every_part(offered: Mapping[str, Adapter[Any]]) -> list[Part]:
    each_provider = (partial(providers.ask, adapter=adapter) for adapter in offered.values())
    return [model.ask, telegram.ask, *each_provider, geocoder.ask]


def _named_parts(flags: Flags, offered: Mapping[str, Adapter[Any]]) -> list[Part]:
    parts: list[Part] = []
    if flags.model_url is not None and flags.model is None:
        raise CommandError("--model-url needs --model, to say which of that server's models to ask for.")
    if flags.model is not None:
        parts.append(partial(model.set_up, name=flags.model.strip(), url=flags.model_url))
    if flags.telegram:
        parts.append(telegram.set_up)
    for name in dict.fromkeys(flags.providers):
        if name not in offered:
            advice = suggestion(name, offered) or " Any other is set up by hand, in sayso.toml."
            raise CommandError(f"--provider takes one of: {', '.join(offered)}.{advice}")
        parts.append(partial(providers.set_up, adapter=offered[name]))
    if flags.geocoder is not None:
        parts.append(partial(geocoder.set_up, url=flags.geocoder))
    return parts


def _urls(flags: Flags, offered: Mapping[str, Adapter[Any]], *, is_asked: bool) -> dict[str, str]:
    """Read each --url. One that would have no effect is refused, or a key would go to the usual address unawares."""
    names = [name for name in offered if is_asked or name in flags.providers]
    if is_asked or flags.telegram:
        names.append(telegram.NAME)
    urls = {name: url for name, _, url in (given.partition("=") for given in flags.urls)}
    if not (all(urls.values()) and urls.keys() <= set(names)):
        raise CommandError(f"--url takes NAME=URL, for something being set up: {', '.join(names) or 'none is'}.")
    return urls
