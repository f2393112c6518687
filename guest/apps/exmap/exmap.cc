#include "apps/exmap/exmap.h"

#include "vms/refusal.h"

namespace apps {
namespace {

// Gathers the pages of `ranges` that are wanted, and hands them on a batch at a time.
template <typename Wanted, typename Work>
Result<u64> in_batches(Exmap::Ranges ranges, Wanted is_wanted, Work work) {
    std::array<VirtAddr, Disk::batch_size> batch;
    u64 count = 0;
    u64 done = 0;
    for (const Range& range : ranges) {
        for (VirtAddr page = range.start; page < range.end; page = page + page_size) {
            if (is_wanted(page)) batch[count++] = page;
            if (count < batch.size()) continue;
            done += TRY(work(std::span(batch).first(std::exchange(count, 0))));
        }
    }
    return count == 0 ? done : done + TRY(work(std::span(batch).first(count)));
}

bool is_absent(VirtAddr page) { return slot_of(page).load().is_empty(); }

}  // namespace

Result<> Exmap::start(u64 size, u64 pool_frames, u64 interfaces, std::optional<u64> descriptor,
                      FileUser for_whom) {
    if (size == 0 || size > largest_surface) return vms::refuse(Refusal::bad_surface, size);
    if (pool_frames - 1 >= FramePool::most_frames)
        return vms::refuse(Refusal::bad_pool, pool_frames);
    if (interfaces - 1 >= FramePool::most_interfaces) {
        return vms::refuse(Refusal::bad_interfaces, interfaces);
    }
    if (pool_frames > space_.memory.free_bytes() / page_size) return fail(Error::enomem);
    if (descriptor) file_ = TRY(files_.take_over(*descriptor, for_whom));

    TRY(window_.reserve(size));
    probe(Probe::exmap_surface, window_.range().start, round_up(size, page_size));
    TRY(vms::api::add_tables(space_, window_.range()));
    state_.start = window_.range().start;
    state_.size = round_up(size, page_size);
    state_.pool = pool_frames;
    state_.interfaces = interfaces;
    state_.file = descriptor.value_or(0);
    shown_.show_one(state_);
    return pool_.fill(pool_frames, interfaces);
}

Exmap::~Exmap() {
    const Range whole = surface();
    if (!whole.empty()) std::ignore = free(0, {&whole, 1});
    if (file_ != nullptr) files_.give_back(*file_);
}

Result<u64> Exmap::alloc(u64 interface, Ranges ranges) {
    TRY(check(interface, ranges));
    return map_absent(interface, ranges, Fill::as_it_is);
}

Result<u64> Exmap::read(u64 interface, Ranges ranges) {
    TRY(check(interface, ranges));
    for (const Range& range : ranges) {
        if (file_ == nullptr || !file_->has_block(block_of(range.end - page_size))) {
            return vms::refuse(Refusal::not_backed, range.end - page_size);
        }
    }
    return map_absent(interface, ranges, Fill::from_disk);
}

Result<u64> Exmap::free(u64 interface, Ranges ranges) {
    TRY(check(interface, ranges));
    probe(Probe::exmap_free, ranges.size(), interface);
    const vms::SpinGuard guard(freeing_[interface]);
    Range stale;
    u64 count = 0;
    for (const Range& range : ranges) {
        for (VirtAddr page = range.start; page < range.end; page = page + page_size) {
            vms::EntrySlot& slot = slot_of(page);
            if (slot.load().is_empty()) continue;
            probe(Probe::exmap_clear, page, platform::physical(&slot));
            const vms::Entry entry = slot.exchange({});
            if (entry.is_empty()) continue;  // another core was faster
            pool_.hold_back(interface, entry.frame());
            stale = stale.widened_to(Range::of(page, page_size));
            count++;
        }
    }
    if (count == 0) return 0;
    vms::api::flush_tlb_range(space_, stale);
    probe(Probe::exmap_publish, count, interface);
    pool_.release_held_back(interface);
    return count;
}

Result<u64> Exmap::write(Ranges ranges) {
    TRY(check(0, ranges));
    const auto write_batch = [&](std::span<const VirtAddr> pages) -> Result<u64> {
        std::array<Transfer, Disk::batch_size> transfers;
        u64 count = 0;
        for (const VirtAddr page : pages) {
            if (file_ == nullptr || !file_->has_block(block_of(page))) {
                return vms::refuse(Refusal::not_backed, page);
            }
            const vms::Entry entry = slot_of(page).load();
            if (!entry.is_empty()) transfers[count++] = {block_of(page), entry.frame()};
        }
        TRY(files_.disk.transfer(Direction::write, std::span(transfers).first(count)));
        return count;
    };
    return in_batches(ranges, [](VirtAddr page) { return !is_absent(page); }, write_batch);
}

Result<> Exmap::check(u64 interface, Ranges ranges) const {
    if (interface >= state_.interfaces) return vms::refuse(Refusal::no_interface, interface);
    const Range whole = surface();
    for (const Range& range : ranges) {
        if (range.empty() || !range.start.is_page_aligned() || !whole.covers(range)) {
            return vms::refuse(Refusal::outside_surface, range.start);
        }
    }
    return {};
}

Result<u64> Exmap::map_absent(u64 interface, Ranges ranges, Fill fill) {
    return in_batches(ranges, is_absent, [&](std::span<const VirtAddr> pages) {
        return map_batch(interface, pages, fill);
    });
}

// No TLB holds an absent entry, so none need be told.
Result<u64> Exmap::map_batch(u64 interface, std::span<const VirtAddr> pages, Fill fill) {
    probe(Probe::exmap_take, pages.front(), pages.size(), interface);
    std::array<PhysAddr, Disk::batch_size> buffer;
    const u64 taken = pool_.take(interface, std::span(buffer).first(pages.size()));
    const std::span frames = std::span(buffer).first(taken);
    const Result<> filled = fill == Fill::from_disk ? read_into(pages, frames) : Result<>();

    u64 count = 0;
    for (u64 i = 0; i < taken; i++) {
        vms::EntrySlot& slot = slot_of(pages[i]);
        if (filled) probe(Probe::exmap_install, pages[i], frames[i], platform::physical(&slot));
        if (filled && slot.compare_and_swap({}, entry_by_hand(frames[i], Access::write))) {
            count++;
        } else {
            pool_.give(interface, frames[i]);
        }
    }
    TRY(filled);
    if (taken < pages.size()) return vms::refuse(Refusal::pool_empty, state_.pool.get());
    return count;
}

Result<> Exmap::read_into(std::span<const VirtAddr> pages, std::span<const PhysAddr> frames) {
    std::array<Transfer, Disk::batch_size> transfers;
    for (u64 i = 0; i < frames.size(); i++) transfers[i] = {block_of(pages[i]), frames[i]};
    return files_.disk.transfer(Direction::read, std::span(transfers).first(frames.size()));
}

u64 Exmap::block_of(VirtAddr page) const {
    return file_->first_block + (page - state_.start) / page_size;
}

}  // namespace apps
