// The word that vmcache keeps for each page of its file, resident or not.
//
//   Evicted ──load──▶ Locked ◀──▶ Unlocked ◀──▶ Shared 1 … 252
//      ▲                │ ▲          │ ▲
//      └─────evict──────┘ └────── Marked          (the clock's hand marks, and any use unmarks)
//
// Leaving Locked raises the version, and nothing else does. So a reader that takes no lock can tell
// afterwards whether the page was changed or evicted under it.
#pragma once

#include "apps/common/exhibits.h"

namespace apps {

using PageId = u64;

struct PageWord {
    static constexpr u64 unlocked = 0;
    static constexpr u64 most_readers = 252;
    static constexpr u64 locked = 253;
    static constexpr u64 marked = 254;
    static constexpr u64 evicted = 255;

    u64 version : 56 = 0;
    u64 state : 8 = evicted;

    bool is_free() const { return state == unlocked || state == marked; }
    bool is_shared() const { return state != unlocked && state <= most_readers; }

    PageWord in_state(u64 next) const {
        return {.version = version + (state == locked ? 1U : 0U), .state = next};
    }
};

// It changes only while the page is Locked, except that a reader may clear `dirty`.
struct PageShape {
    u64 dirty : 1 = 0;
    u64 is_part : 1 = 0;  // of a larger page before it, whose word stands for this one too
    u64 more_pages : 62 = 0;
};

struct PageRecord {
    static constexpr Fields fields{Field::vmcache_page_word, Field::vmcache_page_shape};
    TrackedAtomic<PageWord, Field::vmcache_page_word> word{PageWord{}};
    TrackedAtomic<PageShape, Field::vmcache_page_shape> shape;
};

}  // namespace apps
