#pragma once

#include "platform/platform.h"

namespace vms {

// The PROT_READ, PROT_WRITE and PROT_EXEC bits of a mapping.
struct Protection {
    u8 bits = 0;

    static Protection from_argument(u64 prot) {
        using namespace linux_abi;
        return {static_cast<u8>(prot & (prot_read | prot_write | prot_exec))};
    }

    bool is_none() const { return bits == 0; }
    bool is_readable() const { return (bits & linux_abi::prot_read) != 0; }
    bool is_writable() const { return (bits & linux_abi::prot_write) != 0; }
    bool is_executable() const { return (bits & linux_abi::prot_exec) != 0; }

    // An x86 entry has no bit for reading: whatever is present can be read.
    bool permits(Access access) const {
        return access == Access::write ? is_writable() : !is_none();
    }

    bool operator==(const Protection&) const = default;
};

}  // namespace vms
