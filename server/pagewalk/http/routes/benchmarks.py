"""Starting, following and stopping the server's one run of benchmarks."""

import threading
from contextlib import ExitStack
from typing import Annotated, Any

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from pagewalk.bench import figures, host
from pagewalk.bench.background import BackgroundRun
from pagewalk.bench.cases import SYSTEMS, Wishes, usual_cores
from pagewalk.bench.rows import Row
from pagewalk.bench.run import Run
from pagewalk.client import table_formats
from pagewalk.http import models
from pagewalk.http.routes.shared import ThePool, booting
from pagewalk.machine.pool import Pool
from pagewalk.machine.refusals import BusyError
from pagewalk.scenario import machine_config

PATH = "/api/benchmarks"

router = APIRouter(tags=["benchmarks"])

_starting = threading.Lock()


class BenchmarkRequest(models.Request):
    benchmarks: list[str] = Field([], max_length=64, description="All, if empty")
    systems: list[str] = Field([], max_length=64, description="All, if empty")
    cores: list[Annotated[int, Field(strict=True)]] = Field([], max_length=64)
    pages: int | None = Field(None, description="For each core")
    repeats: int | None = Field(None, ge=1, le=1000)
    warmups: int = Field(Wishes.warmups, ge=0, le=1000)
    instructions: bool = True
    machine: dict[str, Any] = Field({}, description="Keys as for a new machine")


class Section(BaseModel):
    benchmark: str
    table: dict[str, Any]
    plots: list[dict[str, Any]]


class Benchmarks(BaseModel):
    systems: list[str] = Field(description="With `linux` if the server has --linux-kernel")
    usual_cores: list[int]
    host_cpus: int
    running: bool = False
    done: int = Field(0, description="Passes, as is `total`")
    total: int = 0
    case: str = Field("", description="What is being measured")
    error: str | None = None
    rows: list[Row] = []
    sections: list[Section] = Field([], description="The rows as tables and plots")
    setting: str | None = None
    remarks: list[str] = []


def _latest(request: Request) -> BackgroundRun | None:
    latest: BackgroundRun | None = getattr(request.app.state, "benchmarks", None)
    return latest


def _status(pool: Pool, latest: BackgroundRun | None) -> Benchmarks:
    systems = [system for system in SYSTEMS if system != "linux" or pool.settings.linux]
    status = Benchmarks(systems=systems, usual_cores=usual_cores(), host_cpus=host.cpu_count())
    if latest is None:
        return status
    status.running = latest.running  # first, so that the rest is final if this says so
    status.done, status.total, status.case = latest.done, latest.run.total, latest.case
    status.error, status.rows = latest.error, list(latest.run.rows)
    if status.rows:
        status.setting, status.remarks = figures.setting(status.rows), figures.remarks(status.rows)
    status.sections = [
        Section(
            benchmark=benchmark,
            table=table_formats.as_json(table),
            plots=[plot._as_json() for plot in plots],
        )
        for benchmark, table, plots in figures.sections(status.rows)
    ]
    return status


@router.get(PATH)
def get_benchmarks(request: Request, pool: ThePool) -> Benchmarks:
    """What can be run, and how far the latest run has got."""
    return _status(pool, _latest(request))


@router.post(PATH)
def start_benchmarks(request: Request, pool: ThePool, wanted: BenchmarkRequest) -> Benchmarks:
    """Runs them on machines of their own, one at a time. It replaces the latest results."""
    settings = pool.settings
    wishes = Wishes(
        benchmarks=wanted.benchmarks,
        systems=wanted.systems,
        cores=wanted.cores,
        pages=wanted.pages,
        repeats=wanted.repeats,
        warmups=wanted.warmups,
        counts_instructions=wanted.instructions,
        machine=machine_config(wanted.machine),
        accel=settings.accel,
        linux=settings.linux,
        osv=settings.osv,
    )
    with booting():
        run = Run(wishes)
    with _starting, ExitStack() as stack:
        if (latest := _latest(request)) and latest.running:
            raise BusyError("Benchmarks are running already. Wait for them, or stop them.")
        stack.enter_context(pool.new_slot().borrowed())
        request.app.state.benchmarks = BackgroundRun(run, stack.pop_all())
    return _status(pool, _latest(request))


@router.delete(PATH)
def stop_benchmarks(request: Request, pool: ThePool) -> Benchmarks:
    """The rows so far stay."""
    if latest := _latest(request):
        latest.stop()
    return _status(pool, _latest(request))
