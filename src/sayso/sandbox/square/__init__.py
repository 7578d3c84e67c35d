"""A stand-in for Square Bookings, as an app with buyer-level permissions sees it."""
