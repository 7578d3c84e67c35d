"""Settings: where they are read from, and how a mistake in them is explained."""

from sayso.service.settings.loading import Settings, load_settings, table_as
from sayso.service.settings.validation import SettingsError

__all__ = ["Settings", "SettingsError", "load_settings", "table_as"]
