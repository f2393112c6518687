"""The subsystem's invariants, in the order and the words of agent/inspect/check.cc."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import filterfalse

from pagewalk.walker.invariants.buckets import check_buckets
from pagewalk.walker.invariants.pages import check_pages
from pagewalk.walker.invariants.systems import check_systems
from pagewalk.walker.invariants.violation import Violation
from pagewalk.walker.kernel import Kernel

__all__ = ["Violation", "violations"]


def violations(
    kernel: Kernel, is_excused: Callable[[Violation], bool] = lambda _: False
) -> Iterator[Violation]:
    """None, unless the kernel is damaged or a call is under way. The first say the most."""
    is_sound = True
    for violation in filterfalse(is_excused, _check_subsystem(kernel)):
        is_sound = False
        yield violation
    # The systems stand on the subsystem, so its damage would be blamed on them as well.
    if is_sound:
        yield from filterfalse(is_excused, check_systems(kernel))


def _check_subsystem(kernel: Kernel) -> Iterator[Violation]:
    links_hold = yield from check_buckets(kernel)
    if links_hold:
        yield from check_pages(kernel)
