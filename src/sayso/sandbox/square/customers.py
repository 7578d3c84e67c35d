"""A seller's customers. Only an idempotency key stops the same person from being added twice."""

import secrets

from sayso.sandbox import documents, hours
from sayso.sandbox.calls import Call, invalid
from sayso.sandbox.documents import Json
from sayso.sandbox.ledger import Effect
from sayso.sandbox.square.errors import BadField
from sayso.sandbox.square.sellers import Seller
from sayso.sandbox.square.shapes import NewCustomer

KIND = "customer"


def create(call: Call, seller: Seller, asked: NewCustomer) -> tuple[Json, Effect]:
    if not (asked.given_name or asked.family_name or asked.email_address or asked.phone_number):
        raise invalid("A customer needs a name, an email address or a phone number.")
    now = hours.in_utc(call.now)
    customer = asked.model_dump(exclude_none=True, exclude={"idempotency_key"})
    customer.update(id=secrets.token_hex(13).upper(), created_at=now, updated_at=now, version=0)
    documents.put(call, seller.id, KIND, customer["id"], customer)
    return {"customer": customer}, Effect(customer["id"], None)


def check_bookable(call: Call, seller: Seller, customer_id: str) -> None:
    customer = documents.get(call, seller.id, KIND, customer_id)
    if customer is None:
        raise BadField("customer_id", "This seller has no such customer.", "NOT_FOUND", 404)
    if "phone_number" not in customer:
        raise BadField("customer_id", "The customer has no phone number.")
