"""Tool servers held in memory, for what the scaffold does with them. The real client has tests of its own."""

from sayso.core.outside import OutsideTool, Returned, ToolServer
from sayso.kit import Failure, ProviderError, Refusal

ORDER = {
    "type": "object",
    "properties": {"dish": {"type": "string"}, "count": {"type": "integer"}},
    "required": ["dish"],
}


class Kitchens:
    """Each server can `order`, `rate` and list its `menu`. `fault` strikes the next call."""

    def __init__(self, *names, **settings):
        settings = {"users": ("*",), "read_only": ("menu",), "free": ("rate",)} | settings
        self.servers = {name: ToolServer(name=name, identity=name, **settings) for name in names or ("deli",)}
        self.defined = {
            name: OutsideTool(name=name, description=f"It will {name}.", parameters=schema, digest=name)
            for name, schema in {"order": ORDER, "rate": {"type": "object"}, "menu": {"type": "object"}}.items()
        }
        self.calls, self.fault, self.answer = [], None, "Order 17 is placed"

    @property
    def writes(self):
        return [it for it in self.calls if it[2] != "menu"]

    async def names(self, server, user):
        return tuple(self.defined)

    async def tools(self, server, user):
        if self.fault == "down":
            raise Refusal(Failure.OUTAGE, "it could not be reached")
        return dict(self.defined)

    async def call(self, server, user, tool, arguments):
        fault, self.fault = self.fault, None
        if fault == "never-left":
            raise Refusal(Failure.OUTAGE, "it could not be reached")
        self.calls.append((server, user, tool, arguments))
        if fault == "broken":
            raise ProviderError(Failure.OUTAGE, "the connection broke before it answered")
        return (
            Returned(text="HTTP 500 from the till", is_error=True) if fault == "error" else Returned(text=self.answer)
        )
