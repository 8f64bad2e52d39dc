"""The application: its routes, and the one place where an error becomes a reply."""

from collections.abc import Callable, Mapping
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from labelsure.errors import InputError
from labelsure.live.storage.ledger import LedgerError
from labelsure.web.routes import api, join_pages, pages, requester_pages, worker_pages
from labelsure.web.routes.context import AppContext
from labelsure.web.routes.guard import MOST_BYTES, SecurityMiddleware


def make_app(context: AppContext, report: Callable[[str], None]) -> FastAPI:
    app = FastAPI(
        title="labelsure",
        version=version("labelsure"),
        openapi_url="/api/openapi.json",
        docs_url=None,  # these two load scripts from other hosts
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False},  # it could carry keys and bids away
        max_body_size=MOST_BYTES,
    )
    app.state.context = context
    app.add_middleware(SecurityMiddleware, url=context.url)
    for routes in api, worker_pages, join_pages, requester_pages, pages:
        app.include_router(routes.router)
    app.mount("/static", StaticFiles(packages=[("labelsure.web", "static")]))

    @app.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> Response:
        return _reply(request, error.status_code, error.detail, error.headers)

    @app.exception_handler(InputError)
    async def bad_input(request: Request, error: InputError) -> Response:
        return await _bad_input(request, 400, str(error))

    @app.exception_handler(ValidationError)
    @app.exception_handler(RequestValidationError)
    async def malformed(request: Request, error: RequestValidationError | ValidationError) -> Response:
        problems = (f"{problem['loc'][-1]}: {problem['msg']}." for problem in error.errors()[:5])
        return await _bad_input(request, 422, " ".join(problems).encode(errors="replace").decode())

    @app.exception_handler(LedgerError)
    async def not_recorded(request: Request, error: LedgerError) -> Response:
        report(str(error))  # it names the database, which is not for workers
        return _reply(request, 503, "That could not be saved. Try again in a moment: it will count once.")

    return app


async def _bad_input(request: Request, status: int, message: str) -> Response:
    return await requester_pages.form_again(request, status, message) or _reply(request, status, message)


def _reply(request: Request, status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    if request.url.path.startswith("/api/"):
        return JSONResponse({"detail": message}, status, headers)
    page = pages.render("problem", status, message=message, needs_link=status == 401)
    page.headers.update(headers or {})
    return page
