"""A stand-in for Uber Guest Rides."""
