"""Rules and memories: written from a model's words, shown on a card, and changed only through the gate."""
