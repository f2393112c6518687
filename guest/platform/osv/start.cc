// What the library calls: the kernel's entry point inside OSv, and its services.
#include "platform/osv/gates.h"
#include "platform/osv/halting.h"
#include "platform/probe.h"
#include "platform/x86/devices.h"

namespace {

using platform::MemoryRegion;

constinit std::array<char, 256> options{};

// x86/entries.S says what SMAP is for. OSv marks its pages as a user's, though it has no user mode,
// and SMAP would forbid them unless an entry on the way says otherwise.
void allow_smap(PhysAddr root) {
    constexpr u64 user = 0x4;
    for (u64& entry : std::span(platform::linear<u64>(root), 512)) {
        __atomic_fetch_and(&entry, ~user, __ATOMIC_SEQ_CST);
    }
}

void enable_smap() {
    asm volatile("mov %%cr4, %%rax; or $0x200000, %%rax; mov %%rax, %%cr4" : : : "rax", "memory");
}

osv::Reply stay_inside(u64, u64) { x86::take_up_role(x86::com2); }

void join(machine::CpuId cpu) {
    osv::number_this_cpu(cpu);
    x86::answer_to(cpu);
    enable_smap();
}

void stay() { visit(0, 0, stay_inside); }

void take_over() {
    const platform::NoInterrupts guard;
    x86::answer_to(machine::agent_cpu());
    osv::share_first_core_with_agent();
    osv::take_gates();
    x86::open_doorbell(x86::com2);
    machine::wake(machine::agent_cpu());
}

osv::Reply serve_inside(u64 call, u64) {
    const Result<u64> result = machine::serve_program(*reinterpret_cast<const Call*>(call));
    return {result.value_or(0), result ? 0 : static_cast<u64>(result.error())};
}

osv::Reply serve(const Call& call) { return visit(reinterpret_cast<u64>(&call), 0, serve_inside); }

constexpr osv::Services services{join, stay, take_over, serve, &is_listening};

}  // namespace

extern "C" const osv::Services* start_inside_osv(const osv::Handover& handover) {
    // OSv pages the library's memory in on demand, which it cannot do during a visit.
    const std::string_view text(handover.command_line);
    std::copy_n(text.begin(), std::min(text.size(), options.size() - 1), options.begin());
    x86::set_command_line(options.data());
    const bool has_program = machine::boot_option("program") != 0;
    x86::set_host(has_program ? platform::Host::osv_with_program : platform::Host::osv);

    x86::add_ram({handover.kernel, MemoryRegion::Use::kernel});
    x86::add_ram({PhysRange::of(handover.page_table_root, page_size), MemoryRegion::Use::kernel});
    for (const PhysRange& frames : handover.frames) x86::add_ram({frames, MemoryRegion::Use::free});
    x86::set_address_space(handover.page_table_root, osv::superblock_area, osv::outside_zones);
    x86::build_own_gates();
    allow_smap(handover.page_table_root);
    return &services;
}
