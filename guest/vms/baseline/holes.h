// The baseline keeps no free ranges. Whatever lies between its VMAs is free.
#pragma once

#include "vms/space/bucket.h"

namespace vms {

// The lower end of the gap that `fit` chooses. It passes one VMA for each gap that it looks at.
// The VMA lock must be held: for writing, or else together with the free-range lock.
Result<Range> find_hole_locked(Bucket& bucket, Fit fit, const Wanted& wanted);

}  // namespace vms
