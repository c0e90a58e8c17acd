"""The application: the API's routes, the page, and the guard around both."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from anyio.to_thread import current_default_thread_limiter
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from modulo7.library import Library
from modulo7.web.errors import problem
from modulo7.web.guard import Access, Guard
from modulo7.web.help_routes import add_help_routes
from modulo7.web.models import Problem
from modulo7.web.raga_routes import add_raga_routes
from modulo7.web.search_routes import add_search_routes
from modulo7.web.service import Service
from modulo7.web.song_routes import add_song_routes

_STATIC = Path(__file__).parent / "static"
# More than can wait for searches and for the workers together, so that light requests always get one.
_THREADS = 160


async def _invalid(_: Request, error: Exception) -> Response:
    assert isinstance(error, RequestValidationError)
    first = error.errors()[0]
    return problem(400, f"The parameter '{first['loc'][1]}' is wrong. {first['msg']}.")


async def _unrouted(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    top = request.scope["path"].lstrip("/").partition("/")[0]
    is_page = request.method in ("GET", "HEAD") and top not in ("api", "static") and "." not in top
    if error.status_code == 404 and is_page:
        return FileResponse(_STATIC / "index.html")
    response = problem(error.status_code, f"{error.detail}. /openapi.json describes the API.")
    response.headers.update(error.headers or {})
    return response


def create_app(library: Library, access: Access | None = None) -> FastAPI:
    """Return the application that serves a library."""
    access = access or Access()
    service = Service(library, public=access.public)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        current_default_thread_limiter().total_tokens = _THREADS
        try:
            yield
        finally:
            service.close()

    app = FastAPI(
        title="Modulo7",
        version=version("modulo7"),
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        lifespan=lifespan,
        responses={"4XX": {"model": Problem}, 503: {"model": Problem}},
        exception_handlers={RequestValidationError: _invalid, HTTPException: _unrouted},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service = service
    for add_routes in (add_search_routes, add_song_routes, add_raga_routes, add_help_routes):
        add_routes(app.router, service)
    app.mount("/static", StaticFiles(directory=_STATIC, check_dir=False))
    app.add_middleware(Guard, access=access)
    return app
