"""Settings for a command, with a word about variables that look like ours and are not."""

import os
from pathlib import Path

from sayso.cli.process import warn
from sayso.service.settings import VARIABLES, Settings, load_settings, suggestion

_PREFIX = "SAYSO_"


def read_settings() -> Settings:
    for variable in sorted(variable for variable in os.environ.keys() - VARIABLES if variable.startswith(_PREFIX)):
        name = variable.removeprefix(_PREFIX).lower()
        if name in Settings.model_fields and variable.isupper():
            warn(f"{variable} is ignored: set {name} in sayso.toml.")
        else:
            # Compared without the prefix, which would make any two names look alike.
            hint = suggestion(name.upper(), map(str.upper, VARIABLES.values())).replace("mean ", f"mean {_PREFIX}")
            warn(f"{variable} is not a setting, so it is ignored.{hint}")
    return load_settings()


def events_file(settings: Settings) -> Path:
    return settings.home / "events.jsonl"
