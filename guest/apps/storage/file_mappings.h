// Which addresses show which blocks. A VMA only knows that it belongs to some file.
#pragma once

#include "apps/storage/directory.h"

namespace apps {

struct FileMapping {
    static constexpr Fields fields{Field::file_mapping_start, Field::file_mapping_shared};
    Tracked<VirtAddr, Field::file_mapping_start> start;
    Tracked<u64, Field::file_mapping_size> size;
    Tracked<u64, Field::file_mapping_file> file;
    Tracked<u64, Field::file_mapping_offset> offset;
    Tracked<u64, Field::file_mapping_shared> shared;

    Range range() const { return Range::of(start, size); }
};

// All but covers() need the lock of the files.
class FileMappings {
public:
    explicit FileMappings(const Directory& directory);

    bool covers(VirtAddr address);
    const FileMapping* first_in(Range range) const;
    bool has_any_of(u64 file) const;

    // Nothing if the page lies beyond the end of its file.
    std::optional<u64> block_at(const FileMapping& mapping, VirtAddr page) const;

    // Visits each page that stands for this block, whether or not it has an entry.
    void for_each_page_of(u64 block, FunctionRef<void(VirtAddr, const FileMapping&)> visit) const;

    // Whether `replaced` can be removed, and then `added` more mappings be added.
    Result<> check_room(Range replaced, u64 added) const;
    void add(Range range, u64 file, u64 offset, bool is_shared);
    void remove(Range range);

private:
    void add_locked(Range range, u64 file, u64 offset, bool is_shared);
    std::span<const FileMapping> ever_used() const { return {mappings_.data(), ever_used_}; }

    const Directory& directory_;
    vms::SpinLock changing_{{platform::WaitKind::table, 1}};
    std::array<FileMapping, 64> mappings_;
    u64 ever_used_ = 0;
    Shown shown_;
};

}  // namespace apps
