// exmap, after Leis et al., "Virtual-Memory Assisted Buffer Management": pages are mapped and
// unmapped explicitly and in batches, where Linux takes a fault for each and a shootdown for each.
//
// The surface has no VMA, so using an absent page gives SIGSEGV. An entry changes by one atomic
// instruction, under no lock, since its table stays for as long as the exmap does.
#pragma once

#include "apps/common/window.h"
#include "apps/exmap/frame_pool.h"
#include "apps/storage/files.h"

namespace apps {

class Exmap {
public:
    static constexpr u64 largest_surface = 4 * gib;

    using Ranges = std::span<const Range>;

    struct State {
        static constexpr Fields fields{Field::exmap_start, Field::exmap_file};
        Tracked<VirtAddr, Field::exmap_start> start;
        Tracked<u64, Field::exmap_size> size;
        Tracked<u64, Field::exmap_pool> pool;
        Tracked<u64, Field::exmap_interfaces> interfaces;
        Tracked<u64, Field::exmap_file> file;
    };

    Exmap(vms::AddressSpace& space, Files& files)
        : space_(space), files_(files), window_(space), pool_(space) {}
    ~Exmap();

    Result<> start(u64 size, u64 pool_frames, u64 interfaces, std::optional<u64> descriptor,
                   FileUser for_whom = FileUser::exmap);

    // Each gives the number of pages that it has acted on. The first two pass over the pages that
    // are mapped, and the others over those that are not. A failure keeps what was done before it.
    Result<u64> alloc(u64 interface, Ranges ranges);
    Result<u64> read(u64 interface, Ranges ranges);
    Result<u64> free(u64 interface, Ranges ranges);
    Result<u64> write(Ranges ranges);

    Range surface() const { return Range::of(state_.start, state_.size); }
    Range window() const { return window_.range(); }
    const File* file() const { return file_; }
    const State& state() const { return state_; }
    const FramePool& pool() const { return pool_; }

private:
    enum class Fill : u8 { as_it_is, from_disk };

    struct FreeLock : vms::SpinLock {
        FreeLock() : SpinLock({platform::WaitKind::interface, 0}) {}
    };

    Result<> check(u64 interface, Ranges ranges) const;
    Result<u64> map_absent(u64 interface, Ranges ranges, Fill fill);
    Result<u64> map_batch(u64 interface, std::span<const VirtAddr> pages, Fill fill);
    Result<> read_into(std::span<const VirtAddr> pages, std::span<const PhysAddr> frames);
    u64 block_of(VirtAddr page) const;

    vms::AddressSpace& space_;
    Files& files_;
    File* file_ = nullptr;
    State state_;
    Window window_;
    FramePool pool_;
    std::array<FreeLock, FramePool::most_interfaces> freeing_;  // held across the shootdown
    Shown shown_;
};

}  // namespace apps
