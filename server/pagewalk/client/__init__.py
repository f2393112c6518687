"""The Python client, the same in the page, a terminal and a notebook. See docs/scripting.md.

It needs only the standard library, and reaches machines only through the HTTP routes.
"""

from pagewalk.client.applications import App
from pagewalk.client.call import Call, Wait
from pagewalk.client.display import show
from pagewalk.client.distributions import (
    Distribution,
    choice,
    constant,
    exponential,
    log_uniform,
    pareto,
    uniform,
)
from pagewalk.client.errors import BlockedError, CallError, CompileError, ServerError
from pagewalk.client.experiments import sweep
from pagewalk.client.machine import Machine
from pagewalk.client.measures import Measures
from pagewalk.client.plot import Plot
from pagewalk.client.reports import Exploration, Held, Replay, Step
from pagewalk.client.server import Server, connect
from pagewalk.client.state import State
from pagewalk.client.structures import Entry, Frames, Lock, Node, Page, Range, Superblock, Tree, Vma
from pagewalk.client.table import Table
from pagewalk.client.units import format_size
from pagewalk.errors import InputError, MachineError, PagewalkError

__all__ = [
    "App",
    "BlockedError",
    "Call",
    "CallError",
    "CompileError",
    "Distribution",
    "Entry",
    "Exploration",
    "Frames",
    "Held",
    "InputError",
    "Lock",
    "Machine",
    "MachineError",
    "Measures",
    "Node",
    "Page",
    "PagewalkError",
    "Plot",
    "Range",
    "Replay",
    "Server",
    "ServerError",
    "State",
    "Step",
    "Superblock",
    "Table",
    "Tree",
    "Vma",
    "Wait",
    "choice",
    "connect",
    "constant",
    "exponential",
    "format_size",
    "log_uniform",
    "pareto",
    "show",
    "sweep",
    "uniform",
]
