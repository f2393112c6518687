#include "agent/subsystem.h"

#include "agent/application.h"
#include "apps/guard_pages.h"
#include "platform/machine.h"
#include "vms/bugs.h"
#include "vms/tunings.h"

namespace agent {
namespace {

// Nothing runs global constructors.
template <typename T>
struct Storage {
    alignas(T) std::array<std::byte, sizeof(T)> bytes{};

    T* get() { return reinterpret_cast<T*>(bytes.data()); }
};

constinit Storage<vms::AddressSpace> space_storage;
constinit Storage<apps::Workloads> workloads_storage;
constinit Storage<apps::Systems> systems_storage;
constinit vms::Calls below_application{};

apps::SystemOptions system_options() {
    return {static_cast<HeapKind>(machine::boot_option("heap")), machine::boot_option("heap_size"),
            static_cast<Eviction>(machine::boot_option("eviction")),
            machine::boot_option("resident_limit")};
}

}  // namespace

void boot_subsystem() {
    machine::clear_address_space();
    vms::planted_bugs = machine::boot_option("bugs");
    vms::chosen_tunings = machine::boot_option("tunings");
    const u64 superblock_size = machine::boot_option("superblock_size");
    const apps::SystemOptions options = system_options();
    std::construct_at(&apps::exhibits);
    std::construct_at(space_storage.get(), static_cast<Design>(machine::boot_option("design")),
                      static_cast<Fit>(machine::boot_option("fit")),
                      superblock_size != 0 ? superblock_size : vms::Superblocks::usual,
                      options.bytes_to_lend());
    std::construct_at(systems_storage.get(), space(), options);
    below_application = options.heap == HeapKind::app ? vms::original_calls() : space().calls;
    std::construct_at(workloads_storage.get());
    if (static_cast<App>(machine::boot_option("app")) == App::guard_pages) {
        apps::install_guard_pages(space());
    }
    application::install(space());
}

vms::AddressSpace& space() { return *space_storage.get(); }
apps::Systems& systems() { return *systems_storage.get(); }

bool systems_have_mappings() {
    return apps::Disk::exists() || systems().exmap.peek() != nullptr ||
           systems().region.peek() != nullptr;
}

const vms::Calls& calls_below_application() { return below_application; }
apps::Workloads& workloads() { return *workloads_storage.get(); }

}  // namespace agent
