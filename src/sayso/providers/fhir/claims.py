"""Marking a Slot busy at a plain store, and freeing it. `If-Match` lets just one of those who race for it win."""

from contextlib import suppress

from sayso.kit import Failure, ProviderError, Refusal
from sayso.providers.fhir import api, slots
from sayso.providers.fhir.api import Resource, Server


async def claim(server: Server, slot: Resource, key: str) -> str | None:
    """Answers with the version that our write made, which shows later that nobody has touched the slot since."""
    busy = slot | {"status": "busy"}
    if not server.clinic.sparse:
        busy["identifier"] = [*slot.get("identifier", ()), api.identifier(key)]
    try:
        return await server.update(slot, busy)
    except Refusal as refusal:
        raise (slots.gone() if refusal.failure is Failure.EXPIRED else refusal) from None
    except ProviderError:
        now = await server.read("Slot", slot["id"])
        if now["status"] == "busy" and key in api.keys_on(now):
            return api.version_of(now)
        if now["status"] == "free":
            raise
        # Without our key on it, it may be a rival's.
        raise Refusal(Failure.EXPIRED, "it did not confirm that it held that time for you") from None


async def release(server: Server, slot_id: str, version: str | None) -> None:
    """Free a slot that is still as we left it. Failing to leaves one time unsold, and changes no booking."""
    with suppress(ProviderError, ValueError, LookupError):
        slot = await server.read("Slot", slot_id)
        if version and api.version_of(slot) == version:
            free = {name: value for name, value in slot.items() if name != "identifier"} | {"status": "free"}
            if theirs := [it for it in slot.get("identifier", ()) if it.get("system") != api.KEY_SYSTEM]:
                free["identifier"] = theirs
            await server.update(slot, free)
