// Room for any one of the allocators, and the way from its name to it.
#pragma once

#include <variant>

#include "apps/heaps/bootalloc.h"
#include "apps/heaps/buddy.h"
#include "apps/heaps/mimalloc.h"
#include "apps/heaps/tinyalloc.h"
#include "apps/heaps/tlsf.h"
#include "wire/options.h"

namespace apps::heaps {

class Backends {
public:
    static constexpr u64 smallest_region = 64 * kib;

    // Ends the one before. Null for the pools and for the user's own, which live elsewhere.
    Backend* start(HeapKind kind, Range region, vms::Arena* showing) {
        switch (kind) {
            case HeapKind::bootalloc:
                return &any_.emplace<bootalloc::Bump>(region, showing);
            case HeapKind::buddy:
                return &any_.emplace<buddy::Buddy>(region, showing);
            case HeapKind::tlsf:
                return &any_.emplace<tlsf::Tlsf>(region, showing);
            case HeapKind::tinyalloc:
                return &any_.emplace<tinyalloc::Tiny>(region, showing);
            case HeapKind::mimalloc:
                return &any_.emplace<mimalloc::Mimalloc>(region, showing);
            case HeapKind::pools:
            case HeapKind::app:
                break;
        }
        return nullptr;
    }

private:
    std::variant<std::monostate, bootalloc::Bump, buddy::Buddy, tlsf::Tlsf, tinyalloc::Tiny,
                 mimalloc::Mimalloc>
        any_;
};

}  // namespace apps::heaps
