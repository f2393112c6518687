#include "apps/storage/file_mappings.h"

#include "vms/refusal.h"

namespace apps {
namespace {

void set_mapping(FileMapping& mapping, Range range, u64 file, u64 offset, bool is_shared) {
    mapping.start = range.start;
    mapping.size = range.size();
    mapping.file = file;
    mapping.offset = offset;
    mapping.shared = is_shared ? 1 : 0;
}

}  // namespace

FileMappings::FileMappings(const Directory& directory) : directory_(directory) {
    if (Disk::exists()) shown_.show(std::span<FileMapping>(mappings_));
}

bool FileMappings::covers(VirtAddr address) {
    const vms::SpinGuard guard(changing_);
    return first_in(Range::of(address, 1)) != nullptr;
}

const FileMapping* FileMappings::first_in(Range range) const {
    for (const FileMapping& mapping : ever_used()) {
        if (mapping.range().overlaps(range)) return &mapping;
    }
    return nullptr;
}

bool FileMappings::has_any_of(u64 file) const {
    return std::ranges::any_of(ever_used(), [&](auto& mapping) { return mapping.file == file; });
}

std::optional<u64> FileMappings::block_at(const FileMapping& mapping, VirtAddr page) const {
    const File& file = directory_[mapping.file];
    const u64 index = mapping.offset / page_size + (page - mapping.start) / page_size;
    return index < file.blocks ? std::optional(file.first_block + index) : std::nullopt;
}

void FileMappings::for_each_page_of(u64 block,
                                    FunctionRef<void(VirtAddr, const FileMapping&)> visit) const {
    for (const FileMapping& mapping : ever_used()) {
        if (mapping.size == 0 || !directory_[mapping.file].has_block(block)) continue;
        const u64 in_file = (block - directory_[mapping.file].first_block) * page_size;
        const u64 in_mapping = in_file - mapping.offset;
        if (in_mapping < mapping.size) visit(mapping.start.get() + in_mapping, mapping);
    }
}

Result<> FileMappings::check_room(Range replaced, u64 added) const {
    u64 needed = added;
    for (const FileMapping& mapping : ever_used()) {
        const Range range = mapping.range();
        if (range.empty() || replaced.covers(range)) continue;
        needed += range.start < replaced.start && replaced.end < range.end ? 2 : 1;
    }
    if (needed > mappings_.size()) return vms::refuse(Refusal::too_many_mappings, mappings_.size());
    return {};
}

void FileMappings::add(Range range, u64 file, u64 offset, bool is_shared) {
    const vms::SpinGuard guard(changing_);
    add_locked(range, file, offset, is_shared);
}

void FileMappings::add_locked(Range range, u64 file, u64 offset, bool is_shared) {
    u64 index = 0;
    while (mappings_[index].size != 0) index++;
    set_mapping(mappings_[index], range, file, offset, is_shared);
    ever_used_ = std::max(ever_used_, index + 1);
}

void FileMappings::remove(Range range) {
    const vms::SpinGuard guard(changing_);
    for (FileMapping& mapping : mappings_) {
        const Range whole = mapping.range();
        if (!whole.overlaps(range)) continue;
        const u64 file = mapping.file;
        const u64 offset = mapping.offset;
        const bool is_shared = mapping.shared != 0;
        set_mapping(mapping, {}, 0, 0, false);
        for (const Range rest : {Range{whole.start, range.start}, Range{range.end, whole.end}}) {
            if (!rest.empty())
                add_locked(rest, file, offset + (rest.start - whole.start), is_shared);
        }
    }
}

}  // namespace apps
