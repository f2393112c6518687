"""A method for each call of the systems in guest/apps. See docs/storage.md and databases.md."""

from pagewalk.client.constants import MS_SYNC, NULL, SNAPSHOT_PLAIN, VMCACHE_PLAIN
from pagewalk.client.posix import PosixCalls, Value
from pagewalk.errors import InputError
from pagewalk.wire.names import pack_name


class FileCalls(PosixCalls):
    def open_file(
        self, file: str, size: Value = 0, *, core: int = 0, name: str | None = None
    ) -> int:
        """The call `open`: a file's descriptor. It creates a new file with that size."""
        try:
            packed = pack_name(file)
        except ValueError as error:
            raise InputError(str(error)) from None
        return self._make("open", [packed, size], core, name)

    def msync(self, addr: Value, length: Value, flags: Value = MS_SYNC, *, core: int = 0) -> int:
        """With MS_SYNC, writes the dirty pages of shared file mappings to the disk."""
        return self._make("msync", [addr, length, flags], core)

    def fsync(self, fd: Value, *, core: int = 0) -> int:
        """Writes the dirty pages of a file to the disk, mapped or not."""
        return self._make("fsync", [fd], core)

    def disk_load(self, fd: Value, offset: Value = 0, *, core: int = 0) -> int:
        """Reads 8 bytes of a file from the disk itself, past every cache."""
        return self._make("disk_load", [fd, offset], core)

    def disk_fail(self, what: Value, *, core: int = 0) -> int:
        """Makes the disk fail all reads, all writes, both, or nothing."""
        return self._make("disk_fail", [what], core)


class VmcacheCalls(PosixCalls):
    def vmcache_create(
        self,
        fd: Value,
        pool: Value,
        flags: Value = VMCACHE_PLAIN,
        batch: Value = 0,
        *,
        core: int = 0,
        name: str | None = None,
    ) -> int:
        """Starts a buffer manager for a file, with a pool of that many frames, and gives the
        address of page 0.
        """
        return self._make("vmcache_create", [fd, pool, flags, batch], core, name)

    def vmcache_fix(self, page: Value, *, core: int = 0, name: str | None = None) -> int:
        """Locks a page for writing, loads it if need be, dirties it, and gives its address."""
        return self._make("vmcache_fix", [page], core, name)

    def vmcache_fix_shared(self, page: Value, *, core: int = 0, name: str | None = None) -> int:
        """Locks a page for reading, loads it if need be, and gives its address."""
        return self._make("vmcache_fix_shared", [page], core, name)

    def vmcache_unfix(self, page: Value, *, core: int = 0) -> int:
        """Unlocks a page that this core has fixed."""
        return self._make("vmcache_unfix", [page], core)

    def vmcache_read(self, page: Value, offset: Value = 0, *, core: int = 0) -> int:
        """Reads 8 bytes of a page optimistically: with no lock, and again if its version has
        changed.
        """
        return self._make("vmcache_read", [page, offset], core)

    def vmcache_resize(self, page: Value, size: Value, *, core: int = 0) -> int:
        """Makes a page that is not resident span the identifiers that this size takes."""
        return self._make("vmcache_resize", [page, size], core)

    def vmcache_evict(self, *, core: int = 0) -> int:
        """Turns the clock's hand until it has a batch, evicts that, and gives its size."""
        return self._make("vmcache_evict", [], core)

    def vmcache_flush(self, *, core: int = 0) -> int:
        """Writes every dirty page to the disk, and gives their number."""
        return self._make("vmcache_flush", [], core)

    def vmcache_destroy(self, *, core: int = 0) -> int:
        """Writes every dirty page, and frees the buffer manager."""
        return self._make("vmcache_destroy", [], core)

    def btree_open(self, fanout: Value = 0, *, core: int = 0) -> int:
        """Opens the B+tree in vmcache's file, or begins one with that many keys to a node."""
        return self._make("btree_open", [fanout], core)

    def btree_insert(self, key: Value, value: Value, *, core: int = 0) -> int:
        """Stores a value under a key. Gives 1 if the key is new, and 0 if not."""
        return self._make("btree_insert", [key, value], core)

    def btree_lookup(self, key: Value, *, core: int = 0) -> int:
        """The value of a key, or ENOENT."""
        return self._make("btree_lookup", [key], core)

    def btree_scan(
        self, from_: Value = 0, most: Value = -1, out: Value = NULL, *, core: int = 0
    ) -> int:
        """Counts the records from a key upwards, up to a limit. With out, it writes each key and
        value there.
        """
        return self._make("btree_scan", [from_, most, out], core)


