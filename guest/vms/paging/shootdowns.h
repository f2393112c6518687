// Changing an entry does not reach the TLBs that have cached it. Each core must flush its own.
#pragma once

#include <array>
#include <atomic>

#include "platform/platform.h"
#include "platform/probe.h"

namespace vms {

class Shootdowns {
public:
    // Each core has a request of its own, so two shootdowns need no lock between them.
    struct alignas(64) Request {
        Tracked<VirtAddr, Field::shootdown_start> start;
        Tracked<u64, Field::shootdown_size> size;
        TrackedAtomic<CoreSet, Field::shootdown_pending> pending;
    };

    static void flush_own(Range range);

    // Returns once no core has a translation for `range` that it cached before this call.
    void flush_everywhere(Range range);

    // The interrupt handler: serves those of the askers' requests that wait for this core.
    void answer(CoreSet askers);

    CoreSet pending_of(CoreId asker) const { return requests_[asker].pending.load(); }

    std::span<const Request> requests() const { return {requests_.data(), platform::core_count()}; }

private:
    void answer_all_at_once();
    void acknowledge(CoreId asker);

    std::array<Request, max_cores> requests_;
    // With `narrow-shootdowns`: the cores that have been interrupted, and have yet to look why.
    std::atomic<CoreSet> interrupted_ = 0;
};

}  // namespace vms
