"""The application: the routes and the page, behind the guard."""

from importlib.metadata import version

from fastapi import Depends, FastAPI
from fastapi.security import HTTPBearer
from starlette.middleware import Middleware

from pagewalk.course.course import Course
from pagewalk.debugger.service import GdbService
from pagewalk.http import models
from pagewalk.http.access import Access, Guard
from pagewalk.http.envelope import CompressionAtADistance, JsonBodies, ReplyHeaders
from pagewalk.http.page import PageFiles
from pagewalk.http.refusals import DOCUMENTED, explain_failures
from pagewalk.http.routes import (
    authoring,
    batches,
    benchmarks,
    branches,
    builds,
    events,
    explore,
    files,
    gdb,
    leases,
    machines,
    measures,
    past,
    scripts,
    sharing,
    tasks,
)
from pagewalk.http.routes import course as course_routes
from pagewalk.machine.pool import Pool


def create_app(
    pool: Pool, access: Access, gdb_service: GdbService | None = None, course: Course | None = None
) -> FastAPI:
    app = FastAPI(
        title="pagewalk",
        version=version("pagewalk"),
        description="Drive real kernels and read their steps. 64-bit values are hex strings.",
        docs_url=None,  # FastAPI's two viewers load their scripts from the network.
        redoc_url=None,
        redirect_slashes=False,  # Its redirects are absolute, so they would lose a proxy's prefix.
        responses=DOCUMENTED,
        generate_unique_id_function=lambda route: route.name,
        middleware=[
            Middleware(ReplyHeaders),
            Middleware(Guard, access=access),
            Middleware(JsonBodies),
            Middleware(CompressionAtADistance),
        ],
    )
    app.state.pool = pool
    app.state.access = access
    app.state.gdb = gdb_service or GdbService()
    app.state.course = course or Course()
    explain_failures(app)
    # This only tells OpenAPI about the token. The guard has checked it long before.
    bearer = [Depends(HTTPBearer(auto_error=False))]
    for routes in (
        machines,
        measures,
        past,
        branches,
        explore,
        builds,
        files,
        gdb,
        batches,
        leases,
        scripts,
        course_routes,
        tasks,
        sharing,
        authoring,
        benchmarks,
    ):
        app.include_router(routes.router, dependencies=bearer)
    app.include_router(events.router)
    app.include_router(gdb.sockets)
    app.include_router(leases.sockets)
    app.get("/api/health", tags=["server"])(get_health)
    app.router.default = PageFiles()
    return app


async def get_health() -> models.Health:
    """Needs no token."""
    return models.Health(ok=True)
