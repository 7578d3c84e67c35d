"""The commands, settings and other names that can be read without running anything."""

import typer

from sayso import flights
from sayso.channels import telegram, whatsapp
from sayso.channels.keyboard import OWN_COMMANDS
from sayso.checks.evaluation.cases import Case, Cue
from sayso.checks.evaluation.records import TERMS
from sayso.cli.app import app
from sayso.core.lifecycle import State
from sayso.core.messages import Kind
from sayso.core.request import Source
from sayso.reports.spending import Total
from sayso.sandbox.app import MOUNTS
from sayso.sandbox.faults import PRESETS
from sayso.scaffold.turns.slash_commands import COMMANDS
from sayso.service.plugins import installed_adapters
from sayso.service.settings.loading import VARIABLES, Settings
from sayso.tool_servers.settings import ServerSettings
from tests.interface.notation import models_in, parameter, paths_in


def names():
    yield from _commands("command sayso", typer.main.get_command(app))
    yield "chat commands", [*COMMANDS, *OWN_COMMANDS]
    yield "variables", VARIABLES
    yield "settings", [name for name in Settings.model_fields if name != "home"]
    yield from _tables("settings channels.telegram", telegram.Bot)
    yield from _tables("settings channels.whatsapp", whatsapp.Number)
    yield from _tables("settings tools", ServerSettings)
    for adapter in installed_adapters():
        if adapter.account.__module__.startswith("sayso."):
            yield from _tables(f"settings providers.{adapter.name}", adapter.account)
    yield "sandbox paths", [path for path in MOUNTS if path not in ("/control", "/ecb")]
    yield "sandbox faults", PRESETS
    yield "cases", _keys_of(Case)
    yield "cases then", _keys_of(Cue)
    yield from ((f"cases expect {domain}", terms) for domain, terms in TERMS.items())
    yield "message kinds", [kind.value for kind in Kind]
    yield "value sources", [source.value for source in Source]
    yield "plan states", dict.fromkeys(state.public.value for state in State)
    yield "csv spend", [parameter(name, place=place) for place, name in enumerate(Total._fields, 1)]
    for name in flights.__all__:
        for model in models_in(getattr(flights, name)):
            paths = paths_in(model, apart=flights.__all__, in_json=True)
            yield f"json {name}", [path for path in paths if path != "eventStore"]


def _commands(subject, command):
    arguments = [it for it in command.params if it.param_type_name == "argument"]
    options = [it for it in command.params if it.param_type_name == "option"]
    parts = [parameter(it.metavar.strip("[]"), required=it.required, place=n) for n, it in enumerate(arguments, 1)]
    yield subject, parts + [parameter(flag, required=it.required) for it in options for flag in it.opts]
    for name, inner in getattr(command, "commands", {}).items():
        yield from _commands(f"{subject} {name}", inner)


def _tables(subject, model):
    yield subject, _keys_of(model)
    for name, field in model.model_fields.items():
        for inner in models_in(field.annotation):
            yield from _tables(f"{subject}.{name}", inner)


def _keys_of(model):
    return [parameter(name, required=field.is_required()) for name, field in model.model_fields.items()]
