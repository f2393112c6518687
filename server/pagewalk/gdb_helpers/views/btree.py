"""The B+tree, as far as it is resident."""

from __future__ import annotations

from collections.abc import Iterator

from pagewalk.gdb_helpers import wording
from pagewalk.gdb_helpers.output import long_table, paint, sentence
from pagewalk.walker import Kernel
from pagewalk.walker.systems.btree import ROOT, BTree, BTreeNode, btree_node
from pagewalk.walker.systems.vmcache import VmCache, resident_set

_WIDTH_OF_KEYS = 48
# No tree is as high. Damaged nodes could lead on for ever.
_GREATEST_HEIGHT = 32


class _Drawing:
    """Follows the links as they are, and draws no page twice."""

    def __init__(self, kernel: Kernel, cache: VmCache) -> None:
        self._kernel, self._cache = kernel, cache
        self.drawn: set[int] = set()

    def rows(self, page: int, branch: str = "", indent: str = "") -> Iterator[list[str]]:
        name = f"{branch}{page}"
        if page >= self._cache.pages or page in self.drawn:
            problem = "drawn elsewhere" if page in self.drawn else "beyond the file"
            yield [name, paint("!", "red"), "", problem]
            return
        self.drawn.add(page)
        node = btree_node(self._kernel, self._cache, page)
        if node is None:
            yield [name, paint("on disk", "dim"), "", ""]
            return
        kind = {0: "no node", 1: "leaf"}.get(node.height, "inner")
        yield [name, kind, str(node.next or ""), wording.keys(node.keys, _WIDTH_OF_KEYS)]
        is_followed = node.height > 1 and len(indent) < 2 * _GREATEST_HEIGHT
        children = node.payloads if is_followed else []
        for count, child in enumerate(children, 1):
            fork, stem = ("└─", "  ") if count == len(children) else ("├─", "│ ")
            yield from self.rows(child, indent + fork, indent + stem)


def draw_btree(kernel: Kernel, cache: VmCache, tree: BTree, *, is_whole: bool) -> Iterator[str]:
    pages = wording.plural(tree.pages, "page")
    yield f"The B+tree has {pages}, a height of {tree.height} and a fanout of {tree.fanout}."
    drawing, headings = _Drawing(kernel, cache), ("Page", "Node", ">Next", "Keys")
    yield from long_table(headings, list(drawing.rows(ROOT)), is_whole=is_whole)

    resident = {page for page in resident_set(kernel).values() if page < tree.pages}
    if apart := resident - drawing.drawn:
        yield ""
        yield from sentence(
            f"No resident path from the root leads to {wording.plural(len(apart), 'resident page')}"
            ". The parent is on the disk, or a split is under way."
        )
        nodes = ((btree_node(kernel, cache, page), page) for page in apart)
        highest_first = sorted((-node.height, page) for node, page in nodes if node)
        tops = (page for _, page in highest_first if page not in drawing.drawn)
        rows = (row for page in tops for row in drawing.rows(page))
        yield from long_table(headings, rows, is_whole=is_whole)


def draw_node(node: BTreeNode) -> Iterator[str]:
    yield f"In the B+tree: {wording.btree_node(node)}."
    if node.height == 1:
        rows = ((str(key), f"{value:#x}") for key, value in zip(node.keys, node.payloads))
        yield from long_table((">Key", ">Value"), rows, is_whole=True)
    elif node.height:
        rows = ((str(key), str(child)) for key, child in zip(node.keys, node.payloads))
        yield from long_table((">From key", ">Child"), rows, is_whole=True)
