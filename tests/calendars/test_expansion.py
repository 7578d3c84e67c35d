"""Which times a calendar file makes busy."""

from datetime import datetime

import pytest

from sayso.calendars.expansion import UnreadableError, busy_times
from tests.calendars.files import calendar, event, local
from tests.rig import NEW_YORK

SPAN = datetime(2026, 10, 20, tzinfo=NEW_YORK), datetime(2026, 11, 12, tzinfo=NEW_YORK)
TUESDAYS = local("20200107T0900", "20200107T1000", "RRULE:FREQ=WEEKLY", uid="weekly")
WINDOWS_ZONE = (
    "BEGIN:VTIMEZONE\r\nTZID:Customized Time Zone\r\nBEGIN:STANDARD\r\nDTSTART:16010101T000000\r\n"
    "TZOFFSETFROM:+0530\r\nTZOFFSETTO:+0530\r\nEND:STANDARD\r\nEND:VTIMEZONE"
)


def read(file):
    periods, unread = busy_times(file if isinstance(file, bytes) else file.encode(), NEW_YORK, *SPAN)
    times = [
        f"{start.astimezone(NEW_YORK):%m-%d %H:%M} {end.astimezone(NEW_YORK):%m-%d %H:%M}" for start, end, *_ in periods
    ]
    return times + ["unread"] * unread


def instead_of(day, *lines):
    return event(f"RECURRENCE-ID;TZID=America/New_York:{day}T090000", *lines, uid="weekly")


def nine_on(*days):
    return [f"{day} 09:00 {day} 10:00" for day in days]


