"""Sample calendars."""

TITLE = "Divorce lawyer"


def event(*lines, uid=None):
    head = ["BEGIN:VEVENT", f"UID:{uid or '-'.join(lines).replace(';', '')[:60]}", "DTSTAMP:20260101T000000Z"]
    return "\r\n".join([*head, f"SUMMARY:{TITLE}", *lines, "END:VEVENT"])


def local(start, end, *lines, uid=None):
    """An event in New York."""
    return event(f"DTSTART;TZID=America/New_York:{start}00", f"DTEND;TZID=America/New_York:{end}00", *lines, uid=uid)


def calendar(*components):
    return "\r\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Sample//EN", *components, "END:VCALENDAR", ""])
