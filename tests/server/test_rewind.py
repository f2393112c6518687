"""A branch at a random step of a random interleaving is where its original was."""

import random

import pytest
from interleavings import branch_of, interleave, kernels_own, steps_of

from pagewalk.guest.config import MachineConfig
from pagewalk.machine.journal import store
from pagewalk.machine.machine import Machine
from pagewalk.machine.replay import replay

SEEDS = [1, *(pytest.param(seed, marks=pytest.mark.long) for seed in range(2, 40))]


def begun(held):
    return {core: each for core, each in held.items() if each.probe != "call_begin"}


@pytest.mark.parametrize("design", ["superblocks", "global"])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_branch_has_the_steps_and_the_snapshot_of_its_original(design, seed):
    chance = random.Random(seed)
    config = MachineConfig(cores=3 + seed % 2, memory="64M", design=design, seed=seed)
    with Machine(config) as original:
        stops = interleave(original, seed, commands=120)
        trace = original.recording.trace
        half_answered = [
            step
            for step, (_, held) in stops.items()
            if any(0 < len(each.owed) < config.cores - 1 for each in held.values())
        ]
        assert half_answered
        anywhere = chance.sample(range(trace.end), 2)
        for step in [
            *anywhere,
            chance.choice(half_answered),
            chance.choice(list(stops)),
            trace.end,
        ]:
            with branch_of(original, step) as branch:
                assert steps_of(branch) == steps_of(original, step)
                snapshot = kernels_own(branch.snapshot())
                if step in stops:
                    assert (snapshot, begun(branch.held)) == (stops[step][0], begun(stops[step][1]))
                else:
                    assert snapshot == kernels_own(trace.state_at(step))
                branch.advance()
                assert (branch.running, branch.check()) == ({}, [])


@pytest.mark.parametrize("seed", SEEDS[:10])
def test_a_branch_of_a_branch_and_a_woken_branch_are_exact_too(seed):
    chance = random.Random(seed)
    with Machine(MachineConfig(cores=3, memory="64M", seed=seed)) as original:
        interleave(original, seed, commands=40)
        with branch_of(original, chance.randrange(original.recording.trace.end)) as child:
            child.advance()
            interleave(child, seed + 1000, commands=40)
            child.stop()
            child.advance()
            with branch_of(child, child.recording.trace.end) as grandchild:
                assert steps_of(grandchild) == steps_of(child)
                assert (grandchild.names, grandchild.tally) == (child.names, child.tally)
                assert kernels_own(grandchild.snapshot()) == kernels_own(child.snapshot())


def test_a_journal_on_disk_can_be_replayed_after_its_machine_is_gone(monkeypatch):
    monkeypatch.setattr(store, "BATCH", 7)
    with Machine(MachineConfig(cores=3, memory="32M")) as original:
        interleave(original, 0, commands=20)
        entries, steps = original.history.excerpt(), steps_of(original)
    assert entries.batches
    with Machine(original.config) as branch:
        list(replay(branch, entries))
        assert steps_of(branch) == steps
