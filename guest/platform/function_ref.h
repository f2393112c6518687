#pragma once

template <typename Signature>
class FunctionRef;

// Calls a lambda that someone else owns. It allocates nothing, and must not outlive the lambda.
template <typename Return, typename... Args>
class FunctionRef<Return(Args...)> {
public:
    template <typename Callable>
    FunctionRef(const Callable& callable)
        : callable_(&callable), invoke_([](const void* erased, Args... args) -> Return {
              return (*static_cast<const Callable*>(erased))(args...);
          }) {}

    Return operator()(Args... args) const { return invoke_(callable_, args...); }

private:
    const void* callable_;
    Return (*invoke_)(const void*, Args...);
};
