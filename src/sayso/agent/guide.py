"""How to use the `find_` tools, said once for all of them.

Our own prompt holds this as one block, since in each tool it would cost tokens for every domain. An MCP host may cut or
ignore a server's instructions, so there each argument carries its own part.
"""

from dataclasses import replace
from typing import Any

from sayso.agent.reasoner import Tool
from sayso.resolve.people import PASSPORT_EXAMPLE

FINDING = "It asks for what is missing, shows a card or list, and books nothing."
GIVING = (
    "Give only what they said or plainly meant: defaults and memory fill the rest."
    " `words` is always an exact quote of theirs, in their language."
)

BY_TYPE = {
    "time": (
        '{"value": local ISO, "words": all their words for it, unless those name several}. It is on the'
        ' place\'s clock: "2027-01-15T12:00", a date, "START/END", "DATE/DATE 09:00-12:00" for those hours each day, or'
        ' "now". To move a `step` by an amount from what is booked, it is "+1d" or "-30m".'
    ),
    "place": (
        'their name for it ("home", "the airport"), its address as given, or IATA code. For a flat, a note, or a'
        ' place you worked out: {"address", "unit": "Apt 4B", "words"}. To name an address: "home: 12 Elm Street".'
    ),
    "airport": '{"code": IATA, of an airport or city, "words"}. If in doubt, only their words.',
    "person": (
        "the parts they gave, the name split by you, in their spelling. Never guess a title or gender"
        ' from a name. `who` is "me", or what they call someone: "mum". Parts add to what is known:'
        " `who` or a known name is enough. A sole name is both parts."
        f' `born` is ISO. `passport`: "{PASSPORT_EXAMPLE}".'
    ),
}
_TYPE_BY_KEY = {"value": "time", "address": "place", "code": "airport", "given_name": "person"}
LINKS = (
    'A time or place can follow another step, named by id or domain: "@STEP.start", .end, .origin or .destination (a'
    ' one-place step\'s place), or .return_start and so on, adding "-2h", "+2d" or "at 8pm". Use it, with a'
    " margin, for what depends on that booking, like check-in on arrival. They then move together."
)

BY_ARGUMENT = {
    "then": (
        "propose (default) to get it booked; cheapest for that one's card; list to let them pick; quote for prices"
        " only; inspect to read the options yourself, to compare days, answer a question or `propose` the one that"
        " fits a detail with no field. Inspecting leaves no plan, and with no changes leaves a card open;"
        " watch to tell them when it is free or within `max_price`, or, with a booked `step`, earlier."
    ),
    "step": (
        "answer or change that step, booked or not, giving only those fields. Sayso rebooks if it must."
        ' "quote" books what was last only priced.'
    ),
    "max_price": 'their all-in budget: "600 USD".',
    "repeat": (
        'an RFC 5545 rule, "FREQ=WEEKLY;BYDAY=MO,FR", with any end, or EXDATE days. Give the first time, or a booked'
        " `step` to repeat. To change a watch or repeat from now on, its id is the `step`."
    ),
    "clear": 'its fields to empty, or "rules" if they set their preferences aside this once.',
    "plan": (
        'one trip is one plan: call for each part in order, the later ones with "same" or its id. A separate'
        " want is its own plan."
    ),
    "*_means": 'departure for "at 7", arrival for "by 7". Omit for "for 7".',
    "provider": "only if they name one.",
    "note": "a request to pass on, in the provider's language.",
    "booked_for": "with `cost`, for a `step` left to them to book.",
}


def how_to_find() -> str:
    types = (f"- {'An' if name[0] == 'a' else 'A'} {name}: {text}" for name, text in BY_TYPE.items())
    arguments = (f"- `{name}`: {text}" for name, text in BY_ARGUMENT.items())
    return "\n".join(("## find_*", FINDING, f"- {GIVING}", *types, f"- {LINKS}", *arguments))


def explained(tool: Tool) -> Tool:
    """Return a tool that needs no instructions beside it."""
    properties = {name: _explained(tool, name, schema) for name, schema in tool.parameters["properties"].items()}
    description = " ".join((tool.description, FINDING, GIVING, LINKS)) if _finds(tool) else tool.description
    return replace(tool, description=description, parameters=tool.parameters | {"properties": properties})


def _explained(tool: Tool, name: str, schema: dict[str, Any]) -> dict[str, Any]:
    typed = schema.get("items", schema).get("anyOf", [{}])[-1].get("properties", {})
    shared = next((BY_TYPE[kind] for key, kind in _TYPE_BY_KEY.items() if key in typed), None)
    if _finds(tool):
        shared = shared or BY_ARGUMENT.get("*_means" if name.endswith("_means") else name)
    description = " ".join(filter(None, (schema.get("description"), shared and shared[0].upper() + shared[1:])))
    return schema | {"description": description} if description else schema


def _finds(tool: Tool) -> bool:
    return tool.name.startswith("find_")
