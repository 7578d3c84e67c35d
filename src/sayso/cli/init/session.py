"""What the parts of `sayso init` share: how a question is asked, where a key is found, and what follows a check."""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from shutil import get_terminal_size
from typing import TypeVar

import typer

from sayso.cli.process import warn
from sayso.core.text import one_line
from sayso.service.doctor import Finding
from sayso.service.settings import SettingsError
from sayso.service.settings.editing import SettingsFiles

T = TypeVar("T")

_WIDEST = 100
_LONGEST_KEY = 4000


class NotSetUpError(Exception):
    """One part was left as it was. The message says why, unless the user knows."""


@dataclass
class Session:
    files: SettingsFiles
    environment: Mapping[str, str]
    """As the command found it, without what `.env` adds."""
    at_a_terminal: bool
    checks: bool
    urls: Mapping[str, str]
    """By name, the addresses given in place of the usual ones."""
    access: dict[tuple[str, str], bool] = field(default_factory=dict)
    """By provider and domain, whether a check found that the account can book it."""
    bot: str | None = None
    """The name of the bot that was set up, which is "" if it was not checked."""

    def begin(self, heading: str, about: str) -> None:
        print()
        typer.secho(heading, bold=True)
        self.say(about)

    def say(self, text: str) -> None:
        text = one_line(text)
        if self.at_a_terminal:
            width = min(get_terminal_size().columns, _WIDEST) - 1
            text = textwrap.fill(text, width, break_long_words=False, break_on_hyphens=False)
        print(text, flush=True)

    def wants(self, title: str, *, is_set_up: bool) -> bool:
        return typer.confirm(f"{title} is set up. Change it?" if is_set_up else f"Set up {title}?")

    def choose(self, choices: Sequence[str], default: int) -> int:
        """Ask for one of these, and return its place."""
        numbers = [str(number) for number in range(1, len(choices) + 1)]
        for number, choice in zip(numbers, choices, strict=True):
            print(f"  {number}. {choice}")
        while (answer := self.text("Which?", numbers[default])) not in numbers:
            print(f"Type a number from 1 to {len(choices)}.")
        return numbers.index(answer)

    def text(self, question: str, default: str = "") -> str:
        return str(typer.prompt(question, default, show_default=bool(default))).strip()

    def key(self, label: str, source: str, variable: str, stored: str = "", *, hidden: bool = True) -> str:
        """Find a key: as typed, or else in the environment, or else as stored. Return "" if there is none."""
        given = self.environment.get(variable, "").strip()
        key = given or stored
        if self.at_a_terminal:
            self.say(source)
            on_enter = f"uses ${variable}" if given else "keeps the one you have" if stored else "if you have none"
            typed = typer.prompt(f"{label} (Enter {on_enter})", "", hide_input=hidden, show_default=False)
            key = str(typed).strip() or key
        if hidden and not (len(key) <= _LONGEST_KEY and all("!" <= character <= "~" for character in key)):
            raise SettingsError(f"{label} is too long, or has a space or a strange character in it: copy it again.")
        return key

    def needed_key(self, label: str, source: str, variable: str, stored: str = "", *, hidden: bool = True) -> str:
        if key := self.key(label, source, variable, stored, hidden=hidden):
            return key
        if self.at_a_terminal:
            self.say("Skipped.")
            raise NotSetUpError
        raise NotSetUpError(f"{label} is needed, in the variable {variable}. {source}")

    def settle(self, gather: Callable[[], T], check: Callable[[T], list[Finding]]) -> T:
        """Gather a part's settings until they pass their check, or the user keeps them anyway or gives up.

        `gather` raises `SettingsError` for what could not even be loaded, which can never be kept.
        """
        while True:
            try:
                gathered = gather()
                if not self.checks or self._passes(lambda: check(gathered)):  # noqa: B023 (it is called at once)
                    return gathered
            except SettingsError as error:
                if not self.at_a_terminal:
                    raise
                self.say(str(error))
                if self.choose(["Enter it again", "Skip it"], 0):
                    raise NotSetUpError from None

    def _passes(self, check: Callable[[], list[Finding]]) -> bool:
        """Run a check, and say whether to save. False means that the user wants to enter the settings again."""
        while True:
            if self.at_a_terminal:
                self.say("Checking…")
            findings = check()
            if not (failure := next((it.cause or it.text for it in findings if it.verdict == "FAIL"), None)):
                for finding in findings:
                    self.say(finding.text if self.at_a_terminal else f"{finding.subject}: {finding.text}")
                return True
            if not self.at_a_terminal:
                raise NotSetUpError(failure)
            self.say(failure)
            match self.choose(["Enter it again", "Check it again", "Save it anyway", "Skip it"], 0):
                case 0:
                    return False
                case 2:
                    return True
                case 3:
                    raise NotSetUpError

    def saved(self, what: str, values: Mapping[str, str | None] = {}) -> None:
        """Say that a part is saved, and warn of any of these variables that the environment gives otherwise."""
        self.say(f"Saved {what}." if self.checks else f"Saved {what}, unchecked.")
        for variable, value in values.items():
            if self.environment.get(variable, "").strip() not in ("", value):
                warn(f"{variable} is set in your environment, and wins over what was saved: unset it.")