CASES = {
    "a weekly event keeps its hour when the clocks change": ([TUESDAYS], nine_on("10-20", "10-27", "11-03", "11-10")),
    "one abroad follows its own clocks": (
        [event("DTSTART;TZID=Europe/London:20261020T140000", "DURATION:PT1H", "RRULE:FREQ=WEEKLY;COUNT=3")],
        ["10-20 09:00 10-20 10:00", "10-27 10:00 10-27 11:00", "11-03 09:00 11-03 10:00"],
    ),
    "exceptions and an end": (
        [
            local(
                "20200107T0900",
                "20200107T1000",
                "RRULE:FREQ=WEEKLY;UNTIL=20261103T140000Z",
                "EXDATE;TZID=America/New_York:20261020T090000,20261027T090000",
            )
        ],
        nine_on("11-03"),
    ),
    **{
        f"a series from {start} keeps its last day with an end of {until}": (
            [*zone, event(f"DTSTART{start}", "DURATION:PT1H", f"RRULE:FREQ=WEEKLY;UNTIL={until}")],
            nine_on("10-20", "10-27"),
        )
        for until in ("20261027", "20261027T090000", "20261027T130000Z")
        for start, *zone in (
            (";TZID=America/New_York:20261020T090000",),
            (":20261020T090000",),
            (":20261020T130000Z", "X-WR-TIMEZONE:America/New_York"),
            (":20261020T080000", "X-WR-TIMEZONE:America/Chicago"),
        )
    },
    "an end that stands for none": (
        [local("20261110T0900", "20261110T1000", "RRULE:FREQ=WEEKLY;UNTIL=99991231")],
        nine_on("11-10"),
    ),
    "distinct events that share a UID": (
        [
            local("20261022T0900", "20261022T1000", uid="weekly"),
            local("20261023T0900", "20261023T1000", "SEQUENCE:2", uid="weekly"),
            TUESDAYS,
            instead_of("20261027", "STATUS:CANCELLED"),
        ],
        nine_on("10-20", "10-22", "10-23", "11-03", "11-10"),
    ),
    "a later version of an event, and a change to a series that is not in the file": (
        [
            local("20261022T0900", "20261022T1000", "SEQUENCE:1", "STATUS:CANCELLED", uid="a"),
            local("20261022T0900", "20261022T1000", uid="a"),
            instead_of("20261020", "DTSTART:20261021T130000Z", "DURATION:PT1H"),
        ],
        nine_on("10-21"),
    ),
    "moved, cancelled and freed occurrences": (
        [
            TUESDAYS,
            instead_of("20261020", "DTSTART:20261021T200000Z", "DTEND:20261021T203000Z"),
            instead_of("20261027", "STATUS:CANCELLED"),
            instead_of("20261103", "DTSTART:20261103T140000Z", "DTEND:20261103T150000Z", "TRANSP:TRANSPARENT"),
        ],
        ["10-21 16:00 10-21 16:30", *nine_on("11-10")],
    ),
    "an occurrence moved into the past": (
        [TUESDAYS, instead_of("20261020", "DTSTART:20261001T200000Z", "DTEND:20261001T203000Z")],
        nine_on("10-27", "11-03", "11-10"),
    ),
    "whole days are the user's, with or without an end": (
        [
            event("DTSTART;VALUE=DATE:20261022"),
            event("DTSTART;VALUE=DATE:20261024", "DTEND;VALUE=DATE:20261024"),
            event("DTSTART;VALUE=DATE:19901101", "DTEND;VALUE=DATE:19901103", "RRULE:FREQ=YEARLY"),
        ],
        ["10-22 00:00 10-23 00:00", "10-24 00:00 10-25 00:00", "11-01 00:00 11-03 00:00"],
    ),
    "one that began long ago": ([local("20260101T0900", "20261021T1000")], ["01-01 09:00 10-21 10:00"]),
    "floating times are the user's": ([event("DTSTART:20261022T090000", "DTEND:20261022T100000")], nine_on("10-22")),
    "unless the file names a zone": (
        ["X-WR-TIMEZONE:America/Chicago", event("DTSTART:20261022T080000", "DTEND:20261022T090000")],
        nine_on("10-22"),
    ),
    "Outlook's zones": (
        [
            WINDOWS_ZONE,
            event('DTSTART;TZID="Pacific Standard Time":20261022T060000', "DURATION:PT1H"),
            event("DTSTART;TZID=Customized Time Zone:20261023T183000", "DURATION:PT1H"),
        ],
        nine_on("10-22", "10-23"),
    ),
    "a file's zone by its name on Windows": (
        ["X-WR-TIMEZONE:Central Standard Time", event("DTSTART:20261022T080000", "DURATION:PT1H")],
        nine_on("10-22"),
    ),
    "a file's zone that is unknown spoils only the times that need it": (
        [
            "X-WR-TIMEZONE:Mars/Olympus",
            event("DTSTART:20261022T130000Z", "DURATION:PT1H"),
            event("DTSTART:20261023T090000", "DURATION:PT1H"),
        ],
        [*nine_on("10-22"), "unread"],
    ),
    "a broken definition of a zone spoils only the times that need it": (
        [
            WINDOWS_ZONE.replace("Customized Time Zone", "Europe/Berlin").replace("FROM:+0530", "FROM:+5328"),
            "BEGIN:VTIMEZONE\r\nTZID:Blank\r\nEND:VTIMEZONE",
            event("DTSTART;TZID=Europe/Berlin:20261022T150000", "DURATION:PT1H"),
            event("DTSTART;TZID=Blank:20261023T090000", "DURATION:PT1H"),
        ],
        [*nine_on("10-22"), "unread"],
    ),
    "a zone moves neither a date nor a time in UTC": (
        [
            event("DTSTART;TZID=Asia/Tokyo:20261022T130000Z", "DURATION:PT1H"),
            event("DTSTART;TZID=Asia/Tokyo;VALUE=DATE:20261024", "DTEND;VALUE=DATE;TZID=Asia/Tokyo:20261025"),
        ],
        [*nine_on("10-22"), "10-24 00:00 10-25 00:00"],
    ),
    "Outlook's whole days from midnight to midnight are the user's": (
        [event("DTSTART;TZID=Tokyo Standard Time:20261024T000000", "DURATION:P1D", "X-MICROSOFT-CDO-ALLDAYEVENT:TRUE")],
        ["10-24 00:00 10-25 00:00"],
    ),
    **{
        f"a series of whole days keeps its last, and no more, with an end of {until}": (
            [event("DTSTART;VALUE=DATE:20261022", f"RRULE:FREQ=DAILY;UNTIL={until}")],
            ["10-22 00:00 10-23 00:00", "10-23 00:00 10-24 00:00"],
        )
        for until in ("20261023", "20261022T110000Z", "20261022T220000Z", "20261023T100000Z", "20261023T235959Z")
    },
    "empty lines, a last comma and spaces in a rule": (
        [
            "X-WR-TIMEZONE:",
            local("20261020T0900", "20261020T1000", "EXDATE:", "SEQUENCE:"),
            local(
                "20261022T0900", "20261022T1000", "RRULE:FREQ=DAILY;BYDAY=TH, FR;COUNT=3", "EXDATE:20261023T130000Z,"
            ),
        ],
        nine_on("10-20", "10-22", "10-29"),
    ),
    "free, cancelled and to do": (
        [
            local("20261022T0900", "20261022T1000", "STATUS:TENTATIVE"),
            local("20261023T0900", "20261023T1000", "TRANSP:TRANSPARENT"),
            local("20261024T0900", "20261024T1000", "STATUS:cancelled"),
            local("20261025T0900", "20261025T1000", "X-MICROSOFT-CDO-BUSYSTATUS:FREE"),
            local("20261026T0900", "20261026T1000").replace("VEVENT", "VTODO"),
        ],
        nine_on("10-22"),
    ),
    "an alarm's length is not its event's": (
        [local("20261022T0900", "20261022T1000", "BEGIN:VALARM", "TRIGGER:-PT5M", "DURATION:PT5M", "END:VALARM")],
        nine_on("10-22"),
    ),
    "free and busy times alone": (
        [
            "BEGIN:VFREEBUSY",
            "FREEBUSY:20261022T130000Z/PT1H,20261023T130000Z/20261023T140000Z",
            "FREEBUSY;FBTYPE=FREE:20261024T130000Z/PT1H",
            "END:VFREEBUSY",
        ],
        nine_on("10-22", "10-23"),
    ),
    "broken events are counted, and spoil no others": (
        [
            local("20261022T0900", "20261022T1000"),
            event("DTSTART:next Tuesday"),
            event("LOCATION:Nowhere"),
            event("DTSTART;TZID=Mars/Olympus:20261023T090000"),
            event("DTSTART:20261023T130000Z", "DTEND;TZID=Mars/Olympus:20261023T150000"),
            local("20261024T0900", "20261024T1000", "RRULE:FREQ=SOMETIMES"),
            local("20261025T0900", "20261025T1000", "RRULE:FREQ=DAILY;INTERVAL=0"),
        ],
        [*nine_on("10-22"), *["unread"] * 6],
    ),
    "a moved occurrence is busy although its first time is excluded": (
        [
            TUESDAYS.replace("RRULE", "EXDATE;TZID=America/New_York:20261020T090000,20261027T090000\r\nRRULE"),
            instead_of("20261027", "DTSTART;TZID=America/New_York:20261028T090000", "DURATION:PT1H"),
        ],
        nine_on("10-28", "11-03", "11-10"),
    ),
    **{
        f"a move that names its occurrence by {what} frees the old time": (
            [TUESDAYS, local("20261028T0900", "20261028T1000", f"RECURRENCE-ID;{original}", uid="weekly")],
            nine_on("10-20", "10-28", "11-03", "11-10"),
        )
        for what, original in {
            "date": "VALUE=DATE:20261027",
            "midnight": "TZID=America/New_York:20261027T000000",
        }.items()
    },
    "a zone that the file calls EST has the daylight saving that the file gives it": (
        [
            "BEGIN:VTIMEZONE\r\nTZID:EST",
            "BEGIN:STANDARD\r\nDTSTART:20071104T020000\r\nRRULE:FREQ=YEARLY;BYMONTH=11;BYDAY=1SU",
            "TZOFFSETFROM:-0400\r\nTZOFFSETTO:-0500\r\nEND:STANDARD",
            "BEGIN:DAYLIGHT\r\nDTSTART:20070311T020000\r\nRRULE:FREQ=YEARLY;BYMONTH=3;BYDAY=2SU",
            "TZOFFSETFROM:-0500\r\nTZOFFSETTO:-0400\r\nEND:DAYLIGHT\r\nEND:VTIMEZONE",
            event("DTSTART;TZID=EST:20261027T090000", "DURATION:PT1H", "RRULE:FREQ=WEEKLY;COUNT=2"),
        ],
        nine_on("10-27", "11-03"),
    ),
    "an empty calendar": ([], []),
}


