import httpx2

CLIENT = ("sandbox", "SANDBOX-sandbox-secret")
CALLBACK = "http://localhost/linked"
JOURNEY = {"start_lat": 40.7549, "start_lng": -73.9840, "end_lat": 40.6398, "end_lng": -73.7789}
HERE = {"lat": 40.7549, "lng": -73.9840}
ORDER = {"ride_type": "lyft", "origin": HERE | {"address": "Midtown"}, "destination": {"lat": 40.6398, "lng": -73.7789}}


def error(response):
    return response.status_code, response.json()["error"]


class Lyft:
    """A rider who asks for a standard Lyft from Midtown to JFK, and keeps every answer."""

    def __init__(self, app, scope=None):
        self.app = app
        self.answers = []
        self.http = httpx2.AsyncClient(
            transport=httpx2.ASGITransport(app),
            base_url="http://sandbox/lyft",
            headers={"x-sandbox-scope": scope} if scope else {},
            event_hooks={"response": [self._keep]},
        )

    async def _keep(self, response):
        self.answers.append(response)

    async def authorize(self, **changes):
        query = {"client_id": "sandbox", "response_type": "code", "state": "a b", "redirect_uri": CALLBACK}
        query["scope"] = "rides.request rides.read offline"
        return await self.http.get("/oauth/authorize", params=query | changes)

    async def code(self, **changes):
        return httpx2.URL((await self.authorize(**changes)).headers["location"]).params["code"]

    async def token(self, grant_type, client=CLIENT, **fields):
        return await self.http.post("/oauth/token", auth=client, json={"grant_type": grant_type, **fields})

    def use(self, answer):
        self.tokens = answer.raise_for_status().json()
        self.http.headers["authorization"] = f"Bearer {self.tokens['access_token']}"
        return self

    async def link(self, **changes):
        return self.use(await self.token("authorization_code", code=await self.code(**changes)))

    async def refresh(self):
        return await self.token("refresh_token", refresh_token=self.tokens["refresh_token"])

    async def get(self, path, **params):
        return await self.http.get(f"/v1/{path}", params=params)

    async def cost(self):
        return (await self.get("cost", **JOURNEY)).raise_for_status().json()["cost_estimates"][0]

    async def create(self, **changes):
        return await self.http.post("/v1/rides", json=ORDER | changes)

    async def book(self, **changes):
        return (await self.create(**changes)).raise_for_status().json()["ride_id"]

    async def ride(self, ride):
        return (await self.get(f"rides/{ride}")).raise_for_status().json()

    async def history(self, **params):
        return await self.get("rides", **{"start_time": "2027-01-01T00:00:00Z"} | params)

    async def listed(self, **params):
        return [ride["ride_id"] for ride in (await self.history(**params)).json()["ride_history"]]

    async def cancel(self, ride, token=None):
        return await self.http.post(f"/v1/rides/{ride}/cancel", json=token and {"cancel_confirmation_token": token})

    async def charged(self, ride):
        return (await self.get(f"rides/{ride}/receipt")).json()["price"]["amount"]
