"""The flags that say what matters most."""

import pytest

from app.cli.options import GoalFlags
from app.cli.parsing import parse_goals
from app.errors import UserError
from app.lab.trial import Response

RESPONSES = (Response(name="Shoots"), Response(name="Length (mm)", short="Length"), Response(name="pH", goal="watch"))


def test_the_main_result_is_named_with_or_without_its_unit():
    assert parse_goals((), RESPONSES, GoalFlags(main="length")).main == "Length (mm)"


@pytest.mark.parametrize(("name", "message"), [("Roots", 'No column is called "Roots"'), ("pH", "needs a goal")])
def test_the_main_result_is_a_response_with_a_goal(name, message):
    with pytest.raises(UserError, match=message):
        parse_goals((), RESPONSES, GoalFlags(main=name))
