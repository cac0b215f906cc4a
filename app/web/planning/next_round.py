"""The Next round tab: the rounds under way, the progress so far, and what to test next."""

from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import Response
from starlette.datastructures import FormData

from app.charts.planning import pair_chart, progress_chart, spread_chart
from app.errors import ConflictError
from app.lab.planning.next_round import NextRound
from app.lab.planning.suggestion import ROLES
from app.services.planning import progress, rounds, suggestions
from app.services.planning.suggestions import Footing
from app.services.results import Overview
from app.services.workspace import LARGEST_ID, Workspace
from app.web.forms import Asked, Posted, Typed
from app.web.pages import Lab, Opened, page, redirect
from app.web.planning.wishes import Wishes, kept

router = APIRouter(prefix="/experiments/{experiment_id}")


@router.get("/next")
def show(request: Request, lab: Lab, overview: Opened, typed: Asked) -> Response:
    footing = suggestions.footing(lab, overview)
    wishes = Wishes(typed, footing) if footing else None
    return _show(request, lab, overview, typed, footing, wishes, _suggested(lab, typed, footing, wishes))


@router.post("/next")
def start(request: Request, lab: Lab, overview: Opened, typed: Posted) -> Response:
    """The wishes come again in the address, and the edited suggestions in the form."""
    asked, footing = Typed(request.query_params), suggestions.footing(lab, overview)
    wishes = Wishes(asked, footing) if footing else None
    suggested = _suggested(lab, asked, footing, wishes)
    with typed.catching():
        if not (footing and wishes and suggested):
            raise ConflictError("The data have changed since these were suggested.", "Take the new suggestions.")
        treatments = kept(typed, suggested.factors, suggested.treatments)
        if not typed.errors:
            seen, notes = typed.whole("rounds", "", 0, LARGEST_ID) or 0, [suggested.approach, *suggested.notes]
            number = suggestions.start(
                lab, footing, seen, treatments, wishes.changes.factors, notes, wishes.replicates, wishes.blocks
            )
            return redirect(f"/experiments/{overview.experiment.id}/rounds/{number}")
    both = Typed(FormData([*asked.values.multi_items(), *typed.values.multi_items()]))
    both.errors = typed.errors
    return _show(request, lab, overview, both, footing, wishes, suggested)


@router.post("/protocol")
def adopt(lab: Lab, experiment_id: int, typed: Posted) -> Response:
    number, index = (typed.whole(name, name.capitalize(), 0, LARGEST_ID, True) for name in ("round", "treatment"))
    for error in typed.errors.values():
        raise error
    progress.adopt(lab, experiment_id, number or 0, index or 0)
    return redirect(f"/experiments/{experiment_id}/next")


def _suggested(lab: Workspace, typed: Typed, footing: Footing | None, wishes: Wishes | None) -> NextRound | None:
    if footing and wishes and not typed.errors:
        with typed.catching():
            return suggestions.suggest(lab, footing, wishes.count, wishes.changes, wishes.with_control)
    return None


def _show(
    request: Request,
    lab: Workspace,
    overview: Overview,
    typed: Typed,
    footing: Footing | None,
    wishes: Wishes | None,
    suggested: NextRound | None,
) -> Response:
    id_ = overview.experiment.id
    every, adopted = rounds.listing(lab, id_), progress.protocols(lab, id_)
    shown: dict[str, Any] = {}
    if footing and (found := progress.progress(lab, footing, every, adopted)):
        fits = [fit for fit in overview.analysed.analysis.fits if overview.goals.aim(fit.response).counts]
        curves = {
            name: [(fit, progress_chart(fit, bests)) for fit in fits]
            for name, bests in found.levels.items()
            if bests[1:]
        }
        shown.update(progress=found, fits=fits, curves=curves)
    if footing and wishes and suggested:
        earlier = tuple(new.earlier for new in wishes.changes.factors)
        tested = [(*settings, *earlier) for settings in footing.layout.treatments]
        shown.update(
            spread=spread_chart(suggested.factors, suggested.treatments, tested),
            pair=pair_chart(suggested.factors, suggested.treatments, tested),
        )
    return page(
        request,
        "planning/next.html",
        typed,
        overview=overview,
        rounds=every,
        rounds_seen=every[-1].number if every else 0,
        adopted=adopted,
        footing=footing,
        wishes=wishes,
        suggested=suggested,
        roles=ROLES,
        **shown,
    )
