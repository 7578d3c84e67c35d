"""Reads when a user is busy from their own calendar. Nothing else in it is kept."""
