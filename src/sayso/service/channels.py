"""The network channels that `sayso serve` runs, each from its table in `sayso.toml`."""

from sayso.channels import mcp, telegram, web, whatsapp
from sayso.channels.serving import Service
from sayso.service.settings import Settings, table_as
from sayso.service.wiring import App


def services_for(app: App, settings: Settings) -> list[Service]:
    services = []
    if (table := settings.channels.get("telegram")) is not None:
        bot = table_as(telegram.Bot, table, "channels.telegram")
        services.append(telegram.service(app.deps, app.store, bot))
    if (table := settings.channels.get("whatsapp")) is not None:
        number = table_as(whatsapp.Number, table, "channels.whatsapp")
        services.append(whatsapp.service(app.deps, app.store, number))
    return [*services, web.service(app.deps, app.store), mcp.service(app.deps, app.store, app.agent.toolbox.tools)]
