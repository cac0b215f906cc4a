"""Whatever a trial looks like, the answer is a user's error or obeys the rules."""

import json

import numpy as np
import pytest

from app.errors import TooLittleDataError
from app.lab.analysis.fitted import Analysis
from app.lab.analysis.fitting import fit
from app.lab.documents import analysis_document
from app.lab.recommend.goals import Goals, Limit
from app.lab.recommend.pick import recommend
from app.lab.recommend.recommendation import Recommendations
from app.lab.trial import Factor, Response
from app.lab.trial.controls import Controls
from app.lab.validation.outcome import judge_validation
from app.lab.validation.plan import advise, likely_control, make_plan
from app.wording.answer import all_notes
from app.wording.validation import conclusion
from tests.support import make_trial

pytestmark = pytest.mark.slow


def random_trial(rng):
    """Ragged designs with categories, rounds, blocks, gaps and responses that are flat, smooth or wild."""
    scale = rng.choice([1e-3, 1, 500])
    levels = [rng.choice([0, 0, 0.5, 1, 2, 9, 10], rng.integers(1, 5)) * scale for _ in range(rng.integers(0, 4))]
    factors = [Factor(name=f"F{n}", unit=rng.choice(["mg/L", "min"])) for n in range(len(levels))]
    for n in range(rng.integers(not levels, 3)):
        factors.append(Factor(name=f"C{n}", kind="category", given=bool(rng.integers(2))))
        levels.append(list("ab1"[: rng.integers(1, 4)]))
    goals = ["maximize", *rng.choice(["minimize", "target", "watch"], rng.integers(0, 3))]
    responses = [
        Response(name=f"R{n}", goal=g, target=3.0, low=0, high=rng.choice([None, 100])) for n, g in enumerate(goals)
    ]
    noise, slope, gaps = (rng.choice(each, len(goals)) for each in ([0, 0.1, 0.1, 30], [0, 3, 3], [0, 0, 0.5]))
    rows = []
    for _ in range(rng.choice([2, 5, 20, 40])):
        settings = [each[rng.integers(len(each))] for each in levels]
        dose = sum(value / scale for value in settings if not isinstance(value, str))
        values = np.abs(slope * dose + noise * rng.normal(size=len(goals)))
        where = {"round": str(rng.integers(2)), "blocks": (str(rng.integers(3)),)}
        rows.append(
            (*settings, *(None if rng.random() < gap else v for v, gap in zip(values, gaps, strict=True)), where)
        )
    rows.append((*settings, *values, where))
    return make_trial(factors, responses, rows)


@pytest.mark.parametrize("seed", range(60))
def test_any_trial(seed):
    rng = np.random.default_rng(seed)
    trial = random_trial(rng)
    try:
        analysis = Analysis.model_validate_json(fit(trial).model_dump_json())
    except TooLittleDataError as error:
        assert "too little to model" in str(error)  # noqa: PT017 (only some of the trials are that small)
        return
    names = [each.name for each in analysis.quantities if each.name[0] != "C"]
    limits = tuple(Limit(names=(name,), side="<=", value=rng.choice([0, 1, 7])) for name in names if rng.random() < 0.2)
    result = Recommendations.model_validate_json(recommend(analysis, Goals(limits=limits)).model_dump_json())
    json.dumps([analysis_document(analysis, result), all_notes(analysis, result)], allow_nan=False)

    assert len(result.levels) == len(set(analysis.layout.groups))
    for level in result.levels:
        points = [*level.picks, *level.front]
        assert analysis.layout.within_tested([point.settings for point in points]).all()
        assert (level.basis == "tested") == level.picks[0].tested
        assert level.picks[0].unmet or not any(point.unmet for point in points)
        assert level.picks[0].settings in [point.settings for point in level.front if point.overall]
        for estimate in (each for point in points for each in point.predicted.values()):
            assert estimate.margin is None or 0 <= estimate.low <= estimate.mean <= estimate.high

    chosen = [result.picks[0].settings]
    plan = make_plan(analysis, result, chosen, Controls.of(analysis.factors, likely_control(analysis, chosen)), 3)
    assert 3 <= advise(analysis, plan).vessels <= 30
    assert conclusion(analysis, judge_validation(analysis, plan, trial)).headline
