"""What it costs to go back, and to read a very large machine. Run after `make build`."""

import statistics
import time
from collections.abc import Callable
from functools import partial

from pagewalk.guest.config import MachineConfig
from pagewalk.machine import family
from pagewalk.machine.jobs import SHORT_TRACE
from pagewalk.machine.journal.entries import ScenarioText
from pagewalk.machine.pool import Pool, PoolSettings
from pagewalk.machine.session import Session
from pagewalk.scenario import list_examples, load_scenario
from pagewalk.trace.shapes import state_json, step_json

REPEATS = 5
VMAS = 100_000
MMAP = "mmap(NULL, 4K, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS)"


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def median_rewind(pool: Pool, session: Session, step: int) -> float:
    """From the request until the new machine is live there, its boot included."""
    times = []
    for _ in range(REPEATS if step <= SHORT_TRACE else 1):
        began = time.perf_counter()
        branch = family.branch(pool, session, step)
        if job := branch.job:
            job.ended.wait()
        times.append(time.perf_counter() - began)
        if branch.machine.recording.trace.end != step or branch.notice:
            raise SystemExit(f"The branch did not reach step {step}: {branch.notice}")
        pool.delete(branch)
    return statistics.median(times)


def measure_rewinds(pool: Pool) -> None:
    print(f"{'rewinding to the last step but one of':40} calls   steps  seconds  times a boot")
    for example in list_examples():
        if example.kind != "scenario":
            continue
        text = example.path.read_text(encoding="utf-8")
        config = load_scenario(text.encode(), example.name).machine
        session = pool.create(config, origin=ScenarioText(example.name, text))
        session.run_to_end(wait=True)
        calls, steps = session.machine.call_count, session.machine.recording.trace.end
        boot, rewind = (median_rewind(pool, session, step) for step in (0, steps - 1))
        print(f"{example.name:40} {calls:5} {steps:7} {rewind:8.2f} {rewind / boot:13.1f}")
        pool.delete(session)


def measure_large_machine(pool: Pool) -> None:
    config = MachineConfig()
    session = pool.create(config)
    trace = session.machine.recording.trace
    session.start_workload("fill", VMAS // config.cores)
    while session.free_run and session.free_run.summary["running"]:
        time.sleep(0.1)
    print(f"pausing with {VMAS:,} VMAs: {seconds(session.pause):.2f} s")
    call = partial(session.call, MMAP, 0, hold=False)
    print(f"an mmap there: {1000 * statistics.median(seconds(call) for _ in range(20)):.1f} ms")
    state = seconds(lambda: state_json(trace.state_at(trace.end), trace.end))
    print(f"its state as JSON: {state:.2f} s")
    steps = seconds(lambda: list(map(step_json, trace.outlines(0, trace.end))))
    print(f"its {trace.end} steps as JSON: {1000 * steps:.1f} ms")


if __name__ == "__main__":
    machines = Pool(PoolSettings())
    try:
        measure_rewinds(machines)
        measure_large_machine(machines)
    finally:
        machines.close()
