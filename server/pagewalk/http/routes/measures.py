"""Experiments: what the kernel measures, and the workload with distributions."""

from contextlib import suppress
from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter
from pydantic import Field

from pagewalk.guest.churn import ChurnPlan
from pagewalk.guest.config import Number
from pagewalk.http import models
from pagewalk.http.routes.shared import MACHINE, TheSession
from pagewalk.http.status import status_of
from pagewalk.machine import experiments
from pagewalk.machine.halts import HaltedError

Distribution = Annotated[
    Any,
    Field(
        description="One of the distributions in docs/kernel.md, or a number or size",
        examples=[{"kind": "log_uniform", "low": "4K", "high": "1M"}],
    ),
]

router = APIRouter(tags=["experiments"])


class ChurnRequest(models.Request):
    count: Number = Field(10_000, description="Allocations, of all cores together")
    sizes: Distribution = "4K"
    lifetimes: Distribution = 100
    touch: float = Field(0, description="The share of each allocation's pages that is written")
    call: Literal["mmap", "malloc"] = "mmap"
    cores: Number | None = Field(None, description="How many take part; all if null")
    seed: Number = 0
    parallel: bool = Field(False, description="All cores at once, which is not repeatable")


@router.get(f"{MACHINE}/measure")
def measure(session: TheSession) -> dict[str, int]:
    """Figures from the kernel, between calls. docs/kernel.md says what each one is."""
    return session.until_halted(partial(experiments.measure, session))


@router.post(f"{MACHINE}/churn")
def churn(session: TheSession, request: ChurnRequest) -> models.Status:
    """Answers when it has ended, or after 20 s with it as the machine's job."""
    with suppress(HaltedError):
        session.until_halted(partial(experiments.churn, session, ChurnPlan(**dict(request))))
    return status_of(session)
