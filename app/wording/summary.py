"""An answer in brief, for the list of experiments."""

from app.lab.analysis.fitted import Analysis
from app.lab.recommend.recommendation import Recommendations
from app.lab.text.words import listed
from app.wording.answer import answer


def headline(analysis: Analysis, result: Recommendations) -> str:
    return " ".join(answer(analysis, result, level).headline for level in result.levels[:2])


def caveat(analysis: Analysis, result: Recommendations) -> str:
    """The status of the weakest answer, with its given levels unless all share it. Empty if every answer is firm."""
    answers = {level.name: answer(analysis, result, level) for level in result.levels}
    weakest = min(answers.values(), key=lambda each: ("poor", "fair", "good").index(each.tone))
    if weakest.tone == "good":
        return ""
    names = [name for name, each in answers.items() if each.status == weakest.status]
    return weakest.status if len(names) == len(answers) else f"{weakest.status} for {listed(names, 2)}"
