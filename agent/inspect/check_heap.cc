#include "agent/inspect/check.h"

namespace agent {

void check_heap(const vms::Pools& heap, Report report, FunctionRef<void(PhysAddr)> visit) {
    struct Sums {
        u64 pages = 0;
        u64 chunks = 0;
    };
    std::array<Sums, vms::chunk_sizes.size()> sums;

    const auto check_page = [&](const vms::HeapPage& page) {
        if (page.start.get().value == 0) return;
        const u64 pool = vms::Pools::pool_for(page.chunk_size);
        const std::optional<PhysAddr> frame = platform::ram_behind(page.start);
        if (!frame || pool == sums.size() || vms::chunk_sizes[pool] != page.chunk_size ||
            page.used_count() == 0 || page.used_count() > page.capacity()) {
            return report(Violation::heap_record, Word(&page).bits, page.start.get().value);
        }
        visit(*frame);
        sums[pool].pages++;
        sums[pool].chunks += page.used_count();
    };
    const vms::HeapSlab* broken = for_each_heap_slab(heap, [&](const vms::HeapSlab& slab) {
        visit(platform::physical(&slab));
        std::ranges::for_each(slab.records, check_page);
    });
    if (broken != nullptr) report(Violation::heap_record, Word(broken).bits, 0);

    for (u64 index = 0; index < sums.size(); index++) {
        const vms::Pools::Pool& pool = heap.pools()[index];
        if (pool.pages != sums[index].pages || pool.chunks_used != sums[index].chunks) {
            report(Violation::heap_counter, index, sums[index].chunks);
        }
    }
}

}  // namespace agent
