"""The example plug-in, and ways to vary it."""

import runpy
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "dog-grooming"

example = SimpleNamespace(**runpy.run_path(str(EXAMPLE / "sayso_dog_grooming" / "__init__.py")))
KEY = example.SUDS.sandbox("").api_key.get_secret_value()


def suds(**changes):
    return replace(example.SUDS, **changes)


def booking_with(**functions):
    return suds(mutations={"book": replace(example.BOOK, **functions)})


def domain_with(**changes):
    return suds(domain=replace(example.GROOMING, **changes))
