#include "apps/workloads/mixed.h"

#include "platform/scramble.h"
#include "vms/api/api.h"
#include "vms/calls/access.h"

namespace apps {
namespace {

using namespace linux_abi;

// Touched frames are real memory of the host, so a larger machine is never filled.
constexpr u64 hog_size = gib;
constexpr u64 hog_bite = 4 * mib;
constexpr u64 hog_resting_turns = 64;
constexpr u64 hog_full_turns = 24;

}  // namespace

u64 Mixed::random_below(u64 limit) { return scramble(1, draws_++) % limit; }

void Mixed::step(CountedCalls& calls) {
    const bool is_hogs_turn = random_below(12) == 0;
    Item& item = is_hogs_turn ? hog_ : items_[random_below(items_.size())];
    if (item.busy.exchange(true)) return;
    if (is_hogs_turn) {
        feed_hog(calls);
    } else if (item.kind == Kind::none) {
        allocate(calls, item);
    } else {
        calls.expect(calls.load(item.start).value_or(item.tag) == item.tag);
        if (item.kind == Kind::mapping && random_below(3) != 0) {
            change(calls, item);
        } else {
            release(calls, item);
        }
    }
    item.busy = false;
}

void Mixed::clear(CountedCalls& calls) {
    const auto release_unless_busy = [&](Item& item) {
        if (item.busy.exchange(true)) return;
        release(calls, item);
        item.busy = false;
    };
    std::ranges::for_each(items_, release_unless_busy);
    release_unless_busy(hog_);
}

void Mixed::allocate(CountedCalls& calls, Item& item) {
    vms::AddressSpace& space = calls.space;
    const auto keep = [&](Kind kind, u64 size, std::optional<VirtAddr> start) {
        item.kind = start ? kind : Kind::none;
        item.start = start.value_or(VirtAddr());
        item.size = size;
    };
    const u64 pages = (1 + random_below(8)) * page_size;
    const u64 choice = random_below(64);
    if (choice == 0) {
        keep(Kind::hugetlb, huge_page_size, calls.map(huge_page_size, map_hugetlb));
    } else if (choice == 1) {
        const u64 size = (1 + random_below(3)) * gib;
        keep(Kind::mapping, size, calls.map(size));
    } else if (choice < 4) {
        keep(Kind::mapping, 2 * huge_page_size, calls.map(2 * huge_page_size));
        if (item.kind == Kind::none) return;
        calls.succeeded(space.calls.madvise(space, item.start, item.size, madv_hugepage));
        calls.succeeded(vms::touch(item.start + huge_page_size, 1));
    } else if (choice < 8) {
        const u64 order = random_below(8);
        keep(Kind::frames, page_size << order,
             calls.value_of(vms::api::frames_alloc(space, order)));
    } else if (choice < 28) {
        const u64 size = sizeof(u64) << random_below(12);
        keep(Kind::heap, size, calls.malloc(size));
    } else {
        keep(Kind::mapping, pages, calls.map(pages, choice < 40 ? map_populate : 0));
    }
    item.tag = 0;
    if (item.kind != Kind::none) retag(calls, item);
}

void Mixed::change(CountedCalls& calls, Item& item) {
    vms::AddressSpace& space = calls.space;
    const auto protect = [&](u64 prot) {
        return calls.succeeded(space.calls.mprotect(space, item.start, item.size, prot));
    };
    switch (random_below(5)) {
        case 0:
            if (protect(prot_read)) calls.expect(!vms::store(item.start, ~item.tag));
            if (!protect(prot_read | prot_write)) return release(calls, item);
            break;
        case 1:
            if (calls.succeeded(space.calls.madvise(space, item.start, item.size, madv_dontneed))) {
                item.tag = 0;
            }
            return;
        case 2: {
            const u64 size = item.size + (1 + random_below(4)) * page_size;
            const auto moved = calls.value_of(
                space.calls.mremap(space, item.start, item.size, size, mremap_maymove, {}));
            item.start = moved.value_or(item.start);
            item.size = moved ? size : item.size;
            return;
        }
        case 3: {
            const u64 kept = (1 + random_below(item.size / page_size)) * page_size;
            if (kept < item.size && calls.unmap({item.start + kept, item.range().end})) {
                item.size = kept;
            }
            return;
        }
        default:
            if (calls.map(item.size, map_fixed, item.start)) item.tag = 0;
    }
    retag(calls, item);
}

void Mixed::retag(CountedCalls& calls, Item& item) {
    const u64 tag = random_below(~u64{0});
    if (calls.store(item.start, tag)) item.tag = tag;
}

void Mixed::release(CountedCalls& calls, Item& item) {
    const Kind kind = std::exchange(item.kind, Kind::none);
    if (kind == Kind::heap) {
        calls.free(item.start);
    } else if (kind == Kind::frames) {
        const u64 order = std::countr_zero(item.size / page_size);
        calls.succeeded(vms::api::frames_free(calls.space, item.start, order));
    } else if (kind != Kind::none) {
        calls.unmap(item.range());
    }
}

void Mixed::feed_hog(CountedCalls& calls) {
    if (hog_.kind == Kind::none) {
        if (++hog_turns_ < hog_resting_turns) return;
        if (const auto start = calls.map(hog_size)) {
            hog_.kind = Kind::mapping;
            hog_.start = *start;
            hog_.size = hog_size;
            hog_turns_ = hog_touched_ = 0;
        }
    } else if (hog_touched_ < hog_size &&
               calls.succeeded(vms::touch(hog_.start + hog_touched_, hog_bite))) {
        hog_touched_ += hog_bite;
    } else if (++hog_turns_ == hog_full_turns) {
        release(calls, hog_);
        hog_turns_ = 0;
    }
}

}  // namespace apps
