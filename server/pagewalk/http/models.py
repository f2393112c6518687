"""The bodies of requests and replies, from which /openapi.json is made."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from pagewalk.wire.schema import Detail

Hex = Annotated[str, Field(pattern="^0x[0-9a-f]+$", description="A 64-bit value")]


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
    call: int | None = Field(description="The call's id, or null if no call was started")


class CallPending(BaseModel):
    pending: int = Field(description="The call's id")
    waits_for: WaitsFor | None


class HeldCall(BaseModel):
    core: int
    call: int
    probe: str = Field(description="The probe that the core will pass next")
    waits_for: WaitsFor | None


class View(BaseModel):
    name: str | None = None
    detail: str | None = None
    layers: list[str] | None = None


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
    seed: int
    accel: str


class Status(BaseModel):
    id: str
    revision: int = Field(description="Grows with every change")
    config: Config
    activity: Literal["idle", "held", "working", "failed"]
    pid: int | None = Field(description="QEMU's process, or null while the machine is stopped")
    first_step: int
    steps: int
    first_call: int
    calls: int
    names: dict[str, Hex]
    held: list[HeldCall]
    program: ProgramStatus | None
    job: JobStatus | None
    notice: str | None
    failure: Failure | None


class Deleted(BaseModel):
    deleted: str


class KernelState(BaseModel):
    step: int
    entities: dict[str, dict[Hex, dict[str, Hex]]] = Field(
        description="Entity, then key, then field; without the fields that have their default"
    )


class Step(BaseModel):
    probe: str
    core: int
    call: int | None
    args: list[Hex]
    file: str
    line: int
    changes: list[tuple[str, Hex, Hex, Hex, int]] = Field(description="[field, key, old, new, run]")


class StepWindow(BaseModel):
    start: int
    steps: list[Step]


class Call(BaseModel):
    id: int
    core: int
    text: str
    name: str | None
    function: str
    args: list[Hex]
    begin: int | None
    end: int | None
    value: Hex | None
    error: str | None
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
    call: int | None
    passed: bool | None
    problem: str | None = Field(description="Why it did not pass")


class LineWindow(BaseModel):
    start: int
    lines: list[ProgramLine]


class Violations(BaseModel):
    violations: list[str]


class Example(BaseModel):
    name: str
    title: str
    kind: Literal["scenario", "log"]
    description: str


class Health(BaseModel):
    ok: bool
