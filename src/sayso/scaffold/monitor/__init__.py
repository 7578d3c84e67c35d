"""What is due while nobody is talking: `scheduler` picks the steps, and `checks` does what each is owed."""
