// What the compiler makes the application call: at each branch, and before each use of a pointer.
// This file is optimised and has no debug information, so gdb steps over it.
#include "agent/accesses.h"
#include "agent/application/crossing.h"
#include "agent/free_run.h"
#include "agent/ring.h"
#include "platform/x86/stacks.h"

extern "C" const char application_end[];

namespace agent::application {
namespace {

// The kernel's deepest call takes 10 KiB. No function's frame has more than 8 KiB.
constexpr u64 stack_for_the_kernel = 12 * kib;

// Some seconds. A count, unlike a clock, ends the same loop at the same place on every host.
constexpr u64 most_branches = u64{1} << 27;

// Beyond this a call is bulk work, whose words would swamp the trace.
constexpr u64 most_reported_per_call = u64{1} << 17;

// The accesses since the latest probe, by page. Only one core runs between two probes.
class Accesses {
public:
    void add(Range range, Access access) {
        if (count_ == list_.size()) report();
        const Range page = Range::of(range.start.rounded_down(page_size), page_size);
        for (Noted& noted : std::span(list_).first(count_)) {
            if (noted.access != access || !page.contains(noted.range.start)) continue;
            noted.range = {std::min(noted.range.start, range.start),
                           std::max(noted.range.end, range.end)};
            return;
        }
        list_[count_++] = {range, access};
    }

    void report() {
        for (const auto& [range, access] : std::span(list_).first(std::exchange(count_, 0))) {
            reported_ += 8 + (access == Access::write ? range.size() / sizeof(u64) : 0);
            report_direct_access(range, access, is_recording_);
        }
    }

    void at_probe(bool recording) {
        is_recording_ = recording;
        if (this_core().tally.probes == 0) reported_ = 0;
        report();
    }

    bool wants_more() const { return reported_ < most_reported_per_call; }

private:
    struct Noted {
        Range range;
        Access access;
    };

    std::array<Noted, 16> list_{};
    u64 count_ = 0;
    u64 reported_ = 0;
    bool is_recording_ = false;
};

constinit Accesses accesses;

bool is_variable_or_stack(const void* address) {
    return +cpu_stacks <= address && address < +application_end;
}

void note_at(const void* instruction, const void* address, u64 size, Access access) {
    this_visit().instruction = instruction;
    if (!is_variable_or_stack(address)) note_access(address, size, access);
}

// Afterwards, since each of the pages may fault, which reports what was noted until then.
template <typename Copy>
void* copy_at(const void* instruction, Copy copy, void* to, const void* from, u64 size) {
    this_visit().instruction = instruction;
    copy(to, from, size);
    note_at(instruction, from, size, Access::read);
    note_at(instruction, to, size, Access::write);
    return to;
}

}  // namespace

void note_access(const void* address, u64 size, Access access) {
    if (free_run.is_active() || machine::current_cpu() == machine::agent_cpu()) return;
    for (VirtAddr at = address_of(address); size > 0 && accesses.wants_more();) {
        const u64 part = std::min(size, page_size - at.value % page_size);
        accesses.add(Range::of(at, part), access);
        at = at + part;
        size -= part;
    }
}

void report_accesses(bool recording) {
    this_visit().branches = 0;
    if (!free_run.is_active()) accesses.at_probe(recording);
}

}  // namespace agent::application

using namespace agent::application;

// NOLINTBEGIN(bugprone-reserved-identifier): the compiler chooses these names
extern "C" {

// This ends in a jump, so that gdb finds the application right above the agent.
void pagewalk_probe(unsigned line, u64 first, u64 second, u64 third, const char* file) {
    pass_probe(Probe::app_probe, first, second, third, place_at(file, line));
}

void __sanitizer_cov_trace_pc() {
    Visit& visit = this_visit();
    visit.instruction = CALLER;
    const u64 stack_left =
        (Word(__builtin_frame_address(0)).bits - Word(+cpu_stacks).bits) % STACK_SIZE;
    if (stack_left < stack_for_the_kernel) {
        crash(CALLER, "its stack has overflowed, in a recursion or a fault within a fault handler");
    }
    if (++visit.branches < most_branches) return;
    agent::report_failure(Signal::endless, "", 0, place_at(CALLER));
    for (;;) machine::halt_until_woken();
}

#define ON_ACCESSES_OF(size)                                                                      \
    void __asan_load##size##_noabort(const void* at) { note_at(CALLER, at, size, Access::read); } \
    void __asan_store##size##_noabort(const void* at) { note_at(CALLER, at, size, Access::write); }

ON_ACCESSES_OF(1)
ON_ACCESSES_OF(2)
ON_ACCESSES_OF(4)
ON_ACCESSES_OF(8)
ON_ACCESSES_OF(16)

void __asan_loadN_noabort(const void* at, u64 size) { note_at(CALLER, at, size, Access::read); }
void __asan_storeN_noabort(const void* at, u64 size) { note_at(CALLER, at, size, Access::write); }

void* __asan_memcpy(void* to, const void* from, u64 size) {
    return copy_at(CALLER, memcpy, to, from, size);
}

void* __asan_memmove(void* to, const void* from, u64 size) {
    return copy_at(CALLER, memmove, to, from, size);
}

void* __asan_memset(void* to, int byte, u64 size) {
    this_visit().instruction = CALLER;
    memset(to, byte, size);
    note_at(CALLER, to, size, Access::write);
    return to;
}

// The compiler and libc++ take these calls for those of a real sanitizer, and tell it more.
void __asan_handle_no_return() {}
void __sanitizer_annotate_contiguous_container() {}
void __sanitizer_annotate_double_ended_contiguous_container() {}
}
// NOLINTEND(bugprone-reserved-identifier)
