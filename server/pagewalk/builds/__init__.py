"""Kernels as files, and the user's own applications that are linked into them."""
