// One core's way to the calls, for a workload: it counts them, and notes what should not happen.
#pragma once

#include <atomic>

#include "vms/address_space.h"

namespace apps {

// One core writes it, and any may read it meanwhile.
struct alignas(vms::cache_line) Score {
    std::atomic<u64> calls = 0;
    std::atomic<u64> out_of_memory = 0;
    std::atomic<u64> surprises = 0;  // other errors, and memory that did not hold what was stored
};

// Each call says whether it succeeded.
class CountedCalls {
public:
    CountedCalls(vms::AddressSpace& address_space, Score& score)
        : space(address_space), score_(score) {}

    std::optional<VirtAddr> map(u64 size, u64 flags = 0, VirtAddr at = {});
    std::optional<VirtAddr> malloc(u64 size) { return value_of(space.calls.malloc(space, size)); }
    bool unmap(Range range) {
        return succeeded(space.calls.munmap(space, range.start, range.size()));
    }
    bool free(VirtAddr address) { return succeeded(space.calls.free(space, address)); }
    std::optional<u64> load(VirtAddr address);
    bool store(VirtAddr address, u64 value);

    template <typename T>
    bool succeeded(const Result<T>& result) {
        score_.calls++;
        if (!result) (result.error() == Error::enomem ? score_.out_of_memory : score_.surprises)++;
        return result.has_value();
    }

    template <typename T>
    std::optional<T> value_of(const Result<T>& result) {
        return succeeded(result) ? std::optional(*result) : std::nullopt;
    }

    void expect(bool holds) { score_.surprises += holds ? 0 : 1; }

    vms::AddressSpace& space;

private:
    Score& score_;
};

}  // namespace apps
