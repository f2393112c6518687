// How the systems above the kernel API are watched. Each keeps its state in records of tracked
// words, and lists here where those lie. The agent and gdb then need no code of their own for it.
#pragma once

#include <atomic>

#include "vms/frames/early_allocator.h"
#include "vms/rw_lock.h"
#include "vms/spin_lock.h"

namespace apps {

// A record's words are these fields of one entity, in the order of agent/wire/entities.toml.
struct Fields {
    Field first;
    Field last;
    u16 word_size = sizeof(u64);

    u64 count() const { return static_cast<u64>(last) - static_cast<u64>(first) + 1; }
    Field operator[](u64 index) const {
        return static_cast<Field>(static_cast<u64>(first) + index);
    }
};

struct Keys {
    u64 first = 0;
    u64 step = 1;
};

// Places for `count` records, `stride` bytes apart.
struct Exhibit {
    Fields fields{};
    Keys keys;
    const u8* first = nullptr;
    u64 count = 0;
    u64 stride = 0;
    std::atomic<u64>* occupied = nullptr;  // a bit for each place, unless all have a record

    using WordVisitor = FunctionRef<void(Field field, const void* location, u64 key, u64 value)>;

    bool has_record(u64 place) const {
        return occupied == nullptr || (occupied[place / 64] >> place % 64 & 1) != 0;
    }
    std::optional<u64> place_of(const void* location) const;

    // These two leave out the words that have their field's default.
    void for_each_word(WordVisitor visit) const;
    void for_each_word_at(u64 place, WordVisitor visit) const;
};

enum class SystemLock : u8 { files, allocator, region, transactions };

struct Exhibits {
    std::array<Exhibit, 32> list;
    std::array<const vms::RwLock*, 4> locks{};
    vms::SpinLock changing{{platform::WaitKind::table, 0}};

    // The cores must stand still, or move one at a time.
    std::optional<u64> key_of(const void* location) const;
};

extern Exhibits exhibits;

// Keeps records listed for as long as it lives. Writes before that are not reported.
class Shown {
public:
    Shown() = default;
    Shown(const Shown&) = delete;
    ~Shown();

    template <typename Record>
    void show(std::span<Record> records, Keys keys = {}) {
        show({Record::fields, keys, reinterpret_cast<const u8*>(records.data()), records.size(),
              sizeof(Record)});
    }

    template <typename Record>
    void show_one(Record& record) {
        show(std::span(&record, 1));
    }

    void show(const Exhibit& exhibit);

protected:
    Exhibit* exhibit_ = nullptr;
};

// Records that come and go among other bytes, as an allocator's headers do. Each lies at a multiple
// of its alignment, and has its address as its key.
class ShownPlaces : Shown {
public:
    // `bits` gives the memory that notes where they are. Without it, nothing is shown.
    void show(Fields fields, Range within, u64 alignment, vms::Arena* bits);

    bool is_shown() const { return is_watchable && exhibit_ != nullptr; }
    void note_arrival(const void* record);
    void note_departure(const void* record);
};

template <typename Record, u64 alignment = 16>
class Scattered : public ShownPlaces {
public:
    Scattered(Range within, vms::Arena* bits) { show(Record::fields, within, alignment, bits); }

    Record& create_at(VirtAddr address) {
        Record& record = *std::construct_at(reinterpret_cast<Record*>(address.value));
        if (is_shown()) note_arrival(&record);
        return record;
    }

    void remove(Record& record) {
        if (is_shown()) note_departure(&record);
    }
};

class ShownLock : public vms::RwLock {
public:
    explicit ShownLock(SystemLock which)
        : RwLock(vms::lock_keys::first_of_applications + static_cast<u64>(which)),
          listed_(exhibits.locks[static_cast<u64>(which)]) {
        listed_ = this;
    }
    ~ShownLock() { listed_ = nullptr; }

private:
    const vms::RwLock*& listed_;
};

}  // namespace apps
