#include "vms/address_space.h"

#include <utility>

namespace vms {
namespace {

constexpr u64 shared_tables_lock_key = u64{2} * bucket_count;

template <BucketId... ids>
std::array<Bucket, bucket_count> make_buckets(PhysicalMemory& memory,
                                              std::integer_sequence<BucketId, ids...>) {
    // NOLINTNEXTLINE(clang-analyzer-core.StackAddressEscape): each is built in its final place
    return {Bucket(ids, memory)...};
}

}  // namespace

AddressSpace::AddressSpace()
    : early_(platform::layout().ram),
      memory(early_),
      buckets(make_buckets(memory, std::make_integer_sequence<BucketId, bucket_count>())),
      page_table(memory, superblocks.size(), shared_tables_lock_key) {
    // With a slab from the start, a bucket's first mappings need no frame.
    for (Bucket& bucket : buckets) {
        if (bucket.id < platform::core_count() || bucket.id == outside_bucket) {
            bucket.nodes.add_slab(early_.allocate(page_size).start);
        }
    }
    memory.finish_boot(early_);

    FreeRanges& outside = buckets[outside_bucket].free_ranges;
    const WriteGuard guard(outside.lock());
    for (const Range& zone : platform::layout().outside_zones) outside.give(zone);
    platform::install(*this);
}

Segment AddressSpace::first_segment(Range range) {
    const Range area = superblocks.area();
    if (area.contains(range.start)) {
        const u8 byte = superblocks.byte_at(range.start);
        return {superblocks.run_of(byte, range.clipped_to(area)),
                byte < max_cores ? &buckets[byte] : nullptr};
    }
    if (range.start < area.start) range.end = std::min(range.end, area.start);
    for (const Range& zone : platform::layout().outside_zones) {
        if (zone.contains(range.start)) return {range.clipped_to(zone), &buckets[outside_bucket]};
        if (range.start < zone.start) range.end = std::min(range.end, zone.start);
    }
    return {range, nullptr};
}

void AddressSpace::discard_pages(Range range) {
    const std::optional<Tlbs> retired = page_table.retire(range);
    if (!retired) return;
    if (*retired == Tlbs::stale) shootdowns.flush_everywhere(range);
    page_table.release(range);
}

Result<> AddressSpace::populate(Range range, Protection prot) {
    if (prot.is_none()) return {};
    probe(Probe::populate, range.start, range.size());
    for (VirtAddr page = range.start; page < range.end; page = page + page_size) {
        TRY(page_table.back(page, prot));
    }
    return {};
}

}  // namespace vms
