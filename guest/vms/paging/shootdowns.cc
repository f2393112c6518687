#include "vms/paging/shootdowns.h"

#include "vms/bugs.h"
#include "vms/paging/own_roots.h"
#include "vms/tunings.h"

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

CoreId lowest(CoreSet cores) { return std::countr_zero(cores); }

CoreSet others_to_flush(Range range) {
    const CoreSet others = platform::all_cores() & ~only(platform::current_core());
    if (others == 0 || !tuned(Tuning::narrow_shootdowns) || !own_roots::exist()) return others;
    probe(Probe::shootdown_narrow, range.start, range.size());
    const CoreSet walkers = others & own_roots::walkers_of(range);
    if (walkers == 0) probe(Probe::shootdown_spare, range.start);
    return walkers;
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
    Request& request = requests_[self];
    request.start = range.start;
    request.size = range.size();

    flush_own(range);
    if (planted(Bug::no_shootdown)) return;

    const CoreSet others = others_to_flush(range);
    if (others == 0) return;
    probe(Probe::shootdown_send, others);
    request.pending.store(others);
    const CoreSet shared =
        tuned(Tuning::narrow_shootdowns) ? interrupted_.fetch_or(others) & others : 0;
    for (CoreSet rest = others & ~shared; rest != 0; rest &= rest - 1) {
        platform::interrupt(lowest(rest));
    }
    if (shared != 0) probe(Probe::shootdown_join, shared);
    platform::wait_until({platform::WaitKind::shootdown, self},
                         [&] { return request.pending.load() == 0; });
}

void Shootdowns::answer(CoreSet askers) {
    if (tuned(Tuning::narrow_shootdowns)) return answer_all_at_once();
    const CoreSet self = only(platform::current_core());
    const unsigned cores = platform::core_count();
    for (CoreId asker = 0; asker < cores; asker++) {
        const Request& request = requests_[asker];
        if ((askers & only(asker)) == 0 || (request.pending.load() & self) == 0) continue;
        probe(Probe::tlb_answer, request.start.get(), request.size.get(), asker);
        flush_locally(Range::of(request.start, request.size));
        acknowledge(asker);
    }
}

// A request that comes after this core has cleared its bit brings an interrupt of its own.
void Shootdowns::answer_all_at_once() {
    const CoreSet self = only(platform::current_core());
    interrupted_ &= ~self;
    CoreSet askers = 0;
    Range all;
    for (CoreId asker = 0; asker < platform::core_count(); asker++) {
        const Request& request = requests_[asker];
        if ((request.pending.load() & self) == 0) continue;
        askers |= only(asker);
        all = all.widened_to(Range::of(request.start, request.size));
    }
    if (askers == 0) return;
    probe(Probe::tlb_answer, all.start, all.size(), lowest(askers));
    flush_locally(all);
    for (; askers != 0; askers &= askers - 1) acknowledge(lowest(askers));
}

void Shootdowns::acknowledge(CoreId asker) {
    const CoreSet self = only(platform::current_core());
    const CoreSet before = requests_[asker].pending.update([&](CoreSet& left) { left &= ~self; });
    if (before == self) platform::wake_waiters({platform::WaitKind::shootdown, asker});
}

}  // namespace vms
