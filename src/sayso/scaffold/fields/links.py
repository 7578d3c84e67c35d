"""A web address, as given or by the name under which the user has saved it. Nothing here fetches one."""

from sayso.core.request import Given, Source
from sayso.kit import LinkField
from sayso.resolve.links import links_in
from sayso.resolve.places import nickname_key
from sayso.scaffold.fields.context import Context
from sayso.scaffold.fields.reading import Reading, asking, missing, settled
from sayso.scaffold.render.questions import Doubt, quoted


def resolve_link(field: LinkField, given: Given, context: Context) -> Reading:
    if given.value:
        return settled(given, given.value)
    if not given.words:
        return missing(field, given)
    saved = context.profile.links
    if (address := saved.get(nickname_key(given.words), given.words)) in saved.values():
        return settled(given, address, Source.SAVED)
    if len(found := links_in(given.words)) == 1:
        return settled(given, found[0].address)
    return asking(field, given, Doubt.UNKNOWN_LINK, quoted(given.words))
