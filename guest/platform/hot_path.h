// Under emulation, a return costs as much as 30 instructions, and so does a jump to another page
// of code. These keep the common calls in one piece. The kernel for stepping ignores them.
#pragma once

#if defined(OPTIMISED_KERNEL) || defined(WITHOUT_PROBES)
constexpr bool is_optimised = true;
#define HOT_ENTRY [[gnu::noinline, gnu::aligned(4096)]]
#define HOT_PATH [[gnu::always_inline]]
#define RARE_PATH [[gnu::noinline, gnu::cold]]
#else
constexpr bool is_optimised = false;
#define HOT_ENTRY
#define HOT_PATH
#define RARE_PATH
#endif
