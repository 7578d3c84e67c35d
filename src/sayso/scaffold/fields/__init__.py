"""Each field of a request resolves to one value, or to a question. Nothing here guesses silently."""

from sayso.scaffold.fields.arrivals import in_time_to_arrive, leaving_now
from sayso.scaffold.fields.context import Context
from sayso.scaffold.fields.origins import Writing, traced
from sayso.scaffold.fields.people import identify, is_oneself, others_named, parts_in
from sayso.scaffold.fields.places import find_places
from sayso.scaffold.fields.resolve import merge, read, resolve_request

__all__ = [
    "Context",
    "Writing",
    "find_places",
    "identify",
    "in_time_to_arrive",
    "is_oneself",
    "leaving_now",
    "merge",
    "others_named",
    "parts_in",
    "read",
    "resolve_request",
    "traced",
]
