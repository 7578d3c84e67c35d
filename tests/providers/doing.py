"""What the tests of several adapters do alike."""

import json
from datetime import timedelta

import httpx2

from tests.rig import call


async def book(user, request):
    assert (await user.say("find one", request)).kind == "proposal"
    return await user.say("yes")


async def cancelling(user):
    return await user.say("cancel", call("propose", step=user.step.id, operation="cancel"))


async def later(rig, minutes):
    rig.now += timedelta(minutes=minutes)
    await rig.wait(2)


async def sent(rig):
    return [write["operation"] for write in await rig.writes()]


def recording(rig):
    """The requests made from now on."""
    requests = []

    async def meddle(request, forward):
        requests.append(request)
        return await forward(request)

    rig.network.meddle = meddle
    return requests


def rewrite(rig, path, old, new):
    """Change some text in the answers on a path."""

    async def meddle(request, forward):
        response = await forward(request)
        content = await response.aread()
        if path in request.url.path:
            content = content.replace(old.encode(), new.encode())
        return httpx2.Response(response.status_code, content=content)

    rig.network.meddle = meddle


def editing(rig, method, part, edit):
    """Alter in place the JSON of the answers to some requests."""

    async def meddle(request, forward):
        response = await forward(request)
        if request.method != method or part not in str(request.url):
            return response
        answer = json.loads(await response.aread())
        edit(answer)
        return httpx2.Response(response.status_code, json=answer)

    rig.network.meddle = meddle
