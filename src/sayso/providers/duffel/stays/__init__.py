"""Duffel Stays: rates and bookings."""
