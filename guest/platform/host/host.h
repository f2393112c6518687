// The host platform: threads stand in for cores, and plain memory for RAM. It lets the sanitizers
// watch the subsystem while all cores really run at once.
#pragma once

#include <functional>
#include <vector>

#include "platform/platform.h"
#include "wire/probe_ids.h"

namespace host {

// There is one at a time. The thread that makes it is core 0.
class Machine {
public:
    // `ram` lists the regions that exist. The first begins with the root tables.
    Machine(unsigned cores, const std::vector<PhysRange>& ram);
    Machine(unsigned cores, u64 ram_bytes)
        : Machine(cores, {PhysRange::of(PhysAddr(0), ram_bytes)}) {}
    ~Machine();
    Machine(const Machine&) = delete;
    Machine& operator=(const Machine&) = delete;

private:
    std::vector<platform::MemoryRegion> regions_;
    void* memory_;
};

// Makes the calling thread act as `core` until the end of the scope.
class OnCore {
public:
    explicit OnCore(CoreId core);
    ~OnCore();
    OnCore(const OnCore&) = delete;
    OnCore& operator=(const OnCore&) = delete;

private:
    CoreId previous_;
};

// Runs `work` on a thread for each core, and waits for all. The threads yield at random probes,
// so that even a host with few CPUs interleaves them finely.
void run_on_all_cores(const std::function<void(CoreId)>& work);

// Runs `intrusion` once, just before the calling thread passes `probe` for the `occurrence`-th
// time. With OnCore inside it, a test can lose a race on purpose.
void before_probe(Probe probe, unsigned occurrence, std::function<void()> intrusion);

// Replaces the disk with an empty one. A new machine has none.
void insert_disk(u64 bytes);

// Empties every core's TLB, for a new machine.
void reset_mmu();

}  // namespace host
