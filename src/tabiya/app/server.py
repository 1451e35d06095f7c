"""Put the routes together, behind the guard."""

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from tabiya.app.guard import Guard
from tabiya.app.jobs.record import field_name
from tabiya.app.lab import Lab
from tabiya.app.pages import STATIC, page
from tabiya.app.routes import board, fairplay, games, home, jobs, live, reports, studies
from tabiya.report.viewer import TEMPLATES
from tabiya.runtime.errors import TabiyaError
from tabiya.runtime.parameters import parameters_spelled

MAX_REQUEST_BYTES = 2_000_000  # Of any but an upload.


def build_app(lab: Lab, port: int) -> ASGIApp:
    app = FastAPI(
        openapi_url=None,
        max_body_size=MAX_REQUEST_BYTES,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.lab = lab
    for part in (home, board, games, studies, fairplay, live, jobs, reports):
        app.include_router(part.router)
    app.mount("/static", StaticFiles(directory=STATIC))
    app.mount("/shared", StaticFiles(directory=TEMPLATES))
    for kind in (TabiyaError, OSError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _explain)

    async def with_field_names(scope: Scope, receive: Receive, send: Send) -> None:
        with parameters_spelled(field_name):
            await app(scope, receive, send)

    return Guard(with_field_names, port, lab.token)


def _explain(request: Request, error: Exception) -> Response:
    """Give a script the message as JSON, and a person as a page."""
    status, message = 400, str(error)
    if isinstance(error, HTTPException):
        status, message = error.status_code, f"{error.detail}."
    elif isinstance(error, RequestValidationError):
        first = error.errors()[0]
        message = f"{field_name(str(first['loc'][-1]))}: {first['msg']}."
    if request.url.path.startswith("/api/"):
        return JSONResponse({"error": message}, status)
    return page("error", status, message=message)
