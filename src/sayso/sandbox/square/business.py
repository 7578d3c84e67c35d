"""What a seller says about themselves: location, services and policy."""

from starlette.responses import JSONResponse, Response

from sayso.sandbox.calls import Call, Strict
from sayso.sandbox.documents import Json
from sayso.sandbox.square.answers import page
from sayso.sandbox.square.auth import enter
from sayso.sandbox.square.sellers import CANCELLATION_WINDOW_SECONDS, CATALOG_VERSION, LEAD_SECONDS, Seller, Service
from sayso.sandbox.square.shapes import CatalogSearch, TeamListing


def locations(call: Call) -> Response:
    seller = enter(call)
    call.query(Strict)
    location = {
        "id": seller.location_id,
        "merchant_id": seller.id,
        "name": seller.name,
        "business_name": seller.name,
        "status": "ACTIVE",
        "address": {
            "address_line_1": seller.street,
            "locality": "New York",
            "administrative_district_level_1": "NY",
            "postal_code": seller.postal_code,
            "country": "US",
        },
        "timezone": seller.hours.zone.key,
        "phone_number": seller.phone,
        "country": "US",
        "currency": "USD",
    }
    return JSONResponse({"locations": [location]})


def search_catalog(call: Call) -> Response:
    seller, asked = enter(call), call.json(CatalogSearch)
    wants_services = not asked.product_types or "APPOINTMENTS_SERVICE" in asked.product_types
    wants_here = not asked.enabled_location_ids or seller.location_id in asked.enabled_location_ids
    found = [_item(seller, it) for it in seller.services if asked.text_filter.lower() in it.name.lower()]
    return page("items", found if wants_services and wants_here else [], asked)


def team(call: Call) -> Response:
    seller, asked = enter(call), call.query(TeamListing)
    members = seller.team if asked.location_id in (None, seller.location_id) else {}
    profiles: list[Json] = [
        {"team_member_id": id, "display_name": name, "is_bookable": True} for id, name in members.items()
    ]
    return page("team_member_booking_profiles", profiles, asked)


def profile(call: Call) -> Response:
    seller = enter(call)
    call.query(Strict)
    settings: Json = {
        "location_types": [seller.location_type],
        "alignment_time": "HOURLY" if seller.hours.step_minutes == 60 else "HALF_HOURLY",
        "min_booking_lead_time_seconds": LEAD_SECONDS,
        "multiple_service_booking_enabled": False,
    }
    if fee := seller.cancellation_fee_minor:
        settings |= {
            "cancellation_window_seconds": CANCELLATION_WINDOW_SECONDS,
            "cancellation_fee_money": _money(fee),
            "cancellation_policy": "CANCELLATION_TREATED_AS_NO_SHOW",
            "cancellation_policy_text": f"Missing a visit, or cancelling in the last 24 hours, costs ${fee // 100}.",
        }
    described = {
        "seller_id": seller.id,
        "booking_enabled": True,
        "booking_policy": "ACCEPT_ALL" if seller.accepts_at_once else "REQUIRES_ACCEPTANCE",
        "allow_user_cancel": True,
        "customer_timezone_choice": "BUSINESS_LOCATION_TIMEZONE",
        "business_appointment_settings": settings,
        "support_seller_level_writes": False,
    }
    return JSONResponse({"business_booking_profile": described})


def _item(seller: Seller, service: Service) -> Json:
    item_id = f"ITEM_{service.id}"
    terms: Json = {
        "item_id": item_id,
        "name": "Regular",
        "pricing_type": "VARIABLE_PRICING",
        "service_duration": service.minutes * 60_000,
        "available_for_booking": True,
        "team_member_ids": list(seller.team),
    }
    if service.price_minor is not None:
        terms |= {"pricing_type": "FIXED_PRICING", "price_money": _money(service.price_minor)}
    common = {"version": CATALOG_VERSION, "is_deleted": False, "present_at_all_locations": True}
    variation = {"type": "ITEM_VARIATION", "id": service.id, **common, "item_variation_data": terms}
    data = {"name": service.name, "product_type": "APPOINTMENTS_SERVICE", "variations": [variation]}
    return {"type": "ITEM", "id": item_id, **common, "item_data": data}


def _money(amount_minor: int) -> Json:
    return {"amount": amount_minor, "currency": "USD"}
