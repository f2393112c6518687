// Frames from the kernel API: one by its physical address, or a block as an array.
#pragma once

#include "vms/api/api.h"

namespace apps {

inline VirtAddr linear_address(PhysAddr frame) {
    return platform::layout().linear_base + frame.value;
}

inline Result<PhysAddr> take_frame(vms::AddressSpace& space) {
    return PhysAddr(TRY(vms::api::frames_alloc(space, 0)) - platform::layout().linear_base);
}

// It is refused only if the user has freed that frame by hand.
inline void give_frame(vms::AddressSpace& space, PhysAddr frame) {
    std::ignore = vms::api::frames_free(space, linear_address(frame), 0);
}

inline void copy_frame(PhysAddr to, PhysAddr from) {
    __builtin_memcpy(platform::linear<void>(to), platform::linear<void>(from), page_size);
    note_contents(PhysRange::of(to, page_size));
}

// Empty until allocate(), and then all zero bytes. It has at most 4 MiB.
template <typename T>
class FrameArray {
public:
    static constexpr u64 longest = vms::max_order.bytes() / sizeof(T);

    FrameArray() = default;
    FrameArray(const FrameArray&) = delete;
    ~FrameArray() {
        if (items_.empty()) return;
        std::ignore = vms::api::frames_free(*space_, VirtAddr(Word(items_.data()).bits), order_);
    }

    Result<> allocate(vms::AddressSpace& space, u64 count) {
        space_ = &space;
        order_ = std::bit_width((count * sizeof(T) - 1) / page_size);
        items_ = {reinterpret_cast<T*>(TRY(vms::api::frames_alloc(space, order_)).value), count};
        return {};
    }

    std::span<T> all() const { return items_; }
    T& operator[](u64 index) const { return items_.data()[index]; }
    u64 size() const { return items_.size(); }

private:
    vms::AddressSpace* space_ = nullptr;
    u64 order_ = 0;
    std::span<T> items_;
};

}  // namespace apps
