"""A stand-in for Wix Table Reservations."""
