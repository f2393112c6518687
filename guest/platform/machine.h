// What a platform under QEMU offers the agent, and needs from it, beyond platform.h.
#pragma once

#include <string_view>

#include "platform/call.h"
#include "platform/platform.h"

namespace machine {

// CPUs 0 to core_count() - 1 are the cores, and the one after them is the agent's.
using CpuId = unsigned;

CpuId current_cpu();
inline CpuId agent_cpu() { return platform::core_count(); }

// Code runs with interrupts off and takes them only here, so a wake() that comes between a test
// and the halt is not lost. A halted CPU costs the host nothing.
void halt_until_woken();
void wake(CpuId cpu);

// The number after `name=` on the kernel's command line, or 0.
u64 boot_option(std::string_view name);

// Unhooks every page table that the subsystem has added. No TLB is flushed.
void clear_address_space();

// The serial port. A byte from the host wakes the agent's CPU.
void send_byte(u8 byte);
bool discard_received_bytes();

// Runs the handler for platform::interrupt() on this core.
void deliver_interrupt(CoreSet senders);

// What the CPU has raised, outside platform::load() and its kin.
struct Exception {
    enum class Kind : u8 { page_fault, bad_jump, bad_address, division, other };
    Kind kind;
    VirtAddr instruction;
    VirtAddr address;  // of a page fault, as is `access`
    Access access;
};

// The agent provides the rest, and also platform::wait_until() and platform::interrupt(), since it
// decides which core moves.
[[noreturn]] void run_agent();
[[noreturn]] void run_core();
std::source_location latest_probe_or(std::source_location fallback);
void report_panic(const char* message, u64 value, std::source_location where);

// False unless the user's application was running. If it returns true, the instruction can go on.
bool serve_application(const Exception& exception);

// A core that runs a program comes in through these two, in place of run_core(): for a call of the
// program's, and when it is woken. They return once the program may go on.
Result<u64> serve_program(const Call& call);
void interrupt_program();

}  // namespace machine
