"""The network channels that `sayso serve` runs, each from its table in `sayso.toml`."""

from sayso.channels import mcp, telegram, web, whatsapp
from sayso.channels.serving import Service
from sayso.service.runner import Runner
from sayso.service.settings import Settings, SettingsError, suggestion, validated
from sayso.service.wiring import App

CONFIGURED = ("telegram", "whatsapp")


def check_names(settings: Settings) -> None:
    for name in settings.channels.keys() - set(CONFIGURED):
        raise SettingsError(
            f"sayso.toml names the channel {name!r}, which does not exist.{suggestion(name, CONFIGURED)}"
        )


def services_for(app: App, settings: Settings, runner: Runner) -> list[Service]:
    check_names(settings)
    services = []
    if table := settings.channels.get("telegram"):
        bot = validated(telegram.Bot, table, within="channels.telegram")
        services.append(telegram.service(app.world, bot, runner.speaks_on_platforms))
    if table := settings.channels.get("whatsapp"):
        number = validated(whatsapp.Number, table, within="channels.whatsapp")
        services.append(whatsapp.service(app.world, number, runner.speaks_on_platforms))
    return [*services, web.service(app.world), mcp.service(app.world, app.agent.toolbox.tools)]
