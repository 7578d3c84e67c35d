"""Settings for a command, and the files that commands keep in the data folder."""

from pathlib import Path

from sayso.service.settings import Settings, load_settings


def read_settings() -> Settings:
    return load_settings()


def events_file(settings: Settings) -> Path:
    return settings.home / "events.jsonl"


def address_file(settings: Settings) -> Path:
    """Where browsers last found `sayso serve`, whose port and environment another command cannot know."""
    return settings.home / "served.url"
