// A fault in a file mapping. A shared one maps the page cache's own frame. So does a private one,
// but only for reading: its first store gets a copy, which never goes back to the file.
#include "apps/storage/files.h"
#include "vms/refusal.h"

namespace apps {

std::optional<Result<>> Files::serve_fault(VirtAddr address, Access access) {
    if (!mappings.covers(address)) return std::nullopt;
    probe(Probe::file_fault, address);
    const Guard guard(lock_);
    const FileMapping* mapping = mappings.first_in(Range::of(address, 1));
    if (mapping == nullptr) return std::nullopt;

    const Result<std::optional<vms::Protection>> found = protection_at(address);
    if (!found) return Result<>(fail(found.error()));
    const std::optional<vms::Protection> prot = *found;
    // The kernel refuses these in its own words.
    if (!prot || !prot->permits(access)) return std::nullopt;
    // Another core may have been here first.
    if (vms::page_entry(address).entry.permits(access)) return Result<>();
    return map_page_locked(*mapping, address.rounded_down(page_size), *prot, access);
}

// Nothing if the user has erased the VMA by hand.
Result<std::optional<vms::Protection>> Files::protection_at(VirtAddr address) {
    vms::RwLock& lock = *TRY(vms::api::vma_lock(space_, address));
    if (lock.is_written_by_caller()) return vms::refuse(Refusal::own_lock, lock.key());
    const vms::UnlessHeld<vms::ReadGuard> guard(lock);
    const vms::Node* vma = TRY(vms::api::find_intersecting_vma(space_, address));
    if (vma == nullptr || !vma->flags.get().file) return std::nullopt;
    return vma->prot.get();
}

Result<> Files::map_page_locked(const FileMapping& mapping, VirtAddr page, vms::Protection prot,
                                Access access) {
    const std::optional<u64> block = mappings.block_at(mapping, page);
    if (!block) return vms::refuse(Refusal::beyond_file, page);
    const Result<PhysAddr> frame = cache.frame_of(*block, page);
    if (!frame && frame.error() == Error::eio) return vms::refuse(Refusal::page_not_read, *block);
    if (!frame) return fail(frame.error());
    if (mapping.shared == 0 && access == Access::write) return map_copy_locked(page, *frame, prot);

    vms::Entry entry = vms::Entry::for_page(*frame, prot, vms::leaf_level);
    if (mapping.shared == 0) entry.bits &= ~linux_abi::pte_writable;
    return vms::api::set_pte(space_, page, entry.bits);
}

Result<> Files::map_copy_locked(VirtAddr page, PhysAddr original, vms::Protection prot) {
    // Once the copy can be written, no TLB may lead to the original.
    if (!vms::page_entry(page).entry.is_empty()) cache.detach(Range::of(page, page_size));
    const PhysAddr copy = TRY(take_frame(space_));
    probe(Probe::file_copy, page, copy);
    copy_frame(copy, original);
    const Result<> mapped =
        vms::api::set_pte(space_, page, vms::Entry::for_page(copy, prot, vms::leaf_level).bits);
    if (!mapped) give_frame(space_, copy);
    return mapped;
}

}  // namespace apps
