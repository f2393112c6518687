// exmap's private frames. They are zeroed once, and then pass between the interfaces' free lists
// and the surface without the kernel's allocator.
#pragma once

#include "apps/common/exhibits.h"
#include "apps/common/frames.h"

namespace apps {

class FramePool {
public:
    static constexpr u64 most_interfaces = max_cores;
    static constexpr u64 most_frames = FrameArray<u32>::longest;

    // Its array holds the free list from the bottom up, and from the top down the frames that wait
    // for a shootdown. Both together never have more than the pool.
    struct alignas(vms::cache_line) Interface {
        static constexpr Fields fields{Field::exmap_interface_free, Field::exmap_interface_steals};
        TrackedAtomic<u64, Field::exmap_interface_free> free;
        Tracked<u64, Field::exmap_interface_waiting> waiting;
        TrackedAtomic<u64, Field::exmap_interface_last_victim> last_victim;
        Tracked<u64, Field::exmap_interface_steals> steals;

        FrameArray<u32> numbers;
        std::atomic<u64> throws = 0;  // of its dice
        vms::SpinLock list_lock{{platform::WaitKind::table, 2}};
    };

    explicit FramePool(vms::AddressSpace& space) : space_(space) {}
    ~FramePool();

    // Interface 0 gets them all, and the others steal.
    Result<> fill(u64 frames, u64 interfaces);

    // Fills `frames` as far as the pool has any, and returns how many.
    u64 take(u64 interface, std::span<PhysAddr> frames);
    void give(u64 interface, PhysAddr frame);

    // For one core at a time on each interface.
    void hold_back(u64 interface, PhysAddr frame);
    void release_held_back(u64 interface);

    std::span<const Interface> interfaces() const { return {interfaces_.data(), count_}; }

private:
    // More than is needed, so that the next allocations need not steal again.
    static constexpr u64 most_extra_loot = 512;

    u64 take_own(Interface& own, std::span<PhysAddr> frames);
    bool steal(u64 thief, u64 needed);
    bool steal_from(u64 victim, u64 thief, u64 needed);
    u64 fuller_of_two_others(u64 thief);

    vms::AddressSpace& space_;
    std::array<Interface, most_interfaces> interfaces_;
    u64 count_ = 0;
    std::atomic<u64> arrivals_ = 0;  // raised whenever a list has gained frames
    Shown shown_;
};

}  // namespace apps
