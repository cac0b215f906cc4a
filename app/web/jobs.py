"""Watching and cancelling jobs."""

from fastapi import APIRouter
from fastapi.responses import Response

from app.services import jobs
from app.web.pages import Lab, redirect

router = APIRouter(prefix="/jobs/{job_id}")


@router.get("")
def watch(lab: Lab, job_id: str) -> dict[str, object]:
    job = jobs.watch(lab, job_id)
    return {"status": job.status, "active": job.active, "stage": job.stage, "progress": job.progress}


@router.post("/cancel")
def cancel(lab: Lab, job_id: str) -> Response:
    job = jobs.cancel(lab, job_id)
    return redirect(f"/experiments/{job.experiment_id}" + ("" if job.kind in jobs.ANSWERING else "/models"))
