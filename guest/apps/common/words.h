// Using a program's memory through the MMU, without a step for each word.
#pragma once

#include "platform/probe.h"

namespace apps {

// The words must be aligned, and lie in one page.

inline Result<u64> read_word(VirtAddr address) {
    const u64 value = TRY(platform::load(address));
    note_use(Range::of(address, sizeof(u64)), Access::read);
    return value;
}

inline Result<> read_words(VirtAddr from, std::span<u64> to) {
    TRY(platform::copy_in(from, to));
    note_use(Range::of(from, to.size_bytes()), Access::read);
    return {};
}

inline Result<> write_words(VirtAddr to, std::span<const u64> from) {
    TRY(platform::copy_out(to, from));
    note_use(Range::of(to, from.size_bytes()), Access::write);
    return {};
}

// For a tracked counter that several cores raise. A negative amount wraps, and so lowers it.
template <typename Counter>
void increase(Counter& counter, u64 amount = 1) {
    counter.update([&](u64& count) { count += amount; });
}

}  // namespace apps
