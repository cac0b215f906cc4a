"""An experiment's results over its scorings."""

from collections.abc import Sequence
from functools import lru_cache

from app.lab.analysis.findings import Declines
from app.lab.trial import Response, Settings
from app.lab.trial.time_courses import TimeCourse, time_courses
from app.services.analysis import results
from app.services.analysis.results import Overview, Result
from app.services.workspace import Workspace
from app.sheets.read import words


def courses(workspace: Workspace, overview: Overview, response: Response) -> Sequence[TimeCourse]:
    """From the data as they now stand."""
    return _courses(workspace, overview.experiment.id, overview.experiment.data_version, response)


@lru_cache(maxsize=8)
def _courses(workspace: Workspace, experiment_id: int, version: int, response: Response) -> Sequence[TimeCourse]:
    return time_courses(results.every_scoring(workspace, experiment_id, version), response)


def multiplies(course: TimeCourse) -> bool:
    """Whether it is a multiplication rate over subcultures, so that its means may be multiplied together."""
    response = course.response
    is_rate = words.has(response.name, "multiplication_rate") or words.names(response.name, "shoot_count")
    return course.series.is_of_subcultures and is_rate and response.high is None and response.unit != "%"


def declining(result: Result | None, course: TimeCourse) -> list[Settings]:
    """The treatments that an up-to-date analysis warns of."""
    cautions = result.analysis.cautions if result and not result.stale else []
    own = (each for each in cautions if isinstance(each, Declines) and each.response == course.response.name)
    return [decline.settings for each in own for decline in each.treatments if decline.round == str(course.round)]
