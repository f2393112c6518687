// How the subsystem is observed: a probe announces a step, and a tracked field reports a change.
// Their names and captions are in agent/wire. The subsystem does not know who is listening.
#pragma once

#include <array>
#include <bit>
#include <optional>
#include <source_location>
#include <type_traits>

#include "platform/address.h"
#include "platform/hot_path.h"
#include "platform/part_of_caller.h"
#include "platform/platform.h"
#include "wire/probe_ids.h"

// Any small value as the 64 bits that a record carries.
struct Word {
    u64 bits = 0;

    Word() = default;

    template <typename T>
    PART_OF_CALLER Word(T value) {
        static_assert(sizeof(T) <= sizeof(bits));
        __builtin_memcpy(&bits, static_cast<const void*>(&value), sizeof(T));
    }
};

// Whoever listens provides these.
extern bool is_listening;
void pass_probe(Probe name, Word first, Word second, Word third, std::source_location where);
void report_change(Field field, const void* location, u64 before, u64 after);
void report_lost_swap();
void report_use(Range part_of_page, Access access);
void report_contents(PhysRange bytes);
bool is_debugged_alone();  // a debugger is attached, and no other core runs at this moment

// The optimised kernel asks first whether anybody listens, so that a probe costs one branch.
// The one for benchmarks has no probes at all.
#if defined(WITHOUT_PROBES)
#define IF_LISTENING(or_counted) if constexpr (false)
#elif defined(OPTIMISED_KERNEL)
#define IF_LISTENING(or_counted) if (is_listening || (or_counted)) [[unlikely]]
#else
#define IF_LISTENING(or_counted)
#endif

#ifdef WITHOUT_PROBES
constexpr bool is_watchable = false;
#else
constexpr bool is_watchable = true;
#endif

// While this is false, a search may take a shortcut to the same result, and leave out its probes.
PART_OF_CALLER inline bool is_watched() { return is_watchable && is_listening; }

// Stands before the step that it names. The core may be held here, and others may move meanwhile.
PART_OF_CALLER inline void probe(Probe name, Word first = {}, Word second = {}, Word third = {},
                                 std::source_location where = std::source_location::current()) {
    IF_LISTENING(name == Probe::fault_begin || name == Probe::shootdown_begin) {
        pass_probe(name, first, second, third, where);
        asm volatile("nop");  // so that the call returns to this line, where gdb can then stop
    }
}

// After an access through the MMU that is no step of its own.
PART_OF_CALLER inline void note_use(Range part_of_page, Access access) {
    IF_LISTENING(false) report_use(part_of_page, access);
}

// After a device, or a copy through the linear map, has written a program's data.
PART_OF_CALLER inline void note_contents(PhysRange bytes) {
    IF_LISTENING(false) report_contents(bytes);
}

// A field that a lock guards, or that only one core writes.
template <typename T, Field field>
class Tracked {
public:
    Tracked() = default;
    Tracked(const Tracked&) = delete;

    PART_OF_CALLER T get() const { return value_; }
    PART_OF_CALLER operator T() const { return value_; }

    // A read without the lock, which may race with a write. The caller must validate it afterwards.
    [[gnu::no_sanitize_thread]] T peek() const {
        using Bits [[gnu::may_alias]] = std::conditional_t<sizeof(T) == 1, u8, u64>;
        const Bits bits = *reinterpret_cast<const volatile Bits*>(&value_);
        return std::bit_cast<T>(bits);
    }

    PART_OF_CALLER Tracked& operator=(T value) {
        const Word before = value_;
        value_ = value;
        IF_LISTENING(false) report_change(field, this, before.bits, Word(value).bits);
        return *this;
    }
    PART_OF_CALLER Tracked& operator=(const Tracked& other) {
        *this = other.get();
        return *this;
    }

private:
    T value_{};
};

// Tracked words whose fields are defined one after the other.
template <Field first_field, u64 size>
class TrackedWords {
public:
    PART_OF_CALLER u64 operator[](u64 index) const { return words_[index]; }

