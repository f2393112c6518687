"""The systems above the kernel API: files, vmcache and its B+tree, exmap and snapshots."""
