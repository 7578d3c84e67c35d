"""A seller's team, and which of them the user's words mean."""

from sayso.domains.service import STAFF
from sayso.kit import Failure, Refusal
from sayso.providers.shared.names import words_in
from sayso.providers.square import api
from sayso.providers.square.account import Seller, SquareCall

_MOST_NAMED = 8


async def wanted(call: SquareCall, seller: Seller) -> dict[str, str]:
    """Return the names of those who fit the request, by id. If it names nobody, anyone will do, and this is empty."""
    if not (name := call.values.get(STAFF)):
        return {}
    asked = {"bookable_only": "true", "location_id": seller.location_id}
    path, listed = "/bookings/team-member-booking-profiles", "team_member_booking_profiles"
    profiles = await api.read_all(call, seller, "GET", path, asked, listed)
    team = {it["team_member_id"]: it["display_name"] for it in profiles if it.get("display_name")}
    if fitting := {key: theirs for key, theirs in team.items() if words_in(name) <= words_in(theirs)}:
        return fitting
    others = ", ".join([*team.values()][:_MOST_NAMED]) or "nobody by name"
    raise Refusal(Failure.UNAVAILABLE, f'nobody called "{name}" can be booked at {seller.name}, which lists {others}')
