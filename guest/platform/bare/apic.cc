// The interrupt controllers and the serial port: all the devices that this machine has.
#include "platform/bare/devices.h"
#include "platform/bare/x86.h"

namespace bare {
namespace {

enum class Apic : u32 {
    end_of_interrupt = 0xb0,
    spurious = 0xf0,
    command = 0x300,
    destination = 0x310,
};

constexpr u16 serial_data = 0x3f8;
constexpr u16 serial_interrupt_enable = serial_data + 1;
constexpr u16 serial_modem_control = serial_data + 4;
constexpr u16 serial_status = serial_data + 5;

void write_device(PhysAddr address, u32 value) { *platform::linear<volatile u32>(address) = value; }

void write(Apic reg, u32 value) {
    write_device(PhysAddr(0xfee0'0000) + static_cast<u32>(reg), value);
}

void write_io_apic(u32 reg, u32 value) {
    constexpr PhysAddr selector{0xfec0'0000};
    write_device(selector, reg);
    write_device(selector + 0x10, value);
}

}  // namespace

void enable_local_apic() {
    constexpr u32 enabled = 0x100;
    write(Apic::spurious, enabled | spurious_vector);
}

void start_other_cpus(PhysAddr trampoline) {
    constexpr u32 to_all_others = 0xc'4000;
    constexpr u32 init = 0x500;
    constexpr u32 start_up = 0x600;
    write(Apic::command, to_all_others | init);
    write(Apic::command, to_all_others | start_up | trampoline.value / page_size);
}

void wake(CpuId cpu) {
    write(Apic::destination, apic_id_of(cpu) << 24);
    write(Apic::command, wake_vector);
}

void halt_until_woken() {
    // Interrupts open only after the instruction that follows sti, so none slips in before hlt.
    asm volatile("sti; hlt; cli" : : : "memory");
    write(Apic::end_of_interrupt, 0);
}

void enable_serial_interrupt() {
    constexpr u32 serial_irq = 4;
    constexpr u32 redirection = 0x10 + 2 * serial_irq;
    write_io_apic(redirection + 1, apic_id_of(current_cpu()) << 24);
    write_io_apic(redirection, wake_vector);

    constexpr u8 interrupt_line = 0x08;
    constexpr u8 on_received_byte = 0x01;
    x86::out(serial_modem_control, interrupt_line);
    x86::out(serial_interrupt_enable, on_received_byte);
}

// The host answers every byte before the next is sent, so the transmitter is never busy.
void send_byte(u8 byte) { x86::out(serial_data, byte); }

bool discard_received_bytes() {
    constexpr u8 has_byte = 0x01;
    bool received = false;
    while ((x86::in(serial_status) & has_byte) != 0) {
        x86::in(serial_data);
        received = true;
    }
    return received;
}

}  // namespace bare
