"""A method for each call of the kernel API, and for its helpers. See docs/kernel-api.md."""

from pagewalk.client.posix import READ_WRITE, PosixCalls, Value


class KernelCalls(PosixCalls):
    def pte(self, addr: Value, level: Value = 1, *, core: int = 0) -> int:
        """The page-table entry for an address, from level 1 (the last, also of a huge page) to 4
        (the root), or 0.
        """
        return self._make("pte", [addr, level], core)

    def virt_to_phys(self, addr: Value, *, core: int = 0) -> int:
        """The physical address behind a virtual one, or 0 if it has no frame."""
        return self._make("virt_to_phys", [addr], core)

    def owner(self, addr: Value, *, core: int = 0) -> int:
        """The byte of an address's superblock: a core, 254 reserved, 255 free, or 64 outside the
        area.
        """
        return self._make("owner", [addr], core)

    def stat_free_phys_mem(self, *, core: int = 0) -> int:
        """The bytes of physical memory that are free."""
        return self._make("stat_free_phys_mem", [], core)

    def stat_total_phys_mem(self, *, core: int = 0) -> int:
        """The bytes of physical memory that the machine has."""
        return self._make("stat_total_phys_mem", [], core)

    def frames_alloc(self, order: Value = 0, *, core: int = 0, name: str | None = None) -> int:
        """Takes 2^order contiguous zeroed frames, for an order of 0 to 10, and gives their address
        in the linear map.
        """
        return self._make("frames_alloc", [order], core, name)

    def frames_free(self, addr: Value, order: Value = 0, *, core: int = 0) -> int:
        """Frees frames that are yours: from frames_alloc, or taken out of the page table by set_pte
        or erase.
        """
        return self._make("frames_free", [addr, order], core)

    def flush_tlb_all(self, *, core: int = 0) -> int:
        """Flushes every core's TLB, and waits until each has answered."""
        return self._make("flush_tlb_all", [], core)

    def pt_high_mutex(self, *, core: int = 0, name: str | None = None) -> int:
        """The lock for the upper levels of the page table."""
        return self._make("pt_high_mutex", [], core, name)

    def vma_lock(self, addr: Value, *, core: int = 0, name: str | None = None) -> int:
        """The lock on the VMAs of an address's bucket."""
        return self._make("vma_lock", [addr], core, name)

    def free_ranges_lock(self, addr: Value, *, core: int = 0, name: str | None = None) -> int:
        """The lock on the free ranges of an address's bucket."""
        return self._make("free_ranges_lock", [addr], core, name)

    def insert(self, vma: Value, *, core: int = 0) -> int:
        """Adds a VMA from new_vma to its bucket.

        Its range must have been taken. Needs the VMA lock, for writing.
        """
        return self._make("insert", [vma], core)

    def erase(self, vma: Value, *, core: int = 0) -> int:
        """Removes a VMA.

        Its range stays taken, and any pages left in it become yours. Needs the VMA lock, for
        writing.
        """
        return self._make("erase", [vma], core)

    def find_intersecting_vma(self, addr: Value, *, core: int = 0, name: str | None = None) -> int:
        """The VMA at an address, or 0. Needs the VMA lock."""
        return self._make("find_intersecting_vma", [addr], core, name)

    def find_intersecting_vmas(self, addr: Value, size: Value, *, core: int = 0) -> int:
        """How many VMAs overlap a range. Each one found is a step. Needs the VMA lock."""
        return self._make("find_intersecting_vmas", [addr, size], core)

    def validate(self, addr: Value, size: Value, *, core: int = 0) -> int:
        """Whether one bucket can hold a range: 1 or 0. Free superblocks under it are claimed."""
        return self._make("validate", [addr, size], core)

    def allocate_range(self, addr: Value, size: Value, *, core: int = 0) -> int:
        """Takes exactly this range out of the free ranges.

        Needs the free-range lock, for writing.
        """
        return self._make("allocate_range", [addr, size], core)

    def reserve_range(self, size: Value, *, core: int = 0, name: str | None = None) -> int:
        """Takes any free range of this size from the calling core's bucket."""
        return self._make("reserve_range", [size], core, name)

    def free_range(self, addr: Value, size: Value, *, core: int = 0) -> int:
        """Returns a range that was taken."""
        return self._make("free_range", [addr, size], core)

    def read_lock(self, lock: Value, *, core: int = 0) -> int:
        """Takes a lock for reading, and keeps it after the call."""
        return self._make("read_lock", [lock], core)

    def write_lock(self, lock: Value, *, core: int = 0) -> int:
        """Takes a lock for writing, and keeps it after the call."""
        return self._make("write_lock", [lock], core)

    def unlock(self, lock: Value, *, core: int = 0) -> int:
        """Releases a lock that this core holds."""
        return self._make("unlock", [lock], core)

    def new_vma(
        self,
        addr: Value,
        size: Value,
        prot: Value = READ_WRITE,
        *,
        core: int = 0,
        name: str | None = None,
    ) -> int:
        """Makes a VMA that is in no tree yet."""
        return self._make("new_vma", [addr, size, prot], core, name)

    def set_pte(self, addr: Value, value: Value, *, core: int = 0) -> int:
        """Writes an address's page-table entry, adding missing tables. It flushes no TLB."""
        return self._make("set_pte", [addr, value], core)

    def invlpg(self, addr: Value, *, core: int = 0) -> int:
        """Drops one page from the calling core's TLB, and from no other."""
        return self._make("invlpg", [addr], core)
