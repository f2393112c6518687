// The interrupt controllers and the serial port: all the devices that the agent uses.
#include <array>

#include "platform/x86/devices.h"
#include "platform/x86/instructions.h"

namespace x86 {
namespace {

constexpr PhysAddr local_apic{0xfee0'0000};

constinit std::array<u32, max_cores + 1> destinations{};
constinit u16 doorbell = 0;

volatile u32& device_word(PhysAddr address) { return *platform::linear<volatile u32>(address); }

void write_io_apic(u32 reg, u32 value) {
    constexpr PhysAddr selector{0xfec0'0000};
    device_word(selector) = reg;
    device_word(selector + 0x10) = value;
}

}  // namespace

u32 read(Apic reg) { return device_word(local_apic + static_cast<u32>(reg)); }
void write(Apic reg, u32 value) { device_word(local_apic + static_cast<u32>(reg)) = value; }

// The id stands in the top byte, which is also where a destination goes.
void answer_to(machine::CpuId cpu) { destinations[cpu] = read(Apic::id); }

void halt() {
    // Interrupts open only after the instruction that follows sti, so none slips in before hlt.
    asm volatile("sti; hlt; cli" : : : "memory");
    write(Apic::end_of_interrupt, 0);
}

void route_interrupt(u32 irq, machine::CpuId cpu) {
    const u32 redirection = 0x10 + 2 * irq;
    write_io_apic(redirection + 1, destinations[cpu]);
    write_io_apic(redirection, wake_vector);
}

void open_doorbell(SerialPort serial) {
    route_interrupt(serial.irq, machine::agent_cpu());

    constexpr u16 interrupt_enable = 1;
    constexpr u16 modem_control = 4;
    constexpr u8 interrupt_line = 0x08;
    constexpr u8 on_received_byte = 0x01;
    doorbell = serial.port;
    out(doorbell + modem_control, interrupt_line);
    out(doorbell + interrupt_enable, on_received_byte);
}

}  // namespace x86

void machine::wake(CpuId cpu) {
    write(x86::Apic::destination, x86::destinations[cpu]);
    write(x86::Apic::command, x86::wake_vector);
}

// The host answers every byte before the next is sent, so the transmitter is never busy.
void machine::send_byte(u8 byte) { x86::out(x86::doorbell, byte); }

bool machine::discard_received_bytes() {
    constexpr u16 status = 5;
    constexpr u8 has_byte = 0x01;
    bool received = false;
    while ((x86::in(x86::doorbell + status) & has_byte) != 0) {
        x86::in(x86::doorbell);
        received = true;
    }
    return received;
}
