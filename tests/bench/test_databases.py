"""The benchmarks of guest/apps. Counts and sizes are exact, so they are tested; times never are."""

from pathlib import Path

import pytest
from benching import LINUX, needs_linux, one

from pagewalk.bench.malloc_trace import sqlite_trace

APPS = Path(__file__).parents[2] / "scenarios/apps"


def test_exmap_shoots_down_once_for_a_batch_and_plain_calls_once_for_a_page(bench):
    rows = bench("exmap", "--cores=2", "--pages=512", "--repeats=1")
    assert {row["system"] for row in rows} == {"superblocks"}
    for batch in (1, 8, 64, 512):
        exmap, faults = (one(rows, variant=each, batch=batch) for each in ("exmap", "faults"))
        assert (exmap["calls"], exmap["ipis"], faults["ipis"]) == (1024, 1024 // batch, 1024)


@pytest.mark.long
def test_readers_invalidation_spares_the_writers_every_shootdown(bench):
    rows = bench("snapshot", "page-present", "--cores=1,3", "--pages=1024")
    plain, spared = (
        one(rows, operation="update", cores=3, variant=each) for each in ("plain", "invalidation")
    )
    assert (plain["calls"], spared["calls"], spared["ipis"]) == (3 * 256, 3 * 256, 0)
    assert plain["ipis"] > 0
    assert one(rows, operation="present", cores=1)["instructions_per_op"] < 200


@pytest.mark.long
def test_vmcache_on_exmap_evicts_with_a_fraction_of_the_shootdowns(bench):
    rows = bench("vmcache", "--cores=2", "--pages=1024", "--repeats=1")
    small, large = sorted({row["size"] for row in rows})
    plain, exmap = (
        one(rows, operation="lookup", size=small, variant=each) for each in ("plain", "exmap")
    )
    assert 0 < exmap["ipis"] < plain["ipis"] / 8
    assert {row["size"] for row in rows if row["operation"] == "optimistic-read"} == {large}


@pytest.mark.long
def test_each_heap_and_the_users_own_serve_the_trace(bench):
    rows = bench("heaps", "--repeats=1", f"--app={APPS / 'size-classes.c'}")
    replays = {row["variant"]: row for row in rows if row["operation"] == "replay"}
    trace = sqlite_trace()
    assert list(replays) == ["pools", "bootalloc", "buddy", "tlsf", "tinyalloc", "mimalloc", "app"]
    for row in replays.values():
        assert row["calls"] == trace.calls
        assert row["least_memory"] >= trace.most_held
        assert 100 < row["code_size"] < 20_000
    least = {name: row["least_memory"] for name, row in replays.items()}
    assert least["tlsf"] < 1.05 * trace.most_held < least["buddy"] < least["bootalloc"]
    assert least["app"] > 1.8 * trace.most_held  # a page of SQLite's is just over 4K


@pytest.mark.long
@needs_linux
def test_linux_forks_discards_and_reads_pagemap(bench):
    names = ("exmap", "snapshot", "page-present", "heaps")
    rows = bench(*names, "--pages=512", "--cores=2", "--systems=linux", f"--linux-kernel={LINUX}")
    assert {(row["benchmark"], row["variant"]) for row in rows} == {
        ("exmap", "faults"),
        ("exmap", "one-range"),
        ("snapshot", "fork"),
        ("page-present", None),
    }
