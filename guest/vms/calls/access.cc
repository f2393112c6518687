#include "vms/calls/access.h"

#include "platform/probe.h"

namespace vms {
namespace {

// `instruction` gives the value that it has loaded or stored, or 0.
template <typename Instruction>
Result<u64> run_access(VirtAddr address, Access access, Instruction instruction) {
    probe(Probe::access_try, address, access);
    const Result<u64> result = instruction();
    if (result) {
        probe(Probe::access_done, address, access, *result);
    } else {
        probe(Probe::access_refused, address, access, result.error());
    }
    return result;
}

}  // namespace

Result<u64> load(VirtAddr address) {
    return run_access(address, Access::read, [&] { return platform::load(address); });
}

Result<> store(VirtAddr address, u64 value) {
    TRY(run_access(address, Access::write, [&]() -> Result<u64> {
        TRY(platform::store(address, value));
        return value;
    }));
    return {};
}

Result<> touch(VirtAddr address, u64 size) {
    if (size == 0) return {};
    const u64 last_byte = address.value + std::min(size - 1, ~address.value);
    const u64 pages = last_byte / page_size - address.value / page_size + 1;
    for (u64 i = 0; i < pages; i++) {
        const VirtAddr page = address.rounded_down(page_size) + i * page_size;
        TRY(run_access(page, Access::write, [&]() -> Result<u64> {
            TRY(platform::touch(page));
            return 0;
        }));
    }
    return {};
}

}  // namespace vms
