"""The one path to a provider."""
