import pytest

from sayso.sandbox import store
from tests.sandbox.lyft_client import CALLBACK, HERE, Lyft, error


async def test_the_secret_that_would_book_a_real_ride_is_refused(lyft):
    assert error(await lyft.token("client_credentials", ("sandbox", "sandbox-secret"))) == (401, "invalid_client")


async def test_the_apps_own_token_can_only_estimate(lyft):
    lyft.use(await lyft.token("client_credentials", scope="public"))
    assert await lyft.cost()
    assert error(await lyft.create()) == error(await lyft.history()) == (403, "insufficient_scope")
    assert error(await lyft.token("client_credentials", scope="rides.request")) == (400, "invalid_scope")


async def test_consent_returns_to_the_caller_with_its_state(lyft):
    answer = await lyft.authorize(redirect_uri=f"{CALLBACK}?to=lyft")
    assert answer.status_code == 302
    assert answer.headers["location"].startswith(f"{CALLBACK}?to=lyft&code=")
    assert answer.headers["location"].endswith("&state=a+b")


async def test_a_code_works_once_and_for_ten_minutes(lyft, clock):
    used, kept = await lyft.code(), await lyft.code()
    clock.advance(seconds=599)
    assert (await lyft.token("authorization_code", code=used)).status_code == 200
    assert error(await lyft.token("authorization_code", code=used)) == (400, "invalid_grant")
    clock.advance(seconds=1)
    assert error(await lyft.token("authorization_code", code=kept)) == (400, "invalid_grant")


async def test_a_token_lasts_an_hour_and_only_offline_access_renews_it(lyft, clock):
    ride = await lyft.book()
    clock.advance(hours=1)
    assert error(await lyft.history()) == (401, "invalid_token")
    assert await lyft.use(await lyft.refresh()).listed() == [ride]
    assert "refresh_token" not in (await lyft.link(scope="rides.read")).tokens


async def test_a_rider_sees_only_their_own_rides(lyft):
    ride, again = await lyft.book(), await Lyft(lyft.app, "ada").link()
    assert await again.listed() == [ride]
    for scope in ("bob", None, None):
        other = await Lyft(lyft.app, scope).link()
        assert await other.listed() == []
        assert error(await other.get(f"rides/{ride}")) == error(await other.cancel(ride)) == (404, "not_found")
        await other.book()


async def test_erasing_a_rider_removes_their_link_and_their_rides(start, tmp_path):
    lyft = await Lyft((await start(tmp_path / "state.db")).app, "ada").link()
    await lyft.book()
    store.erase(tmp_path / "state.db", "ada")
    assert error(await lyft.refresh()) == (400, "invalid_grant")
    assert await (await lyft.link()).listed() == []


async def test_a_ride_runs_its_course_and_costs_within_a_range_dearer_than_uber(lyft, uber, clock):
    cost = await lyft.cost()
    ride, seen = await lyft.book(cost_token=cost["cost_token"]), []
    for seconds in (0, 4, 10, 21, 20, 60):
        clock.advance(seconds=seconds)
        view = await lyft.ride(ride)
        seen.append((view["status"], view["origin"].get("eta_seconds")))
    assert seen == [
        ("pending", None),
        ("accepted", 31),
        ("accepted", 21),
        ("arrived", 0),
        ("pickedUp", None),
        ("droppedOff", None),
    ]
    assert view["price"]["amount"] == await lyft.charged(ride)
    least, most = cost["estimated_cost_cents_min"], cost["estimated_cost_cents_max"]
    assert await uber.price() * 100 < least < view["price"]["amount"] < most


async def test_ride_types_say_how_many_they_seat(lyft):
    (plus,) = (await lyft.get("ridetypes", ride_type="lyft_plus", **HERE)).json()["ride_types"]
    assert plus["seats"] == 6


@pytest.mark.parametrize("change", [{"pickup_time": 1}, {"cost_token": None}, {"ride_type": "bus"}, {"origin": {}}])
async def test_an_order_outside_the_specification_is_refused(lyft, change):
    assert error(await lyft.create(**change)) == (400, "bad_parameter")


@pytest.mark.parametrize("change", [{"start_time": "1799161200"}, {"start_time": "2027-01-01T00:00"}, {"limit": 51}])
async def test_a_listing_outside_the_specification_is_refused(lyft, change):
    assert error(await lyft.history(**change)) == (400, "bad_parameter")


