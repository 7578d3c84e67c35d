"""Says what is wrong with a table of settings, in one sentence that names the setting."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import TypeVar, get_args

from pydantic import BaseModel, ValidationError

M = TypeVar("M", bound=BaseModel)


class SettingsError(Exception):
    """A setting is wrong. The message names it, and says what is wrong with it."""


def validated(
    model: type[M],
    data: object,
    *,
    within: str = "",
    called: Mapping[str, str] | None = None,
    outer: Collection[str] = (),
) -> M:
    """Validate `data` as `model`, or raise a `SettingsError` that never quotes the value, which may be a secret.

    `within` is the table in `sayso.toml` that the data came from. `called` gives the user's own name for each setting
    that came from elsewhere, such as a variable. `outer` are the settings that go above every table.
    """
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise SettingsError(_explain(error, model, within, called or {}, outer)) from None


def _explain(
    error: ValidationError, model: type[BaseModel], within: str, called: Mapping[str, str], outer: Collection[str]
) -> str:
    """Describe the one fault that most likely caused the others."""
    # A misspelt name also makes the real one missing, and a missing key the mode that follows from it.
    fault = min(error.errors(), key=lambda it: (it["type"] != "extra_forbidden", it["loc"] == ("mode",)))
    path = "".join(f" #{it + 1}" if isinstance(it, int) else f".{it}" for it in fault["loc"]).removeprefix(".")
    problem = fault["msg"].removeprefix("Value error, ")
    if not path and not within:
        return f"{problem}."
    name = called.get(path) or f"{'.'.join(filter(None, (within, path)))} in sayso.toml"
    if fault["type"] == "extra_forbidden":
        return f"{name} is not a setting.{_advice(model, fault['loc'], outer)}"
    if fault["type"] == "missing":
        return f"{name} is missing."
    if fault["type"] == "tuple_type":
        problem = "it takes a list, written [...], or with [[double brackets]] if it is of tables"
    return f"{name} is wrong: {problem.removesuffix('.')}."


def suggestion(word: str, known: Iterable[str]) -> str:
    """Return a sentence that offers the nearest known word, or "" if none is near."""
    return "".join(f" Did you mean {near}?" for near in get_close_matches(word.lower(), list(known), n=1))


def _advice(model: type[BaseModel], path: Sequence[str | int], outer: Collection[str]) -> str:
    """Suggest what an unknown name should be, from among the names of the table that it is in."""
    *tables, name = map(str, path)
    if name in outer:  # a line added at the end of the file falls into its last table
        return " If it is Sayso's own, move it above the first [table]."
    for table in tables:
        if field := model.model_fields.get(table):
            model = next(_models_in(field.annotation), model)
    known = [it for it in model.model_fields if it != "home"]
    return suggestion(name.lower().removeprefix("sayso_"), known) or f" The settings there are {', '.join(known)}."


def _models_in(annotation: object) -> Iterator[type[BaseModel]]:
    for argument in get_args(annotation):
        yield from _models_in(argument)
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
