"""Context: each field of a request resolves to one value, or to a question. Nothing here guesses silently."""

from sayso.scaffold.context.details import is_oneself
from sayso.scaffold.context.places import find_places
from sayso.scaffold.context.request import Context, merge, read, resolve
from sayso.scaffold.context.scene import Scene
from sayso.scaffold.context.times import in_time_to_arrive, leaving_now

__all__ = [
    "Context",
    "Scene",
    "find_places",
    "in_time_to_arrive",
    "is_oneself",
    "leaving_now",
    "merge",
    "read",
    "resolve",
]
