"""`apps::BTree`: the nodes in vmcache's pages. Those that are only on the disk cannot be read."""

from __future__ import annotations

from typing import NamedTuple

from pagewalk.walker.exhibits import only_record
from pagewalk.walker.kernel import Kernel, Object
from pagewalk.walker.systems.vmcache import VmCache, frame_of

ROOT = 0
_VALUE_WORDS = 15


class BTree(NamedTuple):
    key: int
    fanout: int
    height: int
    pages: int


class BTreeNode(NamedTuple):
    """A leaf has the height 1, and a page that is no node 0."""

    key_count: int
    height: int
    next: int  # the leaf to the right, or 0
    body: list[int]

    @property
    def capacity(self) -> int:
        return len(self.body) // (1 + self._payload_words)

    @property
    def keys(self) -> list[int]:
        return self.body[: min(self.key_count, self.capacity)]

    @property
    def payloads(self) -> list[int]:
        """For each key its child's page, or in a leaf the first word of its value."""
        return self.body[self.capacity :: self._payload_words][: len(self.keys)]

    @property
    def _payload_words(self) -> int:
        return _VALUE_WORDS if self.height == 1 else 1


def btree(kernel: Kernel) -> BTree | None:
    """None until one is opened."""
    tree = only_record(kernel, "btree", BTree)
    return tree if tree and tree.pages else None


def btree_node(kernel: Kernel, cache: VmCache, page: int) -> BTreeNode | None:
    """None if the page has no frame."""
    frame = frame_of(kernel, cache, page)
    if frame is None or not kernel.can_read(frame, kernel.page_size):
        return None
    node = Object(kernel, "apps::BTreeNode", frame)
    count, height, following = (node[name].value for name in ("count", "height", "next"))
    return BTreeNode(count, height, following, node["body"].elements().values())
