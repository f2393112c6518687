# yaml-language-server: $schema=scenario.schema.json
version: 1
title: mmap and munmap by hand
description: >-
  The application runs in ring 0, so it can call the kernel's own functions. These lines do what
  mmap, a page fault and munmap do, one decision at a time.
machine: {cores: 2}
view: {name: kernel, detail: phase}
steps:
  - do: a = reserve_range(8K)
    say: Take two pages of addresses. They are no longer free, and not yet mapped.
  - do: v = new_vma(a, 8K, PROT_READ|PROT_WRITE)
    say: Describe the mapping. The node is in no tree, so no fault would find it.
  - do: insert(v)
    expect: ENOLCK
    say: The tree may only be changed under its lock. The call is refused, and changes nothing.
  - do: l = vma_lock(a)
  - do: write_lock(l)
    say: The lock stays held after this call. A fault on another core would now wait.
  - do: insert(v)
  - do: unlock(l)
    say: That was mmap.
  - do: f = frames_alloc(0)
    say: Now do the fault's work in advance. Take a frame, which comes as its address in the linear map.
  - do: p = virt_to_phys(f)
  - do: set_pte(a, p | PTE_PRESENT | PTE_WRITABLE)
  - core: 1
    do: store(a, 7)
    say: No fault is needed. The entry leads to the frame.
  - do: load(f)
    expect: 7
    say: The linear map reaches the same frame by another address.
  - do: write_lock(l)
    say: And now munmap.
  - do: find_intersecting_vma(a)
    expect: v
  - do: set_pte(a, 0)
    say: Clear the entry. Core 1 may still have it cached.
  - do: flush_tlb_all()
  - do: frames_free(f, 0)
    say: Only after the flush is it safe to free the frame.
  - do: erase(v)
  - do: free_range(a, 8K)
  - do: unlock(l)
  - core: 1
    do: load(a)
    expect: SIGSEGV
