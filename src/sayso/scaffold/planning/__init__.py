"""From a request to a card. Nothing here changes anything at a provider."""
