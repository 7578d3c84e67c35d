"""A stand-in for Lyft v1."""
