"""Context: each field of a request resolves to one value, or to a question. Nothing here guesses silently."""

from sayso.scaffold.context.places import find_places, resolve_place
from sayso.scaffold.context.request import Context, merge, resolve
from sayso.scaffold.context.scene import Scene
from sayso.scaffold.context.times import in_time_to_arrive

__all__ = ["Context", "Scene", "find_places", "in_time_to_arrive", "merge", "resolve", "resolve_place"]
