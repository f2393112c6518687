#include "vms/space/superblocks.h"

#include "vms/bugs.h"
#include "vms/paging/own_roots.h"

namespace vms {
namespace {

// What a compare-and-swap is not: another core can get between the two halves.
bool check_then_store(Superblocks::Owner& owner, SuperblockIndex index, u8 byte) {
    if (owner.load() != Superblocks::free) return false;
    probe(Probe::superblock_store, index, byte);
    owner.store(byte);
    return true;
}

}  // namespace

Superblocks::Superblocks(Range area, u64 size)
    : area_(Range::of(area.start, std::min(area.size(), max_count * size))),
      size_(size),
      shift_(std::countr_zero(size)) {
    verify(std::has_single_bit(size) && smallest <= size && size <= largest,
           "a superblock cannot have the size", size);
    __builtin_memset(static_cast<void*>(owners_.data()), free, sizeof(owners_));
}

Result<Range> Superblocks::claim_any(u64 bytes, CoreId owner, u64 alignment) {
    if (bytes > area_.size()) return fail(Error::enomem);
    const u64 count = round_up(bytes, size_) / size_;
    probe(Probe::superblock_claim, count, owner);
    while (const auto run = find_free(count, alignment, owner)) {
        if (try_claim(*run, owner)) return Range{start_of(run->first), start_of(run->end)};
    }
    return fail(Error::enomem);
}

// Narrow shootdowns tell cores apart by root entries, so each core claims under one of its own.
SuperblockIndex Superblocks::home_of(CoreId core) const {
    if (!own_roots::exist()) return 0;
    return core * (own_roots::span / size_) % owners().size();
}

void Superblocks::release(Range range) {
    const Run run = under(range);
    probe(Probe::superblock_release, run.first, run.end - run.first);
    for (SuperblockIndex index = run.first; index < run.end; index++) owners_[index].store(free);
}

bool Superblocks::claim_under(Range range, CoreId owner) { return try_claim(under(range), owner); }

std::optional<Superblocks::Run> Superblocks::find_free(u64 count, u64 alignment,
                                                       CoreId owner) const {
    const u64 stride = std::max(alignment, size_) / size_;
    const SuperblockIndex end = owners().size();
    for (SuperblockIndex from = home_of(owner);; from = 0) {
        probe(Probe::superblock_scan, count);
        std::optional<SuperblockIndex> undecided;
        SuperblockIndex first = from;
        for (SuperblockIndex index = from; index < end; index++) {
            const u8 byte = owners_[index].load();
            if (byte == reserved) undecided = index;
            if (byte != free) first = (index + stride) / stride * stride;
            if (index + 1 == first + count) return Run{first, index + 1};
        }
        if (from != 0) continue;
        // A reservation may yet be given back, so only a scan without one proves the area full.
        if (!undecided) return std::nullopt;
        settled_byte(*undecided);
    }
}

// Superblocks that `owner` already has are passed over. A core that holds a 254 never waits.
// Two cores can take turns at losing, but each loss moves their fight upwards, and once a whole
// run is free below it one of them takes that.
bool Superblocks::try_claim(Run run, CoreId owner) {
    if (run.end - run.first == 1) {
        probe(Probe::superblock_take, run.first, owner);
        return swap_from_free(run.first, owner);
    }
    for (SuperblockIndex index = run.first; index < run.end; index++) {
        if (owners_[index].load() == owner) continue;
        probe(Probe::superblock_reserve, index);
        if (!swap_from_free(index, reserved)) {
            if (planted(Bug::no_rollback)) return false;
            settle({run.first, index}, free);
            return false;
        }
    }
    settle(run, owner);
    return true;
}

bool Superblocks::swap_from_free(SuperblockIndex index, u8 byte) {
    if (planted(Bug::superblock_store) && check_then_store(owners_[index], index, byte))
        return true;
    if (owners_[index].compare_and_swap(free, byte)) return true;
    probe(Probe::superblock_lost, index, owners_[index].load());
    return false;
}

// Writes `byte` over the caller's reservations in `run`.
void Superblocks::settle(Run run, u8 byte) {
    for (SuperblockIndex index = run.first; index < run.end; index++) {
        if (owners_[index].load() != reserved) continue;
        if (byte == free) {
            probe(Probe::superblock_rollback, index);
        } else {
            probe(Probe::superblock_commit, index, byte);
        }
        owners_[index].store(byte);
    }
    platform::wake_waiters({platform::WaitKind::superblock, platform::any_key});
}

u8 Superblocks::settled_byte(SuperblockIndex index) const {
    for (;;) {
        const u8 byte = owners_[index].load();
        if (byte != reserved) return byte;
        platform::wait_until({platform::WaitKind::superblock, index},
                             [&] { return owners_[index].load() != reserved; });
    }
}

Result<std::optional<CoreId>> Superblocks::sole_owner(Range range) const {
    probe(Probe::owners_check, range.start, range.size());
    std::optional<CoreId> owner;
    const Run run = under(range);
    for (SuperblockIndex index = run.first; index < run.end; index++) {
        const u8 byte = settled_byte(index);
        if (byte == free) continue;
        if (owner && *owner != byte) return fail(Error::enomem);
        owner = byte;
    }
    return owner;
}

HOT_PATH Range Superblocks::run_of(u8 byte, Range range) const {
    const Run run = under(range);
    if (run.end == run.first + 1) [[likely]]
        return range;
    SuperblockIndex end = run.first + 1;
    while (end < run.end && owners_[end].load() == byte) end++;
    return {range.start, std::min(start_of(end), range.end)};
}

}  // namespace vms
