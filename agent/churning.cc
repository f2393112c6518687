#include "agent/churning.h"

#include "agent/free_run.h"
#include "agent/recorder.h"
#include "agent/ring.h"
#include "agent/subsystem.h"

namespace agent {
namespace {

apps::Distribution distribution_in(std::span<const u64> words, u64 count) {
    using Piece = apps::Distribution::Piece;
    verify(count <= words.size_bytes() / sizeof(Piece),
           "a distribution has too many pieces:", count);
    return apps::Distribution({reinterpret_cast<const Piece*>(words.data()), count});
}

std::span<const u64> words_of(const volatile auto& words) {
    return {const_cast<const u64*>(&words[0]), std::size(words)};
}

}  // namespace

void plan_churn() {
    const u64 cores = mailbox().churn_cores;
    verify(1 <= cores && cores <= platform::core_count(), "a churn cannot have cores:", cores);
    workloads().churn.begin({
        .count = mailbox().workload_count,
        .sizes = distribution_in(words_of(mailbox().sizes), mailbox().size_pieces),
        .lifetimes = distribution_in(words_of(mailbox().lifetimes), mailbox().lifetime_pieces),
        .touched = mailbox().churn_touched,
        .uses_malloc = mailbox().churn_uses_malloc != 0,
        .cores = static_cast<unsigned>(cores),
        .seed = mailbox().seed,
        .is_parallel = mailbox().churn_is_parallel != 0,
    });
}

void run_churn() {
    watch_changes(Watch::nothing);
    free_run.start_churn();
    while (free_run.is_working() && mailbox().gives_up == 0) {
        machine::halt_until_woken();
        machine::discard_received_bytes();
    }
    free_run.pause();
    mailbox().churn_done = workloads().churn.done();
}

}  // namespace agent
