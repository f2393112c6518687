// Linux's only process. It reads plans from the second serial port, and answers with reports.
#include <string_view>

#include "bench/benchmarks.h"
#include "bench/linux/calls.h"
#include "bench/system.h"

extern "C" u64 start_thread(void (*main)(u64), u64 argument, void* stack_top);

namespace bench {
namespace {

constexpr unsigned most_cores = 64;

struct alignas(16) Stack {
    std::array<u8, 16 * kib> bytes;
};

constinit std::array<Stack, most_cores> stacks{};
constinit std::atomic<u32> plans_begun = 0;
constinit std::atomic<u32> threads_at_work = 0;

// When the first process ends, Linux panics and QEMU stops. The message is then the last line.
void require(bool holds, std::string_view failure) {
    if (holds) return;
    call_linux(Syscall::write, 1, pointer(failure.data()), failure.size());
    call_linux(Syscall::exit_group, 1);
}

void stay_on(u64 core) {
    const u64 cpus = u64{1} << core;
    require(call_linux(Syscall::sched_setaffinity, 0, sizeof(cpus), pointer(&cpus)) == 0,
            "pagewalk: this kernel has not started every CPU\n");
}

void follow_plans(u64 core) {
    stay_on(core);
    for (;;) {
        const u32 begun = plans_begun;
        if (--threads_at_work == 0) system::wake_all(threads_at_work);
        system::wait_while(plans_begun, begun);
        run(core);
    }
}

void await_threads() {
    while (const u32 working = threads_at_work) system::wait_while(threads_at_work, working);
}

u64 open_raw_line() {
    constexpr u64 read_write = 2;
    constexpr u64 set_attributes = 0x5402;
    struct Termios {
        u32 input = 0, output = 0, control = 0x18b2, local = 0;  // 115200 baud, 8 bits, no modem
        std::array<u8, 20> characters{0, 0, 0, 0, 0, 0, 0, 1};   // a read waits for one byte
    } const raw;
    const u64 line = call_linux(Syscall::open, pointer("/dev/ttyS1"), read_write);
    require(call_linux(Syscall::ioctl, line, set_attributes, pointer(&raw)) == 0,
            "pagewalk: this kernel has no driver for a second serial port\n");
    return line;
}

template <typename Message>
void transfer(Syscall direction, u64 line, Message& message) {
    for (u64 done = 0; done < sizeof(message);) {
        const u64 more =
            call_linux(direction, line, pointer(&message) + done, sizeof(message) - done);
        require(more != 0 && !is_error(more), "pagewalk: the serial line has failed\n");
        done += more;
    }
}

}  // namespace

extern "C" [[noreturn]] void serve_plans() {
    require(call_linux(Syscall::mount, pointer("proc"), pointer("/proc"), pointer("proc")) == 0,
            "pagewalk: this kernel has no /proc\n");
    const u64 line = open_raw_line();
    stay_on(0);
    for (u32 threads = 0;;) {
        Report done = report();
        transfer(Syscall::write, line, done);
        Plan plan{};
        transfer(Syscall::read, line, plan);
        require(plan.cores <= most_cores, "pagewalk: the plan has too many cores\n");
        while (threads + 1 < plan.cores) {
            threads_at_work++;
            threads++;
            require(!is_error(start_thread(follow_plans, threads, &stacks[threads - 1] + 1)),
                    "pagewalk: a thread could not be started\n");
        }
        await_threads();

        prepare(plan);
        if (plan.cores == 0) continue;
        threads_at_work = threads;
        plans_begun++;
        system::wake_all(plans_begun);
        run(0);
        await_threads();
    }
}

}  // namespace bench
