"""The workload with distributions, judged by the mappings that it leaves."""

import math
import time
from bisect import bisect_right
from dataclasses import replace

import pytest
from kernel_view import OUTSIDE, PAGE, K, M, assert_sound, probe_names, vmas

from pagewalk.errors import InputError
from pagewalk.guest.churn import LIFETIMES, SIZES, ChurnPlan
from pagewalk.guest.distributions import MOST_PIECES, ONE, pieces_of

FOR_EVER = 10**9
PLAN = ChurnPlan(
    count=600,
    sizes={"kind": "log_uniform", "low": "4K", "high": "256K"},
    lifetimes={"kind": "exponential", "mean": 20},
    touch=0.1,
)


def churn(guest, plan, seconds=60):
    """Gives the measures, and leaves in `guest.slices` how often the cores were parked."""
    guest.plan_churn(plan)
    guest.slices = 1
    while guest.run_churn(seconds) < plan.count:
        guest.slices += 1
    guest.end_churn()
    return guest.measure()


def clear(guest):
    guest.start_workload("clear", 1)
    while guest.summary().running:
        time.sleep(0.01)
    guest.pause_workload()
    assert guest.summary().state.column("tally.surprises") == {}
    return guest.measure()


def sizes_alive(guest):
    buckets = (*range(guest.config.cores), OUTSIDE)
    return sorted(size for bucket in buckets for _, size in vmas(guest.state, bucket))


def test_it_gives_one_state_however_it_is_cut_up(boot):
    whole, sliced, parts = (boot(superblock_size="2M") for _ in range(3))
    measures = churn(whole, PLAN)
    assert churn(sliced, PLAN, seconds=0.002) == measures
    assert sliced.slices > 1
    for count in (1, 0, 298, 301):
        last = churn(parts, replace(PLAN, count=count))
    assert last == measures
    assert min(measures[name] for name in ("faults", "shootdowns", "rotations", "holes")) > 0
    states = [assert_sound(guest) for guest in (whole, sliced, parts)]
    assert [list(states[0].changes_to(state)) for state in states[1:]] == [[], []]
    assert probe_names(sliced.steps) == ["free_run"]


def test_every_kind_of_machine_is_asked_for_the_same(boot):
    def sizes_after(plan, **keys):
        guest = boot(**keys)
        churn(guest, plan)
        assert_sound(guest)
        return sizes_alive(guest)

    sizes = sizes_after(PLAN)
    assert sizes_after(PLAN, design="global", fit="best") == sizes
    assert sizes_after(replace(PLAN, parallel=True), fit="next", superblock_size="2M") == sizes
    assert sizes_after(replace(PLAN, seed=1)) != sizes


def test_a_lifetime_counts_the_later_allocations_of_its_core(boot):
    guest = boot()
    measures = churn(guest, ChurnPlan(90, sizes="8K", lifetimes=7, cores=3, touch=1))
    assert [len(vmas(guest.state, core)) for core in range(4)] == [7, 7, 7, 0]
    # A map and a touch for each, and an unmap for the dead.
    expected = {"churn_alive": 21, "faults": 180, "shootdowns": 69, "calls": 249}
    assert {name: measures[name] for name in expected} == expected
    assert churn(guest, ChurnPlan(28, sizes="8K", lifetimes=0))["vmas"] == 0


def test_a_share_of_single_pages_is_touched(boot):
    faults = churn(boot(cores=1), ChurnPlan(1000, PAGE, lifetimes=0, touch=0.25))["faults"]
    assert 200 < faults < 300


def pareto(x, low=4 * K, high=64 * M):
    return (1 - (low / x) ** 1.2) / (1 - (low / high) ** 1.2)


