// The faults that the application handles, and the exceptions that its own code raises.
#include <ranges>

#include "agent/application/crossing.h"
#include "agent/subsystem.h"
#include "vms/spin_lock.h"

extern "C" const char application_code[], application_code_end[];

namespace agent::application {
namespace {

struct Handled {
    Range range;
    fault_handler* handler = nullptr;
};

// A core passes no probe while it uses the list, so a spin lock will do.
class Handlers {
public:
    bool add(Handled handled) {
        const vms::SpinGuard guard(lock_);
        const auto is_replaced = [&](const Handled& old) {
            return handled.range.covers(old.range);
        };
        count_ -= std::ranges::remove_if(in_use(), is_replaced).size();
        if (handled.handler == nullptr) return true;
        if (count_ == list_.size()) return false;
        list_[count_++] = handled;
        return true;
    }

    fault_handler* find(VirtAddr address) {
        const vms::SpinGuard guard(lock_);
        for (const Handled& handled : std::views::reverse(in_use())) {
            if (handled.range.contains(address)) return handled.handler;
        }
        return nullptr;
    }

private:
    std::span<Handled> in_use() { return {list_.data(), count_}; }

    vms::SpinLock lock_{{platform::WaitKind::nothing, 0}};
    std::array<Handled, 64> list_{};
    u64 count_ = 0;
};

constinit Handlers handlers;

bool is_permitted(VirtAddr address, Access access) {
    return vms::page_entry(address).entry.permits(access);
}

// Another core may take the page away again, but not this often.
std::optional<Result<>> handle_fault(VirtAddr address, Access access) {
    constexpr unsigned most_attempts = 16;
    fault_handler* handler = handlers.find(address);
    if (handler == nullptr) return std::nullopt;
    for (unsigned attempt = 0; !is_permitted(address, access); attempt++) {
        if (attempt == most_attempts) {
            crash(reinterpret_cast<const void*>(handler),
                  "this fault handler keeps returning 0, but the entry for {value} still does not "
                  "permit the access",
                  address);
        }
        const auto [status, error_number] =
            enter(Probe::app_fault, address, handler, pointer_to(address), access == Access::write);
        if (status < 0) return fail(error_number == ENOMEM ? Error::enomem : Error::sigsegv);
        handler = handlers.find(address);
        if (handler == nullptr) break;
    }
    return Result<>();
}

// In memcpy, or after a wild jump, the latest instruction that is known has to do.
const void* culprit(const machine::Exception& exception) {
    const auto* instruction = reinterpret_cast<const char*>(exception.instruction.value);
    const bool is_own = +application_code <= instruction && instruction < +application_code_end;
    return is_own ? instruction : this_visit().instruction;
}

void serve_own_fault(const machine::Exception& exception, const void* instruction) {
    const Crossing crossing(Crossing::Into::kernel);
    const bool is_write = exception.access == Access::write;
    probe(Probe::app_access, exception.address, exception.access, {}, place_at(instruction));
    const Result<> served = space().page_fault(exception.address, exception.access);
    if (!served) {
        const char* message = "it has used {value}, for which no frame is left";
        if (served.error() == Error::edeadlk) {
            message = "the fault at {value} would wait for a lock that this core holds";
        } else if (served.error() == Error::sigbus) {
            message = "SIGBUS on {value}, which is past the end of its file, or cannot be read";
        } else if (served.error() == Error::einval) {
            message = "the fault at {value} needs a frame, and app_evict has given no page's index";
        } else if (served.error() == Error::sigsegv) {
            message = is_write ? "SIGSEGV on writing to {value}" : "SIGSEGV on reading {value}";
        }
        crash(instruction, message, exception.address);
    }
    this_visit().instruction = instruction;
    note_access(pointer_to(exception.address), sizeof(u64), exception.access);
}

}  // namespace

void install_fault_handlers(vms::AddressSpace& space) {
    std::construct_at(&handlers);
    space.hooks.fault = handle_fault;
}

}  // namespace agent::application

bool machine::serve_application(const Exception& exception) {
    using namespace agent::application;
    if (!this_visit().is_inside) return false;
    const void* instruction = culprit(exception);
    switch (exception.kind) {
        case Exception::Kind::page_fault:
            serve_own_fault(exception, instruction);
            return true;
        case Exception::Kind::bad_jump:
            crash(instruction, "it has jumped to {value}, where there is no code",
                  exception.instruction);
        case Exception::Kind::bad_address:
            crash(instruction, "SIGSEGV on an address that no page table can map");
        case Exception::Kind::division:
            crash(instruction, "it has divided by zero, or the quotient does not fit");
        case Exception::Kind::other:
            break;
    }
    crash(instruction, "it has run into a trap, as a function does that ends without `return`");
}

extern "C" int handle_faults(void* start, size_t size, fault_handler* handler) {
    using namespace agent::application;
    const Crossing crossing = leave(CALLER);
    const VirtAddr first = address_of(start);
    const bool is_range = size != 0 && size <= ~first.value;
    if (is_range && handlers.add({Range::of(first, size), handler})) return 0;
    errno = is_range ? ENOMEM : EINVAL;
    return -1;
}
