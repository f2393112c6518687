// A file's name as one word, so that it can be a call's argument: up to 12 digits in base 40, of
// which the lowest is the first character.
#pragma once

#include <array>
#include <string_view>

#include "platform/address.h"

namespace apps {

struct FileName {
    static constexpr std::string_view digits{"\0abcdefghijklmnopqrstuvwxyz0123456789._-", 40};
    static constexpr u64 longest = 12;

    u64 bits = 0;

    // Ends in zero bytes.
    std::array<char, 16> text() const {
        std::array<char, 16> characters{};
        u64 rest = bits;
        for (u64 at = 0; rest != 0; at++, rest /= digits.size()) {
            characters[at] = digits[rest % digits.size()];
        }
        return characters;
    }

    bool is_valid() const {
        u64 length = 0;
        for (u64 rest = bits; rest != 0; rest /= digits.size(), length++) {
            if (rest % digits.size() == 0) return false;
        }
        return 1 <= length && length <= longest;
    }
};

}  // namespace apps
