// Catch a use after free
//
// free() keeps a large block mapped without permissions for a while, so a dangling pointer faults.
// Try: p = malloc(8K), free(p), q = malloc(8K), and then load(p).
#include <pagewalk.h>

#include <array>

namespace {

std::array<void*, 4> quarantined;
unsigned oldest;

size_t size_of_mapping(void* block) {
    if (block == nullptr || uintptr_t(block) % PAGE_SIZE != 0 || owner(block) >= 64) return 0;
    const lock_t lock = vma_lock(block);
    read_lock(lock);
    const vma_t vma = find_intersecting_vma(block);
    const size_t size = vma != 0 ? vma_range(vma).size : 0;
    unlock(lock);
    return size;
}

}  // namespace

void app_free(void* block) {
    const size_t size = size_of_mapping(block);
    if (size == 0) return free(block);

    probe("Quarantine the block: the {size} at {address} stay mapped, but unusable.", size, block);
    madvise(block, size, MADV_DONTNEED);
    mprotect(block, size, PROT_NONE);
    const unsigned place = __atomic_fetch_add(&oldest, 1, __ATOMIC_SEQ_CST) % quarantined.size();
    free(__atomic_exchange_n(&quarantined[place], block, __ATOMIC_SEQ_CST));
}