@pytest.mark.parametrize(
    ("sizes", "chance_up_to"),
    [
        ({"kind": "uniform", "low": 1, "high": "1M"}, lambda x: x / M),
        ({"kind": "log_uniform", "low": "4K", "high": "4M"}, lambda x: math.log(x / PAGE, 1024)),
        ({"kind": "exponential", "mean": "100K"}, lambda x: 1 - math.exp(-x / (100 * K))),
        ({"kind": "pareto", "low": "4K", "high": "64M"}, pareto),
        (
            {"kind": "choice", "values": ["1M", 4096, "8K"], "weights": [1, 3, 0]},
            lambda x: 0.75 if x < M else 1,
        ),
    ],
    ids=lambda value: value["kind"] if isinstance(value, dict) else "",
)
def test_the_sizes_follow_their_distribution(boot, sizes, chance_up_to):
    guest, count = boot(cores=1), 1500
    churn(guest, ChurnPlan(count, sizes, FOR_EVER))
    drawn = sizes_alive(guest)
    distance = max(abs(bisect_right(drawn, x) / count - chance_up_to(x)) for x in set(drawn))
    assert distance < 1.63 / math.sqrt(count)  # Kolmogorov and Smirnov's bound at 1%


@pytest.mark.parametrize(
    ("given", "mean"),
    [
        ({"kind": "exponential", "mean": 2}, 2),
        ({"kind": " Exponential", "mean": "2.5"}, 2.5),
        ({"kind": "uniform", "low": 0, "high": 3}, 1.5),
        ({"kind": "uniform", "low": 5, "high": 5}, 5),
        ({"kind": "log_uniform", "low": 1, "high": 10**6}, (10**6 - 1) / math.log(10**6)),
        ({"kind": "pareto", "low": 10, "alpha": 1.2}, 60 * (1 - (10 / 2**32) ** 0.2)),
    ],
)
def test_the_tables_keep_the_mean_even_of_a_long_tail(given, mean):
    pieces = pieces_of("lifetimes", given, LIFETIMES)
    starts = [0, *(piece.up_to for piece in pieces)]
    assert starts == sorted(starts)
    assert (len(pieces) <= MOST_PIECES, starts[-1]) == (True, 2**64 - 1)
    total = sum(
        (up_to - start) * (low + width / 2)
        for start, (up_to, low, width) in zip(starts, pieces, strict=False)
    )
    assert total / 2**64 / ONE == pytest.approx(mean, rel=0.003)


@pytest.mark.parametrize("call", ["mmap", "malloc"])
def test_running_out_is_counted_and_clear_frees_the_rest(boot, call):
    guest = boot(cores=2, memory="32M", app="guard-pages" if call == "mmap" else "none")
    sizes = {"kind": "choice", "values": [24, 3000, "3M"]}
    full = churn(guest, ChurnPlan(45, sizes, FOR_EVER, touch=1, call=call))
    assert full["out_of_memory"] > 0
    assert full["free_bytes"] < M
    assert_sound(guest)
    cleared = clear(guest)
    assert (cleared["vmas"], cleared["churn_alive"], guest.state.column("heap_page.start")) == (
        (0, 0, {})
    )
    assert_sound(guest)


def test_a_full_table_frees_early_and_says_so(boot):
    guest = boot(cores=64, memory="64M")
    measures = churn(guest, ChurnPlan(1030, PAGE, FOR_EVER, cores=1))
    assert (measures["vmas"], measures["churn_cut_short"]) == (1024, 6)


@pytest.mark.parametrize(
    ("sizes", "message"),
    [
        ({"kind": "unifrom"}, "Did you mean `uniform`"),
        ({}, "Choose from constant"),
        ({"kind": "uniform", "low": 1}, "`high` is missing"),
        ({"kind": "uniform", "low": "8K", "high": "4K"}, "Swap them"),
        ({"kind": "constant", "value": 1, "mean": 1}, "`mean` is unknown"),
        ({"kind": "pareto", "low": 1, "alpha": 0}, "`alpha` is 0.01 to 100"),
        ({"kind": "choice", "values": []}, "list of 1 to 1,024"),
        ({"kind": "choice", "values": [1], "weights": [1, 2]}, "1 `values` but 2 `weights`"),
        ({"kind": "choice", "values": [1], "weights": [0]}, "one must be above 0"),
        (0, "Give 1 to 1T"),
        ("2T", "Give 1 to 1T"),
        ("big", "is not a size"),
        ("inf", "Give a number"),
        (math.nan, "Give a number"),
        (10**400, "Give a number"),
        (True, "Give a number"),
        (None, "`value` is missing"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_distribution_is_named(sizes, message):
    with pytest.raises(InputError, match=f"In `sizes`, .*{message}"):
        pieces_of("sizes", sizes, SIZES)
