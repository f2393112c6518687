// Makes one of the console's calls for the application, and fails as C does.
#pragma once

#include "agent/application/crossing.h"
#include "agent/free_run.h"
#include "agent/subsystem.h"

namespace agent::application {

template <typename T>
PART_OF_CALLER inline T value_or(const Result<u64>& result, T failure) {
    if (result) return (T)*result;  // NOLINT(*-casting): to a pointer or a narrower integer
    const bool is_signal = result.error() == Error::sigsegv || result.error() == Error::sigbus;
    errno = is_signal ? EFAULT : static_cast<int>(result.error());
    return failure;
}

template <typename T>
PART_OF_CALLER inline u64 as_argument(T value) {
    if constexpr (std::is_pointer_v<T>) {
        return Word(value).bits;
    } else {
        return static_cast<u64>(value);
    }
}

// The recorder asks which call a core is in, to tell a touch from a store.
template <typename... Arguments>
PART_OF_CALLER inline Result<u64> call(const void* caller, Function function,
                                       Arguments... arguments) {
    const Crossing crossing = leave(caller);
    if (free_run.is_running(Workload::app)) workloads().scores()[platform::current_core()].calls++;
    const Function outer = std::exchange(this_core().call.function, function);
    const Result<u64> result =
        execute(space(), calls_below_application(), {function, {as_argument(arguments)...}});
    this_core().call.function = outer;
    return result;
}

PART_OF_CALLER inline int status(const Result<u64>& result) { return value_or(result, -1); }
PART_OF_CALLER inline u64 word(const Result<u64>& result) { return value_or<u64>(result, 0); }
PART_OF_CALLER inline void* pointer(const Result<u64>& result) {
    return value_or<void*>(result, nullptr);
}
PART_OF_CALLER inline void* mapping(const Result<u64>& result) {
    return value_or(result, MAP_FAILED);
}

}  // namespace agent::application
