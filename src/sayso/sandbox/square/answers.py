"""Two habits that Square's calls share: lists come in pages, and an idempotency key replays its first answer."""

from collections.abc import Callable
from typing import TypeVar

from starlette.responses import JSONResponse, Response

from sayso.sandbox import documents
from sayso.sandbox.calls import Call
from sayso.sandbox.documents import Json
from sayso.sandbox.gateway import Writer
from sayso.sandbox.ledger import Effect
from sayso.sandbox.square.auth import enter
from sayso.sandbox.square.errors import BadField
from sayso.sandbox.square.sellers import Seller
from sayso.sandbox.square.shapes import Keyed, Paged

Asked = TypeVar("Asked", bound=Keyed)


def page(name: str, found: list[Json], asked: Paged) -> Response:
    """An empty list is left out, so that a client must cope with its absence."""
    start = int(asked.cursor[1:]) if asked.cursor else 0
    end = start + asked.limit
    body: Json = {name: found[start:end]} if found[start:end] else {}
    return JSONResponse(body | ({"cursor": f"c{end}"} if end < len(found) else {}))


def once(shape: type[Asked], handler: Callable[[Call, Seller, Asked], tuple[Json, Effect]]) -> Writer:
    def writer(call: Call) -> tuple[Response, Effect | None]:
        seller, asked = enter(call), call.json(shape)
        kind, key, request = f"answer to {shape.__name__}", asked.idempotency_key, asked.model_dump()
        request["id"] = call.request.path_params.get("id")
        if key and (first := documents.get(call, seller.id, kind, key)):
            if first["request"] != request:
                raise BadField("idempotency_key", "The key was used for another request.", "IDEMPOTENCY_KEY_REUSED")
            return JSONResponse(first["answer"]), None
        answer, effect = handler(call, seller, asked)
        if key:
            documents.put(call, seller.id, kind, key, {"request": request, "answer": answer})
        return JSONResponse(answer), effect

    return writer
