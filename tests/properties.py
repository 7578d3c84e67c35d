"""Hypothesis settings and strategies that the property tests share."""

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st


def examples(count):
    """Return the settings for a test of this many examples. A run repeats exactly, and saves no example.

    Nothing is timed, because a busy machine would fail a sound test.
    """
    return settings(
        max_examples=count,
        derandomize=True,
        database=None,
        deadline=None,
        print_blob=True,
        suppress_health_check=[HealthCheck.too_slow],
    )


def pieces(choices, *, at_most):
    """Return a strategy for lists of one or more of the choices."""
    return st.lists(st.sampled_from(choices), min_size=1, max_size=at_most)


def jumbles(choices, *, at_most, between=""):
    """Return a strategy for texts made of one or more of the choices."""
    return pieces(choices, at_most=at_most).map(between.join)
