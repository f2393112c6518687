"""Short spellings for tests, and a snapshot read as lists of ranges."""

from pagewalk.language import parse_line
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
LINEAR = 0x4000_0000_0000
DESIGNS = ["superblocks", "global"]
USER_END = 0x7FFF_FFFF_F000


def mmap(guest, size, *, at=None, flags=0, prot=RW, core=0):
    flags |= ANONYMOUS | (0 if at is None else FIXED)
    return guest.call("mmap", at or 0, size, prot, flags, core=core)


def free_bytes(guest):
    return guest.call("stat_free_phys_mem").value


class Console:
    """Runs lines of the call language, each followed by `assert_sound`. Names become attributes."""

    def __init__(self, guest):
        self.guest = guest
        self.names = {"ANONYMOUS": ANONYMOUS, "RW": RW, "AREA": AREA, "LINEAR": LINEAR}

    def __getattr__(self, name):
        return self.names[name]

    def attempt(self, line, core=0):
        statement = parse_line(line, self.names)
        outcome = self.guest.call(statement.function, *statement.args, core=core)
        if statement.name and not outcome.error:
            self.names[statement.name] = outcome.value
        assert_sound(self.guest)
        return outcome

    def run(self, lines, core=0):
        """Gives the value of the last line. None may fail."""
        for line in lines.strip().replace(";", "\n").splitlines():
            outcome = self.attempt(line.strip(), core)
            assert outcome.error is None, (line, self.guest.progress.endings)
        return outcome.value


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


def gaps(used):
    """What lies free below each of some ranges, from the start of the area."""
    found, covered = [], AREA
    for start, size in sorted(used):
        found += [(covered, start - covered)] if start > covered else []
        covered = start + size
    return found


def owners(state):
    return state.column("superblock.owner")


def probe_names(steps):
    return [PROBE_BY_ID[step.probe].name for step in steps]


def used_frames_by_allocator(state):
    child = FIELDS["frame_child.word"]
    huge = sum(child.part(word, "huge") for word in state.column(child.name).values())
    bits = sum(row.bit_count() for row in state.column("frame_row.bits").values())
    beyond_the_end = -state.get("geometry.frame_count") % state.get("geometry.tree_frames")
    return bits + huge * state.get("geometry.child_frames") - beyond_the_end


def used_frames_by_users(state):
    """Boot memory, slabs, the heap, lent frames, and what the kernel's own entries name."""
    boot = state.column("boot_range.size")
    entry = FIELDS["pte.value"]
    named = []
    tables = [(state.get("geometry.page_table_root"), 4)]
    by_table = {}
    for key, value in state.column(entry.name).items():
        by_table.setdefault(key & -PAGE, []).append(value)
    for table, level in tables:
        for value in by_table.get(table, []):
            frame = entry.part(value, "frame_number") * PAGE
            is_page = level == 1 or entry.part(value, "huge")
            if is_page and entry.part(value, "by_hand"):
                continue
            if any(start <= frame < start + size for start, size in boot.items()):
                continue
            named += range(frame, frame + (512 ** (level - 1) if is_page else 1) * PAGE, PAGE)
            tables += [] if is_page else [(frame, level - 1)]
    assert len(set(named)) == len(named), "two entries name one frame"
    lent = sum(row.bit_count() for row in state.column("lent_row.bits").values())
    own = len(state.column("slab.nodes")) + len(state.column("heap_page.start"))
    return sum(boot.values()) // PAGE + own + lent + len(named)


def assert_sound(guest):
    """The invariants hold, the replayed changes equal a fresh snapshot, and no frame is lost."""
    assert guest.check() == []
    snapshot = guest.snapshot()
    assert list(guest.state.changes_to(snapshot)) == []
    assert used_frames_by_allocator(snapshot) == used_frames_by_users(snapshot)
    return snapshot
