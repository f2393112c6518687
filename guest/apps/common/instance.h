// The one object of its kind that a machine may have, so that calls need no handle for it.
// It cannot be destroyed while a call is using it.
#pragma once

#include <atomic>

#include "vms/refusal.h"

namespace apps {

template <typename T>
class Instance {
public:
    class Use {
    public:
        explicit Use(Instance& instance) : instance_(&instance) {}
        Use(Use&& other) noexcept : instance_(std::exchange(other.instance_, nullptr)) {}
        ~Use() {
            if (instance_ != nullptr) instance_->state_--;
        }

        T* operator->() const { return instance_->object_; }
        T& operator*() const { return *instance_->object_; }

    private:
        Instance* instance_;
    };

    explicit Instance(Refusal if_missing) : if_missing_(if_missing) {}
    Instance(const Instance&) = delete;
    ~Instance() {
        if (object_ != nullptr) std::destroy_at(object_);
    }

    // `start` does all that can fail. If it does, the destructor undoes the rest.
    template <typename... Arguments>
    Result<> create(FunctionRef<Result<>(T&)> start, Arguments&... arguments) {
        u32 expected = absent;
        if (!state_.compare_exchange_strong(expected, changing)) {
            return vms::refuse(Refusal::exists_already, 0);
        }
        object_ = std::construct_at(reinterpret_cast<T*>(bytes_.data()), arguments...);
        const Result<> started = start(*object_);
        if (!started) std::destroy_at(std::exchange(object_, nullptr));
        state_ = started ? unused : absent;
        return started;
    }

    // It stays if `finish` fails.
    Result<> destroy(FunctionRef<Result<>(T&)> finish) {
        u32 expected = unused;
        if (!state_.compare_exchange_strong(expected, changing)) {
            return vms::refuse(expected < unused ? if_missing_ : Refusal::still_in_use, 0);
        }
        const Result<> finished = finish(*object_);
        if (finished) std::destroy_at(std::exchange(object_, nullptr));
        state_ = finished ? absent : unused;
        return finished;
    }

    std::optional<Use> try_use() {
        for (u32 state = state_; state >= unused;) {
            if (state_.compare_exchange_weak(state, state + 1)) return Use(*this);
        }
        return std::nullopt;
    }

    Result<Use> use() {
        std::optional<Use> found = try_use();
        if (!found) return vms::refuse(if_missing_, 0);
        return std::move(*found);
    }

    // For those who look while the cores stand still. Null if there is none.
    const T* peek() const { return state_ >= unused ? object_ : nullptr; }

private:
    static constexpr u32 absent = 0;
    static constexpr u32 changing = 1;
    static constexpr u32 unused = 2;  // and each user adds one

    Refusal if_missing_;
    std::atomic<u32> state_ = absent;
    T* object_ = nullptr;
    alignas(T) std::array<std::byte, sizeof(T)> bytes_{};
};

}  // namespace apps
