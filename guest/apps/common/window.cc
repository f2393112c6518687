#include "apps/common/window.h"

namespace apps {

Result<> Window::reserve(u64 size) {
    size = round_up(size, huge_page_size);
    const u64 with_room_to_align = size + huge_page_size - page_size;
    const Range taken =
        Range::of(TRY(vms::api::reserve_range(space_, with_room_to_align)), with_room_to_align);
    range_ = Range::of(taken.start.rounded_up(huge_page_size), size);
    for (const Range margin : {Range{taken.start, range_.start}, Range{range_.end, taken.end}}) {
        if (!margin.empty()) TRY(vms::api::free_range(space_, margin.start, margin.size()));
    }
    return {};
}

Window::~Window() {
    if (range_.empty()) return;
    std::ignore = vms::api::remove_empty_tables(space_, range_);
    std::ignore = vms::api::free_range(space_, range_.start, range_.size());
}

}  // namespace apps
