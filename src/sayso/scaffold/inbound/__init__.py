"""What arrives is checked and stored here, before any turn handles it."""
