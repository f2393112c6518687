"""Short spellings for tests, and a snapshot read as lists of ranges."""

from pagewalk.wire.schema import CONSTANTS, FIELDS, PROBE_BY_ID

K, M, G = 2**10, 2**20, 2**30
PAGE = 4 * K
AREA = 0x2000_0000_0000
RW = CONSTANTS["PROT_READ"] | CONSTANTS["PROT_WRITE"]
ANONYMOUS = CONSTANTS["MAP_PRIVATE"] | CONSTANTS["MAP_ANONYMOUS"]
FIXED = CONSTANTS["MAP_FIXED"]
POPULATE = CONSTANTS["MAP_POPULATE"]
MAYMOVE = CONSTANTS["MREMAP_MAYMOVE"]
DONTNEED = CONSTANTS["MADV_DONTNEED"]
OUTSIDE = 64
USER_END = 0x7FFF_FFFF_F000


def mmap(guest, size, *, at=None, flags=0, prot=RW, core=0):
    flags |= ANONYMOUS | (0 if at is None else FIXED)
    return guest.call("mmap", at or 0, size, prot, flags, core=core)


def free_bytes(guest):
    return guest.call("stat_free_phys_mem").value


def _ranges(state, node):
    if not node:
        return []
    here = (state.get("node.start", node), state.get("node.size", node))
    left, right = state.get("node.left", node), state.get("node.right", node)
    return [*_ranges(state, left), here, *_ranges(state, right)]


def vmas(state, bucket):
    return _ranges(state, state.get("tree.root", 2 * bucket))


def free_ranges(state, bucket):
    return _ranges(state, state.get("tree.root", 2 * bucket + 1))


def owners(state):
    return state.column("superblock.owner")


def probe_names(steps):
    return [PROBE_BY_ID[step.probe].name for step in steps]


def used_frames_by_llfree(state):
    child = FIELDS["frame_child.word"]
    huge = sum(child.part(word, "huge") for word in state.column(child.name).values())
    bits = sum(row.bit_count() for row in state.column("frame_row.bits").values())
    beyond_the_end = -state.get("geometry.frame_count") % state.get("geometry.tree_frames")
    return bits + huge * state.get("geometry.child_frames") - beyond_the_end


def used_frames_by_users(state):
    """Boot memory, slabs, and the frames that entries name outside the boot memory."""
    boot = state.column("boot_range.size")
    entry = FIELDS["pte.value"]
    named = [
        entry.part(value, "frame_number") * PAGE
        for value in state.column(entry.name).values()
        if not entry.part(value, "huge")
    ]
    assert len(set(named)) == len(named), "two entries name one frame"
    frames = [f for f in named if not any(s <= f < s + size for s, size in boot.items())]
    return sum(boot.values()) // PAGE + len(state.column("slab.nodes")) + len(frames)


def assert_sound(guest):
    """The invariants hold, the replayed changes equal a fresh snapshot, and no frame is lost."""
    assert guest.check() == []
    snapshot = guest.snapshot()
    assert list(guest.state.changes_to(snapshot)) == []
    assert used_frames_by_llfree(snapshot) == used_frames_by_users(snapshot)
    return snapshot
