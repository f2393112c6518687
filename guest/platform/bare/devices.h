// Setting up the hardware, for start.cc.
#pragma once

#include "platform/bare/bare.h"

namespace bare {

// QEMU numbers the APICs of one socket densely. Nothing else may assume that.
inline CpuId cpu_with_apic_id(u32 apic_id) { return apic_id; }
inline u32 apic_id_of(CpuId cpu) { return cpu; }

inline constexpr u8 wake_vector = 0xf0;
inline constexpr u8 spurious_vector = 0xff;

inline constexpr VirtAddr kernel_base{0xffff'ffff'8000'0000};
inline constexpr VirtAddr linear_base{0x4000'0000'0000};

// Once, on the first CPU.
void read_boot_information();
void build_interrupt_table();
void start_other_cpus(PhysAddr trampoline);

// On every CPU.
void load_interrupt_table();
void enable_local_apic();

// On the agent's CPU.
void enable_serial_interrupt();

}  // namespace bare
