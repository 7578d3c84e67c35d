"""Flights: offers, orders, cancelling and changing."""
