"""The one error that reading a calendar raises."""


class CalendarError(Exception):
    """The message names the cause, as a clause for the user. It quotes neither the address nor the calendar."""
