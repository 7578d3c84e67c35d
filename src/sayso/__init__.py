"""Sayso: a booking concierge that books nothing without your say-so, and nothing twice."""
