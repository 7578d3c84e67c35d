"""The routes, tools, metrics and JSON of a Sayso that is running, and has booked a ride."""

import io
import json
import os
from contextlib import redirect_stdout
from unittest.mock import patch

import httpx2

from sayso.channels.mcp import calls
from sayso.channels.pipe.json_lines import message_as_json
from sayso.checks.evaluation import report
from sayso.cli import records, users
from sayso.service import logs
from sayso.service.channels import services_for
from sayso.service.runner import runner_for
from sayso.service.server import create_server
from tests.channels.chats.telegram_api import TelegramApi
from tests.channels.chats.whatsapp_api import WhatsAppApi
from tests.channels.mcp.hosts import working
from tests.interface.notation import keys_in
from tests.rig import Rig, call, ride

ROUTES = {
    *("GET/", "GET/join/{code}", "GET/healthz", "GET/metrics", "POST/mcp"),
    *("GET/.well-known/oauth-protected-resource/mcp", "GET/.well-known/oauth-authorization-server"),
    *("POST/webhooks/{provider}", "GET/link/{provider}"),
    *("POST/channels/telegram", "GET/channels/whatsapp", "POST/channels/whatsapp"),
}
"""The rest are the web app's own."""
MCP_KEYS = {
    *("id", "state", "card", "error", "awaiting_user", "awaiting_user.where", "awaiting_user.next"),
    "awaiting_user.url",
    *("plans", "plans.steps", "plans.steps.id", "plans.steps.state", "plans.steps.card", "plans.steps.booking"),
    *("ended", "ended.id", "ended.state", "ended.reason", "ended.reference"),
}
"""The rest are for a model to read."""


async def names(home):
    async with Rig(home, public_url="https://sayso.example") as rig:
        server = _server(rig)
        return [
            *await _chat(rig),
            *await _mcp(rig),
            *_printed(home),
            *await _http(server),
            ("json server log", _logged(rig)),
        ]


def _server(rig):
    """It is never started, so the platforms are never called."""
    platforms = (TelegramApi(None, by_webhook=True), WhatsAppApi(None))
    for api in platforms:
        api.url = "http://sandbox.invalid"
    settings = rig.settings.but(channels={api.channel: api.settings for api in platforms})
    runner = runner_for(rig.app, settings)
    return create_server(rig.app, runner, services_for(rig.app, settings))


async def _chat(rig):
    ana = await rig.user()
    later = ride(dropoff="home", time="7pm", time_means="departure")
    heard = [await ana.say("a ride", ride()), await ana.say("home", later)]
    await ana.say("yes")
    heard += [*ana.heard, await ana.say("/agenda")]
    for_two = call("find_flight", then="list", destination="Chicago", depart="the 18th", adults=2)
    heard += [
        await ana.say("two to Chicago", [for_two, ride(plan="same", dropoff="@flight.origin")]),
        await ana.say("1"),
    ]
    await ana.say("/new")
    await ana.say("/sample")
    return [("json chat", sorted(keys_in([message_as_json(message) for message in heard])))]


async def _mcp(rig):
    async def host(name, **arguments):
        return await working(
            rig,
            "ana",
            calls.answer(rig.app.deps, rig.app.store, tools, "ana", name, arguments, rig.settings.public_url),
        )

    tools = rig.app.agent.toolbox.tools
    results = [await host("status"), await host("no such tool")]
    proposed = await host("find_ride", then="propose", pickup="home", dropoff="work")
    results += [proposed, await host("status")]
    await rig.people["ana"].listen()
    await rig.people["ana"].say("no")
    results.append(await host("status"))
    return [("mcp tools", [it.name for it in calls.offered(tools)]), ("json mcp", sorted(keys_in(results) & MCP_KEYS))]


def _printed(home):
    def output(command, *arguments, **options):
        with patch.dict(os.environ, SAYSO_HOME=str(home), SAYSO_DATABASE_URL=""), redirect_stdout(io.StringIO()) as out:
            command(*arguments, **options)
        return out.getvalue()

    yield "json plans", sorted(keys_in(json.loads(output(records.plans, "ana", as_json=True))))
    yield "json log export", json.loads(output(records.export, "ana").splitlines()[0])
    yield "json user export", json.loads(output(users.export, "ana"))
    run = report.Run(**dict.fromkeys(report.Run.__annotations__, 0))
    yield "json eval", sorted(keys_in(report.figures(None, 1, [run])))


async def _http(server):
    routes = sorted(ROUTES & {method + route.path for route in server.routes for method in route.methods})
    async with httpx2.AsyncClient(transport=httpx2.ASGITransport(server), base_url="https://sayso.example") as client:
        health, metrics = await client.get("/healthz"), await client.get("/metrics")
    declared = [line.split()[2] for line in metrics.text.splitlines() if line.startswith("# TYPE sayso_")]
    return [
        ("routes", routes),
        ("json healthz", health.json()),
        ("metrics", [name for name in declared if not name.endswith("_created")]),
    ]


def _logged(rig):
    with patch.object(logs.logger, "handle") as handle, patch.object(logs.logger, "isEnabledFor"):
        logs.log_entries("ana", list(rig.store.log("ana")))
    return sorted(keys_in([json.loads(logs.JsonLines().format(it.args[0])) for it in handle.call_args_list]))
