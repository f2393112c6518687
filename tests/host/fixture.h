// A booted subsystem on the host platform, and short spellings of its calls.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <memory>
#include <random>
#include <string>

#include "agent/inspect/check.h"
#include "platform/host/host.h"
#include "vms/calls/access.h"
#include "vms/calls/fast_path.h"
#include "vms/calls/posix.h"
#include "vms/tunings.h"

inline constexpr u64 read_write = linux_abi::prot_read | linux_abi::prot_write;
inline constexpr u64 anonymous = linux_abi::map_private | linux_abi::map_anonymous;

// `make test-long` sets PAGEWALK_STRESS to multiply the length of the random tests.
inline u64 rounds(u64 usual) {
    const char* factor = std::getenv("PAGEWALK_STRESS");
    return usual * (factor != nullptr ? std::stoul(factor) : 1);
}

class Dice {
public:
    explicit Dice(u64 seed) : engine_(seed) {}
    u64 below(u64 limit) { return engine_() % limit; }
    bool one_in(u64 odds) { return below(odds) == 0; }

private:
    std::mt19937_64 engine_;
};

// Collects what a check reports, as text that a failing test can show.
template <typename Check>
std::string violations_from(Check check) {
    std::string found;
    check([&](Violation violation, u64 first, u64 second) {
        found += "violation " + std::to_string(static_cast<unsigned>(violation)) + " (" +
                 std::to_string(first) + ", " + std::to_string(second) + ") ";
    });
    return found;
}

inline constexpr u64 every_tuning = 0b1111;

// For the machines that are booted while it lives.
class Variant {
public:
    Variant(u64 tunings, bool takes_fast_paths) {
        vms::chosen_tunings = tunings;
        is_listening = !takes_fast_paths;
    }
    ~Variant() {
        vms::chosen_tunings = 0;
        is_listening = true;
    }
    Variant(const Variant&) = delete;
    Variant& operator=(const Variant&) = delete;
};

struct Booted {
    template <typename Ram = u64>
    explicit Booted(unsigned cores, const Ram& ram = 64 * mib, Design design = Design::superblocks,
                    Fit fit = Fit::first, u64 superblock_size = gib, u64 bytes_to_lend = 0)
        : machine(cores, ram),
          owned(std::make_unique<vms::AddressSpace>(design, fit, superblock_size, bytes_to_lend)) {}

    host::Machine machine;
    std::unique_ptr<vms::AddressSpace> owned;
    vms::AddressSpace& space = *owned;

    Result<VirtAddr> map(u64 size, u64 flags = 0, VirtAddr at = {}) const {
        return vms::fast::mmap(space, at, size, read_write, anonymous | flags);
    }
    Result<VirtAddr> map_at(VirtAddr at, u64 size) const {
        return map(size, linux_abi::map_fixed, at);
    }
    void unmap_everything() const {
        ASSERT_TRUE(vms::munmap(space, VirtAddr(0), platform::layout().mappable.end.value));
    }
    VirtAddr superblock(u64 index) const {
        return platform::layout().superblock_area.start + index * space.superblocks.size();
    }
    unsigned owner(u64 index) const { return space.superblocks.byte_at(superblock(index)); }

    std::string violations() const {
        return violations_from([&](agent::Report to) { agent::check_invariants(space, to); });
    }
};
