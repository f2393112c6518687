"""The kernel's state at one position, read from the entities of agent/wire/entities.toml."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from pagewalk.client.structures import Entry, Frames, Lock, Node, Page, Range, Superblock, Tree, Vma
from pagewalk.client.table import Table
from pagewalk.wire.names import unpack_name
from pagewalk.wire.schema import CONSTANTS, FIELDS, PAGE_SIZE, Field

RESERVED = 254
TAKEN_TREES = 256
ENTRIES = 512
ROOT_LEVEL = 4
DEEPEST = 200  # Only a damaged tree comes near it.
_SHARED_LOCKS = {
    130: "shared page tables",
    131: "heap",
    132: "free frames",
    133: "files",
    134: "allocator",
    135: "the region's page tables",
    136: "transactions",
}


class State:
    """The kernel's structures at one position. It does not change when the machine goes on."""

    step: int
    """The position."""
    entities: dict[str, dict[int, dict[str, int]]]
    """Everything: entity, then key, then field. A field that has its default is left out."""

    def __init__(self, reply: dict[str, Any]) -> None:
        self.step = reply["step"]
        self.entities = {
            entity: {
                int(key, 16): {name: int(value, 16) for name, value in fields.items()}
                for key, fields in members.items()
            }
            for entity, members in reply["entities"].items()
        }

    def __repr__(self) -> str:
        return (
            f"<State at step {self.step}: {len(self.vmas)} VMAs, "
            f"{len(self.free_ranges)} free ranges, {len(self.superblocks)} superblocks>"
        )

    @cached_property
    def vmas(self) -> list[Vma]:
        """The mappings, by address."""
        return [
            Vma(
                *self._span(key),
                "".join(
                    c if self._get("node.prot", key) >> i & 1 else "-" for i, c in enumerate("rwx")
                ),
                self._flags("node.flags", key),
                self._bucket_of.get(key),
                key,
            )
            for key in self._nodes("vma")
        ]

    @cached_property
    def free_ranges(self) -> list[Range]:
        """The free ranges of all buckets, by address."""
        return [Range(*self._span(key), self._bucket_of.get(key)) for key in self._nodes("free")]

    @cached_property
    def superblocks(self) -> list[Superblock]:
        """Those that are claimed or reserved, by address."""
        base, size = self._get("geometry.superblock_base"), self._get("geometry.superblock_size")
        return [
            Superblock(base + index * size, size, index, None if owner == RESERVED else owner)
            for index in self._keys("superblock")
            for owner in [self._get("superblock.owner", index)]
        ]

    @cached_property
    def trees(self) -> list[Tree]:
        """The red-black trees that have nodes."""
        trees = []
        for key in self._keys("tree"):
            depths: dict[int, int] = {}
            root = self._subtree(self._get("tree.root", key), 0, depths)
            kind = "taken" if key >= TAKEN_TREES else ("vmas", "free")[key % 2]
            height = max(depths.values(), default=-1) + 1
            trees.append(Tree(kind, _bucket_of_tree(key), len(depths), height, root))
        return trees

    @cached_property
    def locks(self) -> list[Lock]:
        """The locks that are held."""
        locks = []
        for key in self._keys("lock"):
            writer = FIELDS["lock.state"].part(self._get("lock.state", key), "writer_plus_one")
            cores = self._get("lock.reader_cores", key)
            readers = tuple(core for core in range(cores.bit_length()) if cores >> core & 1)
            name = _SHARED_LOCKS.get(
                key, f"{('VMAs', 'free ranges')[key % 2]} of bucket {key // 2}"
            )
            if writer or readers:
                handle = CONSTANTS["LOCK_HANDLE_BASE"] + key
                locks.append(Lock(name, writer - 1 if writer else None, readers, handle))
        return locks

    @cached_property
    def frames(self) -> Frames:
        """How many frames there are, and how many of them are free."""
        child = FIELDS["frame_child.word"]
        free = sum(child.part(word, "free") for word in self._column("frame_child.word"))
        free += sum(self._column("free_block.size")) // PAGE_SIZE
        free += sum(self._column("page_pool.count"))
        total = self._get("geometry.ram_bytes") // PAGE_SIZE
        return Frames(total, free, total - free)

    @cached_property
    def pages(self) -> list[Page]:
        """The pages of all mappings that have a frame, by address."""
        root = self._get("geometry.page_table_root")
        pages = (
            page for vma in self.vmas for page in self._pages(root, ROOT_LEVEL, vma.start, vma.end)
        )
        return list(dict.fromkeys(pages))

    def rows(self, entity: str) -> Table:
        """The members of any entity, such as "cached_page" or "vmcache_page", by their keys.

        A packed field gives a column for each of its parts. agent/wire has the entities.
        """
        fields = [each for each in FIELDS.values() if each.name.startswith(f"{entity}.")]
        if not fields:
            known = dict.fromkeys(name.partition(".")[0] for name in FIELDS)
            raise ValueError(f"There is no entity {entity!r}. Choose one of {', '.join(known)}.")
        columns = ("key", *(name for each in fields for name in _columns(each, 0)))
        rows = [{"key": key} for key in self._keys(entity)]
        for row in rows:
            key = row["key"]
            for field in fields:
                row |= _columns(field, self._get(field.name, key))
        return Table(rows, columns=columns)

    def vma_at(self, address: int) -> Vma | None:
        """The mapping that holds an address."""
        return next((vma for vma in self.vmas if address in vma), None)

    def tree(self, bucket: int, kind: str = "vmas") -> Tree:
        """A bucket's tree of "vmas", of "free" ranges, or of those "taken" by the kernel API."""
        if kind not in ("vmas", "free", "taken"):
            raise ValueError(f'There is no tree of {kind!r}. Choose "vmas", "free" or "taken".')
        found = (tree for tree in self.trees if (tree.bucket, tree.kind) == (bucket, kind))
        return next(found, Tree(kind, bucket, 0, 0, None))

    def walk(self, address: int) -> list[Entry]:
        """The entries that the MMU reads for an address, from the root to where it stops."""
        entries, table = [], self._get("geometry.page_table_root")
        for level in range(ROOT_LEVEL, 0, -1):
            entries.append(entry := self._entry(table, level, address))
            if "present" not in entry.flags or "huge" in entry.flags:
                break
            table = entry.frame
        return entries

    def translate(self, address: int) -> int | None:
        """The physical address behind a virtual one, or None if an access would fault."""
        last = self.walk(address)[-1]
        return last.frame + address % _span_of(last.level) if "present" in last.flags else None

    def _get(self, field: str, key: int = 0) -> int:
        entity, _, name = field.partition(".")
        return self.entities.get(entity, {}).get(key, {}).get(name, FIELDS[field].default)

    def _keys(self, entity: str) -> list[int]:
        return sorted(self.entities.get(entity, {}))

    def _column(self, field: str) -> Iterator[int]:
        return (self._get(field, key) for key in self._keys(field.partition(".")[0]))

    def _flags(self, field: str, key: int) -> tuple[str, ...]:
        word, parts = self._get(field, key), FIELDS[field].parts
        return tuple(name for name, (bit, width) in parts.items() if width == 1 and word >> bit & 1)

    def _span(self, node: int) -> tuple[int, int]:
        return self._get("node.start", node), self._get("node.size", node)

    def _nodes(self, kind: str) -> list[int]:
        wanted = FIELDS["node.kind"].names.index(kind)
        nodes = (key for key in self._keys("node") if self._get("node.kind", key) == wanted)
        return sorted(nodes, key=self._span)

    @cached_property
    def _bucket_of(self) -> dict[int, int]:
        buckets: dict[int, int] = {}
        for key in self._keys("tree"):
            depths: dict[int, int] = {}
            self._subtree(self._get("tree.root", key), 0, depths)
            buckets |= dict.fromkeys(depths, _bucket_of_tree(key))
        return buckets

    def _subtree(self, key: int, depth: int, depths: dict[int, int]) -> Node | None:
        """In the middle of a rotation, or after a race, two links may lead to one node."""
        if not key or key in depths or depth > DEEPEST:
            return None
        depths[key] = depth
        left, right = (
            self._subtree(self._get(side, key), depth + 1, depths)
            for side in ("node.left", "node.right")
        )
        colour = "red" if self._get("node.colour", key) else "black"
        return Node(*self._span(key), colour, depth, left, right)

    def _entry(self, table: int, level: int, address: int) -> Entry:
        index = address // _span_of(level) % ENTRIES
        key = table + 8 * index
        value = self._get("pte.value", key) | self._get("pte.marks", key)
        flags = self._flags("pte.value", key) + self._flags("pte.marks", key) if value else ()
        return Entry(level, index, value, value & CONSTANTS["PTE_FRAME"], flags)

    def _pages(self, table: int, level: int, start: int, end: int) -> Iterator[Page]:
        span = _span_of(level)
        for address in range(start - start % span, end, span):
            entry = self._entry(table, level, address)
            if "present" not in entry.flags and "hidden" not in entry.flags:
                continue
            if level == 1 or "huge" in entry.flags:
                yield Page(address, span, entry.frame, entry.flags)
            else:
                within = max(start, address), min(end, address + span)
                yield from self._pages(entry.frame, level - 1, *within)


def _columns(field: Field, word: int) -> dict[str, Any]:
    if field.parts:
        return {part: field.part(word, part) for part in field.parts}
    name = field.name.partition(".")[2]
    if field.type == "name":
        return {name: unpack_name(word)}
    return {name: field.names[word] if word < len(field.names) else word}


def _span_of(level: int) -> int:
    """The bytes that one entry covers."""
    return PAGE_SIZE << 9 * (level - 1)


def _bucket_of_tree(key: int) -> int:
    return key - TAKEN_TREES if key >= TAKEN_TREES else key // 2
