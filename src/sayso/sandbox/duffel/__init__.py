"""A stand-in for Duffel's v2 API: flights and Stays."""
