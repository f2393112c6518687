// Going from the kernel into the application and back, and what each core knows while it is there.
#pragma once

#include <array>

#include "agent/application.h"
#include "agent/core.h"
#include "agent/subsystem.h"
#include "apps/pagewalk.h"

#undef probe  // the application's macro would hide the kernel's function

namespace agent::application {

// Laid out as std::source_location's own record. With a line of 0, `file` is the address of an
// instruction, which the server looks up in the application's debug information.
struct Place {
    const void* file = nullptr;
    const char* function = "";
    unsigned line = 0;
    unsigned column = 0;
};

struct Visit {
    bool is_inside = false;  // the application's code runs, and not a call that it has made
    bool is_choosing_victim = false;
    int error_number = 0;
    const void* instruction = nullptr;  // near the one that it is running
    u64 branches = 0;                   // since its latest probe
    Place place;
};

inline constinit std::array<Visit, max_cores + 1> visits;

inline Visit& this_visit() { return visits[machine::current_cpu()]; }

inline std::source_location place_at(const void* file, unsigned line = 0) {
    Place& place = this_visit().place;
    place = {.file = file, .line = line};
    return std::bit_cast<std::source_location>(&place);
}

inline VirtAddr address_of(const void* pointer) { return VirtAddr(Word(pointer).bits); }
inline void* pointer_to(VirtAddr address) { return reinterpret_cast<void*>(address.value); }

// The instruction that called the function in which this stands.
#define CALLER (static_cast<const char*>(__builtin_return_address(0)) - 1)

// For as long as it lives, the core is on this side.
class Crossing {
public:
    enum class Into : u8 { kernel, application };

    explicit Crossing(Into side)
        : was_inside_(std::exchange(this_visit().is_inside, side == Into::application)) {}
    ~Crossing() { this_visit().is_inside = was_inside_; }
    Crossing(const Crossing&) = delete;
    Crossing& operator=(const Crossing&) = delete;

private:
    bool was_inside_;
};

// Announces one of the application's functions, and calls it with a clear errno. A fault handler
// interrupts other code, whose errno must survive, so the function's own is handed back.
template <typename Returned, typename... Parameters>
auto enter(Probe step, Word about, Returned (*function)(Parameters...),
           std::type_identity_t<Parameters>... arguments) {
    struct Outcome {
        std::conditional_t<std::is_void_v<Returned>, bool, Returned> value{};
        int error_number = 0;
    } outcome;
    probe(step, about, {}, {}, place_at(reinterpret_cast<const void*>(function)));
    const int interrupted = std::exchange(this_visit().error_number, 0);
    const Crossing crossing(Crossing::Into::application);
    if constexpr (std::is_void_v<Returned>) {
        function(arguments...);
    } else {
        outcome.value = function(arguments...);
    }
    outcome.error_number = std::exchange(this_visit().error_number, interrupted);
    return outcome;
}

// Announces a call that the application makes at `caller`. The result must live until it returns.
[[nodiscard]] Crossing leave(const void* caller);

// An errno that the server has no name for counts as `otherwise`.
Error error_from(int error_number, Error otherwise);

// Ends the machine. In `message`, {value} stands for the value, and {text} for the string there.
[[noreturn]] void crash(const void* instruction, const char* message, Word value = {});

// A load or store that the application makes through a pointer.
void note_access(const void* address, u64 size, Access access);

void install_in_systems(apps::Systems& systems);
bool is_a_heap();
void install_interception(vms::AddressSpace& space);
void install_fault_handlers(vms::AddressSpace& space);

}  // namespace agent::application
