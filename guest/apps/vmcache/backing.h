// How vmcache's pages get and lose their frames: by the calls that any kernel has, or by exmap.
#pragma once

#include "apps/common/instance.h"
#include "apps/exmap/exmap.h"

namespace apps {

enum class Contents : u8 { from_disk, any };

class Backing {
public:
    Backing(vms::AddressSpace& space, Files& files, Instance<Exmap>& exmap)
        : space_(space), files_(files), machines_exmap_(exmap) {}
    ~Backing();

    Result<> start_on_plain_calls(u64 descriptor);
    Result<> start_on_exmap(u64 descriptor, u64 size, u64 pool_frames);

    // With an error, the pages are left without frames.
    Result<> map(Range pages, Contents contents);

    // Plain calls take a shootdown for each range, and exmap takes one for all.
    void unmap(std::span<const Range> ranges);

    // For a page that is mapped.
    Transfer transfer_of(VirtAddr page) const;

    Range range() const { return range_; }

private:
    Result<> map_by_faults(Range pages, Contents contents);

    vms::AddressSpace& space_;
    Files& files_;
    Instance<Exmap>& machines_exmap_;
    std::optional<Instance<Exmap>::Use> exmap_;
    File* taken_file_ = nullptr;
    u64 first_block_ = 0;
    Range range_;
};

}  // namespace apps
