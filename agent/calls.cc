#include "agent/calls.h"

#include "agent/application.h"
#include "agent/result_word.h"
#include "agent/subsystem.h"
#include "agent/system_calls.h"
#include "vms/api/api.h"
#include "vms/api/checks.h"
#include "vms/calls/access.h"
#include "vms/calls/posix.h"

namespace agent {
namespace {

namespace api = vms::api;

Result<u64> as_handle(Result<vms::RwLock*> lock) { return api::handle_of(*TRY(lock)); }

u64 owner(const vms::Superblocks& superblocks, VirtAddr address) {
    return superblocks.area().contains(address) ? superblocks.byte_at(address)
                                                : vms::outside_bucket;
}

Result<u64> count_vmas(vms::AddressSpace& space, VirtAddr address, u64 size) {
    u64 count = 0;
    TRY(api::find_intersecting_vmas(space, address, size, [&](vms::Node&) { count++; }));
    return count;
}

}  // namespace

Result<u64> execute(vms::AddressSpace& space, const vms::Calls& posix, const Call& call) {
    const auto& args = call.args;
    const VirtAddr address(args[0]);
    if (systems_have_mappings()) {
        if (const auto result = intercept(systems(), posix, call)) return *result;
    }
    switch (call.function) {
        case Function::mmap:
            // An anonymous mapping ignores its file descriptor, args[4].
            return as_word(posix.mmap(space, address, args[1], args[2], args[3], args[5]));
        case Function::munmap:
            return as_word(posix.munmap(space, address, args[1]));
        case Function::mprotect:
            return as_word(posix.mprotect(space, address, args[1], args[2]));
        case Function::madvise:
            return as_word(posix.madvise(space, address, args[1], args[2]));
        case Function::mremap:
            return as_word(
                posix.mremap(space, address, args[1], args[2], args[3], VirtAddr(args[4])));
        case Function::mincore:
            return posix.mincore(space, address, args[1], unless_left_out<VirtAddr>(args[2]));
        case Function::malloc:
            return as_word(posix.malloc(space, args[0]));
        case Function::free:
            return as_word(posix.free(space, address));
        case Function::aligned_alloc:
            return as_word(posix.aligned_alloc(space, args[0], args[1]));
        case Function::malloc_usable_size:
            return posix.malloc_usable_size(space, address);

        case Function::page_fault:
            return as_word(space.page_fault(address, args[1] != 0 ? Access::write : Access::read));
        case Function::load:
            return vms::load(address);
        case Function::store:
            return as_word(vms::store(address, args[1]));
        case Function::touch:
            return as_word(vms::touch(address, args[1]));

        case Function::frames_alloc:
            return as_word(api::frames_alloc(space, args[0]));
        case Function::frames_free:
            return as_word(api::frames_free(space, address, args[1]));
        case Function::stat_free_phys_mem:
            return api::stat_free_phys_mem(space);
        case Function::stat_total_phys_mem:
            return api::stat_total_phys_mem();
        case Function::flush_tlb_all:
            api::flush_tlb_all(space);
            return 0;
        case Function::pt_high_mutex:
            return api::handle_of(api::pt_high_mutex(space));
        case Function::vma_lock:
            return as_handle(api::vma_lock(space, address));
        case Function::free_ranges_lock:
            return as_handle(api::free_ranges_lock(space, address));
        case Function::insert:
            return as_word(api::insert(space, *TRY(api::vma_with_handle(space, args[0]))));
        case Function::erase:
            return as_word(api::erase(space, *TRY(api::vma_with_handle(space, args[0]))));
        case Function::find_intersecting_vma:
            return as_word(api::find_intersecting_vma(space, address));
        case Function::find_intersecting_vmas:
            return count_vmas(space, address, args[1]);
        case Function::validate:
            return as_word(api::validate(space, address, args[1]));
        case Function::allocate_range:
            return as_word(api::allocate_range(space, address, args[1]));
        case Function::reserve_range:
            return as_word(api::reserve_range(space, args[0]));
        case Function::free_range:
            return as_word(api::free_range(space, address, args[1]));

        case Function::read_lock:
            return as_word(api::read_lock(*TRY(api::lock_with_handle(space, args[0]))));
        case Function::write_lock:
            return as_word(api::write_lock(*TRY(api::lock_with_handle(space, args[0]))));
        case Function::unlock:
            return as_word(api::unlock(*TRY(api::lock_with_handle(space, args[0]))));
        case Function::new_vma:
            return as_word(api::new_vma(space, address, args[1], args[2]));
        case Function::pte:
            return api::pte(address, args[1]);
        case Function::set_pte:
            return as_word(api::set_pte(space, address, args[1]));
        case Function::virt_to_phys:
            return vms::translate(address).value_or(PhysAddr()).value;
        case Function::invlpg:
            api::invlpg(address);
            return 0;
        case Function::owner:
            return owner(space.superblocks, address);
        case Function::of_application:
            return application::run(call);
        default:
            return execute_in_systems(systems(), posix, call);
    }
}

}  // namespace agent
