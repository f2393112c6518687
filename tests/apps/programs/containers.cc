// C++ with its library's templates, a global that has a constructor, and what cannot be called.
#include <pagewalk.h>

#include <algorithm>
#include <memory>
#include <numeric>
#include <vector>

struct Shape {
    virtual ~Shape() = default;
    virtual long area() const = 0;
};

struct Square : Shape {
    explicit Square(long length) : side(length) {}
    long area() const override { return side * side; }
    long side;
};

static long first_side = 3;
static const Square first(first_side);  // NOLINT(bugprone-throwing-static-initialization)
static std::vector<long> kept;

template <typename T>
T twice(T value) {
    return 2 * value;
}

long areas(long side) {
    const std::unique_ptr<Shape> other = std::make_unique<Square>(side);
    return first.area() + twice(other->area());
}

long keep(int count) {
    for (int i = count; i > 0; i--) kept.push_back(i);
    std::ranges::sort(kept);
    return std::accumulate(kept.begin(), kept.end(), kept.front());
}

range whole(size_t size) { return {nullptr, size}; }
