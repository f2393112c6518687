#include "apps/storage/directory.h"

#include "vms/refusal.h"

namespace apps {
namespace {

// docs/storage.md has this format.
struct ListOnDisk {
    struct Line {
        std::array<char, 16> name;
        u64 first_block;
        u64 blocks;
    };

    std::array<char, 8> magic{'p', 'a', 'g', 'e', 'w', 'a', 'l', 'k'};
    u64 version = 1;
    std::array<Line, Directory::most_files> lines{};
};

}  // namespace

Directory::Directory(vms::AddressSpace& space, Disk& disk) : space_(space), disk_(disk) {
    if (Disk::exists()) shown_.show(std::span<File>(files_), {first_descriptor});
}

Result<u64> Directory::open(FileName name, u64 size) {
    TRY(disk_.start(space_));
    if (!name.is_valid()) return vms::refuse(Refusal::bad_name, name.bits);
    const u64 blocks = size / page_size + (size % page_size != 0 ? 1 : 0);
    for (u64 index = 0; index < count_; index++) {
        const File& file = files_[index];
        if (file.name.get().bits != name.bits) continue;
        if (blocks > file.blocks) return vms::refuse(Refusal::cannot_grow, file.blocks * page_size);
        return first_descriptor + index;
    }

    const u64 free_blocks = disk_.totals().blocks - first_free_block_;
    if (blocks == 0) return vms::refuse(Refusal::no_such_file, 0);
    if (count_ == most_files) return vms::refuse(Refusal::too_many_files, most_files);
    if (blocks > free_blocks) return vms::refuse(Refusal::disk_full, free_blocks * page_size);
    TRY(write_list_with(name, blocks));

    probe(Probe::file_create, name.bits, blocks * page_size, first_free_block_);
    File& file = files_[count_];
    file.name = name;
    file.first_block = std::exchange(first_free_block_, first_free_block_ + blocks);
    file.blocks = blocks;
    return first_descriptor + count_++;
}

Result<File*> Directory::find(u64 descriptor) {
    if (descriptor - first_descriptor >= count_) {
        return vms::refuse(Refusal::not_a_file, descriptor);
    }
    return &files_[descriptor - first_descriptor];
}

Result<> Directory::write_list_with(FileName name, u64 blocks) {
    FrameArray<ListOnDisk> buffer;
    TRY(buffer.allocate(space_, 1));
    ListOnDisk& list = *std::construct_at(&buffer[0]);
    for (u64 index = 0; index < count_; index++) {
        const File& file = files_[index];
        list.lines[index] = {file.name.get().text(), file.first_block, file.blocks};
    }
    list.lines[count_] = {name.text(), first_free_block_, blocks};
    return disk_.transfer(Direction::write, 0, platform::physical(&list));
}

}  // namespace apps
