// All the systems above the kernel API that a machine may have. docs/databases.md is their manual.
#pragma once

#include "apps/heaps/heap.h"
#include "apps/snapshots/region.h"
#include "apps/vmcache/btree.h"

namespace apps {

struct SystemOptions {
    HeapKind heap = HeapKind::pools;
    u64 heap_size = 0;
    Eviction eviction = Eviction::clock;
    u64 resident_limit = 0;

    u64 bytes_to_lend() const {
        return heap == HeapKind::pools ? 0 : heaps::Heap::bytes_to_lend(heap_size);
    }
};

// There is one at a time. It takes no frame and passes no probe until a system is used.
class Systems {
public:
    // `space` must have lent what the options need.
    Systems(vms::AddressSpace& space, const SystemOptions& options);

    // EACCES if any of `range` is a system's own, which only that system's calls may change.
    Result<> check_not_owned(VirtAddr address, u64 length);

    // Null while the heap is the kernel's pools.
    heaps::Heap* heap() { return heap_ ? &*heap_ : nullptr; }
    const heaps::Heap* heap() const { return heap_ ? &*heap_ : nullptr; }

    vms::AddressSpace& space;
    Files files;
    Instance<Exmap> exmap{Refusal::no_exmap};
    Instance<Database> database{Refusal::no_vmcache};
    Instance<Region> region{Refusal::no_region};

private:
    std::optional<heaps::Heap> heap_;
};

}  // namespace apps
