"""How a provider is named to the user, and how its errors are put."""

import re

from sayso.core.plans import Step
from sayso.core.proposal import Venue
from sayso.core.text import one_line
from sayso.scaffold.deps import Deps


def title_of(deps: Deps, venue: Venue | None) -> str:
    name = venue.provider if venue else "The provider"
    return next((provider.adapter.title for provider in deps.providers if provider.adapter.name == name), name)


def whom(deps: Deps, step: Step) -> str:
    """Name the business, if the step has come to one, or else the provider."""
    return step.seller or title_of(deps, step.venue)


def blame(deps: Deps, venue: Venue | None, words: str, seller: str | None = None) -> str:
    """Turn an error's words into a sentence that names the provider."""
    title, words = seller or title_of(deps, venue), one_line(words).rstrip(".")
    if pronoun := re.match(r"(its?) ", words):
        ending = "'s" if pronoun[1] == "its" else ""
        return f"{title}{ending} {words[pronoun.end() :]}."
    return f"{words}." if words.startswith("I couldn't ") else f"{title}: {words}."
