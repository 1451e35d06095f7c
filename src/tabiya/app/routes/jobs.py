"""Starting, watching, stopping and resuming jobs."""

from typing import Annotated

from fastapi import APIRouter, Body, Response

from tabiya.app.jobs.requests import JobRequest
from tabiya.app.jobs.runner import JobView
from tabiya.app.lab import TheLab
from tabiya.app.pages import page

MOST_LISTED = 100

router = APIRouter()


@router.get("/jobs")
def jobs_page(lab: TheLab) -> Response:
    return page("jobs", jobs=lab.jobs.all()[:MOST_LISTED])


@router.post("/api/jobs")
def start(lab: TheLab, request: Annotated[JobRequest, Body()]) -> JobView:
    return lab.jobs.start(request)


@router.get("/api/jobs/{job_id}")
def watch(lab: TheLab, job_id: str) -> JobView:
    return lab.jobs.view(job_id)


@router.post("/api/jobs/{job_id}/stop")
def stop(lab: TheLab, job_id: str) -> JobView:
    return lab.jobs.stop(job_id)


@router.post("/api/jobs/{job_id}/resume")
def resume(lab: TheLab, job_id: str) -> JobView:
    return lab.jobs.resume(job_id)
