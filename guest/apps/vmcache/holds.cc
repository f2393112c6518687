// The fixes that a core keeps between calls. The word alone does not say whose a fix is.
#include "apps/vmcache/vmcache.h"

namespace apps {

Result<VirtAddr> VmCache::fix_by_hand(PageId page, Access access) {
    const std::span<Hold> holds = own_holds();
    const auto spare =
        std::ranges::find_if(holds, [](Hold& hold) { return hold.page_plus_one == 0; });
    if (spare == holds.end()) return vms::refuse(Refusal::too_many_fixes, holds_per_core);
    TRY(access == Access::write ? fix_exclusive(page) : fix_shared(page));
    if (access == Access::write) mark_dirty(page);
    spare->page_plus_one = page + 1;
    return address_of(page);
}

Result<> VmCache::unfix_by_hand(PageId page) {
    TRY(check(page));
    for (Hold& hold : own_holds()) {
        if (hold.page_plus_one != page + 1) continue;
        unfix(page);
        hold.page_plus_one = 0;
        return {};
    }
    return vms::refuse(Refusal::not_fixed, page);
}

CoreSet VmCache::holders_of(PageId page) const {
    CoreSet holders = 0;
    for (u64 index = 0; index < platform::core_count() * holds_per_core; index++) {
        if (holds_[index].page_plus_one == page + 1) holders |= only(index / holds_per_core);
    }
    return holders;
}

bool VmCache::has_holds() const {
    return std::ranges::any_of(holds_, [](const Hold& hold) { return hold.page_plus_one != 0; });
}

std::span<VmCache::Hold> VmCache::own_holds() {
    return std::span(holds_).subspan(platform::current_core() * holds_per_core, holds_per_core);
}

}  // namespace apps
