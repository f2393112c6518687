// Page faults go to the subsystem. Any other exception is a bug in the kernel.
#include <array>

#include "platform/bare/devices.h"
#include "platform/bare/x86.h"

// As exception_entry leaves it on the stack, from the lowest address up.
struct ExceptionFrame {
    u64 r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax;
    u64 vector, error_code;
    u64 rip, cs, rflags, rsp, ss;
};

struct AccessResult {
    u64 value;
    u64 error;
};

extern "C" {
extern const char exception_stubs[], interrupt_entry[], accesses_start[], accesses_end[];
AccessResult access_load(u64 address);
AccessResult access_store(u64 address, u64 value);
AccessResult access_touch(u64 address);
}

namespace {

constexpr u64 general_protection = 13;
constexpr u64 page_fault = 14;

struct Gate {
    u16 offset_low;
    u16 selector;
    u16 attributes;
    u16 offset_middle;
    u64 offset_high;
};

constinit std::array<Gate, 256> interrupt_table{};
constinit platform::Handlers* handlers = nullptr;

u64 address_of(const char* code) { return reinterpret_cast<u64>(code); }

Gate gate_to(const char* entry) {
    constexpr u16 kernel_code = 0x08;
    constexpr u16 present_interrupt_gate = 0x8e00;
    const u64 offset = address_of(entry);
    return {static_cast<u16>(offset), kernel_code, present_interrupt_gate,
            static_cast<u16>(offset >> 16), offset >> 32};
}

Result<> serve(const ExceptionFrame& frame) {
    constexpr u64 was_write = 0x2;
    constexpr u64 reserved_bit_set = 0x8;
    // A non-canonical address raises a general protection fault, not a page fault.
    if (frame.vector == general_protection || (frame.error_code & reserved_bit_set) != 0) {
        return fail(Error::sigsegv);
    }
    const Access access = (frame.error_code & was_write) != 0 ? Access::write : Access::read;
    return handlers->page_fault(x86::fault_address(), access);
}

Result<u64> result_of(AccessResult access) {
    if (access.error != 0) return fail(static_cast<Error>(access.error));
    return access.value;
}

}  // namespace

extern "C" void handle_exception(ExceptionFrame& frame) {
    if (frame.rip < address_of(accesses_start) || frame.rip >= address_of(accesses_end)) {
        // This handler's own line would tell a reader nothing.
        const auto where = bare::latest_probe_or(std::source_location::current());
        verify(frame.vector != page_fault, "after this line, the kernel faulted on the address",
               x86::fault_address().value, where);
        platform::panic("after this line, the CPU raised an exception at", frame.rip, where);
    }
    if (const Result<> served = serve(frame); !served) {
        frame.rdx = static_cast<u64>(served.error());
        frame.rip = address_of(accesses_end);
    }
}

namespace bare {

void build_interrupt_table() {
    constexpr u64 exceptions = 32;
    constexpr u64 stub_size = 16;
    for (u64 vector = 0; vector < exceptions; vector++) {
        interrupt_table[vector] = gate_to(exception_stubs + vector * stub_size);
    }
    interrupt_table[wake_vector] = gate_to(interrupt_entry);
    interrupt_table[spurious_vector] = gate_to(interrupt_entry);
}

void load_interrupt_table() {
    const struct [[gnu::packed]] {
        u16 limit;
        const Gate* base;
    } pointer{sizeof(interrupt_table) - 1, interrupt_table.data()};
    asm volatile("lidt %0" : : "m"(pointer));
}

void deliver_interrupt(CoreSet senders) { handlers->interrupted(senders); }

}  // namespace bare

namespace platform {

void install(Handlers& subsystem) { handlers = &subsystem; }

Result<u64> load(VirtAddr address) { return result_of(access_load(address.value)); }

Result<> store(VirtAddr address, u64 value) {
    TRY(result_of(access_store(address.value, value)));
    return {};
}

Result<> touch(VirtAddr address) {
    TRY(result_of(access_touch(address.value)));
    return {};
}

}  // namespace platform
