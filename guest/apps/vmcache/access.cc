// Exclusive, shared and optimistic access. Each turns a page's word by compare-and-swap.
#include "apps/common/words.h"
#include "apps/vmcache/vmcache.h"

namespace apps {

Result<> VmCache::fix_exclusive(PageId page, Contents contents) {
    TRY(check(page));
    for (;;) {
        probe(Probe::page_fix_exclusive, page, address_of(page));
        const PageWord word = pages_[page].word.load();
        if (!word.is_free() && word.state != PageWord::evicted) {
            TRY(await_change(page, word));
        } else if (change_state(page, word, PageWord::locked)) {
            return word.state == PageWord::evicted ? load_locked(page, contents) : Result<>();
        }
    }
}

Result<> VmCache::fix_shared(PageId page) {
    TRY(check(page));
    for (;;) {
        probe(Probe::page_fix_shared, page, address_of(page));
        const PageWord word = pages_[page].word.load();
        if (word.state == PageWord::evicted) {
            if (!change_state(page, word, PageWord::locked)) continue;
            TRY(load_locked(page, Contents::from_disk));
            change_state(page, pages_[page].word.load(), 1);
            return {};
        }
        if (word.state == PageWord::locked || word.state == PageWord::most_readers) {
            TRY(await_change(page, word));
        } else if (change_state(page, word, word.is_free() ? 1 : word.state + 1)) {
            return {};
        }
    }
}

void VmCache::mark_dirty(PageId page) {
    pages_[page].shape.update([](PageShape& shape) { shape.dirty = 1; });
}

void VmCache::unfix(PageId page) {
    probe(Probe::page_unfix, page, address_of(page));
    for (;;) {
        const PageWord word = pages_[page].word.load();
        verify(word.is_shared() || word.state == PageWord::locked, "nobody has fixed page", page);
        const u64 next = word.is_shared() ? word.state - 1 : PageWord::unlocked;
        if (change_state(page, word, next)) return;
    }
}

HOT_PATH Result<Seen> VmCache::begin_read(PageId page) {
    TRY(check(page));
    for (;;) {
        probe(Probe::page_begin_read, page, address_of(page));
        const PageWord word = pages_[page].word.load();
        if (word.state <= PageWord::most_readers) [[likely]]
            return Seen{page, word.version};
        if (word.state == PageWord::marked) {
            if (change_state(page, word, PageWord::unlocked)) return Seen{page, word.version};
        } else if (word.state == PageWord::evicted) {
            TRY(fix_shared(page));
            unfix(page);
        } else {
            TRY(await_change(page, word));
        }
    }
}

// Readers and the hand's mark leave the contents alone.
HOT_PATH bool VmCache::is_unchanged(Seen seen) {
    std::atomic_signal_fence(std::memory_order_acquire);  // the reads must stay above
    probe(Probe::page_validate, seen.page, address_of(seen.page), seen.version);
    const PageWord word = pages_[seen.page].word.load();
    if (word.version == seen.version && word.state != PageWord::locked) [[likely]]
        return true;
    probe(Probe::page_restart, seen.page, address_of(seen.page));
    return false;
}

// A page that was evicted meanwhile reads as zeros with plain calls, and faults on exmap.
HOT_PATH Result<u64> VmCache::read_word(Seen seen, u64 offset) {
    const Result<u64> value = apps::read_word(address_of(seen.page) + offset);
    if (!value && !is_unchanged(seen)) return fail(Error::eagain);
    return value;
}

Result<> VmCache::upgrade(Seen seen) {
    for (;;) {
        probe(Probe::page_upgrade, seen.page, address_of(seen.page), seen.version);
        const PageWord word = pages_[seen.page].word.load();
        if (word.version != seen.version || word.state == PageWord::locked) {
            probe(Probe::page_restart, seen.page, address_of(seen.page));
            return fail(Error::eagain);
        }
        if (word.is_shared()) {
            TRY(await_change(seen.page, word));
        } else if (change_state(seen.page, word, PageWord::locked)) {
            return {};
        }
    }
}

Result<u64> VmCache::read_optimistically(PageId page, u64 offset) {
    TRY(check(page));
    return until_valid([&]() -> Result<u64> {
        const Seen seen = TRY(begin_read(page));
        if (offset % sizeof(u64) != 0 || offset >= range_of(page).size()) {
            return vms::refuse(Refusal::bad_offset, offset);
        }
        probe(Probe::page_read, page, address_of(page) + offset);
        const u64 value = TRY(read_word(seen, offset));
        if (!is_unchanged(seen)) return fail(Error::eagain);
        return value;
    });
}

HOT_PATH Result<> VmCache::check(PageId page) const {
    if (page >= pages_.size()) return vms::refuse(Refusal::no_such_page, page);
    return {};
}

bool VmCache::change_state(PageId page, PageWord from, u64 to) {
    if (!pages_[page].word.compare_and_swap(from, from.in_state(to))) return false;
    platform::wake_waiters({platform::WaitKind::page, page});
    return true;
}

RARE_PATH Result<> VmCache::await_change(PageId page, PageWord from) {
    for (const Hold& hold : own_holds()) {
        if (hold.page_plus_one == page + 1) return vms::refuse(Refusal::own_fix, page);
    }
    platform::wait_until({platform::WaitKind::page, page},
                         [&] { return Word(pages_[page].word.load()).bits != Word(from).bits; });
    return {};
}

// With an error the page is Evicted again.
RARE_PATH Result<> VmCache::load_locked(PageId page, Contents contents) {
    const Range range = range_of(page);
    const u64 frames = range.size() / page_size;
    const auto load = [&]() -> Result<> {
        if (pages_[page].shape.load().is_part) return vms::refuse(Refusal::part_of_page, page);
        probe(Probe::page_miss, page, range.start, range.size());
        TRY(reserve_frames(frames));
        const Result<> mapped = backing_.map(range, contents);
        if (!mapped) increase(state_.used, -frames);
        return mapped;
    };
    if (const Result<> loaded = load(); !loaded) {
        change_state(page, pages_[page].word.load(), PageWord::evicted);
        return loaded;
    }
    probe(Probe::page_enter, page, range.start);
    resident_.insert(page);
    increase(state_.misses);
    return {};
}

}  // namespace apps
