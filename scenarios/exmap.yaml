# yaml-language-server: $schema=scenario.schema.json
version: 1
title: "exmap: batches and stealing"
description: >-
  exmap maps frames of a private pool in batches, with no fault and no zeroing. Each core has a list of
  free frames, and one that runs out steals from another.
machine: {cores: 3, memory: 32M}
view: {name: kernel, detail: phase, layers: [walk]}
steps:
  - do: s = exmap_create(128K, 16)
    say: The pool's 16 frames all start in the list of core 0.
  - {do: load(s), expect: SIGSEGV, say: Nothing is paged in on demand here.}
  - {do: "exmap_alloc(s, 16K)", expect: 4}
  - {do: "store(s, 7)", say: No fault.}
  - {core: 1, do: "exmap_alloc(s + 32K, 8K)", expect: 2, say: "Core 1 has no frame. It steals more than it needs, so that it need not come back soon."}
  - {core: 2, do: "exmap_free(s, 64K)", expect: 6, say: "Six entries are cleared with one shootdown, and core 2 gets their frames."}
  - {core: 2, do: "exmap_alloc(s + 64K, 64K)", expect: 16, say: It takes every frame that the others have left.}
  - {do: "exmap_alloc(s, 4K)", expect: ENOMEM, say: The pool never grows.}
  - do: exmap_destroy()
