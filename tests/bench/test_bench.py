"""`pagewalk bench`. Counts are exact, so they are tested; times never are."""

import pytest
from benching import LINUX, QUICK, needs_linux, one

from pagewalk.bench.plan import Plan, Report
from pagewalk.guest.assets import KERNEL, KERNEL_FOR_BENCHMARKS
from pagewalk.guest.config import MachineConfig
from pagewalk.guest.guest import Guest


def test_rows_have_what_a_paper_needs(bench, tmp_path):
    rows = bench("Bulk_mmap", "--pages=300", "--set=cores=1", "--set=seed=5", f"--plots={tmp_path}")
    assert {(row["system"], row["operation"]) for row in rows} == {
        (system, operation)
        for system in ("superblocks", "global", "tuned")
        for operation in ("mmap", "munmap", "fault")
    }
    for row in rows:
        assert (row["benchmark"], row["cores"], row["calls"], row["seed"]) == (
            "bulk-mmap",
            1,
            300,
            5,
        )
        assert 0 < min(row["samples"]) == row["ns_min"] <= row["ns_per_op"] <= max(row["samples"])
        assert (len(row["samples"]), row["accelerator"], row["kernel"]) == (2, "tcg", "bench.elf")
        assert all(row[key] for key in ("build", "qemu_version", "host_cpu"))
        assert len(row["options"]["tunings"]) == (4 if row["system"] == "tuned" else 0)
    instructions = {
        system: one(rows, system=system, operation="mmap")["instructions_per_op"]
        for system in ("superblocks", "global")
    }
    assert 100 < instructions["superblocks"] < 400 < instructions["global"]
    assert "superblocks" in (tmp_path / "bulk-mmap-1.svg").read_text()


def test_tuned_sends_a_quarter_of_the_ipis_in_random(bench):
    rows = bench("random", "--cores=8", "--pages=20", "--systems=superblocks,tuned")
    usual, tuned = (one(rows, system=each, operation="free") for each in ("superblocks", "tuned"))
    assert usual["calls"] == tuned["calls"]
    assert usual["ipis"] == 7 * usual["calls"]
    assert 0 < tuned["ipis"] <= usual["ipis"] / 4
    assert usual["oversubscribed"] == (usual["host_cpus"] < 8)


def test_only_the_pipeline_frees_what_another_core_has_used(bench):
    rows = bench("bulk-alloc,pipeline", "--cores=2", "--pages=100", "--set=design=tuned")
    assert one(rows, benchmark="bulk-alloc", operation="free")["ipis"] == 0
    assert one(rows, benchmark="pipeline", operation="free")["ipis"] > 0


def test_the_table_has_the_overhead_and_the_boot(pagewalk):
    done = pagewalk(
        "bench", "overhead", "boot", *QUICK[:2], "--cores=1", "--systems=tuned", "--set=memory=80M"
    )
    lines = [line.split() for line in done.stdout.splitlines()]
    lost = {line[2]: float(line[4]) for line in lines if line[:1] == ["malloc"]}
    assert lost["4K"] == pytest.approx(1 / 63 + 1 / 512, abs=0.005)  # a node and an entry
    assert lost["2.25K"] > 0.7
    assert ["boot", "1", "80M", "tuned"] in [line[:4] for line in lines]


@pytest.mark.long
def test_the_gap_tree_is_hardly_slower_among_many_holes(bench):
    rows = bench("holes", "--repeats=1", "--systems=superblocks,tuned")

    def growth(system):
        few, many = (one(rows, system=system, holes=holes) for holes in (100, 100_000))
        return many["instructions_per_op"] / few["instructions_per_op"]

    assert growth("tuned") < 3
    assert growth("superblocks") > 100


@pytest.mark.parametrize("design", ["superblocks", "tuned"])
def test_the_fast_paths_leave_the_state_that_the_stepped_kernel_leaves(design):
    """Spare nodes and free frames keep the order of all that came before."""
    config, states = MachineConfig(cores=1, memory="32M", design=design), []
    for image in (KERNEL, KERNEL_FOR_BENCHMARKS):
        with Guest(config, build=config.build(image)) as guest:
            for plan in (Plan("random", 1, 150, seed=3), Plan("bulk-mmap", 1, 200)):
                assert Report.unpack(guest.run_benchmark(plan.pack())).failed_calls == 0
            assert guest.check() == []
            states.append(guest.snapshot())
    assert list(states[0].changes_to(states[1])) == []


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["bulk-map"], "Did you mean `bulk-mmap`?"),
        (["--cores=1,65"], "1 to 64 cores"),
        (["--systems=linux"], "needs --linux-kernel"),
        ([f"--linux-kernel={__file__}"], "not a Linux kernel"),
        (["bulk-alloc", "--set=memory=32M", "--cores=1", "--systems=tuned"], "too little"),
        (["vmcache", "--cores=2", "--pages=10"], "has 128 to"),
        (["heaps", "--set=memory=64M"], "twice its `heap_size`"),
        pytest.param(
            ["heaps", "--set=heap_size=8M"], "`bootalloc` has not served", marks=pytest.mark.long
        ),
    ],
)
def test_a_mistake_is_named(pagewalk, args, cause):
    done = pagewalk("bench", *args)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


@pytest.mark.long
@needs_linux
def test_linux_runs_the_same_source(bench):
    names = ("bulk-mmap", "pipeline", "random", "overhead")
    rows = bench(*names, "--pages=200", "--cores=1,2", "--systems=linux", f"--linux-kernel={LINUX}")
    assert one(rows, benchmark="bulk-mmap", cores=1, operation="mmap")["instructions_per_op"] > 1000
    assert one(rows, benchmark="pipeline", cores=2, operation="free")["ipis"] > 0
    assert one(rows, benchmark="overhead", size=4096)["overhead"] == pytest.approx(0, abs=0.1)
    assert {row["kernel"].split()[0] for row in rows} == {"Linux"}
