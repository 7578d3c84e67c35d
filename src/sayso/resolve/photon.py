"""A client for the Photon geocoder."""

from dataclasses import dataclass
from typing import Any

from sayso.kit import Failure, Http, Place, ProviderError, Request
from sayso.resolve.places import zone_at

_PLACES_ASKED_FOR, _MOST_PLACES = 5, 50
_AREAS = frozenset({"street", "locality", "district", "city", "county", "state", "country"})
_AREA_KEYS = frozenset({"place", "highway", "boundary"})


@dataclass(frozen=True)
class Photon:
    url: str
    invents: bool = False
    """It is the sandbox's."""

    async def search(self, http: Http, words: str, near: Place | None) -> list[Place]:
        """Best first."""
        query = {"q": words, "limit": str(_PLACES_ASKED_FOR)}
        if near:
            # A kilometre is close enough for a bias, and tells the geocoder less.
            query |= {"lat": f"{near.latitude:.2f}", "lon": f"{near.longitude:.2f}"}
        # Otherwise names come in the local language. A server refuses a `lang` that it lacks, but not this header.
        headers = {"Accept-Language": "en"}
        response = await http.read(Request("GET", f"{self.url}/api", headers=headers, query=query))
        if not response.ok:
            raise ProviderError(Failure.OUTAGE, detail=f"it answered HTTP {response.status}")
        try:
            places = [self._place(feature) for feature in response.json()["features"][:_MOST_PLACES]]
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise ProviderError(Failure.UNREADABLE, "its answer could not be read") from error
        return [place for place in places if place.address]  # nobody can check a blank on a card

    def _place(self, feature: dict[str, Any]) -> Place:
        longitude, latitude = feature["geometry"]["coordinates"][:2]
        parts = feature["properties"]
        street = " ".join(filter(None, (parts.get("housenumber"), parts.get("street"))))
        lines = (parts.get("name"), street, parts.get("city"), parts.get("state"), parts.get("postcode"))
        # The type may be missing, or be as vague as "other", as for a postcode.
        area = parts.get("type") in _AREAS or (parts.get("type") != "house" and parts.get("osm_key") in _AREA_KEYS)
        return Place(
            address=", ".join(dict.fromkeys(filter(None, lines))),
            latitude=latitude,
            longitude=longitude,
            zone=zone_at(latitude, longitude),
            country=parts.get("countrycode"),
            exact=bool(parts.get("housenumber")) or not area,
            invented=self.invents,
        )
