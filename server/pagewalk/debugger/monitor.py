"""`monitor pagewalk VERB JSON`: what gdb's helpers ask of the server. Replies are JSON too."""

import base64
import json
import zlib
from functools import partial
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from pagewalk.debugger import errands
from pagewalk.debugger.target import Target
from pagewalk.errors import InputError, PagewalkError
from pagewalk.language import parse_line
from pagewalk.machine.refusals import BusyError
from pagewalk.trace.shapes import call_text, hex_or_none

Reply = dict[str, Any]
LONGEST_READ = 2**20


class Status(BaseModel):
    """Why the machine has stopped, its names and its calls."""

    def answer(self, target: Target) -> Reply:
        machine, is_at_work = target.session.machine, target.is_at_work
        probes = {} if is_at_work else {core: held.probe for core, held in machine.held.items()}
        return {
            "machine": target.session.id,
            "cores": machine.config.cores,
            "kernel_start": target.guest.qemu.kernel_start,
            "reason": target.reason,
            "message": target.message,
            "names": {name: hex(value) for name, value in machine.names.copy().items()},
            "calls": {
                core: {"text": call_text(call), "held_at": probes.get(core)}
                for core, call in machine.running.copy().items()
            },
            "under_way": is_at_work,
        }


class At(BaseModel):
    """The user sees this stop, in this frame."""

    core: int | None = None
    function: str | None = None
    file: str | None = None
    line: int | None = None

    def answer(self, target: Target) -> Reply:
        place = (self.file, self.line) if self.file and self.line else None
        target.show(self.core, self.function, place)
        return {}


class Read(BaseModel):
    """Physical memory, which needs no page table and is quicker than gdb's own packets."""

    address: int
    size: Annotated[int, Field(ge=0, le=LONGEST_READ)]

    def answer(self, target: Target) -> Reply:
        data = target.guest.qemu.read_physical(self.address, self.size)
        if data is None:
            raise InputError(f"There is no RAM at {self.address:#x}.")
        return {"zlib": base64.b64encode(zlib.compress(data, 1)).decode()}


class Call(BaseModel):
    """A line of the call language, to start at the next `continue`."""

    do: str
    core: int = 0

    def answer(self, target: Target) -> Reply:
        session, machine = target.session, target.session.machine
        machine.check_core(self.core)
        statement = parse_line(self.do, machine.names, machine.build.functions)
        if statement.function or statement.name:
            _refuse_if_at_work(target)
        if statement.function is None:
            with session.turn.visit():
                machine.submit(self.do)
            session.announce()
            return {"value": hex_or_none(statement.value)}
        if self.core in machine.running:
            raise BusyError(f"Core {self.core} is in a call. Choose another, or use `vm run`.")
        target.queued = partial(errands.make_call, session, self.do, self.core)
        return {"queued": True}


class Run(BaseModel):
    """The held calls and the rest of the scenario, to run at the next `continue`."""

    def answer(self, target: Target) -> Reply:
        target.queued = target.queued or partial(errands.run_to_end, target.session)
        return {"queued": True}


class Release(BaseModel):
    """A core's call is to go on, even if the page holds it."""

    core: int | None = None

    def answer(self, target: Target) -> Reply:
        if self.core is None:
            return Run().answer(target)
        is_in_call = self.core in target.session.machine.running
        target.stepped_core = self.core if is_in_call else None
        return {"queued": is_in_call}


_VERBS: dict[str, type[Status | At | Read | Call | Run | Release]] = {
    verb.__name__.lower(): verb for verb in (Status, At, Read, Call, Run, Release)
}


def answer(target: Target, request: str) -> str:
    name, _, arguments = request.strip().partition(" ")
    try:
        if name not in _VERBS:
            raise InputError(f"The verbs are {', '.join(_VERBS)}. `vm` is easier to use.")
        return json.dumps(_VERBS[name].model_validate_json(arguments or "{}").answer(target))
    except ValidationError as error:
        first = error.errors()[0]
        return json.dumps({"error": " ".join([*map(str, first["loc"]), first["msg"]])})
    except PagewalkError as error:
        return json.dumps({"error": str(error)})


def _refuse_if_at_work(target: Target) -> None:
    if target.session.free_run:
        raise BusyError("The cores are running a workload. Pause it on the page first.")
    if target.is_at_work:
        raise BusyError("The machine is in the middle of a call. `continue` until it ends.")
