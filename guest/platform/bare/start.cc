// The first C++ that each CPU runs, and the small services that need no device.
#include <array>
#include <atomic>

#include "platform/bare/devices.h"
#include "platform/bare/x86.h"

extern "C" const char trampoline_start[], trampoline_end[];

namespace {

// Each CPU's GS base points at its own element.
constinit std::array<bare::CpuId, max_cores + 1> cpu_ids{};
constinit std::atomic<unsigned> cores_started = 0;

void set_up_this_cpu(bare::CpuId cpu) {
    constexpr u32 gs_base = 0xc000'0101;
    cpu_ids[cpu] = cpu;
    x86::write_msr(gs_base, reinterpret_cast<u64>(&cpu_ids[cpu]));
    bare::load_interrupt_table();
    bare::enable_local_apic();
    // Forget the identity map, which this CPU has now left for good.
    platform::flush_tlb();
}

void boot_the_machine() {
    constexpr PhysAddr trampoline{0x8000};
    bare::read_boot_information();
    bare::build_interrupt_table();
    __builtin_memcpy(platform::linear<void>(trampoline), trampoline_start,
                     trampoline_end - trampoline_start);
    bare::enable_local_apic();
    bare::start_other_cpus(trampoline);
}

}  // namespace

extern "C" [[noreturn]] void start_cpu(u32 apic_id) {
    const bare::CpuId cpu = bare::cpu_with_apic_id(apic_id);
    if (cpu == 0) boot_the_machine();
    set_up_this_cpu(cpu);

    if (cpu != bare::agent_cpu()) {
        if (++cores_started == platform::core_count()) bare::wake(bare::agent_cpu());
        bare::run_core();
    }
    while (cores_started < platform::core_count()) bare::halt_until_woken();
    bare::clear_address_space();  // of the identity map
    bare::enable_serial_interrupt();
    bare::run_agent();
}

bare::CpuId bare::current_cpu() {
    CpuId cpu = 0;
    asm("mov %%gs:0, %0" : "=r"(cpu));
    return cpu;
}

namespace platform {

// Each core runs one thread, and nothing preempts it.
CoreId current_core() { return bare::current_cpu(); }
ThreadId current_thread() { return bare::current_cpu(); }
NoPreemption::NoPreemption() = default;
NoPreemption::~NoPreemption() = default;

NoInterrupts::NoInterrupts() : were_enabled_(x86::interrupts_enabled()) {
    asm volatile("cli" : : : "memory");
}

NoInterrupts::~NoInterrupts() {
    if (were_enabled_) asm volatile("sti" : : : "memory");
}

void flush_page(VirtAddr page) { asm volatile("invlpg (%0)" : : "r"(page.value) : "memory"); }

void flush_tlb() { asm volatile("mov %%cr3, %%rax; mov %%rax, %%cr3" : : : "rax", "memory"); }

u64 clock_ticks() { return __builtin_ia32_rdtsc(); }

void panic(const char* message, u64 value, std::source_location where) {
    bare::report_panic(message, value, where);
    for (;;) asm volatile("cli; hlt");
}

}  // namespace platform
