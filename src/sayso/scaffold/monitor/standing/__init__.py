"""Runs watches, repeats and reminders. `core/standing_requests/schedule.py` says what is due, and `checks` does it.

One that fires logs that, and opens its step, in one transaction. From there the step is owed its card like any other
with untold news, so a crash neither loses the card nor sends it twice.
"""
