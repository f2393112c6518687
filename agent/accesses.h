// What can be learnt from a load or store, which the MMU does without telling anyone.
#pragma once

#include <array>
#include <optional>

#include "platform/platform.h"

namespace agent {

class AccessEvidence {
public:
    AccessEvidence() = default;

    // Right after the instruction, before another core can change an entry. `value` is what was
    // loaded or stored, or nothing if the access was refused.
    AccessEvidence(VirtAddr address, Access access, std::optional<u64> value, bool recording);

    // Sends the accessed and dirty bits and the words, as part of the access's own step.
    void send_observations() const;

private:
    struct AlignedWord {
        VirtAddr address;
        std::optional<PhysAddr> physical;
    };

    std::array<AlignedWord, 2> words_{};  // two, if the access is not aligned itself
    u64 count_ = 0;
    std::optional<VirtAddr> stale_;
};

// The same for the part of one page that the user's application has used through a pointer.
void report_direct_access(Range range, Access access, bool recording);

// What aligned bytes of RAM hold now.
void send_words(PhysRange bytes);

}  // namespace agent
