#include "apps/exmap/frame_pool.h"

#include "platform/scramble.h"

namespace apps {

Result<> FramePool::fill(u64 frames, u64 interfaces) {
    count_ = interfaces;
    for (u64 index = 0; index < count_; index++) {
        TRY(interfaces_[index].numbers.allocate(space_, frames));
        interfaces_[index].last_victim.store(index);
    }
    shown_.show(std::span(interfaces_.data(), count_));
    probe(Probe::exmap_fill_pool, frames);
    for (u64 i = 0; i < frames; i++) give(0, TRY(take_frame(space_)));
    return {};
}

FramePool::~FramePool() {
    for (const Interface& each : interfaces()) {
        for (const u32 number : each.numbers.all().first(each.free.load())) {
            give_frame(space_, vms::Frame{number}.address());
        }
    }
}

u64 FramePool::take(u64 interface, std::span<PhysAddr> frames) {
    u64 taken = 0;
    do {
        taken += take_own(interfaces_[interface], frames.subspan(taken));
    } while (taken < frames.size() && steal(interface, frames.size() - taken));
    return taken;
}

u64 FramePool::take_own(Interface& own, std::span<PhysAddr> frames) {
    const vms::SpinGuard guard(own.list_lock);
    u64 free = own.free.load();
    const u64 count = std::min(free, frames.size());
    for (PhysAddr& frame : frames.first(count)) frame = vms::Frame{own.numbers[--free]}.address();
    own.free.store_unordered(free);
    return count;
}

void FramePool::give(u64 interface, PhysAddr frame) {
    Interface& own = interfaces_[interface];
    const vms::SpinGuard guard(own.list_lock);
    own.numbers[own.free.load()] = vms::Frame::at(frame).number;
    own.free.store_unordered(own.free.load() + 1);
    arrivals_++;
}

void FramePool::hold_back(u64 interface, PhysAddr frame) {
    Interface& own = interfaces_[interface];
    own.waiting = own.waiting + 1;
    own.numbers[own.numbers.size() - own.waiting] = vms::Frame::at(frame).number;
}

void FramePool::release_held_back(u64 interface) {
    Interface& own = interfaces_[interface];
    const vms::SpinGuard guard(own.list_lock);
    u64 free = own.free.load();
    for (const u32 number : own.numbers.all().last(own.waiting)) own.numbers[free++] = number;
    own.waiting = 0;
    own.free.store_unordered(free);
    arrivals_++;
}

// False only if every list was empty, and no frame can have slipped behind the search.
bool FramePool::steal(u64 thief, u64 needed) {
    const u64 arrivals_before = arrivals_;
    if (count_ > 1) {
        if (steal_from(interfaces_[thief].last_victim.load(), thief, needed)) return true;
        if (steal_from(fuller_of_two_others(thief), thief, needed)) return true;
    }
    for (u64 distance = 1; distance < count_; distance++) {
        if (steal_from((thief + distance) % count_, thief, needed)) return true;
    }
    return interfaces_[thief].free.load() != 0 || arrivals_ != arrivals_before;
}

bool FramePool::steal_from(u64 victim, u64 thief, u64 needed) {
    Interface& from = interfaces_[victim];
    Interface& to = interfaces_[thief];
    if (victim == thief || from.free.load() == 0) return false;
    probe(Probe::exmap_steal, thief, victim, needed);

    const vms::SpinGuard first(interfaces_[std::min(victim, thief)].list_lock);
    const vms::SpinGuard second(interfaces_[std::max(victim, thief)].list_lock);
    const u64 there = from.free.load();
    const u64 least = std::min(needed, there);
    const u64 loot = least + std::min((there - least) / 2, most_extra_loot);
    if (loot == 0) return false;
    std::copy_n(&from.numbers[there - loot], loot, &to.numbers[to.free.load()]);
    to.free.store(to.free.load() + loot);
    arrivals_++;
    from.free.store(there - loot);
    to.last_victim.store(victim);
    to.steals = to.steals + 1;
    return true;
}

u64 FramePool::fuller_of_two_others(u64 thief) {
    const auto another = [&] {
        return (thief + 1 + scramble(thief, interfaces_[thief].throws++) % (count_ - 1)) % count_;
    };
    const u64 first = another();
    const u64 second = another();
    return interfaces_[first].free.load() >= interfaces_[second].free.load() ? first : second;
}

}  // namespace apps
