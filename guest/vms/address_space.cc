#include "vms/address_space.h"

#include <utility>

#include "vms/bugs.h"

namespace vms {
namespace {

// Inlined 65 times, this takes the sanitizers' compiler half a minute.
[[gnu::noinline]] Bucket make_bucket(BucketId id, PhysicalMemory& memory,
                                     FaultGate::Announcements& faults) {
    // NOLINTNEXTLINE(clang-analyzer-core.StackAddressEscape): it is built in its final place
    return {id, memory, faults};
}

template <BucketId... ids>
std::array<Bucket, bucket_count> make_buckets(PhysicalMemory& memory,
                                              FaultGate::Announcements& faults,
                                              std::integer_sequence<BucketId, ids...>) {
    // NOLINTNEXTLINE(clang-analyzer-core.StackAddressEscape): so is each of these
    return {make_bucket(ids, memory, faults)...};
}

}  // namespace

AddressSpace::AddressSpace(Design chosen, Fit chosen_fit, u64 superblock_size, u64 bytes_to_lend)
    : early_(platform::layout().ram),
      lent_at_boot(bytes_to_lend != 0 ? early_.allocate_as_it_is(bytes_to_lend) : PhysRange{}),
      design(chosen),
      fit(chosen_fit),
      is_first_fit_in_buckets(design == Design::superblocks && fit == Fit::first),
      memory(early_, design),
      superblocks(design == Design::global ? Range{} : platform::layout().superblock_area,
                  design == Design::global ? Superblocks::usual : superblock_size),
      buckets(make_buckets(memory, faults_, std::make_integer_sequence<BucketId, bucket_count>())),
      page_table(memory, superblocks.size()),
      heap(memory) {
    // With a slab from the start, a bucket's first mappings need no frame.
    const unsigned own_buckets = design == Design::global ? 0 : platform::core_count();
    for (Bucket& bucket : buckets) {
        if (bucket.id < own_buckets || bucket.id == outside_bucket) {
            bucket.nodes.add_slab(early_.allocate(page_size).start);
        }
    }
    memory.finish_boot(early_);
    memory.lent.add(Frame::at(lent_at_boot.start), lent_at_boot.size() / page_size);

    for (const Range& zone : platform::layout().outside_zones) add_outside_zone(zone);
    if (design == Design::global) {
        add_outside_zone(platform::layout().superblock_area);
    } else {
        if (!overflow_zone().empty()) add_outside_zone(overflow_zone());
        FreeRanges& outside = buckets[outside_bucket].free_ranges;
        const WriteGuard guard(outside.lock());
        for (const Range& zone : outside_zones()) outside.give(zone);
    }
    platform::install(*this);
}

// Keeps the zones ascending, and joins those that touch.
void AddressSpace::add_outside_zone(Range zone) {
    const auto others = zones_;
    const u64 count = std::exchange(zone_count_, 0);
    verify(count < zones_.size(), "the platform has too many zones", count);
    for (const Range& other : std::span(others).first(count)) {
        if (other.end == zone.start || other.start == zone.end) {
            zone = {std::min(zone.start, other.start), std::max(zone.end, other.end)};
        } else {
            zones_[zone_count_++] = other.start < zone.start ? other : std::exchange(zone, other);
        }
    }
    zones_[zone_count_++] = zone;
}

Bucket& AddressSpace::own_bucket() {
    return buckets[design == Design::global ? outside_bucket : platform::current_core()];
}

Range AddressSpace::overflow_zone() const {
    if (design == Design::global) return {};
    return {superblocks.area().end, platform::layout().superblock_area.end};
}

bool AddressSpace::manages(Range range) const {
    return superblocks.area().overlaps(range) ||
           std::ranges::any_of(outside_zones(), [&](Range zone) { return zone.overlaps(range); });
}

HOT_PATH Segment AddressSpace::first_segment(Range range) {
    const Range area = superblocks.area();
    if (area.contains(range.start)) {
        const u8 byte = superblocks.byte_at(range.start);
        return {superblocks.run_of(byte, range.clipped_to(area)),
                byte < max_cores ? &buckets[byte] : nullptr};
    }
    if (range.start < area.start) range.end = std::min(range.end, area.start);
    for (const Range& zone : outside_zones()) {
        if (zone.contains(range.start)) return {range.clipped_to(zone), &buckets[outside_bucket]};
        if (range.start < zone.start) range.end = std::min(range.end, zone.start);
    }
    return {range, nullptr};
}

Result<> AddressSpace::for_each_owned(Range range, FunctionRef<Result<>(Segment)> visit) {
    while (!range.empty()) {
        const Segment segment = first_segment(range);
        if (segment.bucket != nullptr) TRY(visit(segment));
        range.start = segment.range.end;
    }
    return {};
}

HOT_PATH void AddressSpace::discard_pages(Range range) {
    const auto split_without_a_frame = [&](VirtAddr doomed) {
        keep_faults_out(doomed, huge_page_size);
        page_table.split_into_own_frame(
            doomed, [this](Range huge_page) { shootdowns.flush_everywhere(huge_page); });
    };
    if (!page_table.split_at(range.start)) split_without_a_frame(range.start);
    if (!page_table.split_at(range.end)) split_without_a_frame(range.end - page_size);
    discard(range, Retire::everything);
}

void AddressSpace::discard_empty_tables(Range range) { discard(range, Retire::empty_tables); }

// Out of the aligned `span` bytes around `address`, whose bucket the caller has locked.
void AddressSpace::keep_faults_out(VirtAddr address, u64 span) {
    if (Bucket* bucket = first_segment(Range::of(address, 1)).bucket) {
        bucket->gate.close(Range::of(address.rounded_down(span), span));
    }
}

void AddressSpace::discard(Range range, Retire what) {
    const std::optional<Tlbs> retired = page_table.retire(
        range, what, [this](VirtAddr address, u64 span) { keep_faults_out(address, span); });
    if (!retired) return;
    if (planted(Bug::early_frame_free)) page_table.release(range);
    if (*retired == Tlbs::stale) shootdowns.flush_everywhere(range);
    page_table.release(range);
}

}  // namespace vms
