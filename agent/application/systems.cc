// The hooks of pagewalk.h that are part of a system: the user's own heap, and eviction policy.
#include "agent/application/crossing.h"
#include "agent/subsystem.h"
#include "vms/refusal.h"

#pragma weak app_malloc
#pragma weak app_free
#pragma weak app_heap_init
#pragma weak app_evict

namespace agent::application {
namespace {

using apps::heaps::least_alignment;
using apps::heaps::object_at;

class OwnHeap final : public apps::heaps::Backend {
public:
    // For a larger alignment it asks for more, and notes the original pointer before its own.
    Result<VirtAddr> allocate(u64 size, u64 alignment) override {
        const Range region = systems().heap()->region();
        if (!std::exchange(is_started_, true) && app_heap_init != nullptr) {
            enter(Probe::app_enter, 0, app_heap_init, pointer_to(region.start), region.size());
        }
        const bool is_plain = alignment <= least_alignment;
        const VirtAddr block = address_of(
            enter(Probe::app_intercept, 0, app_malloc, is_plain ? size : size + alignment).value);
        if (block == VirtAddr()) return fail(Error::enomem);
        if (is_plain) return block;

        // The heap checks the aligned block, but the note is written before that.
        if (!block.is_aligned_to(least_alignment)) {
            return vms::refuse(Refusal::block_misaligned, block);
        }
        if (!region.contains(block) || size + alignment > region.end - block) {
            return vms::refuse(Refusal::block_outside, block);
        }
        const VirtAddr aligned = (block + sizeof(Note)).rounded_up(alignment);
        if (systems().heap()->ledger().holds_any_of({block, aligned + size})) {
            return vms::refuse(Refusal::block_overlaps, block);
        }
        object_at<Note>(aligned - sizeof(Note)) = {block, seal_of(aligned)};
        return aligned;
    }

    Result<> free(VirtAddr block) override {
        Note& note = object_at<Note>(block - sizeof(Note));
        if (systems().heap()->region().start < block && note.seal == seal_of(block)) {
            block = std::exchange(note, {}).original;
        }
        enter(Probe::app_intercept, 0, app_free, pointer_to(block));
        return {};
    }

    Result<u64> usable_size(VirtAddr /*block*/) override { return 0; }
    u64 for_each_free(FreeVisitor /*visit*/) const override { return 0; }

private:
    struct Note {
        VirtAddr original;
        u64 seal = 0;  // tells a note from the header of a block that has none
    };

    static u64 seal_of(VirtAddr aligned) { return aligned.value ^ 0x9e37'79b9'7f4a'7c15; }

    bool is_started_ = false;
};

constinit OwnHeap own_heap;

u64 ask_app_evict(std::span<apps::PageForPolicy> pages) {
    static_assert(sizeof(app_page) == sizeof(apps::PageForPolicy));
    Visit& visit = this_visit();
    if (std::exchange(visit.is_choosing_victim, true)) {
        crash(visit.instruction, "app_evict has used a page of a file that is not resident");
    }
    auto* listed = reinterpret_cast<app_page*>(pages.data());
    const u64 victim = enter(Probe::app_enter, 0, app_evict, listed, pages.size()).value;
    visit.is_choosing_victim = false;
    return victim;
}

}  // namespace

// Hooks that wait for app_heap_init would have no memory on a machine with another heap.
bool is_a_heap() {
    return app_heap_init != nullptr ||
           (systems().heap() != nullptr && systems().heap()->backend() == &own_heap);
}

void install_in_systems(apps::Systems& systems) {
    if (app_evict != nullptr) systems.files.cache.own_policy = ask_app_evict;
    apps::heaps::Heap* heap = systems.heap();
    if (heap != nullptr && heap->backend() == nullptr) heap->use_own(*std::construct_at(&own_heap));
}

}  // namespace agent::application
