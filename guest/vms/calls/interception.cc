#include "vms/calls/posix.h"

namespace vms {

Calls original_calls() { return {mmap, munmap, mprotect, madvise, mremap, mincore, malloc, free}; }

}  // namespace vms
