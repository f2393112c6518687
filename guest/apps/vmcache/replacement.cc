// The clock: its hand marks the resident pages, and evicts those that it finds still marked.
// Any core that needs a frame turns the hand, and several may do so at once.
#include "apps/common/words.h"
#include "apps/vmcache/vmcache.h"

namespace apps {
namespace {

constexpr platform::WaitReason for_other_evictors{platform::WaitKind::eviction, 0};

}  // namespace

Result<> VmCache::reserve_frames(u64 count) {
    // Starting at 95% leaves frames for the other cores while this one writes.
    const u64 high_water = state_.pool - state_.pool / 20;
    if (state_.used.load() + count <= high_water && try_to_reserve(count)) return {};

    // That many batches take the hand round often enough to have met every page that can go.
    const u64 most_fruitless = 8 + 3 * state_.pool / state_.batch;
    std::optional<Error> of_disk;
    for (u64 fruitless = 0; fruitless < most_fruitless; fruitless++) {
        const u64 evictions_before = state_.evictions.load();
        if (const Result<u64> evicted = evict_batch(); !evicted) of_disk = evicted.error();
        if (try_to_reserve(count)) return {};
        platform::wait_until(for_other_evictors, [&] {
            return evictors_ == 0 || state_.evictions.load() != evictions_before;
        });
        if (try_to_reserve(count)) return {};
        if (state_.evictions.load() != evictions_before) fruitless = 0;
    }
    return vms::refuse(of_disk ? Refusal::only_dirty_pages : Refusal::all_fixed, state_.pool.get());
}

bool VmCache::try_to_reserve(u64 count) {
    const auto add = [&](u64& used) { return (used += count) <= state_.pool; };
    return state_.used.try_update(add).has_value();
}

// With EIO, the pages that could not be written are still resident and dirty.
Result<u64> VmCache::evict_batch() {
    evictors_++;
    std::array<Candidate, largest_batch> batch{};
    const std::span candidates = std::span(batch).first(collect({batch.data(), state_.batch}));

    std::array<PageId, largest_batch> dirty{};
    u64 dirty_count = 0;
    for (const Candidate& each : candidates) {
        if (each.word.is_shared()) dirty[dirty_count++] = each.page;
    }
    const Result<> written = write_shared(std::span(dirty).first(dirty_count));

    // Against the word that was seen, so that a write since then saves the page.
    u64 locked = 0;
    for (const Candidate each : candidates) {
        probe(Probe::victim_lock, each.page, address_of(each.page));
        const bool is_clean = !pages_[each.page].shape.load().dirty;
        if (is_clean && change_state(each.page, each.word, PageWord::locked)) {
            batch[locked++] = each;
        } else if (each.word.is_shared()) {
            unfix(each.page);
        }
    }
    evict_locked(candidates.first(locked));
    evictors_--;
    platform::wake_waiters(for_other_evictors);
    TRY(written);
    return locked;
}

// Dirty candidates come back with a shared lock, so that nobody changes them while they are
// written.
u64 VmCache::collect(std::span<Candidate> batch) {
    probe(Probe::clock_turn, batch.size());
    u64 count = 0;
    for (u64 passed = 0; passed < 2 * resident_.size() && count < batch.size(); passed++) {
        const u64 slot =
            state_.hand.update([&](u64& hand) { hand = (hand + 1) % resident_.size(); });
        const std::optional<PageId> page = resident_.at(slot);
        if (!page) continue;
        PageWord word = pages_[*page].word.load();
        // It may have been evicted and loaded into another slot between the two looks.
        if (!word.is_free() || resident_.at(slot) != page) continue;
        if (word.state == PageWord::unlocked) {
            probe(Probe::clock_mark, *page, address_of(*page));
            change_state(*page, word, PageWord::marked);
            continue;
        }
        if (std::ranges::count(batch.first(count), *page, &Candidate::page) != 0) continue;
        probe(Probe::clock_pick, *page, address_of(*page));
        if (pages_[*page].shape.load().dirty) {
            if (!change_state(*page, word, 1)) continue;
            word = word.in_state(1);
        }
        batch[count++] = {*page, slot, word};
    }
    return count;
}

// The caller has a shared lock on each. A page is clean only once all of it is on the disk.
Result<> VmCache::write_shared(std::span<const PageId> pages) {
    std::array<Transfer, Disk::batch_size> transfers;
    u64 count = 0;
    for (const PageId page : pages) {
        const Range range = range_of(page);
        for (VirtAddr part = range.start; part < range.end; part = part + page_size) {
            transfers[count++] = backing_.transfer_of(part);
            if (count < transfers.size()) continue;
            TRY(files_.disk.transfer(Direction::write, transfers));
            count = 0;
        }
    }
    TRY(files_.disk.transfer(Direction::write, std::span(transfers).first(count)));
    for (const PageId page : pages) {
        pages_[page].shape.update([](PageShape& shape) { shape.dirty = 0; });
    }
    return {};
}

void VmCache::evict_locked(std::span<const Candidate> victims) {
    if (victims.empty()) return;
    std::array<Range, largest_batch> ranges;
    for (u64 i = 0; i < victims.size(); i++) ranges[i] = range_of(victims[i].page);
    probe(Probe::victims_unmap, victims.size(), ranges[0].start);
    backing_.unmap(std::span(ranges).first(victims.size()));

    for (u64 i = 0; i < victims.size(); i++) {
        const PageId page = victims[i].page;
        probe(Probe::victim_leave, page, address_of(page));
        resident_.remove_at(victims[i].slot);
        increase(state_.used, -(ranges[i].size() / page_size));
        increase(state_.evictions);
        change_state(page, pages_[page].word.load(), PageWord::evicted);
    }
}

// One page at a time, since waiting for a second lock while holding one could deadlock.
Result<u64> VmCache::write_all_dirty() {
    u64 count = 0;
    for (PageId page = 0; page < pages_.size(); page++) {
        if (!pages_[page].shape.load().dirty) continue;
        TRY(fix_shared(page));
        const Fixed fixed(*this, page);
        if (!pages_[page].shape.load().dirty) continue;
        TRY(write_shared({&page, 1}));
        count++;
    }
    TRY(files_.disk.flush());
    return count;
}

}  // namespace apps
