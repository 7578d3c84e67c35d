"""Commands: parse, call, print."""

from sayso.cli.app import main

__all__ = ["main"]
