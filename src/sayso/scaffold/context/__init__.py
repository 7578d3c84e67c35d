"""Context: each field of a request resolves to one value, or to a question. Nothing here guesses silently."""

from sayso.scaffold.context.places import find_places, resolve_place
from sayso.scaffold.context.request import Context, merge, resolve
from sayso.scaffold.context.scene import Scene

__all__ = ["Context", "Scene", "find_places", "merge", "resolve", "resolve_place"]
