// The baseline keeps no free ranges. Whatever lies between its VMAs is free.
#pragma once

#include "vms/space/bucket.h"

namespace vms {

// The lowest gap in `area` that holds `size` aligned bytes. It passes every VMA below that gap.
// The VMA lock must be held.
Result<Range> find_hole_locked(Bucket& bucket, Range area, u64 size, u64 alignment);

}  // namespace vms
