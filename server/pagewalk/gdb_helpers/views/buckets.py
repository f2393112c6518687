"""A bucket's trees, drawn on their side: the lowest address is at the top."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby

from pagewalk.gdb_helpers import wording
from pagewalk.gdb_helpers.arguments import below, evaluate
from pagewalk.gdb_helpers.output import paint, sentence, table
from pagewalk.gdb_helpers.target import current_kernel
from pagewalk.walker import Kernel
from pagewalk.walker.buckets import Bucket, buckets, slabs, unlinked_nodes
from pagewalk.walker.locks import read_lock
from pagewalk.walker.nodes import Node, flag_names
from pagewalk.walker.superblocks import superblock_runs
from pagewalk.walker.trees import DEEPEST, Link, Tree, links

# A larger tree is shown down to a depth that fills a screen or two.
_MOST_NODES = 1000
_FOLDED_DEPTH = 5
_LETTERS = {"red": paint("R", "red"), "black": "B"}


def bucket(text: str) -> Iterator[str]:
    """vm bucket [N [all]]: a bucket's red-black trees, or a list of the buckets.

    N is a core's number, or `outside`. R and B are the colours. A tree of over
    1,000 nodes has its lower levels folded, unless `all` follows.

    Child links are drawn as they are. In the middle of a rotation, `!` marks a link
    that is half changed, and a subtree that the root has let go of is drawn apart.
    """
    kernel = current_kernel()
    wants_all = text.split()[-1:] == ["all"]
    text = text.removesuffix("all").strip() if wants_all else text
    if not text:
        return _overview(kernel)
    every = list(buckets(kernel))
    number = kernel.constant("vms::outside_bucket") if text == "outside" else evaluate(text)
    return _bucket(kernel, every[below(len(every), number, "bucket")], wants_all)


def _overview(kernel: Kernel) -> Iterator[str]:
    rows = (
        (
            str(each.number),
            *(f"{tree.node_count:,}" for tree in each.trees),
            f"{sum(1 for _ in slabs(each)):,}",
            _addresses(kernel, each),
        )
        for each in buckets(kernel)
        if any(slabs(each))
    )
    return table((">Bucket", ">VMAs", ">Free ranges", ">Taken", ">Slabs", "Addresses"), rows)


def _addresses(kernel: Kernel, bucket: Bucket) -> str:
    is_outside = bucket.number == kernel.constant("vms::outside_bucket")
    if kernel.design == "global":
        return "every address" if is_outside else "no address: the global design uses `outside`"
    if is_outside:
        return "all outside the superblocks"
    runs = (run for run in superblock_runs(kernel) if run.byte == bucket.number)
    owned = [index for run in runs for index in range(run.first, run.first + run.length)]
    noun = "superblock" if len(owned) == 1 else "superblocks"
    return f"{noun} {wording.numbers(owned)}" if owned else "no superblock"


def _bucket(kernel: Kernel, bucket: Bucket, wants_all: bool) -> Iterator[str]:
    yield from sentence(f"Bucket {bucket.number} has {_addresses(kernel, bucket)}.")
    fit, rover = kernel.space["fit"].name, bucket.object["rover"].value
    if fit != "first":
        resumes = f", which resumes at {rover:#x}" if fit == "next" and rover else ""
        yield f"Mappings are placed by {fit} fit{resumes}."
    seen: set[int] = set()
    shapes = [list(links(kernel, tree.root, seen)) for tree in bucket.trees]
    unlinked = unlinked_nodes(bucket, seen)
    for tree, shape in zip(bucket.trees, shapes):
        apart = [node for node in unlinked if node.kind == tree.kind]
        lock = read_lock(tree.object["lock_"])
        if tree.kind == "taken" and not (shape or apart or lock.word):
            continue
        state = wording.lock_state(lock.readers, lock.writer, lock.reader_cores, lock.by_hand)
        title = paint(tree.holds[0].upper() + tree.holds[1:], "bold")
        yield ""
        yield f"{title} (tree {tree.key}): {wording.plural(tree.node_count, 'node')}, {state}"
        yield from _draw(tree, shape, wants_all)
        for top in _tops_first(apart):
            if top.address not in seen:
                yield paint("Not reachable from the root:", "yellow")
                yield from _draw(tree, list(links(kernel, top.address, seen)), wants_all)


def _tops_first(nodes: list[Node]) -> list[Node]:
    children = {child for node in nodes for child in (node.left, node.right)}
    return sorted(nodes, key=lambda node: (node.address in children, node.start))


@lru_cache(maxsize=1024)
def _margin(path: str) -> str:
    """A line passes an ancestor's column wherever the path turns."""
    if len(path) < 2:
        return ""
    return _margin(path[:-1]) + ("  " if path[-1] == path[-2] else "│ ")


def _branch(path: str) -> str:
    return _margin(path) + {"L": "┌─", "R": "└─", "": ""}[path[-1:]]


def _draw(tree: Tree, shape: list[Link], wants_all: bool) -> Iterator[str]:
    if not shape:
        return
    depth = None if wants_all or len(shape) <= _MOST_NODES else _FOLDED_DEPTH
    kernel, is_vma = tree.object.kernel, tree.kind == "vma"
    size, protection = lru_cache(wording.size), lru_cache(wording.protection)
    rows = []
    for path, subtree in groupby(shape, lambda link: link.path[:depth]):
        link, *others = subtree
        node = link.node
        if others:
            rows.append(_folded_row(path, [link, *others]))
        elif node is None or not link.is_followed:
            rows.append((f"{_branch(path)}?", "", "", "", "", f"{link.target:#x}", _mark(link)))
        else:
            flags = flag_names(kernel, node.flags) if node.flags else ()
            rows.append(
                (
                    _branch(path) + _LETTERS.get(node.colour, "?"),
                    f"{node.start:#x}",
                    f"{node.end:#x}",
                    size(node.size),
                    protection(node.prot) if is_vma else "",
                    f"{node.address:#x}",
                    " ".join([_mark(link), *flags]).strip(),
                )
            )
    yield from table(("", ">Start", ">End", ">Size", "Prot" if is_vma else "", "Node", ""), rows)
    for fault in (_fault(link) for link in shape if not link.is_sound):
        yield from (paint(line, "yellow") for line in sentence(f"! {fault}"))


def _folded_row(path: str, subtree: Iterable[Link]) -> tuple[str, ...]:
    nodes = [link.node for link in subtree if link.node]
    ends = (f"{nodes[0].start:#x}", f"{nodes[-1].end:#x}") if nodes else ("", "")
    return (
        f"{_branch(path)}…",
        *ends,
        "",
        "",
        paint(wording.plural(len(nodes), "node"), "dim"),
        "",
    )


def _mark(link: Link) -> str:
    return "" if link.is_sound else paint("!", "yellow")


def _fault(link: Link) -> str:
    source = f"A link of {link.holder:#x}" if link.holder else "The root link"
    if link.node is None:
        return f"{source} leads to {link.target:#x}, where no node can lie."
    if not link.is_followed:
        why = "deeper than any tree can be" if len(link.path) > DEEPEST else "drawn elsewhere"
        return f"{source} leads to {link.target:#x}, which is {why}."
    parent = f"the parent {link.node.parent:#x}" if link.node.parent else "no parent"
    place = f"hangs below {link.holder:#x}" if link.holder else "is at the top"
    return f"{link.target:#x} {place}, but names {parent}."
