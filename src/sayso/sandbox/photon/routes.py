"""Photon's parameters and its GeoJSON."""

from typing import Annotated, Any, Literal

from pydantic import Field
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from sayso.sandbox.calls import Call, Refusal, Strict, invalid
from sayso.sandbox.gateway import Provider, read
from sayso.sandbox.geo import Point
from sayso.sandbox.photon import places
from sayso.sandbox.photon.places import Place
from sayso.sandbox.photon.search import search

Latitude = Annotated[float, Field(ge=-90, le=90)]
Longitude = Annotated[float, Field(ge=-180, le=180)]


class Search(Strict):
    q: str = Field(pattern=r"\S", max_length=500)
    lat: Latitude | None = None
    lon: Longitude | None = None
    limit: int = Field(15, ge=1)
    lang: Literal["default", "en", "de", "fr"] = "default"


def forward(call: Call) -> Response:
    asked = call.query(Search)
    if (asked.lat is None) != (asked.lon is None):
        raise invalid("lat and lon must be given together.")
    bias = None if asked.lat is None or asked.lon is None else Point(asked.lat, asked.lon)
    return _collection(search(asked.q, bias)[: asked.limit])


def _collection(found: list[Place]) -> Response:
    return JSONResponse({"type": "FeatureCollection", "features": [_feature(place) for place in found]})


def _feature(place: Place) -> dict[str, Any]:
    osm_key, osm_value = place.tag.split(":")
    is_city = place.type == "city"
    properties = {
        "name": place.name,
        "housenumber": place.housenumber,
        "street": place.street,
        "city": None if is_city else place.city.names[0],
        "postcode": None if is_city else place.city.postcode,
        "state": place.city.state,
        "country": place.city.country,
        "countrycode": place.city.countrycode,
        "type": place.type,
        "osm_key": osm_key,
        "osm_value": osm_value,
        "osm_type": "W" if place.type == "street" else "N",
        "osm_id": places.digest(repr(place.point)),
    }
    return {
        "type": "Feature",
        "geometry": {"type": "Point", "coordinates": [place.point.lon, place.point.lat]},
        "properties": {name: value for name, value in properties.items() if value is not None},
    }


def _envelope(refusal: Refusal) -> Response:
    return JSONResponse({"message": refusal.message}, refusal.status)


# The geocoder stays up through an outage, so that a request gets as far as the provider that is down.
PHOTON = Provider("photon", _envelope, can_go_down=False)

ROUTES = [Route("/api", read(PHOTON, forward), methods=["GET"])]
