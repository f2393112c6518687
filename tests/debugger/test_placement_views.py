"""What gdb's helpers say of another fit and of small superblocks."""

from serving import RW

from pagewalk.guest.config import MachineConfig


def test_they_show_the_fit_and_the_overflow_zone(pool, attach_gdb):
    session = pool.create(MachineConfig(cores=2, fit="next", superblock_size="2M"))
    for line in (f"a = mmap(NULL, 3M, {RW})", f"b = mmap(NULL, 100G, {RW})", "store(b, 1)"):
        session.call(line, 1, hold=False)
    session.call("munmap(b, 4K)", 0, hold=False)  # which leaves a shared page directory
    gdb = attach_gdb(session)

    overview = " ".join(gdb("vm superblocks").split())
    assert "32,768 superblocks of 2M" in overview
    assert "overflows into [0x201000000000, 0x400000000000)" in overview
    assert "next fit, which resumes at 0x200000000000" in gdb("vm bucket 1")
    assert "a VMA of bucket 64" in gdb("vm vma b + 4096")
    assert gdb("vm check") == "All invariants hold.\n"
