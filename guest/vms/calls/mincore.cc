#include "vms/calls/access.h"
#include "vms/calls/placement.h"
#include "vms/calls/posix.h"

namespace vms {
namespace {

using PageVisitor = FunctionRef<void(Range)>;

// Visits the parts of `range` that have frames, up to the first hole. Returns where that begins.
Result<VirtAddr> for_each_resident(AddressSpace& space, Range range, PageVisitor visit) {
    const LockedBuckets buckets = TRY(LockedBuckets::lock(space, range, FreeLocks::not_needed));
    Range mapped{range.start, range.start};
    std::ignore = buckets.for_each_vma(range, [&](Bucket&, Node& vma) -> Result<> {
        if (vma.start.get() > mapped.end) return fail(Error::enomem);
        mapped.end = std::min(vma.end(), range.end);
        return {};
    });
    if (mapped.empty()) return mapped.end;

    probe(Probe::residency, mapped.start, mapped.size());
    walk_pages(mapped, [&](EntrySlot& slot, VirtAddr address, Level level) {
        const Range page = Range::of(address.rounded_down(entry_span(level)), entry_span(level));
        if (slot.load().names_frame()) visit(page.clipped_to(mapped));
    });
    return mapped.end;
}

// Programs move whole words here, so this keeps the other bytes of the words at both ends.
Result<> copy_out(VirtAddr to, std::span<const u8> bytes) {
    for (u64 done = 0; done < bytes.size();) {
        const VirtAddr word = (to + done).rounded_down(sizeof(u64));
        auto merged = std::bit_cast<std::array<u8, sizeof(u64)>>(TRY(load(word)));
        for (u64 i = to + done - word; i < merged.size() && done < bytes.size(); i++) {
            merged[i] = bytes[done++];
        }
        TRY(store(word, std::bit_cast<u64>(merged)));
    }
    return {};
}

// A piece at a time, since writing may fault and so must happen with no lock held.
Result<> write_vector(AddressSpace& space, Range range, VirtAddr vector) {
    while (!range.empty()) {
        std::array<u8, 512> bytes{};
        const Range piece = Range::of(range.start, bytes.size() * page_size).clipped_to(range);
        const VirtAddr hole = TRY(for_each_resident(space, piece, [&](Range pages) {
            std::fill_n(&bytes[(pages.start - piece.start) / page_size], pages.size() / page_size,
                        1);
        }));
        const u64 count = (hole - piece.start) / page_size;
        if (const Result<> copied = copy_out(vector, std::span(bytes).first(count)); !copied) {
            return fail(copied.error() == Error::sigsegv ? Error::efault : copied.error());
        }
        if (hole < piece.end) return fail(Error::enomem);
        range.start = piece.end;
        vector = vector + count;
    }
    return {};
}

}  // namespace

Result<u64> mincore(AddressSpace& space, VirtAddr address, u64 length,
                    std::optional<VirtAddr> vector) {
    const VirtAddr limit = platform::layout().mappable.end;
    if (!address.is_page_aligned()) return fail(Error::einval);
    if (address > limit || length > limit - address) return fail(Error::enomem);
    const Range range = Range::of(address, round_up(length, page_size));
    if (vector) {
        TRY(write_vector(space, range, *vector));
        return 0;
    }
    if (range.empty()) return 0;
    u64 bytes = 0;
    const auto count = [&](Range pages) { bytes += pages.size(); };
    if (TRY(for_each_resident(space, range, count)) < range.end) return fail(Error::enomem);
    return bytes / page_size;
}

}  // namespace vms
