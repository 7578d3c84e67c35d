import json

import pytest

from sayso.tool_servers.limits import Allowance, weight


@pytest.mark.parametrize(
    "values", [[1] * 1_000_000, [[]] * 200_000, [{}] * 40_000], ids=["numbers", "lists", "objects"]
)
def test_an_answer_of_very_many_small_values_is_too_large(values):
    assert not Allowance().spend(weight(json.dumps(values).encode()))


def test_a_long_text_is_not_too_large():
    assert Allowance().spend(weight(json.dumps("A sentence of the usual length, with a comma. " * 150_000).encode()))
