"""The conversation for scripts: a line in, its answers out, and only then the next line."""

from sayso.channels.pipe.conversation import converse
from sayso.channels.pipe.json_lines import JsonLines
from sayso.channels.pipe.transcript import Transcript

__all__ = ["JsonLines", "Transcript", "converse"]
