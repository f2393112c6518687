// Starting the application, and calling its functions.
#include "agent/application/crossing.h"
#include "agent/ring.h"

#pragma weak app_workload
#pragma weak app_heap_init
#pragma weak app_malloc
#pragma weak app_free

// From application.ld.
extern "C" {
extern char application_data[], application_data_end[], application_first_data[];
extern char application_zeros[], application_zeros_end[];
extern void (*const application_constructors[])();
extern void (*const application_constructors_end[])();
}

namespace agent::application {
namespace {

// What the server knows of a function from its debug information.
struct Entry {
    u32 address;  // the lower half; the image lies in the last 2 GiB
    u8 result_bits;
    bool is_signed;
    bool is_pointer;
    u8 unused;

    u64 result_from(u64 raw) const {
        if (result_bits == 0) return 0;
        const unsigned spare = 64 - result_bits;
        return is_signed ? static_cast<std::int64_t>(raw << spare) >> spare : raw << spare >> spare;
    }

    bool means_failure(u64 result) const {
        return (result_bits != 0 && result == result_from(~u64{0})) || (is_pointer && result == 0);
    }
};

// explore resets the subsystem without a boot, and the application must forget its past too.
void restore_variables() {
    static constinit bool has_run = false;
    const u64 size = +application_data_end - +application_data;
    if (!std::exchange(has_run, true)) memcpy(application_first_data, application_data, size);
    memcpy(application_data, application_first_data, size);
    memset(application_zeros, 0, +application_zeros_end - +application_zeros);
}

void run_constructors() {
    for (auto* constructor : std::span(+application_constructors, +application_constructors_end)) {
        enter(Probe::app_enter, 0, constructor);
    }
}

// The hooks alone, with nothing checked. It tells no block's size, so realloc keeps no contents.
class BareHeap final : public apps::heaps::Allocator {
public:
    Result<VirtAddr> allocate(u64 size, u64 /*alignment*/) override {
        const VirtAddr block = address_of(enter(Probe::app_enter, 0, app_malloc, size).value);
        if (block == VirtAddr()) return fail(Error::enomem);
        return block;
    }
    Result<> free(VirtAddr block) override {
        enter(Probe::app_enter, 0, app_free, pointer_to(block));
        return {};
    }
    Result<u64> usable_size(VirtAddr /*block*/) override { return 0; }
};

constinit BareHeap bare_heap;

}  // namespace

apps::heaps::Allocator& restart_heap(Range region) {
    restore_variables();
    run_constructors();
    enter(Probe::app_enter, 0, app_heap_init, pointer_to(region.start), region.size());
    return bare_heap;
}

void install(vms::AddressSpace& space) {
    visits = {};
    restore_variables();
    install_in_systems(systems());
    install_interception(space);
    install_fault_handlers(space);
    run_constructors();
}

Result<u64> run(const Call& call) {
    const auto entry = std::bit_cast<Entry>(call.entry);
    // Arguments travel in registers, so a function that takes fewer ignores the rest.
    auto* function = reinterpret_cast<u64 (*)(u64, u64, u64, u64, u64, u64)>(Mailbox::kernel_base |
                                                                             entry.address);
    const auto [a, b, c, d, e, f] = call.args;
    const auto [raw, error_number] = enter(Probe::app_enter, 0, function, a, b, c, d, e, f);
    const u64 result = entry.result_from(raw);
    if (error_number == 0 || !entry.means_failure(result)) return result;
    return fail(error_from(error_number, Error::einval));
}

bool work(u64 count) {
    return app_workload != nullptr && enter(Probe::app_enter, 0, app_workload, count).value;
}

std::source_location looping_at_or(std::source_location fallback) {
    constexpr u64 many_rounds = 100;
    const Tally& tally = this_core().tally;
    const u64 rounds = tally.times(Probe::app_leave) + tally.times(Probe::app_probe) +
                       tally.times(Probe::app_access);
    return rounds < many_rounds ? fallback
                                : place_at(this_visit().place.file, this_visit().place.line);
}

Crossing leave(const void* caller) {
    if (machine::current_cpu() == machine::agent_cpu()) {
        crash(caller, "a global's constructor has called the kernel, before any core runs");
    }
    probe(Probe::app_leave, {}, {}, {}, place_at(caller));
    return Crossing(Crossing::Into::kernel);
}

Error error_from(int error_number, Error otherwise) {
    const auto is_it = [&](Error error) { return static_cast<int>(error) == error_number; };
    return std::ranges::any_of(all_errors, is_it) ? static_cast<Error>(error_number) : otherwise;
}

void crash(const void* instruction, const char* message, Word value) {
    platform::panic(message, value.bits, place_at(instruction));
}

}  // namespace agent::application
