"""From a wish for a watch, a repeat or a reminder, as far as the card that saves it. No provider is asked."""
