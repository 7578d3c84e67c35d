"""A surface maps each subject to its parts. `2:name!` is a parameter that comes second, and must be given."""

from typing import get_args

from pydantic import BaseModel


def parameter(name, *, required=False, place=None):
    return f"{place}:" * bool(place) + name + "!" * required


def breaks(promised, present):
    """Whatever would fail a caller who kept to what was promised."""
    for subject, parts in promised.items():
        if subject not in present:
            yield f"{subject} is gone"
            continue
        offered = {form for part in present[subject] for form in (part.rstrip("!"), _name(part))}
        yield from (f"{subject} has lost {part}" for part in parts if part.rstrip("!") not in offered)
        yield from (f"{subject} now requires {name}" for name in sorted(_required(present[subject]) - _required(parts)))


def as_text(surface):
    return "".join(f"{subject} = {' '.join(parts)}".rstrip() + "\n" for subject, parts in surface.items())


def from_text(text):
    lines = (line.partition(" =") for line in text.splitlines() if not line.startswith("#"))
    return {subject: parts.split() for subject, _, parts in lines}


def paths_in(model, *, apart, in_json=False):
    """A model's fields, and theirs, as in `price.total`. The models named in `apart` are subjects of their own."""
    for name, field in model.model_fields.items():
        yield (name := field.alias or name if in_json else name)
        for inner in models_in(field.annotation):
            if inner.__name__ not in apart:
                yield from (f"{name}.{path}" for path in paths_in(inner, apart=apart, in_json=in_json))


def models_in(annotation):
    for argument in get_args(annotation):
        yield from models_in(argument)
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation


def keys_in(data):
    """As `paths_in`, for JSON."""
    if isinstance(data, list):
        return {path for item in data for path in keys_in(item)}
    if isinstance(data, dict):
        return {*data, *(f"{key}.{path}" for key, value in data.items() for path in keys_in(value))}
    return set()


def _name(part):
    return part.rstrip("!").rpartition(":")[2]


def _required(parts):
    return {_name(part) for part in parts if part.endswith("!")}
