"""Searching for, booking and cancelling hotel rooms."""
