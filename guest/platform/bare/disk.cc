// A driver for QEMU's virtio-blk. One batch of requests is under way at a time, and its core halts
// until the device interrupts. No probe is passed meanwhile, so the disk's speed alters no trace.
#include "platform/bare/disk.h"

#include "platform/bare/virtio.h"
#include "platform/disk.h"
#include "platform/x86/description.h"
#include "platform/x86/devices.h"
#include "vms/spin_lock.h"

namespace {

using virtio::Descriptor;
using virtio::Register;

// The first of microvm's transports.
constexpr PhysAddr disk_registers{0xfeb0'0000};
constexpr u32 disk_irq = 5;

constexpr u64 descriptors_per_request = 3;
constexpr u64 most_requests = 64;
constexpr u64 sectors_per_block = page_size / virtio::sector_size;

static_assert(most_requests * descriptors_per_request <= virtio::queue_size);

struct alignas(page_size) Queue {
    std::array<Descriptor, virtio::queue_size> descriptors;
    alignas(64) virtio::Available available;
    alignas(64) virtio::Used used;
    std::array<virtio::Request, most_requests> requests;
};

constinit Queue queue{};
constinit vms::SpinLock queue_lock({platform::WaitKind::disk, 0});
constinit u64 blocks_on_disk = 0;

volatile u32& device(Register reg, u64 offset = 0) {
    return *platform::linear<volatile u32>(disk_registers + static_cast<u32>(reg) + offset);
}

void tell_address(Register reg, const void* part_of_queue) {
    const u64 address = x86::in_image(part_of_queue).value;
    device(reg) = static_cast<u32>(address);
    device(reg, sizeof(u32)) = address >> 32;
}

// A flush has no frame.
void add_request_locked(u16 index, virtio::Operation operation, u64 block,
                        std::optional<PhysAddr> frame) {
    virtio::Request& request = queue.requests[index];
    request = {{operation, 0, block * sectors_per_block}, 0xff};

    const u16 first = index * descriptors_per_request;
    const u16 data = first + 1;
    const u16 last = first + 2;
    const u16 into_memory = operation == virtio::Operation::read ? Descriptor::device_writes : 0;
    queue.descriptors[first] = {x86::in_image(&request.header), sizeof(request.header),
                                Descriptor::has_next, frame ? data : last};
    queue.descriptors[data] = {frame.value_or(PhysAddr()), page_size,
                               static_cast<u16>(Descriptor::has_next | into_memory), last};
    queue.descriptors[last] = {x86::in_image(&request.status), 1, Descriptor::device_writes, 0};

    queue.available.ring[queue.available.count % virtio::queue_size] = first;
    queue.available.count++;
}

void run_requests_locked() {
    x86::route_interrupt(disk_irq, machine::current_cpu());
    device(Register::queue_notify) = 0;
    for (;;) {
        // This lowers the line, so that an answer which comes after the test raises it anew.
        device(Register::interrupt_acknowledge) = 1;
        if (queue.used.count == queue.available.count) return;
        machine::halt_until_woken();
    }
}

}  // namespace

void bare::start_disk_if_present() {
    if (machine::boot_option("has_disk") == 0) return;
    const u32 kind = device(Register::device_id);
    verify(kind == virtio::block_device, "the first virtio device is no disk, but of kind", kind);

    constexpr u32 found = virtio::acknowledged | virtio::has_driver;
    constexpr u64 features = virtio::feature_flush | virtio::feature_version_1;
    device(Register::status) = 0;
    device(Register::status) = found;
    for (const u32 half : {0, 1}) {
        device(Register::driver_features_select) = half;
        device(Register::driver_features) = static_cast<u32>(features >> 32 * half);
    }
    device(Register::status) = found | virtio::features_ok;

    device(Register::queue_select) = 0;
    device(Register::queue_size) = virtio::queue_size;
    tell_address(Register::descriptors, &queue.descriptors);
    tell_address(Register::available, &queue.available);
    tell_address(Register::used, &queue.used);
    device(Register::queue_ready) = 1;
    device(Register::status) = found | virtio::features_ok | virtio::driver_ok;

    const u64 sectors = u64{device(Register::capacity_high)} << 32 | device(Register::capacity_low);
    blocks_on_disk = sectors / sectors_per_block;
}

namespace platform::disk {

u64 block_count() { return blocks_on_disk; }

void transfer(Direction direction, std::span<Transfer> transfers) {
    const auto operation =
        direction == Direction::read ? virtio::Operation::read : virtio::Operation::write;
    const vms::SpinGuard guard(queue_lock);
    while (!transfers.empty()) {
        const std::span batch = transfers.first(std::min(transfers.size(), most_requests));
        for (u64 i = 0; i < batch.size(); i++) {
            add_request_locked(i, operation, batch[i].block, batch[i].frame);
        }
        run_requests_locked();
        for (u64 i = 0; i < batch.size(); i++) {
            batch[i].has_failed = queue.requests[i].status != virtio::Request::ok;
        }
        transfers = transfers.subspan(batch.size());
    }
}

bool flush() {
    const vms::SpinGuard guard(queue_lock);
    add_request_locked(0, virtio::Operation::flush, 0, std::nullopt);
    run_requests_locked();
    return queue.requests[0].status == virtio::Request::ok;
}

}  // namespace platform::disk
