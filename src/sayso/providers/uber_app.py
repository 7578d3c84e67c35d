"""A ride as a link that opens Uber's own app with the trip filled in. It needs no key, and nothing comes back."""

import json
from urllib.parse import urlencode

from sayso.domains.ride import ACCESS, DROPOFF, PASSENGERS, PICKUP, PRODUCT, RIDE, TIME
from sayso.kit import Account, Adapter, Call, Mode, Offer, Offers, Place, SignUp, Term


class UberAppAccount(Account):
    mode: Mode = Mode.LIVE
    client_id: str | None = None


async def hand_off(call: Call[UberAppAccount]) -> Offers:
    values = call.values
    query = {"client_id": call.account.client_id, "pickup": _stop(values[PICKUP]), "drop[0]": _stop(values[DROPOFF])}
    link = f"https://m.uber.com/looking?{urlencode({name: text for name, text in query.items() if text})}"
    when, riders = values[TIME], values[PASSENGERS]
    to_set = (
        when.at and f"{'arrive by' if when.arrive_by else 'pickup on'} {when}",
        riders > 1 and f"{riders} seats",
        values.get(PRODUCT),
        values.get(ACCESS),
    )
    unset = ", ".join(str(wish) for wish in to_set if wish)
    notes = (Term(label="Choose in the app", text=unset),) if unset else ()
    return Offers(
        items=(Offer(key="link", title="Uber's app", price=None, notes=notes, do_it_yourself=f"open {link}"),)
    )


def _stop(place: Place) -> str:
    stop = {"latitude": place.latitude, "longitude": place.longitude, "addressLine1": place.address}
    return json.dumps(stop, separators=(",", ":"))


UBER_APP = Adapter(
    name="uber-app",
    title="Uber's app",
    domain=RIDE,
    account=UberAppAccount,
    hand_off=hand_off,
    sign_up=SignUp(
        about="Rides, as a link that opens the app with the trip filled in. You book there. It needs no key."
    ),
    rank=9,
)
