"""What a seller does, and which of it the user's words mean."""

import re
from dataclasses import dataclass
from datetime import timedelta

from sayso.kit import Failure, Price, Refusal
from sayso.providers.square import api
from sayso.providers.square.account import Seller, SquareCall
from sayso.providers.square.api import Json

_MOST_NAMED = 8


@dataclass(frozen=True)
class Service:
    id: str
    name: str
    price: Price | None


async def services(call: SquareCall, seller: Seller) -> list[Service]:
    asked = {"product_types": ["APPOINTMENTS_SERVICE"], "enabled_location_ids": [seller.location_id]}
    found = []
    for item in await api.read_all(call, seller, "POST", "/catalog/search-catalog-items", asked, "items"):
        name, variations = item["item_data"]["name"], item["item_data"].get("variations") or ()
        for variation in variations:
            terms = variation["item_variation_data"]
            if terms.get("available_for_booking"):
                title = f"{name} ({terms['name']})" if len(variations) > 1 and terms.get("name") else name
                found.append(Service(variation["id"], title[:100], _price(seller, terms)))
    return found


def meant(listed: list[Service], seller: Seller, job: str) -> list[Service]:
    """Those that the words name. A trade, such as "plumber", names none, and so means all that its seller does."""
    wanted = _words(job)
    found = (
        [it for it in listed if _words(it.name) == wanted]
        or [it for it in listed if wanted <= _words(it.name)]
        or [it for it in listed if _words(it.name) <= wanted]
        or (listed if wanted in map(_words, seller.kinds) else [])
    )
    if not found:
        others = ", ".join(it.name for it in listed[:_MOST_NAMED])
        raise Refusal(
            Failure.UNAVAILABLE, f'"{job}" is not on the list at {seller.name}, which has {others or "nothing"}'
        )
    return found


def length_of(visit: Json) -> timedelta:
    """Of a free time or a booking."""
    parts = visit["appointment_segments"]
    return timedelta(minutes=sum(it["duration_minutes"] + (it.get("intermission_minutes") or 0) for it in parts))


def _price(seller: Seller, terms: Json) -> Price | None:
    for override in terms.get("location_overrides") or ():
        if override.get("location_id") == seller.location_id:
            terms = terms | {name: value for name, value in override.items() if value}
    fixed = terms.get("pricing_type") == "FIXED_PRICING" and terms.get("price_money")
    return Price.exactly(api.money(terms["price_money"])) if fixed else None


def _words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"\w+", text.casefold())} - {"", "a", "an", "the", "my"}
