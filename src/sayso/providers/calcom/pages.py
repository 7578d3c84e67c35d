"""A booking page, which Cal.com calls an event type: finding it from a link, and its terms."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from sayso.kit import Money, describe_time
from sayso.providers.calcom import api, links
from sayso.providers.calcom.account import CalcomCall
from sayso.providers.calcom.api import Json
from sayso.providers.calcom.links import Link
from sayso.providers.shared.offers import in_minor_units

_MOST_NAMED = 12


@dataclass(frozen=True)
class Page:
    link: Link
    described: Json
    """As Cal.com describes it."""

    @property
    def id(self) -> int:
        return int(self.described["id"])

    @property
    def title(self) -> str:
        """The specification lists each host as a string, which tells nothing. Where one is an object, it has a name."""
        hosts = [it["name"] for it in self.described.get("users") or () if isinstance(it, dict) and it.get("name")]
        return f"{self.described['title']} with {hosts[0]}" if hosts else str(self.described["title"])

    @property
    def length(self) -> timedelta:
        return timedelta(minutes=self.described["lengthInMinutes"])

    @property
    def price(self) -> Money:
        return in_minor_units(self.described["price"], str(self.described.get("currency") or "usd").upper())

    @property
    def obstacle(self) -> str | None:
        """Say why it can be booked only on the page itself, if so."""
        if self.price.amount:
            return f"It costs {self.price}, which is paid on the page"
        if self._setting("recurrence"):
            return "It books a series of meetings"
        if self._setting("seats") or self.described.get("seatsPerTimeSlot"):
            return "It is a group event with seats"
        if self.described.get("requiresBookerEmailVerification"):
            return "It needs a code that Cal.com sends to your email"
        if self.described.get("bookingRequiresAuthentication"):
            return "Its host does not let it be booked from elsewhere"
        return None

    @property
    def can_be_cancelled(self) -> bool:
        return not (self.described.get("disableCancelling") or {}).get("disabled")

    def movable_until(self, start: datetime) -> datetime | None:
        rule = self.described.get("disableRescheduling") or {}
        return None if rule.get("disabled") else start - timedelta(minutes=rule.get("minutesBefore") or 0)

    def moving(self, start: datetime, now: datetime, zone: str) -> str:
        """Word the terms on which a meeting at this time could be moved."""
        until = self.movable_until(start)
        if until is None or until <= now:
            return "Only by asking the host"
        return "Free" if until == start else f"Free until {describe_time(until, zone)}"

    def needs_accepting(self, start: datetime, now: datetime) -> bool:
        """Say whether the host must accept, which some ask only of a booking at short notice."""
        policy = self._setting("confirmationPolicy")
        if policy.get("type") != "time":
            return bool(policy)
        notice = policy["noticeThreshold"]
        return start - now <= timedelta(**{notice["unit"]: notice["count"]})

    def _setting(self, name: str) -> Json:
        """Return a setting that is in force. One that is not may be missing, null, or marked as disabled."""
        setting = self.described.get(name) or {}
        return {} if setting.get("disabled") else setting


async def find(call: CalcomCall, link: Link) -> Page | None:
    """Return the page, or None if Cal.com does not describe it. A link to a user stands for their only page."""
    if link.is_team:
        return None
    asked = {"username": link.owner, "eventSlug": link.slug, "orgSlug": link.organization}
    try:
        listed = await api.read(call, api.EVENT_TYPES, {name: it for name, it in asked.items() if it})
    except api.NotFound:
        return None
    found = [Page(replace(link, slug=str(it["slug"])), it) for it in listed]
    if len(found) > 1:
        named = ", ".join(f"{it.link.url} ({it.described['title']})" for it in found[:_MOST_NAMED])
        more = f", or one of {len(found) - _MOST_NAMED} more on that page" if found[_MOST_NAMED:] else ""
        raise links.unusable(f"{link.url} has several kinds of meeting, so give me the link to one: {named}{more}")
    return found[0] if found else None


async def undescribed(call: CalcomCall, link: Link) -> str:
    """Say why a page that exists is not described, or raise if there is none. Only its slots show that it does."""
    if link.slug is None:
        raise links.unusable(f"Cal.com lists no meetings at {link.url}, so give me the link to the one that you want")
    today = str(call.now.date())
    asked = {"eventTypeSlug": link.slug, "start": today, "end": today}
    asked |= {"organizationSlug": link.organization} if link.organization else {}
    owners = {} if link.is_team else {"username": "It is a hidden page, whose terms Cal.com does not tell me"}
    if link.is_team or link.organization:  # an organization's teams have links like its users'
        owners["teamSlug"] = "It is a team's page, whose terms Cal.com does not tell me"
    for kind, reason in owners.items():
        try:
            await api.read(call, api.SLOTS, asked | {kind: link.owner})
        except api.NotFound:
            continue
        return reason
    raise links.unusable(f"Cal.com has no booking page at {link.url}")
