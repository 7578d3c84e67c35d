"""The steps of a trip, as a model would ask for them."""

from tests.rig import call, ride

TO_FLIGHT = {"pickup": "home", "dropoff": "@flight.origin", "time": "@flight.start -2h", "time_means": "arrival"}
FLIGHT = call("find_flight", then="propose", destination="Chicago", depart="the 18th", stops="non-stop")
HOTEL = call("find_stay", then="propose", plan="same", near="Chicago", check_in="@flight.end", check_out="2 nights")
CAR = ride(**TO_FLIGHT)
DEFERRED_CAR = ride(**TO_FLIGHT, provider="lyft")  # Lyft cannot reserve
AT_SEVEN = ride(dropoff="home", time="7pm", time_means="departure")


def steps(user):
    return list(user.plans[-1].steps.values())


def said(messages):
    return "\n".join(message.text for message in messages)


async def confirm(user, card):
    return await user.press(card.actions[0])
