"""Cal.com's API v2, as far as an attendee can use it: event types, slots and bookings."""
