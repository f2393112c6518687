import pytest

import pagewalk
from pagewalk import (
    FAIL_NOTHING,
    FAIL_WRITES,
    MAP_SHARED,
    NULL,
    PROT_READ,
    PROT_WRITE,
    SNAPSHOT_READER_INVALIDATION,
    VMCACHE_EXMAP,
    K,
    Machine,
)

MARK = 0x1122_3344_5566_7788


def test_a_file_reaches_the_image_and_a_branch_has_the_disk_of_its_step(connected):
    with Machine(cores=1, disk="256K", resident_limit=3, eviction="fifo") as m:
        fd = m.open_file("Data.db", 20 * K)
        a = m.mmap(NULL, 20 * K, PROT_READ | PROT_WRITE, MAP_SHARED, fd)
        m.store(a, MARK)
        before = m.position
        m.disk_fail(FAIL_WRITES)
        with pytest.raises(pagewalk.CallError, match="EIO"):
            m.msync(a, 4 * K)
        m.disk_fail(FAIL_NOTHING)
        m.msync(a, 4 * K)
        (file,) = m.state().rows("file")
        assert (file["key"], file["name"], file["user"]) == (fd, "data.db", "page_cache")
        place = slice(file["first_block"] * 4 * K, file["first_block"] * 4 * K + 8)
        assert m.disk_image()[place] == MARK.to_bytes(8, "little")
        with m.branch(before) as earlier:
            assert (earlier.disk_image()[place], earlier.load(a)) == (bytes(8), MARK)
        with pytest.raises(pagewalk.InputError, match="1 to 12 letters"):
            m.open_file('a"); munmap(0, 1')


@pytest.mark.long
def test_a_twin_with_one_more_frame_shows_the_anomaly(connected):
    with Machine(cores=1, disk="256K", resident_limit=3, eviction="fifo") as m:
        a = m.mmap(NULL, 24 * K, PROT_READ, MAP_SHARED, m.open_file("data", 24 * K))
        for page in (1, 2, 3, 4, 1, 2, 5, 1, 2, 3, 4, 5):
            m.load(a + page * 4 * K)
        with m.twin(resident_limit=4) as larger:
            misses = [each.state().rows("page_cache")[0]["misses"] for each in (m, larger)]
    assert misses == [9, 10]


@pytest.mark.long
def test_vmcache_snapshots_and_heaps_have_methods_and_rows(connected):
    with Machine(cores=2, disk="4M", heap="tlsf") as m:
        m.vmcache_create(m.open_file("db", "2M"), 32, VMCACHE_EXMAP)
        m.btree_open()
        m.workload("btree", count=500)
        assert m.btree_scan() == 1000
        assert any(page["state"] == 255 for page in m.state().rows("vmcache_page"))
        r = m.region_create(8 * K, SNAPSHOT_READER_INVALIDATION)
        m.region_add(r, 5)
        s = m.snapshot_create()
        m.region_add(r, 2, core=1)
        assert (m.snapshot_sum(s), m.region_read(r), m.page_present(s)) == (5, 7, 1)
        m.store(p := m.calloc(4, 8), MARK)
        assert m.load(m.realloc(p, 5000)) == MARK
        assert m.state().rows("heap")[0]["kind"] == "tlsf"
        assert m.check() == []


@pytest.mark.long
def test_an_application_keeps_a_name_that_a_system_has_taken(connected):
    app = pagewalk.App("long btree_insert(long a, long b, long c) { return a + b + c; }\n")
    with Machine(cores=1, app=app) as m:
        assert m.call("x = btree_insert(1, 2, 3)") == 6
        with Machine.open(m.journal()) as again:
            assert again.names["x"] == 6


@pytest.mark.long
def test_the_trace_has_the_bits_that_loading_a_page_leaves(connected):
    with Machine(cores=1, disk="1M") as m:
        base = m.vmcache_create(m.open_file("db", 128 * K), 12)
        m.vmcache_resize(20, 8 * K)
        m.vmcache_read(20)
        second = base + 21 * 4 * K
        assert m.state().walk(second)[-1].value == m.pte(second)
