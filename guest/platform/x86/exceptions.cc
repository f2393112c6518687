// Page faults go to the subsystem. Any other exception is a bug, the kernel's or the application's.
#include <array>

#include "platform/x86/devices.h"
#include "platform/x86/instructions.h"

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
AccessResult access_add(u64 address, u64 amount);
AccessResult access_copy(u64 to, u64 from, u64 words);
}

namespace {

constexpr u64 divide_error = 0;
constexpr u64 general_protection = 13;

constinit std::array<x86::Gate, 256> interrupt_table{};
constinit platform::Handlers* handlers = nullptr;

u64 address_of(const char* code) { return reinterpret_cast<u64>(code); }

x86::Gate gate_to(const char* entry) {
    constexpr u16 kernel_code = 0x08;
    constexpr u16 present_interrupt_gate = 0x8e00;
    x86::Gate gate{0, kernel_code, present_interrupt_gate, 0, 0};
    gate.set_entry(entry);
    return gate;
}

using Kind = machine::Exception::Kind;

Kind kind_of(const ExceptionFrame& frame) {
    if (frame.vector == divide_error) return Kind::division;
    // A non-canonical address raises a general protection fault, not a page fault.
    if (frame.vector == general_protection) return Kind::bad_address;
    if (frame.vector != x86::page_fault_vector) return Kind::other;
    if ((frame.error_code & x86::reserved_bit_set) != 0) return Kind::bad_address;
    return (frame.error_code & x86::was_fetch) != 0 ? Kind::bad_jump : Kind::page_fault;
}

machine::Exception describe(const ExceptionFrame& frame) {
    const Access access = (frame.error_code & x86::was_write) != 0 ? Access::write : Access::read;
    return {kind_of(frame), VirtAddr(frame.rip), x86::fault_address(), access};
}

Result<> serve(const machine::Exception& exception) {
    if (exception.kind != Kind::page_fault) return fail(Error::sigsegv);
    return handlers->page_fault(exception.address, exception.access);
}

Result<u64> result_of(AccessResult access) {
    if (access.error != 0) return fail(static_cast<Error>(access.error));
    return access.value;
}

}  // namespace

extern "C" void handle_exception(ExceptionFrame& frame) {
    const machine::Exception exception = describe(frame);
    if (frame.rip < address_of(accesses_start) || frame.rip >= address_of(accesses_end)) {
        if (machine::serve_application(exception)) return;
        // This handler's own line would tell a reader nothing.
        const auto where = machine::latest_probe_or(std::source_location::current());
        verify(frame.vector != x86::page_fault_vector,
               "after this line, the kernel faulted on the address", exception.address.value,
               where);
        platform::panic("after this line, the CPU raised an exception at", frame.rip, where);
    }
    if (const Result<> served = serve(exception); !served) {
        frame.rdx = static_cast<u64>(served.error());
        frame.rip = address_of(accesses_end);
    }
}

constinit const x86::GateTable x86::own_gates{sizeof(interrupt_table) - 1, interrupt_table.data()};

void x86::build_own_gates() {
    constexpr u64 exceptions = 32;
    constexpr u64 stub_size = 16;
    for (u64 vector = 0; vector < exceptions; vector++) {
        interrupt_table[vector] = gate_to(exception_stubs + vector * stub_size);
    }
    interrupt_table[wake_vector] = gate_to(interrupt_entry);
    interrupt_table[spurious_vector] = gate_to(interrupt_entry);
}

void machine::deliver_interrupt(CoreSet senders) { handlers->interrupted(senders); }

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

Result<> add(VirtAddr address, u64 amount) {
    TRY(result_of(access_add(address.value, amount)));
    return {};
}

Result<> copy_in(VirtAddr from, std::span<u64> to) {
    const auto buffer = reinterpret_cast<u64>(to.data());
    if (!to.empty()) TRY(result_of(access_copy(buffer, from.value, to.size())));
    return {};
}

Result<> copy_out(VirtAddr to, std::span<const u64> from) {
    const auto buffer = reinterpret_cast<u64>(from.data());
    if (!from.empty()) TRY(result_of(access_copy(to.value, buffer, from.size())));
    return {};
}

}  // namespace platform
