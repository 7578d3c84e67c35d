"""Says what this installation cannot do, and tells the operator how to add it."""

import re
from collections.abc import Iterable, Iterator, Sequence

from sayso.kit import ChoiceField, Domain, PlaceField
from sayso.scaffold.deps import Deps
from sayso.scaffold.render.text import listed, with_article


def named_in(deps: Deps, texts: Sequence[str], *, to_the_operator: bool) -> str:
    """Say which domains have no provider, of those that every text names by one of their declared words."""
    served = {word for domain in deps.domains.values() for word in _words_for(domain)}
    domains = {adapter.domain.name: adapter.domain for adapter in deps.unserved}
    named = [
        name
        for name, domain in domains.items()
        if all(_is_named(set(_words_for(domain)) - served, text) for text in texts)
    ]
    return no_provider(deps, named, to_the_operator=to_the_operator)


def no_provider(deps: Deps, domains: Iterable[str], *, to_the_operator: bool) -> str:
    if not (names := list(dict.fromkeys(domains))):
        return ""
    lack = f"No provider is set up for {any_of(names)}."
    if not to_the_operator:
        return f"{lack} Whoever runs Sayso can add one."
    offered = [name for name in names if any(it.sign_up and it.domain.name == name for it in deps.unserved)]
    if offered == names:
        return f"{lack} To add one, run sayso init."
    if offered:
        return f"{lack} To add one for {any_of(offered)}, run sayso init. The rest go in sayso.toml, by hand."
    return f"{lack} Add one by hand in sayso.toml, since sayso init offers only what anyone can sign up for."


def every_gap(deps: Deps, *, to_the_operator: bool) -> Iterator[str]:
    if deps.unserved:
        yield no_provider(deps, (adapter.domain.name for adapter in deps.unserved), to_the_operator=to_the_operator)
    if handed_off := [name for name in deps.domains if all(it.adapter.hand_off for it in deps.serving(name))]:
        yield f"For {any_of(handed_off)} I only give you a link or a number, and you book it yourself."
    fields = (field for domain in deps.domains.values() for field in domain.fields)
    if deps.geocoder is None and any(isinstance(field, PlaceField) and not field.airport for field in fields):
        advice = " To add one, run sayso init." if to_the_operator else ""
        yield f"No geocoder is set up, so I know only airports, their towns and places that you share.{advice}"


def _words_for(domain: Domain) -> Iterator[str]:
    yield from (word.casefold() for word in (domain.name.replace("_", " "), *domain.nouns, *domain.examples))
    for field in domain.fields:
        if isinstance(field, ChoiceField) and field.open and field.required:
            yield from (word.casefold() for choice, others in field.choices.items() for word in (choice, *others))


def _is_named(words: set[str], message: str) -> bool:
    return bool(words and re.search(rf"(?<!\w)({'|'.join(map(re.escape, words))})s?(?!\w)", message.casefold()))


def any_of(domains: list[str]) -> str:
    return listed([with_article(name.replace("_", " ")) for name in domains], "or")
