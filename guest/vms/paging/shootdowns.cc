#include "vms/paging/shootdowns.h"

#include "vms/bugs.h"

namespace vms {
namespace {

// Beyond this, refilling the whole TLB is cheaper than flushing page by page.
constexpr u64 most_single_flushes = 32;

void flush_locally(Range range) {
    if (range.size() > most_single_flushes * page_size) {
        platform::flush_tlb();
        return;
    }
    for (VirtAddr page = range.start; page < range.end; page = page + page_size) {
        platform::flush_page(page);
    }
}

}  // namespace

void Shootdowns::flush_own(Range range) {
    probe(Probe::tlb_flush, range.start, range.size());
    flush_locally(range);
}

void Shootdowns::flush_everywhere(Range range) {
    probe(Probe::shootdown_begin, range.start, range.size());
    const platform::NoPreemption guard;
    const CoreId self = platform::current_core();
    const unsigned cores = platform::core_count();
    Request& request = requests_[self];
    request.start = range.start;
    request.size = range.size();

    flush_own(range);
    if (planted(Bug::no_shootdown)) return;

    const CoreSet others = platform::all_cores() & ~only(self);
    if (others == 0) return;
    probe(Probe::shootdown_send, others);
    request.pending.store(others);
    for (CoreId core = 0; core < cores; core++) {
        if (core != self) platform::interrupt(core);
    }
    platform::wait_until({platform::WaitKind::shootdown, self},
                         [&] { return request.pending.load() == 0; });
}

void Shootdowns::answer(CoreSet askers) {
    const CoreSet self = only(platform::current_core());
    const unsigned cores = platform::core_count();
    for (CoreId asker = 0; asker < cores; asker++) {
        Request& request = requests_[asker];
        if ((askers & only(asker)) == 0 || (request.pending.load() & self) == 0) continue;
        probe(Probe::tlb_answer, request.start.get(), request.size.get(), asker);
        flush_locally(Range::of(request.start, request.size));
        const CoreSet before = request.pending.update([&](CoreSet& left) { left &= ~self; });
        if (before == self) platform::wake_waiters();
    }
}

}  // namespace vms
