"""The API's calls about an experiment's formulas."""

from fastapi import APIRouter

from app.errors import NotFoundError
from app.services.analysis import results
from app.services.experiments import columns, formulas
from app.web.api import documents, schemas
from app.web.pages import Lab, Opened

router = APIRouter(prefix="/experiments/{experiment_id}/formulas")


@router.get("/usual")
def usual_formulas(lab: Lab, experiment_id: int) -> list[schemas.NewFormula]:
    """The usual formulas that the columns allow, each ready to be added."""
    return documents.usual_formulas(formulas.offered(lab, experiment_id))


@router.post("", status_code=202)
def add_formula(lab: Lab, experiment_id: int, body: schemas.NewFormula) -> schemas.Experiment:
    """Add a result that is worked out from others, and analyse again."""
    formulas.add(lab, experiment_id, body.name, body.formula, body.goal)
    return documents.experiment(results.overview(lab, experiment_id))


@router.delete("", status_code=202)
def remove_formula(lab: Lab, overview: Opened, name: str) -> schemas.Experiment:
    """Remove a formula, and analyse again. The results that it stood for count again."""
    keys = {record.name: record.key for record in overview.experiment.formulas}
    if (key := keys.get(overview.aliases.get(name, name))) is None:
        raise NotFoundError("This experiment has no such formula.")
    columns.remove(lab, overview.experiment.id, key, None)
    return documents.experiment(results.overview(lab, overview.experiment.id))
