"""No text makes a parser crash."""

import random

import pytest

from tests.parsers import PARSERS, PIECES, parse

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", PARSERS)
def test_a_parser_raises_nothing_but_a_users_error(name):
    rng = random.Random(name)
    texts = ["".join(rng.choices(PIECES, k=rng.randint(0, 7))) for _ in range(150)]
    crashes = {}
    for text in [*texts, "[" * 5000, "9" * 5000, "(" * 2000 + ")" * 2000]:
        try:
            parse(name, text)
        except Exception as error:
            crashes[text[:80]] = repr(error)[:200]
    assert not crashes
