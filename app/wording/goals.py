"""How two sets of goals differ."""

from app.lab.analysis.fitted import Analysis
from app.lab.recommend.goals import Goals


def goal_differences(first: tuple[Analysis, Goals], second: tuple[Analysis, Goals]) -> tuple[str, str] | None:
    """The goals, limits and steps that only the first has, and only the second. None if they are the same."""
    one, other = (goals.describe(each.factors, each.responses).split("; ") for each, goals in (first, second))
    if set(one) == set(other):
        return None
    only_one, only_other = [part for part in one if part not in other], [part for part in other if part not in one]
    return "; ".join(only_one), "; ".join(only_other)
