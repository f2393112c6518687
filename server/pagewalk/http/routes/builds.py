"""The user's own applications and kernels, and the source of each build."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel, Field

from pagewalk.builds import catalogue
from pagewalk.builds.application import Source
from pagewalk.builds.build import Build, installed_build, read_build
from pagewalk.http import models
from pagewalk.http.envelope import APPS_PATH, KERNELS_PATH, RAW_BODY
from pagewalk.http.routes.shared import MACHINE, ThePool, TheSession
from pagewalk.language.spelling import quote
from pagewalk.machine.refusals import NotFoundError
from pagewalk.osv.boot import build_for
from pagewalk.scenario import machine_config

router = APIRouter(tags=["applications and builds"])


class SourceRequest(models.Request):
    name: str = Field(max_length=255, description="Ends in .c or .cc", examples=["lazy.c"])
    source: str
    kernel: str | None = Field(None, description="To link it into, in place of the server's")


class Diagnostic(BaseModel):
    severity: Literal["error", "warning", "note"]
    line: int | None = Field(description="Null outside the application's own file")
    column: int | None
    message: str


class NotCompiled(models.Refusal):
    output: str = Field(description="All that the compiler has said")
    diagnostics: list[Diagnostic]


class Compiled(models.Application):
    app: str = Field(description="The value for `machine.app`")
    warnings: str = Field(description="All that the compiler has said")
    diagnostics: list[Diagnostic]


class ExampleApplication(BaseModel):
    name: str
    title: str
    description: str
    source: str


class Kernel(BaseModel):
    kernel: str = Field(description="The value for `machine.kernel`")


_REFUSED: dict[int | str, dict[str, Any]] = {400: {"model": NotCompiled}}


@router.post(APPS_PATH, responses=_REFUSED)
def build_application(pool: ThePool, request: SourceRequest) -> Compiled:
    """Compiles a C or C++ file and links it into the kernel. It runs only in a machine."""
    key = catalogue.add_application(Source.of(request.name, request.source))
    config = machine_config({"app": key, "kernel": request.kernel or pool.settings.defaults.kernel})
    application = build_for(config, pool.settings.osv).application
    assert application is not None
    return Compiled(
        app=key,
        warnings=application.warnings,
        diagnostics=[Diagnostic(**each._asdict()) for each in application.diagnostics],
        **application.describe(),
    )


@router.get(APPS_PATH)
def list_applications() -> list[ExampleApplication]:
    """The examples. Each begins with a comment: a title, an empty line and a description."""
    examples = []
    for source in catalogue.example_applications():
        comment = source.text.partition("\n#include")[0]
        title, _, *rest = (line.removeprefix("//").strip() for line in comment.splitlines())
        examples.append(
            ExampleApplication(
                name=source.name, title=title, description=" ".join(rest), source=source.text
            )
        )
    return examples


@router.post(KERNELS_PATH, openapi_extra=RAW_BODY)
async def add_kernel(
    request: Request, name: Annotated[str, Query(max_length=255)] = "kernel.elf"
) -> Kernel:
    """Takes a copy of kernel.elf, and keeps it while it is one of the latest 8 or in use."""
    build = await run_in_threadpool(read_build, await request.body(), name)
    return Kernel(kernel=catalogue.add_kernel(name, build))


@router.get("/api/source")
def list_sources() -> list[str]:
    """The names of the source files of the server's own kernel."""
    return sorted(installed_build().sources)


@router.get("/api/source/{path:path}", response_class=PlainTextResponse)
def get_source(path: str) -> str:
    return _source(installed_build(), path)


@router.get(f"{MACHINE}/source")
def list_sources_of_machine(session: TheSession) -> list[str]:
    """Those of this machine's build, with its application."""
    return sorted(session.machine.build.sources)


@router.get(f"{MACHINE}/source/{{path:path}}", response_class=PlainTextResponse)
def get_source_of_machine(session: TheSession, path: str) -> str:
    """A file under the name that steps give it."""
    return _source(session.machine.build, path)


def _source(build: Build, path: str) -> str:
    if path not in build.sources:
        raise NotFoundError(
            f"The kernel has no source file {quote(path)}. Use the `file` of a step."
        )
    return build.sources[path].decode(errors="replace")