@pytest.mark.parametrize(("components", "busy"), CASES.values(), ids=CASES)
def test_events_count_rightly(components, busy):
    assert read(calendar(*components)) == busy


SAVED = {
    "unix": lambda text: text.replace("\r\n", "\n").encode(),
    "old mac": lambda text: text.replace("\r\n", "\r").encode(),
    "converted twice": lambda text: text.replace("\r\n", "\r\r\n").encode(),
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "windows-1252": lambda text: text.replace("lawyer", "café").encode("cp1252"),
    "folded": lambda text: text.replace("New_", "New\r\n _").encode(),
    "blank lines and trailing spaces": lambda text: ("\r\n" + text.replace("\r\n", " \r\n\r\n")).encode(),
    "a note that was not folded": lambda text: text.replace("lawyer", "lawyer\r\nBring: papers\r\nEnd: 5pm").encode(),
    "two files joined": lambda text: (calendar() + text).encode(),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_file_reads_the_same_however_it_was_saved(save):
    assert read(save(calendar(TUESDAYS))) == nine_on("10-20", "10-27", "11-03", "11-10")


def test_a_line_may_be_folded_in_the_middle_of_a_character():
    zone = WINDOWS_ZONE.replace("Customized Time Zone", "Indië")
    file = calendar(zone, event("DTSTART;TZID=Indië:20261023T183000", "DURATION:PT1H")).encode()
    assert read(file.replace(b"\xc3\xab", b"\xc3\r\n \xab", 1)) == nine_on("10-23")


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (b"", "not an iCalendar"),
        (b"PK\x03\x04\xff\x00", "not an iCalendar"),
        (calendar(TUESDAYS).encode("utf-16"), "in UTF-8"),
        (b"<!DOCTYPE html><title>Sign in</title>", "a web page"),
        (f"<!-- {'Licence. ' * 200} --><html>", "a web page"),
        (calendar(TUESDAYS)[:-30], "cut short"),
        (calendar(event("DTSTART:soon")), "times of its events are not valid"),
        (calendar(local("20200107T0900", "20200107T1000", "RRULE:FREQ=SECONDLY")), "repeats every minute"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(file, cause):
    with pytest.raises(UnreadableError, match=cause):
        read(file)