    PART_OF_CALLER void set(u64 index, u64 value) {
        const u64 before = words_[index];
        words_[index] = value;
        IF_LISTENING(false) report_change(field_of(index), this, before, value);
    }

    static Field field_of(u64 index) {
        return static_cast<Field>(static_cast<u64>(first_field) + index);
    }

private:
    std::array<u64, size> words_{};
};

// A word that cores share without a lock. Accesses are sequentially consistent.
template <typename T, Field field>
class TrackedAtomic {
    template <std::size_t size, typename Yes, typename No>
    using IfSize = std::conditional_t<sizeof(T) == size, Yes, No>;
    using Bits = IfSize<1, u8, IfSize<2, u16, IfSize<4, u32, u64>>>;

public:
    TrackedAtomic() = default;
    explicit TrackedAtomic(T value) : bits_(std::bit_cast<Bits>(value)) {}
    TrackedAtomic(const TrackedAtomic&) = delete;
    TrackedAtomic& operator=(const TrackedAtomic&) = delete;

    PART_OF_CALLER T load() const {
        return std::bit_cast<T>(__atomic_load_n(&bits_, __ATOMIC_SEQ_CST));
    }

    PART_OF_CALLER void store(T value) { exchange(value); }

    // For a word that has one writer at a time, and whose readers wait for nothing.
    PART_OF_CALLER void store_unordered(T value) {
        const Bits before = __atomic_load_n(&bits_, __ATOMIC_RELAXED);
        __atomic_store_n(&bits_, std::bit_cast<Bits>(value), __ATOMIC_RELAXED);
        announce(before, std::bit_cast<Bits>(value));
    }

    PART_OF_CALLER T exchange(T value) {
        const Bits after = std::bit_cast<Bits>(value);
        const Bits before = __atomic_exchange_n(&bits_, after, __ATOMIC_SEQ_CST);
        announce(before, after);
        return std::bit_cast<T>(before);
    }

    PART_OF_CALLER bool compare_and_swap(T expected, T desired) {
        const Bits before = std::bit_cast<Bits>(expected);
        const Bits after = std::bit_cast<Bits>(desired);
        if (!__sync_bool_compare_and_swap(&bits_, before, after)) [[unlikely]] {
            report_lost_swap();
            return false;
        }
        announce(before, after);
        return true;
    }

    // One compare-and-swap over this 16-bit word and the next. The pair must be 4-byte aligned.
    PART_OF_CALLER bool compare_and_swap_pair(T expected, T desired)
        requires(sizeof(T) == 2)
    {
        using Pair [[gnu::may_alias]] = u32;
        constexpr u32 in_both_halves = 0x1'0001;
        const Bits before = std::bit_cast<Bits>(expected);
        const Bits after = std::bit_cast<Bits>(desired);
        if (!__sync_bool_compare_and_swap(reinterpret_cast<Pair*>(this), before * in_both_halves,
                                          after * in_both_halves)) {
            report_lost_swap();
            return false;
        }
        announce(before, after);
        this[1].announce(before, after);
        return true;
    }

    // A compare-and-swap loop. `edit` changes a copy of the word, or returns false to give up.
    // Returns the word as it was before the edit that took effect.
    template <typename Edit>
    PART_OF_CALLER std::optional<T> try_update(Edit edit) {
        for (;;) {
            const T before = load();
            T after = before;
            if (!edit(after)) return std::nullopt;
            if (compare_and_swap(before, after)) return before;
        }
    }

    // The same, for an edit that always applies.
    template <typename Edit>
    PART_OF_CALLER T update(Edit edit) {
        for (;;) {
            const T before = load();
            T after = before;
            edit(after);
            if (compare_and_swap(before, after)) return before;
        }
    }

private:
    PART_OF_CALLER void announce(Bits before, Bits after) {
        IF_LISTENING(false) {
            // The watchpoints of QEMU 6.2 miss atomic instructions, so the write is made again.
            if (is_debugged_alone()) *static_cast<volatile Bits*>(&bits_) = after;
            report_change(field, this, before, after);
        }
    }

    Bits bits_ = 0;
};
