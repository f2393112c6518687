// The files. Each is a run of blocks of a fixed size, and none is ever removed.
// Block 0 lists them, for whoever reads the disk's image.
#pragma once

#include "apps/storage/disk.h"
#include "apps/storage/file_name.h"

namespace apps {

enum class FileUser : u64 { page_cache, vmcache, exmap };

struct File {
    static constexpr Fields fields{Field::file_name, Field::file_user};
    Tracked<FileName, Field::file_name> name;
    Tracked<u64, Field::file_first_block> first_block;
    Tracked<u64, Field::file_blocks> blocks;
    Tracked<FileUser, Field::file_user> user;

    bool has_block(u64 block) const { return block - first_block < blocks; }
};

// Its owner locks it.
class Directory {
public:
    static constexpr u64 first_descriptor = 3;  // after the standard streams
    static constexpr u64 most_files = 32;

    Directory(vms::AddressSpace& space, Disk& disk);

    // Creates the file unless it exists. With a size of 0 it must.
    Result<u64> open(FileName name, u64 size);

    Result<File*> find(u64 descriptor);
    const File& operator[](u64 descriptor) const { return files_[descriptor - first_descriptor]; }

private:
    Result<> write_list_with(FileName name, u64 blocks);

    vms::AddressSpace& space_;
    Disk& disk_;
    std::array<File, most_files> files_;
    u64 count_ = 0;
    u64 first_free_block_ = 1;
    Shown shown_;
};

}  // namespace apps
