"""Scores a model, or basic mode, on whole conversations against the sandbox.

`cases` reads what to say and expect. `playing` puts a simulated `person` through the real scaffold, `records` reads
what the providers did, `scoring` compares that with the case, and `report` adds it up.
"""