class ExmapCalls(PosixCalls):
    def exmap_create(
        self,
        size: Value,
        pool: Value,
        interfaces: Value = 0,
        fd: Value = -1,
        *,
        core: int = 0,
        name: str | None = None,
    ) -> int:
        """Makes a surface of that size and a pool of that many frames, and gives the address. By
        default each core has an interface.
        """
        return self._make("exmap_create", [size, pool, interfaces, fd], core, name)

    def exmap_alloc(self, addr: Value, size: Value, interface: Value = -1, *, core: int = 0) -> int:
        """Maps frames of the pool to the absent pages of a range, and gives their number."""
        return self._make("exmap_alloc", [addr, size, interface], core)

    def exmap_free(self, addr: Value, size: Value, interface: Value = -1, *, core: int = 0) -> int:
        """Unmaps the pages of a range with one shootdown, and gives their number."""
        return self._make("exmap_free", [addr, size, interface], core)

    def exmap_read(self, addr: Value, size: Value, interface: Value = -1, *, core: int = 0) -> int:
        """Like exmap_alloc, but fills the pages from the same offset of the file."""
        return self._make("exmap_read", [addr, size, interface], core)

    def exmap_write(self, addr: Value, size: Value, *, core: int = 0) -> int:
        """Writes the mapped pages of a range to the file, and gives their number."""
        return self._make("exmap_write", [addr, size], core)

    def exmap_allocv(
        self, vec: Value, count: Value, interface: Value = -1, *, core: int = 0
    ) -> int:
        """exmap_alloc for up to 512 ranges: vec holds an address and a size for each."""
        return self._make("exmap_allocv", [vec, count, interface], core)

    def exmap_freev(self, vec: Value, count: Value, interface: Value = -1, *, core: int = 0) -> int:
        """exmap_free for up to 512 ranges, with one shootdown for all."""
        return self._make("exmap_freev", [vec, count, interface], core)

    def exmap_readv(self, vec: Value, count: Value, interface: Value = -1, *, core: int = 0) -> int:
        """exmap_read for up to 512 ranges."""
        return self._make("exmap_readv", [vec, count, interface], core)

    def exmap_destroy(self, *, core: int = 0) -> int:
        """Frees the surface and the pool."""
        return self._make("exmap_destroy", [], core)


class SnapshotCalls(PosixCalls):
    def region_create(
        self, size: Value, flags: Value = SNAPSHOT_PLAIN, *, core: int = 0, name: str | None = None
    ) -> int:
        """Makes the memory of which snapshots are taken, and gives its address."""
        return self._make("region_create", [size, flags], core, name)

    def region_read(self, addr: Value, *, core: int = 0) -> int:
        """Reads 8 bytes under their page's latch, invalidating first if readers must."""
        return self._make("region_read", [addr], core)

    def region_add(self, addr: Value, amount: Value, *, core: int = 0) -> int:
        """Adds to 8 bytes of the region under its page's latch."""
        return self._make("region_add", [addr, amount], core)

    def region_transfer(self, from_: Value, to: Value, amount: Value, *, core: int = 0) -> int:
        """Moves an amount between two words of the region. No snapshot sees half of it."""
        return self._make("region_transfer", [from_, to, amount], core)

    def snapshot_create(self, *, core: int = 0, name: str | None = None) -> int:
        """Gives a read-only view of the region as it is now. No page is copied."""
        return self._make("snapshot_create", [], core, name)

    def snapshot_sum(self, snapshot: Value, *, core: int = 0) -> int:
        """The sum of all words in a snapshot."""
        return self._make("snapshot_sum", [snapshot], core)

    def snapshot_destroy(self, snapshot: Value, *, core: int = 0) -> int:
        """Removes a snapshot, and frees the frames that only it had."""
        return self._make("snapshot_destroy", [snapshot], core)

    def region_destroy(self, *, core: int = 0) -> int:
        """Frees the region and its snapshots."""
        return self._make("region_destroy", [], core)

    def page_present(self, addr: Value, *, core: int = 0) -> int:
        """Whether a page has a present entry: 1 or 0, by a walk in software."""
        return self._make("page_present", [addr], core)
