#include "agent/application.h"
#include "platform/machine.h"

namespace agent::application {

[[gnu::weak]] void install(vms::AddressSpace& /*space*/) {}

[[gnu::weak]] Result<u64> run(const Call& call) {
    platform::panic("this kernel has no application, but the server called", call.entry);
}

[[gnu::weak]] apps::heaps::Allocator& restart_heap(Range region) {
    platform::panic("this kernel has no application, so none has a heap at", region.start.value);
}

[[gnu::weak]] bool work(u64 /*count*/) { return false; }

[[gnu::weak]] std::source_location looping_at_or(std::source_location fallback) { return fallback; }

[[gnu::weak]] void report_accesses(bool /*recording*/) {}

}  // namespace agent::application

[[gnu::weak]] bool machine::serve_application(const Exception& /*exception*/) { return false; }
