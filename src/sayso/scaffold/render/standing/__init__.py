"""All that the user is shown of their watches, repeats and reminders."""
