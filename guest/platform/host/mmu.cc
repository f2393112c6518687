// A software MMU with a TLB for each core, so that a missing shootdown shows here as on hardware.
#include <array>
#include <atomic>
#include <mutex>
#include <unordered_map>

#include "platform/host/host.h"
#include "vms/paging/entry.h"

namespace {

// The mutex makes an access one instruction: an interrupt comes before it or after it.
struct Cpu {
    std::recursive_mutex uninterrupted;
    std::unordered_map<u64, vms::Entry> tlb;
};

std::array<Cpu, max_cores> cpus;
platform::Handlers* handlers = nullptr;

Cpu& this_cpu() { return cpus[platform::current_core()]; }

// Gives the entry of a 4 KiB page, also for one that is part of a huge page. It permits writes only
// if every level does.
vms::Entry walk(VirtAddr address, Access access) {
    const platform::Layout& layout = platform::layout();
    vms::Entry entry = vms::Entry::for_table(
        layout.own_roots ? *layout.own_roots + platform::current_core() * page_size
                         : layout.page_table_root);
    u64 withheld = 0;
    for (vms::Level level = vms::root_level;; level--) {
        vms::EntrySlot& slot = vms::table_at(entry.frame())[vms::entry_index(address, level)];
        const auto found = slot.try_update([&](vms::Entry& marked) {
            const bool dirties = marked.is_page(level) && access == Access::write;
            marked.bits |= dirties ? vms::Entry::set_by_mmu : linux_abi::pte_accessed;
            return marked.permits(access);
        });
        if (!found) return {};
        withheld |= ~found->bits & linux_abi::pte_writable;
        entry = {found->bits & ~withheld};
        if (entry.is_page(level)) {
            return entry.small_part(address.value % vms::entry_span(level) / page_size);
        }
    }
}

u8* translate(VirtAddr address, Access access) {
    const u64 page = address.rounded_down(page_size).value;
    auto& tlb = this_cpu().tlb;
    if (!tlb[page].permits(access)) tlb[page] = walk(address, access);
    if (!tlb[page].permits(access)) return nullptr;
    return platform::linear<u8>(tlb[page].frame() + address.value % page_size);
}

// Translates every byte before it uses any, and starts again after each fault.
template <u64 size, typename UseByte>
Result<> access_bytes(VirtAddr address, Access access, UseByte use) {
    if (!vms::is_canonical(address) || !vms::is_canonical(address + size - 1)) {
        return fail(Error::sigsegv);
    }
    for (;;) {
        std::unique_lock lock(this_cpu().uninterrupted);
        std::array<u8*, size> bytes{};
        u64 count = 0;
        while (count < size && (bytes[count] = translate(address + count, access)) != nullptr) {
            count++;
        }
        if (count == size) {
            for (u64 i = 0; i < size; i++) use(std::atomic_ref<u8>(*bytes[i]), 8 * i);
            return {};
        }
        lock.unlock();
        TRY(handlers->page_fault(address + count, access));
    }
}

// Word by word, with one translation for each page.
template <typename UseWord>
Result<> access_words(VirtAddr address, u64 count, Access access, UseWord use) {
    for (u64 done = 0; done < count;) {
        const VirtAddr at = address + done * sizeof(u64);
        if (!vms::is_canonical(at)) return fail(Error::sigsegv);
        std::unique_lock lock(this_cpu().uninterrupted);
        if (auto* word = reinterpret_cast<u64*>(translate(at, access))) {
            const u64 in_page = (page_size - at.value % page_size) / sizeof(u64);
            for (const u64 end = std::min(count, done + in_page); done < end; done++) {
                use(std::atomic_ref<u64>(*word++), done);
            }
            continue;
        }
        lock.unlock();
        TRY(handlers->page_fault(at, access));
    }
    return {};
}

}  // namespace

void host::reset_mmu() {
    for (Cpu& cpu : cpus) cpu.tlb.clear();
}

namespace platform {

void install(Handlers& subsystem) { handlers = &subsystem; }

// The sender's thread runs the handler in the target's place, between two of its accesses.
void interrupt(CoreId core) {
    const std::scoped_lock lock(cpus[core].uninterrupted);
    const host::OnCore as_target(core);
    handlers->interrupted(all_cores());
}

NoInterrupts::NoInterrupts() : were_enabled_(true) { this_cpu().uninterrupted.lock(); }
NoInterrupts::~NoInterrupts() { this_cpu().uninterrupted.unlock(); }

void flush_page(VirtAddr page) {
    const NoInterrupts guard;
    this_cpu().tlb.erase(page.value);
}

void flush_tlb() {
    const NoInterrupts guard;
    this_cpu().tlb.clear();
}

// The bytes are relaxed atomics, so that they lend the subsystem no ordering that it lacks itself.
Result<u64> load(VirtAddr address) {
    u64 value = 0;
    TRY(access_bytes<8>(address, Access::read, [&](std::atomic_ref<u8> byte, u64 shift) {
        value |= u64{byte.load(std::memory_order_relaxed)} << shift;
    }));
    return value;
}

Result<> store(VirtAddr address, u64 value) {
    return access_bytes<8>(address, Access::write, [&](std::atomic_ref<u8> byte, u64 shift) {
        byte.store(value >> shift, std::memory_order_relaxed);
    });
}

Result<> touch(VirtAddr address) {
    return access_bytes<1>(address, Access::write, [](std::atomic_ref<u8> byte, u64) {
        byte.fetch_or(0, std::memory_order_relaxed);
    });
}

Result<> add(VirtAddr address, u64 amount) {
    return access_words(address, 1, Access::write, [&](std::atomic_ref<u64> word, u64) {
        word.fetch_add(amount, std::memory_order_relaxed);
    });
}

Result<> copy_in(VirtAddr from, std::span<u64> to) {
    return access_words(from, to.size(), Access::read, [&](std::atomic_ref<u64> word, u64 index) {
        to[index] = word.load(std::memory_order_relaxed);
    });
}

Result<> copy_out(VirtAddr to, std::span<const u64> from) {
    return access_words(to, from.size(), Access::write, [&](std::atomic_ref<u64> word, u64 index) {
        word.store(from[index], std::memory_order_relaxed);
    });
}

}  // namespace platform
