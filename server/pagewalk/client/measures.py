"""The numbers that the kernel reports about itself. agent/wire/measures.toml defines them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Self

from pagewalk.client.table import Table
from pagewalk.client.units import format_value, unit_of


@dataclass(frozen=True, eq=False)
class Measures(Mapping[str, int]):
    """The kernel's measures, as attributes and as a mapping. `after - before` gives the change."""

    superblocks: int
    """Superblocks that the cores have claimed."""
    claimed_bytes: int
    """The addresses in those superblocks."""
    vmas: int
    """VMAs in all buckets."""
    mapped_bytes: int
    """The addresses in those VMAs, with a frame or without."""
    overflow_bytes: int
    """The part of mapped_bytes that lies in the overflow zone, above the last small superblock."""
    holes: int
    """Free ranges in the cores' buckets; in the design global, gaps below a VMA in the area."""
    hole_bytes: int
    """The addresses in those holes."""
    largest_gap: int
    """The largest of those holes."""
    page_table_bytes: int
    """The page tables that mappings have needed, without the root and the kernel's own."""
    free_bytes: int
    """Free physical memory."""
    free_huge_frames: int
    """Aligned blocks of 2 MiB of physical memory that are wholly free."""
    churn_alive: int
    """Allocations of churn that are still alive."""
    calls: int
    """Calls that have ended, those of workloads included."""
    out_of_memory: int
    """Calls that have ended with ENOMEM."""
    nodes_visited: int
    """Nodes compared on the way down a red-black tree, to find or to insert."""
    ranges_tried: int
    """Free ranges that the fit has looked at; in the design global, gaps below a VMA."""
    rotations: int
    """Rotations in the red-black trees."""
    faults: int
    """Page faults, served or refused."""
    shootdowns: int
    """TLB shootdowns begun, however many cores each one interrupted."""
    ipis: int
    """Interrupts that shootdowns have sent to other cores."""
    lock_waits: int
    """Times that a core had to wait for a reader-writer lock."""
    churn_cut_short: int
    """Allocations that churn has freed before their time, because its table was full."""

    @classmethod
    def _of(cls, reply: Mapping[str, int]) -> Self:
        return cls(*(reply[field.name] for field in fields(cls)))

    def __getitem__(self, name: str) -> int:
        value: int = vars(self)[name]
        return value

    def __iter__(self) -> Iterator[str]:
        return iter(vars(self))

    def __len__(self) -> int:
        return len(vars(self))

    def __sub__(self, earlier: "Measures") -> "Measures":
        return Measures(*(self[name] - earlier[name] for name in self))

    def __str__(self) -> str:
        return str(self._listed())

    def _repr_html_(self) -> str:
        return self._listed()._repr_html_()

    def _listed(self) -> Table:
        return Table({"measure": n, "value": format_value(v, unit_of(n))} for n, v in self.items())
