/* The kernel has 8 MiB of RAM, however large the image is, so that a rebuild moves no frame.
   From 1 MiB: the image. From 3.5 MiB: the stacks, and then the user's application.
   From 6 MiB: the agent's mailbox.
   On the bare platform they are the first 8 MiB; OSv decides where they lie in its machine. */

KERNEL_BASE = 0xffffffff80000000;

PHDRS {
    image PT_LOAD;
    note PT_NOTE;
}

SECTIONS {
    . = KERNEL_BASE + 0x100000;
    .page_tables : AT(0x100000) { *(.page_tables) } :image  /* first, so they never move either */
    .text : { *(.text .text.*) } :image
    .note.Xen : { KEEP(*(.note.Xen)) } :image :note
    .rodata : { *(.rodata .rodata.*) } :image
    .init_array : { KEEP(*(.init_array .init_array.*)) } :image
    .data : { *(.data .data.*) } :image
    .bss : { *(.bss .bss.*) } :image
    image_end = .;
    /DISCARD/ : { *(.eh_frame .comment .note.GNU-stack) }
}

cpu_stacks = KERNEL_BASE + 0x380000;
pvh_entry_physical = DEFINED(pvh_entry) ? pvh_entry - KERNEL_BASE : 0;

ASSERT(image_end <= cpu_stacks, "the kernel image has outgrown its region")
ASSERT(SIZEOF(.init_array) == 0, "nothing runs global constructors: use constinit")
