"""Watches, repeats and reminders: saved requests with a schedule, which the monitor acts on.

They are kept among the user's rules, so the gate makes and removes them. When one fires it opens an ordinary step.
Nothing here can book.
"""
