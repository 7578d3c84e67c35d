"""Clients of the clinic, Square and Wix stand-ins. Each books the first free time unless told otherwise."""

import uuid

GUEST = {"firstName": "Ada", "phone": "+12025550143"}
PATIENT = {"resourceType": "Patient", "name": [{"family": "Sample", "given": ["Ada"]}], "birthDate": "1990-04-01"}
FHIR_JSON = {"content-type": "application/fhir+json"}
RESERVATIONS = "/wix/table-reservations/reservations/v1"
LOCATIONS = "/wix/table-reservations/reservation-locations/v1/reservation-locations"


def found(response):
    return [entry["resource"] for entry in response.raise_for_status().json().get("entry", [])]


def version_of(resource):
    return f'W/"{resource["meta"]["versionId"]}"'


def appointment(slot, patient="Patient/ada"):
    return {
        "resourceType": "Appointment",
        "status": "booked",
        "identifier": [{"system": "urn:attempt", "value": "one"}],
        "slot": [{"reference": f"Slot/{slot['id']}"}],
        "start": slot["start"],
        "end": slot["end"],
        "participant": [{"actor": {"reference": patient}, "status": "accepted"}],
    }


class Clinic:
    def __init__(self, caller, name):
        headers = {"authorization": "Bearer sandbox-token", "prefer": "return=representation"}
        self.http = caller.with_headers(headers | FHIR_JSON).http
        self.base = f"/fhir/{name}"

    async def get(self, path, **params):
        return await self.http.get(f"{self.base}/{path}", params=params)

    async def read(self, resource):
        return (await self.get(f"{resource['resourceType']}/{resource['id']}")).json()

    async def post(self, resource, headers=None):
        return await self.http.post(f"{self.base}/{resource['resourceType']}", json=resource, headers=headers)

    async def put(self, resource, **changes):
        url = f"{self.base}/{resource['resourceType']}/{resource['id']}"
        return await self.http.put(url, json=resource | changes, headers={"if-match": version_of(resource)})

    async def patch(self, resource, version):
        headers = {"content-type": "application/json-patch+json"} | ({"if-match": version} if version else {})
        cancel = [{"op": "replace", "path": "/status", "value": "cancelled"}]
        return await self.http.patch(f"{self.base}/Appointment/{resource['id']}", json=cancel, headers=headers)

    async def slot(self):
        return found(await self.get("Slot", status="free", start="ge2027-01-07", _count=1))[0]

    async def order(self):
        patient = (await self.post(PATIENT)).json()
        return appointment(await self.slot(), f"Patient/{patient['id']}")

    async def book(self):
        return await self.post(await self.order())


class Seller:
    def __init__(self, caller, name):
        headers = {"authorization": f"Bearer sandbox-{name}-token", "square-version": "2025-08-20"}
        self.http = caller.with_headers(headers).http
        self.name = name
        self.answers = []

    async def send(self, method, path, body=None, **params):
        self.answers.append(await self.http.request(method, f"/square/v2/{path}", json=body, params=params))
        return self.answers[-1]

    async def search(self, since="2027-01-07T00:00:00Z", until="2027-01-09T00:00:00Z", service=None):
        wanted = {
            "start_at_range": {"start_at": since, "end_at": until},
            "location_id": f"L_{self.name.upper()}",
            "segment_filters": [
                {"service_variation_id": service or {"salon": "SV_HAIRCUT", "plumber": "SV_LEAK"}[self.name]}
            ],
        }
        return await self.send("POST", "bookings/availability/search", {"query": {"filter": wanted}})

    async def slots(self, **options):
        return (await self.search(**options)).json()["availabilities"]

    async def customer(self):
        person = {"idempotency_key": "ada", "given_name": "Ada", "phone_number": GUEST["phone"]}
        return (await self.send("POST", "customers", person)).json()["customer"]["id"]

    async def order(self, **options):
        booking = (await self.slots(**options))[0] | {"customer_id": await self.customer()}
        if self.name == "plumber":
            booking |= {"location_type": "CUSTOMER_LOCATION", "address": {"address_line_1": "12 Elm Street"}}
        return booking

    async def create(self, booking, key=None):
        return await self.send("POST", "bookings", {"idempotency_key": key or uuid.uuid4().hex, "booking": booking})

    async def book(self):
        return await self.create(await self.order())

    async def booked(self):
        return (await self.book()).raise_for_status().json()["booking"]

    async def read(self, booking):
        return (await self.send("GET", f"bookings/{booking['id']}")).json()["booking"]

    async def cancel(self, booking):
        return await self.send("POST", f"bookings/{booking['id']}/cancel", {"booking_version": booking["version"]})


class Restaurant:
    def __init__(self, caller, number):
        self.http = caller.with_headers({}).http
        self.instance = f"aaaaaaaa-0000-4000-8000-{number:012}"
        self.location = f"bbbbbbbb-0000-4000-8000-{number:012}"

    async def sign_in(self):
        grant = {"grant_type": "client_credentials", "client_id": "sandbox", "client_secret": "sandbox-secret"}
        answer = await self.http.post("/wix/oauth2/token", json=grant | {"instance_id": self.instance})
        self.http.headers["authorization"] = answer.json()["access_token"]
        return self

    async def slots(self, date="2027-01-07T17:00:00Z", after=20):
        asked = {"reservationLocationId": self.location, "date": date, "partySize": 2, "slotsAfter": after}
        return (await self.http.post(f"{RESERVATIONS}/time-slots", json=asked)).json()["timeSlots"]

    async def free(self):
        return next(slot["startDate"] for slot in await self.slots() if slot["status"] == "AVAILABLE")

    async def hold(self, start=None):
        details = {"reservationLocationId": self.location, "startDate": start or await self.free(), "partySize": 2}
        return await self.http.post(f"{RESERVATIONS}/reservations/hold", json={"reservationDetails": details})

    async def held(self):
        return (await self.hold()).raise_for_status().json()["reservation"]

    async def act(self, action, reservation, **body):
        url = f"{RESERVATIONS}/reservations/{reservation['id']}/{action}"
        return await self.http.post(url, json={"revision": reservation["revision"], **body})

    async def book(self, **guest):
        return await self.act("reserve", await self.held(), reservee=GUEST | guest)

    async def booked(self, **guest):
        return (await self.book(**guest)).raise_for_status().json()["reservation"]

    async def send(self, method, reservation, **params):
        return await self.http.request(method, f"{RESERVATIONS}/reservations/{reservation['id']}", params=params)

    async def read(self, reservation):
        return (await self.send("GET", reservation)).json()["reservation"]
