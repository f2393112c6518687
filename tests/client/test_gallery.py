"""Every script of the gallery runs, and its numbers are those that theory or another tool gives."""

import math
import runpy

import pytest
from serving import ok

from pagewalk import G, K, M
from pagewalk.guest.assets import EXAMPLES

GALLERY = EXAMPLES / "scripts"
MAPPED_BYTES = {"python": 5718016, "duckdb": 1459064832, "java": 3189915648}


def first_touch(table, printed):
    assert table["touched_bytes"] == list(range(0, 9 * M, M))
    for row in table:
        size = row["touched_bytes"]
        tables = math.ceil(size / (2 * M)) + 2 if size else 0
        assert (row["faults"], row["used_bytes"]) == (size // (4 * K), size + tables * 4 * K)


def jvm_fits(table, printed):
    assert len(table) == 9 and set(table["mapped_bytes"]) == {MAPPED_BYTES["java"]}
    for name, size in {"2M": 2 * M, "64M": 64 * M, "1G": G}.items():
        first, best, following = table.filter(superblock_size=name)
        for row in (first, best, following):
            assert row["claimed_bytes"] == row["superblocks"] * size
            assert row["hole_bytes"] == row["claimed_bytes"] - row["mapped_bytes"]
        assert best["ranges_tried"] > first["ranges_tried"] > following["ranges_tried"]
        assert (
            f"At {name}, best fit leaves {best['holes']} holes "
            f"where first fit leaves {first['holes']},"
        ) in printed


def ageing(table, printed):
    first, best, following = table.filter(allocations=5000)
    assert first["mapped_bytes"] == best["mapped_bytes"] == following["mapped_bytes"] > 0
    assert best["holes"] < first["holes"] < following["holes"]
    assert best["tries_per_mmap"] > first["tries_per_mmap"] > following["tries_per_mmap"]


def programs(table, printed):
    for program, mapped_bytes in MAPPED_BYTES.items():
        samples = table.filter(program=program)
        assert (samples[0]["mapped_bytes"], samples[-1]["mapped_bytes"]) == (0, mapped_bytes)
        assert samples["logged_calls"][:3] == [0, 25, 50]


def contention(table, printed):
    shared, apart = table.filter(design="global"), table.filter(design="superblocks")
    assert apart["waits_per_call"] == [0, 0, 0, 0] and len(set(apart["nodes_per_call"])) == 1
    assert shared["waits_per_call"] == [(cores - 1) / cores for cores in shared["cores"]]


def race_window(table, printed):
    (wrong,) = table.filter(same_address=True)
    assert (wrong["kernel"], wrong["stopped_before"]) == ("check, then store", "superblock_store")
    assert list(table.filter(lambda row: row["broken_invariants"])) == [wrong]


def huge_pages(table, printed):
    assert len(table) == 10
    for row in table:
        page = {"4K": 4 * K, "2M": 2 * M}[row["pages"]]
        assert row["faults"] == 32 * M // max(page, row["stride"])
        tables = 0 if page == 2 * M else 32 * M // max(2 * M, row["stride"])
        assert row["page_table_bytes"] == tables * 4 * K
        assert row["used_bytes"] == row["faults"] * page + row["page_table_bytes"]


def huge_frames(table, printed):
    gains = []
    for seed in (1, 2, 3):
        listed, llfree = table.filter(seed=seed)
        assert listed["mapped_bytes"] == llfree["mapped_bytes"] and not llfree["out_of_memory"]
        assert llfree["free_huge_frames"] * 2 * M <= llfree["free_bytes"]
        gains.append(llfree["free_huge_frames"] - listed["free_huge_frames"])
    assert min(gains) > 0 and str(gains) in printed


def tree_depth(table, printed):
    assert table["vmas"] == [2**power for power in range(2, 13)]
    for row in table:
        assert math.log2(row["vmas"] + 1) <= row["height"] <= row["limit"]
        assert row["rotations_per_mmap"] <= 2


@pytest.mark.parametrize("script", sorted(GALLERY.glob("*.py")), ids=lambda path: path.stem)
def test_a_script_measures_what_it_says(script, connected, capsys):
    table = runpy.run_path(str(script), run_name="__main__")["table"]
    printed = capsys.readouterr()
    assert "│" in printed.out and printed.err == ""
    globals()[script.stem.replace("-", "_")](table, printed.out)


def test_the_page_is_offered_every_script(server):
    offered = {each["name"]: each for each in ok(server.http.get("/api/scripts"))}
    assert offered.keys() == {path.stem for path in GALLERY.glob("*.py")}
    assert all(each["title"].endswith("?") and each["description"] for each in offered.values())
