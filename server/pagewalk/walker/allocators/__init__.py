"""The heap allocators that `machine.heap` puts in the place of the pools.

Each module's `free_memory` mirrors that allocator's `for_each_free`. It follows the allocator's own
lists and headers, and raises DamageError where they are broken.
"""
