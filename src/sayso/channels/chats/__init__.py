"""What the chat platforms share: the door that messages come in by, and the courier that takes them out."""
