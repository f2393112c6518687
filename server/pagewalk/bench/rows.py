"""One result, with all that it takes to repeat it."""

from typing import Any

from pydantic import BaseModel, Field

VERSION = 1


class Row(BaseModel):
    """Figures are medians over the repeats. What a system cannot tell is null."""

    version: int = VERSION
    benchmark: str
    system: str
    cores: int
    variant: str | None = Field(None, description="Such as the allocator, in `heaps`")
    operation: str
    ns_per_op: float = Field(description="The time of one call on its own core")
    ns_min: float
    ns_max: float
    ns_stdev: float | None
    samples: list[float] = Field(description="`ns_per_op` of each repeat, in their order")
    ops_per_second: float | None = Field(None, description="Of all cores together")
    instructions_per_op: float | None = None
    calls: int = Field(1, description="In one repeat, as are the next three")
    lock_waits: int | None = None
    lost_swaps: int | None = None
    ipis: int | None = None
    pages: int | None = Field(None, description="For each core")
    holes: int | None = None
    size: int | None = Field(None, description="Of each allocation, or of the pool or heap")
    batch: int | None = Field(None, description="Pages at a time")
    overhead: float | None = Field(None, description="Bytes lost for each byte asked for")
    least_memory: int | None = Field(None, description="In which a heap serves the whole trace")
    code_size: int | None = Field(None, description="Of a heap, in bytes")
    memory: int
    warmups: int
    note: str | None
    kernel: str = Field(description="The file's name, or Linux's version")
    build: str = Field(description="The start of the kernel's SHA-256")
    options: dict[str, Any]
    seed: int
    accelerator: str
    qemu_version: str
    host_cpu: str
    host_cpus: int
    oversubscribed: bool = Field(description="Whether there are more cores than host CPUs")
