"""The invariants, with the nodes that break them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

import gdb

from pagewalk.gdb_helpers import wording
from pagewalk.gdb_helpers.output import paint, sentence
from pagewalk.gdb_helpers.target import current_kernel
from pagewalk.gdb_helpers.views.space import describe_link, describe_node
from pagewalk.walker import Kernel
from pagewalk.walker.buckets import buckets, unlinked_nodes
from pagewalk.walker.cores import cores
from pagewalk.walker.invariants import Violation, violations
from pagewalk.walker.nodes import read_node
from pagewalk.walker.trees import links
from pagewalk.wire.generated import VIOLATIONS

# As many as the agent reports. One broken word can cause thousands.
_MOST = 20
_INDENT = "    "


def check(_: str) -> Iterator[str]:
    """vm check: test the invariants, and name the nodes that break them.

    It fails if one does not hold, so as the last command of -batch it decides the
    exit status. The invariants are promised only between calls.
    """
    kernel = current_kernel()
    busy = sum(1 << core.number for core in cores(kernel) if core.state != "idle")
    wrong = violations(kernel, lambda each: bool(busy) and _is_part_of_a_call(kernel, each))
    found = list(islice(wrong, _MOST))
    if not found:
        yield paint("All invariants hold.", "green")
    for violation in found:
        text = str(violation)
        yield paint(text.removesuffix(" while no call is running") if busy else text, "red")
        yield from _details(kernel, violation)
    if any(violation.name in ("tree_count", "node_lost") for violation in found):
        yield from _lost_nodes(kernel)
    if busy:
        yield from sentence(
            f"A call is under way on {wording.core_set(busy)}, and may have left its work half "
            "done. The invariants are promised only between calls. Held locks, fixed pages, "
            "reserved superblocks and retired entries were not counted."
        )
    if found:
        count = wording.plural(len(found), "violation")
        raise gdb.GdbError(f"The check {'stopped at' if len(found) == _MOST else 'found'} {count}.")


def _is_part_of_a_call(kernel: Kernel, violation: Violation) -> bool:
    if violation.name == "superblock_byte":
        return violation.second == kernel.constant("vms::Superblocks::reserved")
    return violation.name in ("lock_held", "entry_retired", "page_fixed")


def _details(kernel: Kernel, violation: Violation) -> Iterator[str]:
    if "node {1" not in VIOLATIONS[violation.name]:
        return
    node = read_node(kernel, violation.second)
    if node:
        yield f"{_INDENT}It is the {node.colour} {describe_node(node)}."
    if violation.name != "tree_link":
        return
    if node:
        for name, target in (("parent", node.parent), ("left", node.left), ("right", node.right)):
            if target:
                yield f"{_INDENT}{name:<6} {describe_link(kernel, target)}"
    trees = (tree for each in buckets(kernel) for tree in each.trees if tree.key == violation.first)
    for link in (link for tree in trees for link in links(kernel, tree.root)):
        if link.target == violation.second and not link.is_sound:
            if not link.holder:
                yield f"{_INDENT}The root link leads there."
                continue
            side = "left" if link.path.endswith("L") else "right"
            yield f"{_INDENT}The {side} link of this node leads there:"
            yield f"{_INDENT}{describe_link(kernel, link.holder)}"


def _lost_nodes(kernel: Kernel) -> Iterator[str]:
    linked = {
        link.target
        for bucket in buckets(kernel)
        for tree in bucket.trees
        for link in links(kernel, tree.root)
    }
    lost = (node for bucket in buckets(kernel) for node in unlinked_nodes(bucket, linked))
    for node in islice(lost, _MOST):
        yield paint(f"No tree leads to node {node.address:#x}.", "yellow")
        yield f"{_INDENT}It is the {node.colour} {describe_node(node)}."
        parent = read_node(kernel, node.parent)
        if parent and node.address not in (parent.left, parent.right):
            side, other = (
                ("left", parent.left) if node.start < parent.start else ("right", parent.right)
            )
            instead = f"leads to {other:#x} instead" if other else "is null"
            yield from sentence(
                f"Its parent is {parent.address:#x}, whose {side} link {instead}.", _INDENT
            )
