"""Reads a typed message as a plain yes, a plain no or a stop. `confirmation` says whether a yes counts."""

from sayso.core.yes_no.reading import Assent, Reply, assent_in, is_stop, opens_with_assent, read_reply

__all__ = ["Assent", "Reply", "assent_in", "is_stop", "opens_with_assent", "read_reply"]
