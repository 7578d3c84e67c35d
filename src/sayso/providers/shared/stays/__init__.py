"""What the providers of hotel rooms do alike, so that their lists and cards read the same."""
