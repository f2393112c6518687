// How a database uses the region. With SNAPSHOT_READER_INVALIDATION, a fault that copies a page
// tells no other core, so each of these must drop the page from its own TLB before it reads.
#include "apps/common/words.h"
#include "apps/snapshots/region.h"
#include "vms/bugs.h"
#include "vms/calls/access.h"
#include "vms/refusal.h"

namespace apps {

void Region::invalidate_if_needed(VirtAddr address) const {
    if (!has(linux_abi::snapshot_reader_invalidation) || live_snapshots_ == 0) return;
    if (vms::planted(Bug::no_reader_invalidation)) return;
    probe(Probe::region_invalidate, address);
    vms::api::invlpg(address);
}

Result<u64> Region::read(VirtAddr address) {
    TRY(check_word(address));
    probe(Probe::region_latch, address);
    const vms::SpinGuard latch(latch_of(address));
    invalidate_if_needed(address);
    return vms::load(address);
}

Result<> Region::add(VirtAddr address, u64 amount) {
    TRY(check_word(address));
    probe(Probe::region_latch, address);
    const vms::SpinGuard latch(latch_of(address));
    invalidate_if_needed(address);
    return vms::store(address, TRY(vms::load(address)) + amount);
}

Result<> Region::transfer(VirtAddr from, VirtAddr to, u64 amount) {
    TRY(check_word(from));
    TRY(check_word(to));
    probe(Probe::region_transfer, from, to, amount);
    platform::wait_until(for_the_instant, [this] { return wanted_instants_ == 0; });
    const vms::ReadGuard transaction(transactions_);

    // In one order, so that two transfers cannot deadlock.
    probe(Probe::region_latch, from);
    Latch* lower = std::min(&latch_of(from), &latch_of(to));
    Latch* upper = std::max(&latch_of(from), &latch_of(to));
    const vms::SpinGuard first(*lower);
    std::optional<vms::SpinGuard> second;
    if (upper != lower) second.emplace(*upper);
    invalidate_if_needed(from);
    invalidate_if_needed(to);

    const u64 balance = TRY(vms::load(from));
    TRY(vms::store(from, balance - amount));
    const Result<u64> other = vms::load(to);
    const Result<> credited = other ? vms::store(to, *other + amount) : fail(other.error());
    // Its page is writable now, and stays so until this transaction is over.
    if (!credited) TRY(vms::store(from, balance));
    return credited;
}

Result<u64> Region::sum(VirtAddr view) {
    const Snapshot* snapshot = snapshot_at(view);
    if (snapshot == nullptr || snapshot->start.load() != view) {
        return vms::refuse(Refusal::not_a_snapshot, view);
    }
    u64 total = 0;
    std::array<u64, page_size / sizeof(u64)> words{};
    for (VirtAddr page = view; page < view + state_.size; page = page + page_size) {
        // An absent page is all zeros, and reading it would only cost a fault and a frame.
        if (has(linux_abi::snapshot_present_check) && !vms::api::page_present(page)) continue;
        probe(Probe::snapshot_scan, page);
        TRY(read_words(page, words));
        for (const u64 word : words) total += word;
    }
    return total;
}

Result<> Region::check_word(VirtAddr address) const {
    if (!primary().contains(address) || !address.is_aligned_to(sizeof(u64))) {
        return vms::refuse(Refusal::outside_region, address);
    }
    return {};
}

}  // namespace apps
