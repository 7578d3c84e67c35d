"""A write to an outside tool as a request, once its arguments are known to fit the tool and a card."""

import json
from collections.abc import Mapping

from pydantic import JsonValue

from sayso.core.outside import ARGUMENTS, TOOL, OutsideTool
from sayso.core.request import Given
from sayso.core.text import cut, storable_data
from sayso.scaffold.render.outside import MOST_SHOWN_CHARACTERS, MOST_SHOWN_VALUES, as_terms, fit_a_card, size_of
from sayso.scaffold.unit_of_work import ActionError

_MOST_READ_CHARACTERS = 20_000
_DEEPEST = 16


def check_arguments(tool: OutsideTool, arguments: Mapping[str, JsonValue]) -> None:
    """Raise `ActionError` unless the arguments fit the tool's schema. This may be slow, so run it in a thread."""
    from jsonschema import Draft202012Validator, exceptions, validators  # slow to load, and few ever need it
    from referencing import Registry

    try:
        text = json.dumps(arguments, allow_nan=False, ensure_ascii=False)
    except ValueError:
        raise ActionError("The arguments hold a number that is not finite. Nothing was done.") from None
    if len(text) > _MOST_READ_CHARACTERS or storable_data(arguments, _DEEPEST) != arguments:
        raise ActionError("The arguments are too large, too deeply nested, or not valid Unicode. Nothing was done.")
    try:
        validator = validators.validator_for(tool.parameters, Draft202012Validator)
        # With an empty registry, a reference to an address is never fetched.
        fault = exceptions.best_match(validator(tool.parameters, registry=Registry()).iter_errors(arguments))
    except Exception:  # a stranger's schema can fail in any way
        raise ActionError(f"{tool.name} cannot be used, since its own schema is faulty.") from None
    if fault:
        schema = cut(json.dumps(tool.parameters, ensure_ascii=False), 3000)
        raise ActionError(f"{fault.json_path}: {cut(fault.message, 300)}. Nothing was done. It takes: {schema}")


def as_request(tool: OutsideTool, arguments: Mapping[str, JsonValue]) -> dict[str, Given]:
    """Return the fields of a write. One that is too large for a card is refused, since a card is never cut."""
    terms = as_terms(arguments)
    if not fit_a_card(terms):
        size = size_of(terms)
        raise ActionError(
            f"These arguments are too large for the user to check: {size:,} characters in {len(terms)} values, where a"
            f" card shows at most {MOST_SHOWN_CHARACTERS:,} in {MOST_SHOWN_VALUES}. Nothing was done."
        )
    return {TOOL.name: Given(words=tool.name), ARGUMENTS.name: Given(words=json.dumps(arguments, ensure_ascii=False))}
