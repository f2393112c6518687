"""What recording costs, and how seeks and journal replays grow. Run after `make build`."""

import random
import statistics
import time
from collections.abc import Callable
from functools import partial

from pagewalk.guest.config import MachineConfig
from pagewalk.machine.machine import Machine
from pagewalk.scenario import list_examples
from pagewalk.strace import Replay
from pagewalk.trace.store import Trace

CONFIG = MachineConfig()
CYCLE = (
    "a = mmap(NULL, 16K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)",
    "touch(a, 16K)",
    "munmap(a, 16K)",
)
SEEKS = 200


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def median_seek(trace: Trace) -> float:
    positions = random.Random(0).choices(range(trace.end), k=SEEKS)
    return statistics.median(seconds(partial(trace.state_at, each)) for each in positions)


def replay_java(machine: Machine) -> None:
    path = next(each.path for each in list_examples() if each.path.name == "java.strace")
    with path.open("rb") as stream:
        for _ in Replay(stream, path.name, machine, cores=CONFIG.cores, touch=False):
            pass


def measure_recording() -> None:
    with Machine(CONFIG, record=False) as plain, Machine(CONFIG) as recorded:
        without, with_steps = (seconds(partial(replay_java, each)) for each in (plain, recorded))
        trace = recorded.recording.trace
        print(f"java.strace, not recorded: {without:.2f} s")
        print(
            f"recorded, {trace.end:,} steps: {with_steps:.2f} s, {with_steps / without:.1f} times"
        )
        print(f"a seek in it: {1000 * median_seek(trace):.1f} ms")
        recorded.stop()
        print(f"back from its journal: {seconds(recorded.snapshot):.2f} s")


def measure_seeks() -> None:
    with Machine(CONFIG) as machine:
        trace, medians = machine.recording.trace, []
        for length in (10_000, 1_000_000):
            while trace.end < length:
                for line in CYCLE:
                    machine.submit(line)
            medians.append(median_seek(trace))
            print(f"a seek among {length:,} steps: {1000 * medians[-1]:.1f} ms")
        print(f"the longer trace's seek takes {medians[1] / medians[0]:.1f} times the shorter's")


if __name__ == "__main__":
    measure_recording()
    measure_seeks()
