"""The conversation for a person at a terminal."""

from sayso.channels.terminal.conversation import converse

__all__ = ["converse"]
