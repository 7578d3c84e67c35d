"""Changes `sayso.toml` and `.env`, and keeps all else in them, comments included."""

import os
import tempfile
import tomllib
from collections.abc import Iterator, Mapping, MutableMapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import dotenv
import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from sayso.service.settings.files import read_env, read_toml, text_of
from sayso.service.settings.loading import read_if_there, variable_for
from sayso.service.settings.validation import SettingsError


@dataclass(frozen=True)
class SettingsFiles:
    """The two files in a data folder. Each use reads them afresh, so that an edit made meanwhile is not undone."""

    home: Path

    def variables(self) -> dict[str, str]:
        return read_if_there(self.home / ".env", read_env)

    def setting(self, name: str) -> str:
        """Return one of Sayso's own settings as the files give it, or "" if they do not."""
        return self.variables().get(variable_for(name)) or str(self.table().get(name, ""))

    def table(self, *path: str) -> dict[str, Any]:
        """Return a table of `sayso.toml`, which is empty if there is none."""
        table = read_if_there(self.home / "sayso.toml", read_toml)
        for depth, name in enumerate(path, start=1):
            if not isinstance(table := table.get(name, {}), dict):
                raise SettingsError(f"{'.'.join(path[:depth])} in sayso.toml is wrong: it must be a [table].")
        return table

    def set_settings(self, settings: Mapping[str, str | None], variables: Mapping[str, str | None]) -> None:
        """Set Sayso's own settings, each in the file that now gives it, and variables in `.env`. None removes one."""
        present = self.variables()
        in_dotenv = {name for name in settings if variable_for(name) in present}
        with self._setting((), {name: it for name, it in settings.items() if it is None or name not in in_dotenv}):
            self._set_variables({**variables, **{variable_for(name): settings[name] for name in in_dotenv}})

    def set_table(self, path: tuple[str, ...], values: Mapping[str, Any]) -> None:
        """Set values in a table of `sayso.toml`, which is made if need be. None removes one."""
        with self._setting(path, values):
            pass

    @contextmanager
    def _setting(self, path: tuple[str, ...], values: Mapping[str, Any]) -> Iterator[None]:
        """Prepare a change to `sayso.toml`, and make it after the block, so that neither file changes if one cannot."""
        file, present = self.home / "sayso.toml", self.table(*path)
        values = {name: value for name, value in values.items() if present.get(name) != value}
        with _replacing(file) as draft:
            if (text := _edited(draft.read_text(encoding="utf-8"), path, values)) is None:
                raise SettingsError(f"{file} is laid out in a way that cannot be added to safely: edit it by hand.")
            draft.write_text(text, encoding="utf-8")
            yield

    def _set_variables(self, variables: Mapping[str, str | None]) -> None:
        present = self.variables()
        if not (present or any(variables.values())):
            return
        with _replacing(self.home / ".env") as draft:
            for name, value in variables.items():
                if value is None and name in present:
                    dotenv.unset_key(draft, name)
                elif value is not None and value != present.get(name):
                    dotenv.set_key(draft, name, value)


def _edited(text: str, path: tuple[str, ...], values: Mapping[str, Any]) -> str | None:
    """Return the text with these values set, or None unless it then reads back as exactly that."""
    expected = tomllib.loads(text)
    _put(expected, path, values)
    with suppress(TOMLKitError, tomllib.TOMLDecodeError, ValueError):
        document = tomlkit.parse(text)
        _put(document, path, {name: _on_one_line(value) for name, value in values.items()})
        if tomllib.loads(edited := document.as_string()) == expected:
            return edited
    return None


def _put(table: MutableMapping[str, Any], path: tuple[str, ...], values: Mapping[str, Any]) -> None:
    for depth, name in enumerate(path, start=1):
        if name not in table:
            is_inline = isinstance(table, InlineTable)
            table[name] = tomlkit.inline_table() if is_inline else tomlkit.table(is_super_table=depth < len(path))
        table = table[name]
    for name, value in values.items():
        if value is None:
            table.pop(name, None)
        else:
            table[name] = value


def _on_one_line(value: Any) -> Any:
    """Make a list of tables an inline one, which can stand in any kind of table."""
    if not isinstance(value, list):
        return value
    array = tomlkit.array()
    for entry in value:
        table = tomlkit.inline_table()
        table.update(entry)
        array.append(table)
    return array


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    """Yield a copy of the file, in UTF-8, that only its owner can read. It then takes the file's place in one step."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = path.resolve()  # so that a link stays one
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".editing-") as folder:
        draft = Path(folder, path.name)
        draft.touch(0o600)
        draft.write_text(text_of(path) if path.exists() else "", encoding="utf-8", newline="")
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(path)
