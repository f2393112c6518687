"""The rules of one red-black tree."""

from __future__ import annotations

from pagewalk.walker.invariants.violation import Violation
from pagewalk.walker.nodes import Node, node_reader
from pagewalk.walker.trees import DEEPEST, Tree


class TreeCheck:
    """Afterwards `nodes` has the tree from left to right, if `links_hold`."""

    def __init__(self, tree: Tree) -> None:
        self.violations: list[Violation] = []
        self.nodes: list[Node] = []
        self.links_hold = True
        self._key, self._kind = tree.key, tree.kind
        self._read = node_reader(tree.object.kernel)
        self._page_size = tree.object.kernel.page_size
        self._keeps_largest = bool(tree.object["keeps_largest_"].value)

        self._black_height(tree.root, None, 0)
        if self.links_hold and len(self.nodes) != tree.node_count:
            self._flag("tree_count", len(self.nodes))

    def _flag(self, name: str, value: int) -> None:
        self.violations.append(Violation(name, self._key, value))

    def _black_height(self, address: int, parent: Node | None, depth: int) -> int:
        """A child must name its parent, so no cycle is followed and no node is visited twice."""
        if not address:
            return 0
        node = self._read(address)
        if (
            node is None
            or node.parent != (parent.address if parent else 0)
            or depth > DEEPEST
            or (node.left and node.left == node.right)
        ):
            self._flag("tree_link", address)
            self.links_hold = False
            return 0
        left = self._black_height(node.left, node, depth + 1)
        self._check_node(node, parent)
        right = self._black_height(node.right, node, depth + 1)
        if self.links_hold and left != right:
            self._flag("tree_black_height", address)
        if self.links_hold and self._keeps_largest:
            children = (self._read(child) for child in (node.left, node.right))
            if node.largest != max([node.size, *(child.largest for child in children if child)]):
                self._flag("tree_largest", address)
        return left + (node.colour == "black")

    def _check_node(self, node: Node, parent: Node | None) -> None:
        is_aligned = (node.start | node.size) % self._page_size == 0
        if node.kind != self._kind or node.end <= node.start or not is_aligned:
            self._flag("node_shape", node.address)
        if self.nodes and node.start < self.nodes[-1].end:
            self._flag("tree_order", node.address)
        if node.colour == "red" and (parent is None or parent.colour == "red"):
            self._flag("tree_red", node.address)
        self.nodes.append(node)
