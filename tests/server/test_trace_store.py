"""The trace store against a plain list of steps and states."""

import random

import pytest

from pagewalk.errors import InputError
from pagewalk.trace import store
from pagewalk.trace.store import Trace
from pagewalk.wire.schema import FIELD_BY_ID, FIELDS
from pagewalk.wire.state import Change, State, Step


def random_step(chance, state):
    changes = []
    for _ in range(chance.choice([0, 0, 1, 3, 20])):
        field, key = (
            chance.choice(FIELD_BY_ID[:16]),
            chance.choice([0, 2**64 - 20]) + chance.randrange(8),
        )
        new = chance.choice([field.default, 2**64 - 1, chance.getrandbits(64)])
        changes.append(
            Change(field.id, key, state.get(field.name, key), new, chance.choice([1, 5]))
        )
    state.apply(changes)
    args = tuple(chance.getrandbits(64) for _ in range(3))
    return Step(chance.randrange(50), chance.randrange(64), args, chance.choice("abc"), 7, changes)


@pytest.mark.parametrize("limit", [10**6, 3000])
@pytest.mark.parametrize("seed", range(3))
def test_every_kept_position_and_window_reads_back(seed, limit):
    chance, state = random.Random(seed), State()
    trace, written, states = Trace(state, limit=limit), [], {0: state.copy()}
    while len(written) < 7000:
        batch = []
        for _ in range(chance.choice([1, 10, 700])):
            batch.append(random_step(chance, state))
            if chance.random() < 0.02:
                states[len(written) + len(batch)] = state.copy()
        calls = [chance.choice([None, 0, 9]) for _ in batch]
        trace.append(batch, calls)
        trace.checkpoint(state)
        written += [(*step[:2], call, *step[2:]) for step, call in zip(batch, calls, strict=True)]
        states[len(written)] = state.copy()
        assert min(len(written), limit // 2) <= trace.end - trace.first <= limit

    assert trace.end == len(written)
    for position, expected in states.items():
        if position < trace.first:
            with pytest.raises(InputError, match="limit is 3,000 steps"):
                trace.state_at(position)
            continue
        assert trace.state_at(position).columns == expected.columns
        stop = min(position + chance.randrange(600), trace.end)
        assert list(trace.steps(position, stop)) == written[position:stop]
    trace.close()


def test_large_steps_are_outlined_and_every_last_change_is_found(monkeypatch):
    monkeypatch.setattr(store, "MOST_LISTED_CHANGES", 19)
    monkeypatch.setattr(store, "CHUNK_STEPS", 4)
    chance, state = random.Random(0), State()
    trace, steps = Trace(state), [random_step(chance, state) for _ in range(300)]
    trace.append(steps, [None] * len(steps))
    listed = [step.changes if len(step.changes) < 20 else None for step in steps]
    assert [step.changes for step in trace.outlines(7, 300)] == listed[7:]
    assert [step.changes for step in trace.steps(0, 300)] == [step.changes for step in steps]
    for _ in range(200):
        field, key, before = chance.randrange(16), chance.randrange(14), chance.randrange(301)
        positions = [
            position
            for position, step in enumerate(steps[:before], 1)
            if any(each.field == field and 0 <= key - each.key < each.run for each in step.changes)
        ]
        assert trace.last_change({field}, key, before) == max(positions, default=None)
    trace.close()


def test_keyframes_and_seeks_stay_in_proportion_to_a_growing_state(monkeypatch):
    keyframes = []
    pack = store.pack_state
    size = FIELDS["node.size"].id

    def counted(state):
        keyframes.append(len(state.columns[size]))
        return pack(state)

    monkeypatch.setattr(store, "pack_state", counted)
    state = State()
    trace = Trace(state)
    for start in range(0, 200_000, 100):
        changes = [Change(size, key, 0, 4096) for key in range(start, start + 100)]
        state.apply(changes)
        trace.append([Step(0, 0, (0, 0, 0), "a", 1, changes)], [None])
        trace.checkpoint(state)
        since_keyframe = start + 100 - keyframes[-1]
        assert since_keyframe <= start // 2 + 2 * store.CHUNK_CHANGES
    assert sum(keyframes) <= 2 * 200_000
    trace.close()
