// On the host nothing is recorded. Probes mark where switching threads is worth a try.
#include <random>
#include <thread>
#include <utility>

#include "platform/host/host.h"
#include "platform/probe.h"

namespace {

struct Trap {
    Probe probe{};
    unsigned passes_left = 0;
    std::function<void()> intrusion;
};

thread_local Trap trap;
thread_local std::optional<std::minstd_rand> shaker;

}  // namespace

void host::run_on_all_cores(const std::function<void(CoreId)>& work) {
    std::vector<std::jthread> threads;
    threads.reserve(platform::core_count());
    for (CoreId core = 0; core < platform::core_count(); core++) {
        threads.emplace_back([&work, core] {
            const OnCore on_core(core);
            shaker.emplace(core + 1);
            work(core);
        });
    }
}

void host::before_probe(Probe probe, unsigned occurrence, std::function<void()> intrusion) {
    trap = {probe, occurrence, std::move(intrusion)};
}

bool is_listening = true;

void pass_probe(Probe name, Word, Word, Word, std::source_location) {
    if (trap.passes_left > 0 && name == trap.probe) {
        if (--trap.passes_left == 0) std::exchange(trap.intrusion, nullptr)();
    }
    constexpr unsigned probes_per_yield = 64;
    if (shaker && (*shaker)() % probes_per_yield == 0) std::this_thread::yield();
}

void report_change(Field, const void*, u64, u64) {}

void report_use(Range, Access) {}
void report_contents(PhysRange) {}

bool is_debugged_alone() { return false; }

void report_lost_swap() {}
