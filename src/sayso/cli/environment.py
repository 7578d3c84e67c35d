"""Settings for a command, with a word about variables that look like ours and are not."""

import os
from pathlib import Path

from sayso.cli.process import CommandError, warn
from sayso.service.settings import Settings, load_settings, suggestion

_PREFIX = "SAYSO_"
_ONLY_IN_THE_FILE = {"PROVIDERS", "KEEP_SANDBOX"}


def read_settings() -> Settings:
    known = {name.upper() for name in Settings.model_fields} - _ONLY_IN_THE_FILE
    for variable in sorted(variable for variable in os.environ if variable.startswith(_PREFIX)):
        name = variable.removeprefix(_PREFIX)
        if name in _ONLY_IN_THE_FILE:
            warn(f"{variable} is ignored: set {name.lower()} in sayso.toml.")
        elif name not in known:
            # Compared without the prefix, which would make any two names look alike.
            hint = suggestion(name.upper(), known).replace("mean ", f"mean {_PREFIX}")
            warn(f"{variable} is not a setting, so it is ignored.{hint}")
    return load_settings()


def unusable_folder(home: Path, error: OSError) -> CommandError:
    cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
    return CommandError(f"Cannot use {home} as the data folder ({cause}): set SAYSO_HOME to another.")
