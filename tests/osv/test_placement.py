"""Other fits and superblock sizes, the measures and the churn, inside OSv."""

import random

import pytest
from executing import as_on_linux
from kernel_view import LINEAR, G, mmap
from shaking import Shaker, kernel_of

from pagewalk.guest.churn import ChurnPlan
from pagewalk.guest.config import MachineConfig
from pagewalk.guest.guest import Guest
from pagewalk.machine.machine import Machine
from pagewalk.walker import snapshot


def test_the_agent_and_the_walker_agree_on_small_superblocks(osv):
    config = MachineConfig(cores=3, fit="next", superblock_size="2M")
    with Guest(config, osv=osv) as guest:
        assert mmap(guest, 100 * G).value == LINEAR - 100 * G
        assert guest.call("store", LINEAR - 8, 7).error is None
        Shaker(random.Random(1), lambda f, args, core: guest.call(f, *args, core=core), 3).shake(60)
        truth = guest.snapshot()
        assert list(truth.changes_to(snapshot(kernel_of(guest)), with_observed=True)) == []
        assert guest.check() == []


def test_a_churn_measures_as_on_the_bare_platform(osv):
    plan = ChurnPlan(300, {"kind": "uniform", "low": 1, "high": "200K"}, lifetimes=20, touch=0.1)
    results = []
    for platform in (osv, None):
        config = MachineConfig(cores=2, fit="best", superblock_size="2M")
        with Machine(config, record=False, osv=platform) as machine:
            machine.churn(plan)
            assert machine.check() == []
            results.append(machine.measure() | {"free_bytes": 0, "free_huge_frames": 0})
    assert results[0] == results[1]


@pytest.mark.long
@pytest.mark.parametrize(("fit", "size"), [("best", "2M"), ("next", "256G")])
def test_a_program_runs_as_on_linux(osv, compiled, fit, size):
    assert (
        as_on_linux([compiled("calls.c")], f"--set=fit={fit}", f"--set=superblock_size={size}") > 0
    )
