// The functions of pagewalk.h. Those of the C library are in libc.cc.
#include "vms/api/api.h"
#include "agent/application/calling.h"
#include "vms/api/checks.h"

static_assert(PTE_PRESENT == linux_abi::pte_present && PTE_WRITABLE == linux_abi::pte_writable &&
              PTE_ACCESSED == linux_abi::pte_accessed && PTE_DIRTY == linux_abi::pte_dirty &&
              PTE_HUGE == linux_abi::pte_huge && PTE_FRAME == linux_abi::pte_frame &&
              PTE_NX == linux_abi::pte_nx);

namespace {

using namespace agent;
using namespace agent::application;

range range_of(const vms::Node* node) {
    if (node == nullptr) return {};
    return {reinterpret_cast<char*>(node->start.get().value), node->size};
}

const vms::Node* vma_or_null(vma_t vma) {
    const Result<vms::Node*> node = vms::api::vma_with_handle(space(), vma);
    if (!node) errno = EINVAL;
    return node.value_or(nullptr);
}

}  // namespace

extern "C" {

void* frames_alloc(int order) { return pointer(call(CALLER, Function::frames_alloc, order)); }

int frames_free(void* frames, int order) {
    return status(call(CALLER, Function::frames_free, frames, order));
}

size_t stat_free_phys_mem() { return vms::api::stat_free_phys_mem(space()); }
size_t stat_total_phys_mem() { return vms::api::stat_total_phys_mem(); }

phys_t virt_to_phys(const void* address) {
    return vms::translate(address_of(address)).value_or(PhysAddr()).value;
}

void* phys_to_virt(phys_t address) { return platform::linear<void>(PhysAddr(address)); }

pte_t pte(const void* address) { return word(vms::api::pte(address_of(address), 1)); }

pte_t pte_at_level(const void* address, int level) {
    return word(vms::api::pte(address_of(address), level));
}

int set_pte(void* address, pte_t entry) {
    return status(call(CALLER, Function::set_pte, address, entry));
}

void invlpg(const void* address) { status(call(CALLER, Function::invlpg, address)); }
void flush_tlb_all() { status(call(CALLER, Function::flush_tlb_all)); }

uint64_t load(const void* address) { return word(call(CALLER, Function::load, address)); }

int store(void* address, uint64_t value) {
    return status(call(CALLER, Function::store, address, value));
}

int touch(void* address, size_t size) {
    return status(call(CALLER, Function::touch, address, size));
}

lock_t vma_lock(const void* address) { return word(call(CALLER, Function::vma_lock, address)); }

lock_t free_ranges_lock(const void* address) {
    return word(call(CALLER, Function::free_ranges_lock, address));
}

lock_t pt_high_mutex() { return word(call(CALLER, Function::pt_high_mutex)); }
int read_lock(lock_t lock) { return status(call(CALLER, Function::read_lock, lock)); }
int write_lock(lock_t lock) { return status(call(CALLER, Function::write_lock, lock)); }
int unlock(lock_t lock) { return status(call(CALLER, Function::unlock, lock)); }

int owner(const void* address) { return status(call(CALLER, Function::owner, address)); }

int validate(void* address, size_t size) {
    return status(call(CALLER, Function::validate, address, size));
}

int allocate_range(void* address, size_t size) {
    return status(call(CALLER, Function::allocate_range, address, size));
}

void* reserve_range(size_t size) { return pointer(call(CALLER, Function::reserve_range, size)); }

int free_range(void* address, size_t size) {
    return status(call(CALLER, Function::free_range, address, size));
}

range next_free_range(const void* above) {
    const Crossing crossing = leave(CALLER);
    vms::FreeRanges& free = space().own_bucket().free_ranges;
    const vms::UnlessHeld<vms::ReadGuard> guard(free.lock());
    return range_of(free.tree().first_ending_after(address_of(above)));
}

vma_t new_vma(void* address, size_t size, int prot) {
    return word(call(CALLER, Function::new_vma, address, size, prot));
}

int insert(vma_t vma) { return status(call(CALLER, Function::insert, vma)); }
int erase(vma_t vma) { return status(call(CALLER, Function::erase, vma)); }

vma_t find_intersecting_vma(const void* address) {
    return word(call(CALLER, Function::find_intersecting_vma, address));
}

int find_intersecting_vmas(const void* address, size_t size, vma_t* found, int most) {
    const Crossing crossing = leave(CALLER);
    int count = 0;
    const auto keep = [&](vms::Node& vma) {
        const Crossing to_its_memory(Crossing::Into::application);
        if (count++ >= most) return;
        found[count - 1] = Word(&vma).bits;
        note_access(&found[count - 1], sizeof(vma_t), Access::write);
    };
    const Result<> searched =
        vms::api::find_intersecting_vmas(space(), address_of(address), size, keep);
    return searched ? count : status(fail(searched.error()));
}

range vma_range(vma_t vma) { return range_of(vma_or_null(vma)); }

int vma_prot(vma_t vma) {
    const vms::Node* node = vma_or_null(vma);
    return node != nullptr ? node->prot.get().bits : -1;
}

int page_fault(void* address, bool is_write) {
    const Crossing crossing = leave(CALLER);
    const Result<> served =
        space().serve_fault(address_of(address), is_write ? Access::write : Access::read);
    return served ? 0 : status(fail(served.error()));
}

int current_core() { return static_cast<int>(platform::current_core()); }
int core_count() { return static_cast<int>(platform::core_count()); }
}
