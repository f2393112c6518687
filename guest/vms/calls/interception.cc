#include "vms/calls/fast_path.h"
#include "vms/calls/posix.h"

namespace vms {

Calls original_calls() {
    Calls calls{mmap,    munmap, mprotect, madvise,       mremap,
                mincore, malloc, free,     aligned_alloc, malloc_usable_size};
    if (is_optimised) {
        calls.mmap = fast::mmap;
        calls.munmap = fast::munmap;
    }
    return calls;
}

}  // namespace vms
