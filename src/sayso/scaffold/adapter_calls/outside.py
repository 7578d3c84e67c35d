"""Each tool server as a provider, so that a write to it takes the same pipeline, gate and claim as a booking.

Its one operation is to make a call. The offer's terms are the call's arguments, and its key is the tool's definition.
"""

import json
from dataclasses import dataclass
from datetime import timedelta
from typing import Self

from sayso import kit
from sayso.core.outside import ARGUMENTS, CALL, RESULT, TOOL, OutsideTool, ToolServer, ToolServers, domain_of
from sayso.core.proposal import BOOK
from sayso.kit import Attempt, Booking, Failure, Lookup, Offer, Offers, ProviderError, Refusal, Request, Response
from sayso.scaffold.deps import Provider
from sayso.scaffold.render import outside as wording

_FREE = kit.Price.exactly(kit.Money.of(0, "USD"))
# A call's outcome is recorded in HTTP's terms, by which the pipeline tells a refusal from an unknown outcome.
_DONE, _REFUSED, _FAILED = 200, 422, 500


class _Account(kit.Account):
    server: ToolServer
    user: str = ""

    @property
    def identity(self) -> str:
        return self.server.identity

    def for_user(self, user: str) -> Self:
        return self.but(user=user)


def providers_of(servers: ToolServers | None) -> tuple[Provider, ...]:
    return tuple(_Calls(servers, it).provider() for it in servers.servers.values()) if servers else ()


async def accepted_tool(servers: ToolServers, server: ToolServer, user: str, name: str) -> OutsideTool:
    """Return a tool if the user may use it, and the server still defines it as the operator accepted it."""
    if not server.is_for(user):
        raise Refusal(Failure.INVALID, "it is not set up for you")
    tools = await servers.tools(server.name, user)
    if name not in tools:
        raise Refusal(Failure.INVALID, wording.no_such_tool(name, tools))
    if (tool := tools[name]) is None:
        raise Refusal(Failure.INVALID, wording.withheld(server.name, name))
    return tool


@dataclass(frozen=True)
class _Calls:
    servers: ToolServers
    server: ToolServer

    def provider(self) -> Provider:
        name = self.server.name
        domain = kit.Domain(
            name=domain_of(name),
            description="",
            fields=(TOOL, ARGUMENTS),
            examples=(),
            called=lambda values: wording.label(name, values[TOOL]),
            occupies=False,
            propose_best=True,
        )
        calling = kit.Mutation(
            search=self.search,
            quote=self.quote,
            send=self.send,
            look_up=self.look_up,
            action_class=kit.ActionClass.IRREVERSIBLE,
            timeout=self.server.timeout,
            lag=timedelta(),
        )
        adapter = kit.Adapter(name=name, title=name, domain=domain, account=_Account, mutations={BOOK: calling})
        return Provider(adapter, _Account(mode=kit.Mode.LIVE, server=self.server), carrier=self.carry)

    async def search(self, call: kit.Call[_Account]) -> Offers:
        tool = await accepted_tool(self.servers, self.server, call.account.user, call.values[TOOL])
        price = _FREE if tool.name in self.server.free else None
        terms, notes = wording.as_terms(json.loads(call.values[ARGUMENTS])), wording.as_notes(tool)
        return Offers(items=(Offer(key=tool.digest, title=tool.name, price=price, terms=terms, notes=notes),))

    async def quote(self, call: kit.Call[_Account], offer: Offer) -> Offer:
        return (await self.search(call)).items[0]

    async def send(self, call: kit.Call[_Account], offer: Offer, attempt: Attempt) -> Booking:
        request = Request(CALL, f"{self.server.name}/{offer.title}", json=json.loads(call.values[ARGUMENTS]))
        response = await call.http.write(request)
        text = response.content.decode()
        if not response.ok:
            error, words = Refusal if response.status == _REFUSED else ProviderError, wording.erred(text)
            raise error(Failure.INVALID, words, detail=words)
        return Booking(
            reference=attempt.key,
            status="returned",
            stage=kit.Stage.COMPLETED,
            summary=wording.RETURNED,
            private={RESULT: text},
        )

    async def look_up(self, call: kit.Call[_Account], offer: Offer, attempt: Attempt) -> Lookup:
        """The protocol has no way to find a call again, so only the user can settle it."""
        return Lookup(conclusive=False)

    async def carry(self, user: str, request: Request) -> Response:
        returned = await self.servers.call(self.server.name, user, request.url.partition("/")[2], request.json)
        failed = _REFUSED if self.server.errors_are_refusals else _FAILED
        return Response(failed if returned.is_error else _DONE, {}, returned.text.encode())
