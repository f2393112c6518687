// The first C++ that each CPU runs.
#include "platform/bare/disk.h"
#include "platform/bare/layout.h"
#include "platform/x86/devices.h"

extern "C" const char trampoline_start[], trampoline_end[];

namespace {

void enable_local_apic() {
    constexpr u32 enabled = 0x100;
    write(x86::Apic::spurious, enabled | x86::spurious_vector);
}

void start_other_cpus() {
    constexpr PhysAddr trampoline{0x8000};
    __builtin_memcpy(platform::linear<void>(trampoline), trampoline_start,
                     trampoline_end - trampoline_start);

    constexpr u32 to_all_others = 0xc'4000;
    constexpr u32 init = 0x500;
    constexpr u32 start_up = 0x600;
    write(x86::Apic::command, to_all_others | init);
    write(x86::Apic::command, to_all_others | start_up | trampoline.value / page_size);
}

}  // namespace

extern "C" [[noreturn]] void start_cpu() {
    const machine::CpuId cpu = machine::current_cpu();
    enable_local_apic();
    if (cpu == 0) {
        bare::read_boot_information();
        bare::start_disk_if_present();
        x86::build_own_gates();
        start_other_cpus();
    }
    x86::answer_to(cpu);
    x86::own_gates.load();
    if (platform::layout().own_roots && cpu != machine::agent_cpu()) bare::switch_to_own_root(cpu);
    // Forget the identity map, which this CPU has now left for good.
    platform::flush_tlb();
    x86::take_up_role(x86::com1);
}

void machine::halt_until_woken() { x86::halt(); }
