"""What everything on a user's list of rules has in common."""

from sayso.kit import Frozen


class BaseRule(Frozen):
    id: str = ""
    text: str
    """What it does, as every card and list puts it."""
    domains: tuple[str, ...] = ()
    """Empty means all."""

    def covers(self, domain: str) -> bool:
        return not self.domains or domain in self.domains

    def overlaps(self, other: "BaseRule") -> bool:
        return not self.domains or any(map(other.covers, self.domains))
