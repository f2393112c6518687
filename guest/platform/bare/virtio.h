// What the virtio 1.1 standard lays down for a memory-mapped block device.
//
// A request is a chain of descriptors. The driver names its first one in the `available` ring, and
// the device names it in the `used` ring once it is done.
#pragma once

#include <array>
#include <atomic>

#include "platform/address.h"

namespace virtio {

enum class Register : u32 {
    device_id = 0x08,
    driver_features = 0x20,
    driver_features_select = 0x24,
    queue_select = 0x30,
    queue_size = 0x38,
    queue_ready = 0x44,
    queue_notify = 0x50,
    interrupt_acknowledge = 0x64,
    status = 0x70,
    descriptors = 0x80,
    available = 0x90,
    used = 0xa0,
    capacity_low = 0x100,  // in sectors
    capacity_high = 0x104,
};

inline constexpr u32 block_device = 2;
inline constexpr u64 sector_size = 512;

// Bits of the status, in the order in which a driver sets them.
inline constexpr u32 acknowledged = 1;
inline constexpr u32 has_driver = 2;
inline constexpr u32 features_ok = 8;
inline constexpr u32 driver_ok = 4;

inline constexpr u64 feature_flush = u64{1} << 9;
inline constexpr u64 feature_version_1 = u64{1} << 32;

inline constexpr u16 queue_size = 256;

struct Descriptor {
    static constexpr u16 has_next = 1;
    static constexpr u16 device_writes = 2;

    PhysAddr address;
    u32 length;
    u16 flags;
    u16 next;
};

struct Available {
    u16 flags;
    std::atomic<u16> count;  // since boot
    std::array<u16, queue_size> ring;
};

struct Used {
    struct Element {
        u32 first_descriptor;
        u32 length;
    };

    u16 flags;
    std::atomic<u16> count;
    std::array<Element, queue_size> ring;
};

enum class Operation : u32 { read = 0, write = 1, flush = 4 };

struct Request {
    static constexpr u8 ok = 0;

    struct Header {
        Operation operation;
        u32 reserved;
        u64 sector;
    } header;
    u8 status;
};

}  // namespace virtio
