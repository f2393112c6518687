// The least that a PVH kernel can do: write one byte to the serial port, and halt.
    .section .note.Xen, "a", @note
    .balign 4
    .long 4, 8, 18
    .asciz "Xen"
    .quad _start

    .text
    .code32
    .globl _start
_start:
    mov $0x3f8, %dx
    out %al, %dx
1:  hlt
    jmp 1b
