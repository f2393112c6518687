// A bad request gets an Error. A mistake in the kernel itself panics instead.
#pragma once

#include <expected>
#include <utility>

#include "wire/linux_abi.h"

template <typename T = void>
using Result = std::expected<T, Error>;

inline std::unexpected<Error> fail(Error error) { return std::unexpected(error); }

// Gives the value of a Result, or returns its error from the enclosing function.
#define TRY(...)                        \
    ({                                  \
        auto tried = (__VA_ARGS__);     \
        if (!tried) [[unlikely]]        \
            return fail(tried.error()); \
        *std::move(tried);              \
    })
