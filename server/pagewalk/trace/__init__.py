"""Recorded steps: their store on disk, their JSON form, and the file that `--trace` writes."""
