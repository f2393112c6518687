// A call's result as the one word that the server gets.
#pragma once

#include "platform/probe.h"

namespace agent {

inline Result<u64> as_word(Result<> result) {
    TRY(result);
    return 0;
}

template <typename T>
Result<u64> as_word(Result<T> result) {
    return Word(TRY(result)).bits;
}

// An optional argument that is left out arrives as -1.
template <typename T>
std::optional<T> unless_left_out(u64 argument) {
    return argument == ~u64{0} ? std::nullopt : std::optional(T(argument));
}

}  // namespace agent
