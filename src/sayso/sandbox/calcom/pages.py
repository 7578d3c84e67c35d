"""The sample booking pages, and how the API describes them."""

from dataclasses import dataclass, field

from starlette.responses import Response

from sayso.sandbox.calcom.errors import enter, success
from sayso.sandbox.calcom.shapes import PageSearch
from sayso.sandbox.calls import Call
from sayso.sandbox.documents import Json
from sayso.sandbox.hours import NEW_YORK, Hours

HOURS = Hours(NEW_YORK, days_a_week=5, spans=((9, 12), (13, 17)), step_minutes=30)
NOTICE_MINUTES = 120
VIDEO = {"type": "integration", "integration": "cal-video"}
OFFICE = {"type": "address", "address": "12 Sample Street, New York", "public": True}
PHONE_FIELD = "attendeePhoneNumber"


@dataclass(frozen=True)
class Owner:
    """A user, or a team."""

    id: int
    slug: str
    name: str
    organization: str | None = None
    is_team: bool = False

    @property
    def email(self) -> str:
        return f"{self.slug}@host.example"


@dataclass(frozen=True)
class Page:
    """An event type. `settings` holds whatever differs from a new one's, as the API words it."""

    id: int
    owner: Owner
    slug: str
    title: str
    minutes: int = 30
    locations: tuple[Json, ...] = (VIDEO,)
    questions: tuple[Json, ...] = ()
    settings: Json = field(default_factory=dict)


def _question(kind: str, slug: str, label: str, *options: str, required: bool = True) -> Json:
    asked: Json = {"type": kind, "slug": slug, "label": label, "required": required, "hidden": False}
    if options:
        asked["options"] = list(options)
    if kind not in ("boolean", "checkbox", "multiselect", "radio"):
        asked["placeholder"] = ""
    return asked | {"isDefault": False}


SAM = Owner(1, "sample", "Sam Sample")
ROBIN = Owner(2, "sample-physio", "Robin Sample")
DANA = Owner(3, "dana", "Dana Sample", organization="sample-org")
SALES = Owner(4, "sample", "The Sample Team", is_team=True)

_INTAKE = (
    _question("textarea", "topic", "What would you like to discuss?"),
    _question("select", "size", "How big is your team?", "Just me", "2 to 10", "More than 10"),
    _question("multiselect", "areas", "Which areas matter to you?", "Design", "Pricing", "Hiring"),
    _question("number", "years", "How many years have you been trading?"),
    _question("boolean", "returning", "Have we met before?"),
    _question("text", "referrer", "Who sent you?", required=False),
    _question("phone", PHONE_FIELD, "Phone number"),
)
_BY_HAND = {"confirmationPolicy": {"type": "always", "blockUnconfirmedBookingsInBooker": True}}
_FIXED = {"disableCancelling": {"disabled": True}, "disableRescheduling": {"disabled": True}}
_WEEKLY = {"recurrence": {"interval": 1, "occurrences": 4, "frequency": "weekly"}}
_SEATED = {"seats": {"seatsPerTimeSlot": 12, "showAttendeeInfo": False, "showAvailabilityCount": True}}

PAGES = (
    Page(101, SAM, "intro", "Intro call"),
    Page(102, SAM, "consultation", "Consultation", 60, questions=_INTAKE),
    Page(103, SAM, "review", "Portfolio review", settings=_BY_HAND),
    Page(104, SAM, "chat", "Chat", locations=(VIDEO, OFFICE, {"type": "attendeePhone"})),
    Page(105, SAM, "interview", "Interview", settings=_FIXED),
    Page(106, SAM, "paid", "Coaching session", 60, settings={"price": 5000}),
    Page(107, SAM, "weekly", "Weekly check-in", settings=_WEEKLY),
    Page(108, SAM, "workshop", "Workshop", 60, settings=_SEATED),
    Page(109, SAM, "verified", "Account help", settings={"requiresBookerEmailVerification": True}),
    Page(110, SAM, "members", "Members' hour", settings={"bookingRequiresAuthentication": True}),
    Page(111, SAM, "hidden", "Private call", settings={"hidden": True}),
    Page(
        201, ROBIN, "session", "Physiotherapy", 60, (OFFICE,), settings={"disableRescheduling": {"minutesBefore": 1440}}
    ),
    Page(301, DANA, "visit", "Home visit", 60, ({"type": "attendeeAddress"},)),
    Page(401, SALES, "demo", "Demo"),
)
BY_ID = {page.id: page for page in PAGES}


def owned_by(slug: str | None, organization: str | None, *, is_team: bool = False) -> list[Page]:
    wanted = (slug, organization, is_team)
    return [it for it in PAGES if (it.owner.slug, it.owner.organization, it.owner.is_team) == wanted]


def search(call: Call) -> Response:
    """List a user's pages. One that is hidden, a team's, or nobody's makes an empty list and no error."""
    enter(call, "2024-06-14")
    asked = call.query(PageSearch)
    pages = (it for it in owned_by(asked.username, asked.orgSlug) if asked.eventSlug in (None, it.slug))
    return success([_view(it) for it in pages if not it.settings.get("hidden")])


def _view(page: Page) -> Json:
    host = f"{page.owner.organization}.cal.com" if page.owner.organization else "cal.com"
    return {
        "id": page.id,
        "ownerId": page.owner.id,
        "users": [page.owner.slug],
        "title": page.title,
        "slug": page.slug,
        "description": "",
        "bookingUrl": f"https://{host}/{page.owner.slug}/{page.slug}",
        "lengthInMinutes": page.minutes,
        "minimumBookingNotice": NOTICE_MINUTES,
        "locations": list(page.locations),
        "bookingFields": [*_default_fields(page), *page.questions],
        "price": 0,
        "currency": "usd",
        "metadata": {},
        "confirmationPolicy": {"disabled": True},
        "disableCancelling": {"disabled": False},
        "disableRescheduling": {"disabled": False},
        **dict.fromkeys(("recurrence", "scheduleId", "successRedirectUrl", "forwardParamsSuccessRedirect")),
        **dict.fromkeys(("hidden", "disableGuests", "isInstantEvent", "lockTimeZoneToggleOnBookingPage"), False),
        **dict.fromkeys(("bookingRequiresAuthentication", "requiresBookerEmailVerification"), False),
        **page.settings,
    }


def _default_fields(page: Page) -> list[Json]:
    fields: list[Json] = [
        {"type": "name", "slug": "name", "label": "", "placeholder": "", "required": True},
        {"type": "email", "slug": "email", "label": "", "placeholder": "", "required": True},
        {"type": "text", "slug": "title", "required": True, "hidden": True},
        {"type": "textarea", "slug": "notes", "required": False, "hidden": False},
        {"type": "multiemail", "slug": "guests", "required": False, "hidden": False},
        {"type": "textarea", "slug": "rescheduleReason", "required": False, "hidden": False},
    ]
    if len(page.locations) > 1:
        fields.append({"type": "radioInput", "slug": "location", "label": "", "required": False, "hidden": False})
    return [it | {"isDefault": True} for it in fields]
