#include "agent/calls.h"

#include "vms/calls/access.h"
#include "vms/calls/posix.h"

namespace agent {
namespace {

Result<u64> as_word(Result<> result) {
    TRY(result);
    return 0;
}

Result<u64> as_word(Result<VirtAddr> result) { return TRY(result).value; }

Result<u64> pte(VirtAddr address, u64 level) {
    if (level < vms::leaf_level || level > vms::root_level) return fail(Error::einval);
    return vms::PageTable::entry_at(address, level).bits;
}

u64 owner(const vms::Superblocks& superblocks, VirtAddr address) {
    return superblocks.area().contains(address) ? superblocks.byte_at(address)
                                                : vms::outside_bucket;
}

}  // namespace

Result<u64> execute(vms::AddressSpace& space, const Call& call) {
    const auto& args = call.args;
    const VirtAddr address(args[0]);
    switch (call.function) {
        case Function::mmap:
            // An anonymous mapping ignores its file descriptor, args[4].
            return as_word(vms::mmap(space, address, args[1], args[2], args[3], args[5]));
        case Function::munmap:
            return as_word(vms::munmap(space, address, args[1]));
        case Function::mprotect:
            return as_word(vms::mprotect(space, address, args[1], args[2]));
        case Function::madvise:
            return as_word(vms::madvise(space, address, args[1], args[2]));
        case Function::mremap:
            return as_word(
                vms::mremap(space, address, args[1], args[2], args[3], VirtAddr(args[4])));
        case Function::load:
            return vms::load(address);
        case Function::store:
            return as_word(vms::store(address, args[1]));
        case Function::touch:
            return as_word(vms::touch(address, args[1]));
        case Function::pte:
            return pte(address, args[1]);
        case Function::virt_to_phys:
            return vms::PageTable::translate(address).value_or(PhysAddr()).value;
        case Function::owner:
            return owner(space.superblocks, address);
        case Function::stat_free_phys_mem:
            return space.memory.free_bytes();
        case Function::stat_total_phys_mem:
            return vms::PhysicalMemory::total_bytes();
    }
    platform::panic("the server asked for an unknown call", Word(call.function).bits);
}

}  // namespace agent
