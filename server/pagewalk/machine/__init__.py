"""Machines: a guest with its names, calls and past, and the many that a server keeps."""
