// The hardware, as the bare platform and the one inside OSv both drive it.
#pragma once

#include "platform/machine.h"

namespace x86 {

inline constexpr u8 page_fault_vector = 14;
inline constexpr u8 wake_vector = 0xf0;
inline constexpr u8 spurious_vector = 0xff;

// Bits of a page fault's error code.
inline constexpr u64 was_present = 0x1;
inline constexpr u64 was_write = 0x2;
inline constexpr u64 reserved_bit_set = 0x8;
inline constexpr u64 was_fetch = 0x10;

struct Gate {
    u16 offset_low;
    u16 selector;
    u16 attributes;
    u16 offset_middle;
    u64 offset_high;

    u64 entry() const { return offset_high << 32 | u64{offset_middle} << 16 | offset_low; }

    void set_entry(const char* code) {
        const auto offset = reinterpret_cast<u64>(code);
        offset_low = static_cast<u16>(offset);
        offset_middle = static_cast<u16>(offset >> 16);
        offset_high = offset >> 32;
    }
};

struct [[gnu::packed]] GateTable {
    u16 limit;
    Gate* gates;

    void load() const { asm volatile("lidt %0" : : "m"(*this)); }
};

extern "C" const GateTable own_gates;
void build_own_gates();

enum class Apic : u32 {
    id = 0x20,
    task_priority = 0x80,
    end_of_interrupt = 0xb0,
    spurious = 0xf0,
    command = 0x300,
    destination = 0x310,
};

// The calling CPU's local APIC.
u32 read(Apic reg);
void write(Apic reg, u32 value);

// Makes the calling CPU the one that wake(cpu) reaches.
void answer_to(machine::CpuId cpu);

// Takes one interrupt, and acknowledges it.
void halt();

// From now on, that line of the I/O APIC wakes `cpu`. One CPU may call it at a time.
void route_interrupt(u32 irq, machine::CpuId cpu);

struct SerialPort {
    u16 port;
    u32 irq;
};

inline constexpr SerialPort com1{0x3f8, 4};
inline constexpr SerialPort com2{0x2f8, 3};

// Its interrupts go to the agent's CPU, which must be known to answer_to() by now.
void open_doorbell(SerialPort serial);

// Every CPU calls it, and becomes a core or the agent. The agent starts when the last has come.
[[noreturn]] void take_up_role(SerialPort doorbell);

}  // namespace x86
