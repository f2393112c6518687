"""A workload of allocations with random sizes and lifetimes, as the mailbox carries it."""

from dataclasses import dataclass
from itertools import chain
from typing import Literal

from pagewalk.errors import InputError
from pagewalk.guest.distributions import Limits, pieces_of
from pagewalk.guest.link import Word

MOST_ALLOCATIONS = 10**9
MOST_ALIVE = 65536  # as in guest/apps/workloads/churn.h, like the next
EVERY_PAGE = 2**16
SIZES = Limits(1, 2**40)
LIFETIMES = Limits(0, 2**32)


@dataclass(frozen=True)
class ChurnPlan:
    """docs/kernel.md says what the fields mean. Without `cores`, all take part."""

    count: int
    sizes: object
    lifetimes: object
    touch: float = 0.0
    call: Literal["mmap", "malloc"] = "mmap"
    cores: int | None = None
    seed: int = 0
    parallel: bool = False

    def words(self, machine_cores: int) -> dict[str, Word]:
        """Raises InputError for a plan that such a machine cannot follow."""
        cores = machine_cores if self.cores is None else self.cores
        if not 0 <= self.count <= MOST_ALLOCATIONS:
            raise InputError(f"A churn's `count` is 0 to {MOST_ALLOCATIONS:,}, not {self.count:,}.")
        if not 1 <= cores <= machine_cores:
            raise InputError(f"`cores` cannot be {cores}: this machine has {machine_cores}.")
        if not 0 <= self.touch <= 1:
            raise InputError(f"`touch` is a share of the pages from 0 to 1, not {self.touch}.")
        if not 0 <= self.seed < 2**53:
            raise InputError("A seed is a whole number from 0 to 2^53 - 1.")
        sizes = pieces_of("sizes", self.sizes, SIZES)
        lifetimes = pieces_of("lifetimes", self.lifetimes, LIFETIMES)
        return {
            "workload_count": self.count,
            "seed": self.seed,
            "churn_cores": cores,
            "churn_touched": round(self.touch * EVERY_PAGE),
            "churn_uses_malloc": self.call == "malloc",
            "churn_is_parallel": self.parallel,
            "size_pieces": len(sizes),
            "lifetime_pieces": len(lifetimes),
            "sizes": tuple(chain.from_iterable(sizes)),
            "lifetimes": tuple(chain.from_iterable(lifetimes)),
        }
