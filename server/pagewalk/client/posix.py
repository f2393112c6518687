"""A method for each POSIX call and each access. agent/wire/calls.toml defines them."""

from pagewalk.client.constants import (
    MAP_ANONYMOUS,
    MAP_POPULATE,
    MAP_PRIVATE,
    MREMAP_MAYMOVE,
    NULL,
    PROT_READ,
    PROT_WRITE,
)
from pagewalk.client.lines import LineCalls
from pagewalk.wire.schema import FUNCTIONS
from pagewalk.wire.writing import spell_call

# A number, or an expression of the call language such as "16K" or "a + 4K".
Value = int | str

READ_WRITE = PROT_READ | PROT_WRITE
PRIVATE_ANONYMOUS = MAP_PRIVATE | MAP_ANONYMOUS


class PosixCalls(LineCalls):
    """`name` binds the result for later lines, and labels its mapping on the page."""

    def map(
        self,
        length: Value,
        prot: Value = READ_WRITE,
        *,
        populate: bool = False,
        core: int = 0,
        name: str | None = None,
    ) -> int:
        """An mmap of private, anonymous memory, wherever the kernel likes."""
        flags = PRIVATE_ANONYMOUS | (MAP_POPULATE if populate else 0)
        return self.mmap(NULL, length, prot, flags, core=core, name=name)

    def mmap(
        self,
        addr: Value,
        length: Value,
        prot: Value = READ_WRITE,
        flags: Value = PRIVATE_ANONYMOUS,
        fd: Value = -1,
        offset: Value = 0,
        *,
        core: int = 0,
        name: str | None = None,
    ) -> int:
        """Reserves a range of addresses. Frames come later, when its pages are touched."""
        return self._make("mmap", [addr, length, prot, flags, fd, offset], core, name)

    def munmap(self, addr: Value, length: Value, *, core: int = 0) -> int:
        """Removes the mappings in a range and frees their frames."""
        return self._make("munmap", [addr, length], core)

    def mprotect(self, addr: Value, length: Value, prot: Value, *, core: int = 0) -> int:
        """Changes what a range permits."""
        return self._make("mprotect", [addr, length, prot], core)

    def madvise(self, addr: Value, length: Value, advice: Value, *, core: int = 0) -> int:
        """Says how a range will be used. MADV_DONTNEED frees its frames and keeps the mapping."""
        return self._make("madvise", [addr, length, advice], core)

    def mremap(
        self,
        addr: Value,
        old_size: Value,
        new_size: Value,
        flags: Value = MREMAP_MAYMOVE,
        new_addr: Value = 0,
        *,
        core: int = 0,
        name: str | None = None,
    ) -> int:
        """Shrinks, grows or moves a mapping, and keeps its contents."""
        return self._make("mremap", [addr, old_size, new_size, flags, new_addr], core, name)

    def mincore(self, addr: Value, length: Value, vec: Value = -1, *, core: int = 0) -> int:
        """Counts the pages of a range that have a frame.

        With vec, it writes a byte for each page there instead.
        """
        return self._make("mincore", [addr, length, vec], core)

    def malloc(self, size: Value, *, core: int = 0, name: str | None = None) -> int:
        """Allocates memory from the heap. The pools give a chunk below 4 KiB, and a mapping from
        there upwards.
        """
        return self._make("malloc", [size], core, name)

    def free(self, ptr: Value, *, core: int = 0) -> int:
        """Frees what malloc returned, on any core."""
        return self._make("free", [ptr], core)

    def calloc(self, count: Value, size: Value, *, core: int = 0, name: str | None = None) -> int:
        """Like malloc, for count elements of a size, filled with zeros."""
        return self._make("calloc", [count, size], core, name)

    def realloc(self, ptr: Value, size: Value, *, core: int = 0, name: str | None = None) -> int:
        """Resizes what malloc returned and keeps its contents."""
        return self._make("realloc", [ptr, size], core, name)

    def aligned_alloc(
        self, alignment: Value, size: Value, *, core: int = 0, name: str | None = None
    ) -> int:
        """Like malloc, at a multiple of a power of two."""
        return self._make("aligned_alloc", [alignment, size], core, name)

    def malloc_usable_size(self, ptr: Value, *, core: int = 0) -> int:
        """The size of the chunk or mapping that malloc returned."""
        return self._make("malloc_usable_size", [ptr], core)

    def page_fault(self, addr: Value, is_write: Value = 0, *, core: int = 0) -> int:
        """Serves a page fault without making the access. A program's faults appear as this call."""
        return self._make("page_fault", [addr, is_write], core)

    def load(self, addr: Value, *, core: int = 0) -> int:
        """Reads 8 bytes through the MMU."""
        return self._make("load", [addr], core)

    def store(self, addr: Value, value: Value, *, core: int = 0) -> int:
        """Writes 8 bytes through the MMU."""
        return self._make("store", [addr, value], core)

    def touch(self, addr: Value, size: Value, *, core: int = 0) -> int:
        """Writes to every page of a range without changing its bytes, and stops at the first
        refusal.
        """
        return self._make("touch", [addr, size], core)

    def _make(self, function: str, args: list[Value], core: int, name: str | None = None) -> int:
        parameters = FUNCTIONS[function].parameters
        defaults = [parameter.default for parameter in parameters]
        for parameter, value in zip(parameters, args, strict=True):
            if not (isinstance(value, str) or hasattr(value, "__index__")):
                raise TypeError(f"`{parameter.name}` must be a whole number, not {value!r}.")
        required = defaults.count(None)
        line = spell_call(
            function, args[:required] if args[required:] == defaults[required:] else args
        )
        return self.call(f"{name} = {line}" if name else line, core)
