// Random numbers of a given shape, with no floating point: the server has cut the distribution
// into pieces so narrow that each is as good as uniform.
#pragma once

#include <span>

#include "platform/scramble.h"

namespace apps {

class Distribution {
public:
    // Values count in 256ths, so that small ones are rounded only once they are drawn.
    static constexpr u64 one = 256;

    // The pieces ascend by `up_to`: the chance, out of 2^64, of this piece or an earlier one.
    struct Piece {
        u64 up_to;
        u64 low;
        u64 width;
    };

    Distribution() = default;
    explicit Distribution(std::span<const Piece> pieces) : pieces_(pieces) {}

    // The value that 64 random bits stand for.
    u64 draw(u64 bits) const {
        const auto found = std::ranges::lower_bound(pieces_, bits, {}, &Piece::up_to);
        if (found == pieces_.end()) return 0;
        const u64 within = found->width == 0 ? 0 : scramble(bits, 0) % found->width;
        return (found->low + within + one / 2) / one;
    }

private:
    std::span<const Piece> pieces_;
};

}  // namespace apps
