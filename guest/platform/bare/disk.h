#pragma once

namespace bare {

// Once, on the first CPU.
void start_disk_if_present();

}  // namespace bare
