"""The bodies of requests and replies, from which /openapi.json is made."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from pagewalk.explore.search import Bounds
from pagewalk.explore.status import SearchStatus
from pagewalk.guest.config import Platform
from pagewalk.machine.halts import Client, Reason
from pagewalk.machine.history import ReplayEnd
from pagewalk.wire.schema import WORKLOADS, Detail

Hex = Annotated[str, Field(pattern="^0x[0-9a-f]+$", description="A 64-bit value")]
Activity = Literal["idle", "held", "working", "free", "halted", "failed"]
Entities = Annotated[
    dict[str, dict[Hex, dict[str, Hex]]],
    Field(description="Entity, then key, then field; without the fields that have their default"),
]
Changes = Annotated[
    list[tuple[str, Hex, Hex, Hex, int]] | None,
    Field(description="[field, key, old, new, run]; null if there are very many"),
]


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


class CallRequest(Request):
    do: str = Field(description="One line of the call language", examples=["load(a + 4K)"])
    core: int = 0
    hold: bool = Field(False, description="Only start the call, so that `advance` can step it")


class AdvanceRequest(Request):
    detail: Detail | Literal["end"] | None = None
    probe: str | None = Field(None, description="Stop before this probe, in place of `detail`")
    core: int | None = Field(None, description="Move only this core's call")

    @model_validator(mode="after")
    def _says_how_far(self) -> Self:
        if (self.detail is None) == (self.probe is None):
            raise ValueError('Give either `detail` or `probe`, such as {"detail": "phase"}.')
        return self


class BranchRequest(Request):
    step: int = Field(ge=0, strict=True, description="The position to continue from")


class TwinRequest(Request):
    design: str | None = None
    bugs: list[str] | None = None
    app: str | None = None
    kernel: str | None = Field(None, description="`none` for the server's own")
    fit: str | None = None
    superblock_size: str | int | None = None
    tunings: list[str] | None = None
    resident_limit: str | int | None = None
    eviction: str | None = None
    heap: str | None = None
    heap_size: str | int | None = None


class WorkloadRequest(Request):
    name: str = Field("mixed", examples=list(WORKLOADS))
    count: int = Field(1000, strict=True, description="Pages for each core")


class ExploreRequest(Request):
    preemptions: int = Field(Bounds().preemptions, ge=0, le=64, description="At most, per schedule")
    max_schedules: int = Field(Bounds().schedules, ge=1, le=10_000_000)
    max_seconds: float | None = Field(None, gt=0)


class Refusal(BaseModel):
    message: str = Field(description="One line: the cause, then what to do")
    line: int | None = None
    column: int | None = None


class WaitsFor(BaseModel):
    kind: str
    key: int
    cores: list[int]
    text: str


class CallResult(BaseModel):
    value: Hex | None
    error: str | None = Field(description="The name of an errno, or SIGSEGV")
    reason: str | None = Field(None, description="Why the kernel refused the call")
    call: int | None = Field(description="The call's id, or null if no call was started")


class CallPending(BaseModel):
    pending: int = Field(description="The call's id")
    waits_for: WaitsFor | None


class HeldCall(BaseModel):
    core: int
    call: int
    probe: str = Field(description="The probe that the core will pass next")
    waits_for: WaitsFor | None
    owed: list[int] = Field(description="The cores that have yet to answer its shootdown")


class Waiter(BaseModel):
    core: int
    call: int
    waits_for: WaitsFor | None


class Tally(BaseModel):
    probes: int
    faults: int
    lock_waits: int
    shootdowns: int


class MachineTally(Tally):
    calls: int = Field(description="Those that have ended, whose tallies are summed here")
    steps: int


class Hazard(BaseModel):
    text: str
    step: int | None


class Parent(BaseModel):
    id: str
    step: int


class Live(BaseModel):
    workload: str
    count: int
    running: bool = Field(description="Whether some core still works")
    seconds: float
    free_bytes: int
    entities: Entities


class View(BaseModel):
    name: str | None = None
    detail: str | None = None
    layers: list[str] | None = None


class LessonPlace(BaseModel):
    name: str
    task: str | None
    first_call: int = Field(description="The id of the first call after the scenario's own")


class ProgramStatus(BaseModel):
    kind: Literal["scenario", "log"]
    title: str
    description: str
    view: View
    lines: int
    next: int
    failed: int
    finished: bool
    summary: dict[str, Any] | None
    lesson: LessonPlace | None = None
    is_markdown: bool = Field(default=False, description="Its prose, as a lesson's is")


class ProcessStatus(BaseModel):
    command: list[str]
    has_ended: bool
    exit_status: int | None = Field(description="128 and up for a signal")
    fault_address: Hex | None = Field(description="If a SIGSEGV has ended it")
    output: str = Field(description="The last 16 KiB of its standard output and error, as UTF-8")
    output_size: int = Field(description="In bytes, of all that it has written")


class JobStatus(BaseModel):
    label: str
    done: int
    total: int


class Failure(BaseModel):
    kind: str
    message: str
    file: str | None
    line: int | None


class Config(BaseModel):
    cores: int
    memory: str
    design: str
    bugs: list[str]
    app: str
    kernel: str | None
    seed: int
    fit: str
    superblock_size: str
    tunings: list[str]
    disk: str
    resident_limit: int
    eviction: str
    heap: str
    heap_size: str
    accel: str
    platform: Platform


class Build(BaseModel):
    id: str = Field(description="Differs for every kernel and application")
    is_outdated: bool = Field(description="The server's own kernel was rebuilt after this one")


class Application(BaseModel):
    name: str
    functions: dict[str, dict[str, Any]] = Field(description="Shaped as in agent/wire/calls.toml")
    probes: dict[str, dict[str, Any]] = Field(description="By line, for the steps `app_probe`")
    hooks: list[str]


class Halt(BaseModel):
    id: int = Field(description="Grows with every halt, and with every write by gdb")
    reason: Reason
    message: str | None
    core: int | None = Field(description="Null for the agent's CPU")
    function: str | None
    file: str | None
    line: int | None


class Gdb(BaseModel):
    client: Client
    halt: Halt | None = Field(description="Null while gdb lets the machine run")


class Status(BaseModel):
    id: str
    revision: int = Field(description="Grows with every change")
    config: Config
    build: Build
    application: Application | None = Field(description="The user's own")
    activity: Activity
    pid: int | None = Field(description="QEMU's process, or null while the machine is stopped")
    first_step: int
    steps: int
    first_call: int
    calls: int
    names: dict[str, Hex]
    held: list[HeldCall]
    program: ProgramStatus | None
    process: ProcessStatus | None = Field(description="The Linux program of `pagewalk exec`")
    job: JobStatus | None
    notice: str | None
    failure: Failure | None
    deadlock: list[Waiter] | None = Field(description="Each waits for the next, in a cycle")
    last_good_step: int | None = Field(description="After a failure, a deadlock or damage")
    replayable_until: int | None = Field(description="The last position to branch from, if any")
    replay_ended_by: ReplayEnd | None
    parent: Parent | None
    twin: str | None = Field(description="The machine whose twin this is")
    tally: MachineTally
    hazards: list[Hazard] = Field(description="Frames freed while a TLB may lead to them")
    exploration: SearchStatus | None
    live: Live | None
    gdb: Gdb | None


class Deleted(BaseModel):
    deleted: str


class KernelState(BaseModel):
    step: int
    entities: Entities


class Step(BaseModel):
    probe: str
    core: int
    call: int | None
    args: list[Hex]
    file: str
    line: int
    changes: Changes


class HaltedState(BaseModel):
    id: int = Field(description="The halt's")
    step: int = Field(description="The position from which the changes lead to this instruction")
    changes: Changes


class StepWindow(BaseModel):
    start: int
    steps: list[Step]


class LastChange(BaseModel):
    step: int | None


class Call(BaseModel):
    id: int
    core: int
    text: str
    name: str | None
    function: str
    args: list[Hex]
    started: int
    begin: int | None
    end: int | None
    value: Hex | None
    error: str | None
    reason: str | None
    stale: bool = Field(description="An access succeeded against the page table")
    tally: Tally | None
    note: str | None
    interrupts: list[tuple[int, int]] = Field(description="[core, position] of each answer")


class CallWindow(BaseModel):
    start: int
    calls: list[Call]


class ProgramLine(BaseModel):
    core: int
    do: str
    expect: str | None
    say: str | None
    line: int
    group: int = Field(description="The lines of one `together` share this number")
    call: int | None
    passed: bool | None
    problem: str | None = Field(description="Why it did not pass")


class LineWindow(BaseModel):
    start: int
    lines: list[ProgramLine]


class ComparedResult(BaseModel):
    id: int
    end: int | None
    value: Hex | None
    error: str | None
    tally: Tally | None


class ComparedCall(BaseModel):
    text: str
    core: int
    results: tuple[ComparedResult | None, ComparedResult | None]
    same: bool
    moved: bool = Field(description="Two designs' results differ only in an address or a handle")


class Comparison(BaseModel):
    common_steps: int | None = Field(description="How many first steps are the same")
    tallies: tuple[MachineTally, MachineTally]
    calls: list[ComparedCall]
    differences: list[tuple[str, Hex, Hex, Hex]] = Field(description="[field, key, ours, theirs]")
    difference_count: int


class Violations(BaseModel):
    violations: list[str]


class Example(BaseModel):
    name: str
    title: str
    kind: Literal["scenario", "log"]
    group: str = "Basics"
    description: str


class Health(BaseModel):
    ok: bool
