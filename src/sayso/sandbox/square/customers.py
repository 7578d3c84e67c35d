"""A seller's customers. Only an idempotency key stops the same person from being added twice."""

import secrets

from starlette.responses import Response

from sayso.sandbox import documents, hours
from sayso.sandbox.calls import Call, invalid
from sayso.sandbox.documents import Json
from sayso.sandbox.ledger import Effect
from sayso.sandbox.square.answers import page
from sayso.sandbox.square.auth import enter
from sayso.sandbox.square.errors import BadField
from sayso.sandbox.square.sellers import Seller
from sayso.sandbox.square.shapes import CustomerSearch, NewCustomer

KIND = "customer"
SEARCH_LAG_SECONDS = 30


def create(call: Call, seller: Seller, asked: NewCustomer) -> tuple[Json, Effect]:
    if not (asked.given_name or asked.family_name or asked.email_address or asked.phone_number):
        raise invalid("A customer needs a name, an email address or a phone number.")
    now = hours.in_utc(call.now)
    customer = asked.model_dump(exclude_none=True, exclude={"idempotency_key"})
    customer.update(id=secrets.token_hex(13).upper(), created_at=now, updated_at=now, version=0)
    documents.put(call, seller.id, KIND, customer["id"], customer, SEARCH_LAG_SECONDS)
    return {"customer": customer}, Effect(customer["id"], None)


def search(call: Call) -> Response:
    seller, asked = enter(call), call.json(CustomerSearch)
    wanted = asked.query.filter.model_dump(exclude_none=True)
    found = [
        customer
        for customer in documents.listed(call, seller.id, KIND)
        if all(customer.get(field, "").lower() == text["exact"].lower() for field, text in wanted.items())
    ]
    return page("customers", found, asked)


def check_bookable(call: Call, seller: Seller, customer_id: str) -> None:
    customer = documents.get(call, seller.id, KIND, customer_id)
    if customer is None:
        raise BadField("customer_id", "This seller has no such customer.", "NOT_FOUND", 404)
    if "phone_number" not in customer:
        raise BadField("customer_id", "The customer has no phone number.")
