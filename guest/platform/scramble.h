#pragma once

#include "platform/address.h"

// SplitMix64's finaliser: bits that look random, but follow from the two numbers alone.
constexpr u64 scramble(u64 seed, u64 number) {
    u64 bits = seed * 0xd134'2543'de82'ef95 + number * 0x9e37'79b9'7f4a'7c15;
    bits = (bits ^ bits >> 30) * 0xbf58'476d'1ce4'e5b9;
    bits = (bits ^ bits >> 27) * 0x94d0'49bb'1331'11eb;
    return bits ^ bits >> 31;
}