async def test_history_is_newest_first_within_the_times_asked(lyft, clock):
    first = await lyft.book()
    clock.advance(minutes=10)
    second, between = await lyft.book(), "2027-01-05T15:05:00+00:00"
    assert await lyft.listed() == [second, first]
    assert await lyft.listed(start_time=between) == await lyft.listed(limit=1) == [second]
    assert await lyft.listed(end_time=between) == [first]


async def test_a_live_ride_blocks_another_even_before_it_is_listed(lyft, uber):
    await uber.arm("list-lag")
    ride = await lyft.book()
    assert await lyft.listed() == []
    assert error(await lyft.create()) == (409, "user_already_in_ride")
    await lyft.cancel(ride)
    assert await lyft.book() != ride


async def test_prime_time_must_be_accepted_with_a_token(lyft, uber, clock):
    before = await lyft.cost()
    await uber.arm("surge")
    assert error(await lyft.create()) == (400, "primetime_confirmation_required")
    asked = (await lyft.create(cost_token=before["cost_token"])).json()
    assert (asked["primetime_percentage"], asked["token_duration"]) == ("60%", "120")
    ride = await lyft.book(cost_token=asked["cost_token"])
    clock.advance(minutes=2)
    assert await lyft.charged(ride) > before["estimated_cost_cents_max"]


async def test_a_cost_token_is_for_one_ride_type_and_two_minutes(lyft, clock):
    token, stale = (await lyft.cost())["cost_token"], (400, "invalid_primetime_confirmation")
    assert error(await lyft.create(cost_token=token, ride_type="lyft_lux")) == stale
    clock.advance(minutes=2)
    assert error(await lyft.create(cost_token=token)) == stale


async def test_a_free_cancellation_takes_effect_at_the_first_call(lyft):
    ride = await lyft.book()
    assert "cancellation_price" not in await lyft.ride(ride)
    assert [(await lyft.cancel(ride)).status_code for _ in range(2)] == [204, 409]
    assert ((await lyft.ride(ride))["canceled_by"], await lyft.charged(ride)) == ("passenger", 0)


async def test_a_cancellation_fee_must_be_accepted_with_a_fresh_token(lyft, uber, clock):
    await uber.arm("late-driver")
    ride = await lyft.book()
    clock.advance(minutes=3)
    asked = await lyft.cancel(ride)
    assert error(asked) == (400, "cancel_confirmation_required")
    clock.advance(minutes=1)
    for token in (asked.json()["token"], "made-up"):
        assert error(await lyft.cancel(ride, token)) == (400, "invalid_cancel_confirmation")
    fee = (await lyft.ride(ride))["cancellation_price"]
    assert (await lyft.cancel(ride, fee["token"])).status_code == 204
    assert await lyft.charged(ride) == fee["amount"] == 500
    done = [write for write in await uber.ledger() if write["took_effect"]]
    assert [(write["provider"], write["operation"]) for write in done] == [("lyft", "create"), ("lyft", "cancel")]
    assert done[1]["amount"] == "5.00"


@pytest.mark.parametrize(
    ("name", "refusal"),
    [
        ("no-cars", (409, "no_drivers_available")),
        ("declined-payment", (403, "user_payment_required")),
        ("fare-expired", (400, "invalid_primetime_confirmation")),
    ],
)
async def test_a_refusing_fault_speaks_in_lyfts_words(lyft, uber, name, refusal):
    await uber.arm(name)
    assert error(await lyft.create(cost_token=(await lyft.cost())["cost_token"])) == refusal
    assert await lyft.listed() == []


async def test_a_revoked_link_stays_dead_until_the_rider_links_again(lyft, uber):
    ride, bob = await lyft.book(), await Lyft(lyft.app, "bob").link()
    await uber.scoped("ada").arm("revoked-link")
    assert await bob.listed() == []
    assert error(await lyft.history()) == (401, "invalid_token")
    assert error(await lyft.refresh()) == (400, "invalid_grant")
    assert await (await lyft.link()).listed() == [ride]


async def test_a_new_link_outlives_a_revocation_armed_before_it(lyft, uber):
    await uber.arm("revoked-link")
    again = await Lyft(lyft.app, "ada").link()
    assert await again.listed() == []
    assert error(await lyft.refresh()) == (400, "invalid_grant")
