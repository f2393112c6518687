"""A class's worth of machines on one host."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

pytestmark = [pytest.mark.long, pytest.mark.skipif(sys.platform != "linux", reason="Reads /proc.")]

MACHINES = 30
REST_SECONDS = 5


def step_to_the_end(machine):
    while not (status := machine.advance(detail="phase"))["program"]["finished"]:
        pass
    assert status["program"]["failed"] == 0 and not machine.violations()
    return machine.state()


def cpu_seconds(pid):
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(each.read_text().split()[0]) for each in threads) / 1e9


def test_thirty_step_at_once_to_the_same_state_and_then_halt(start_server):
    server = start_server(f"--max-machines={MACHINES}")
    machines = [server.example("cross-core-unmap") for _ in range(MACHINES)]
    with ThreadPoolExecutor(MACHINES) as threads:
        first, *others = threads.map(step_to_the_end, machines)
    assert others == [first] * (MACHINES - 1)

    pids = [machine.status()["pid"] for machine in machines]
    before = list(map(cpu_seconds, pids))
    time.sleep(REST_SECONDS)
    # One virtual CPU that spins in each would take all that the host has.
    assert sum(before) > 0 and sum(map(cpu_seconds, pids)) - sum(before) < REST_SECONDS / 10
