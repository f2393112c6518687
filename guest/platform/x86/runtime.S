// The few library functions that the compiler calls on its own.

    .text
    .globl memset, memcpy, memmove, strlen, __cxa_pure_virtual

// Under emulation, a plain loop of wide stores is several times faster than `rep stos`.
memset:
    movzbl %sil, %eax
    movabs $0x0101010101010101, %rcx
    imul %rcx, %rax
    mov %rdi, %rsi
1:  cmp $256, %rdx
    jb 2f
    .set offset, 0
    .rept 32
    mov %rax, offset(%rdi)
    .set offset, offset + 8
    .endr
    add $256, %rdi
    sub $256, %rdx
    jmp 1b
2:  mov %rdx, %rcx
    rep stosb
    mov %rsi, %rax
    ret

memmove:
    cmp %rdi, %rsi
    jae memcpy
    mov %rdi, %rax
    mov %rdx, %rcx
    lea -1(%rdi, %rdx), %rdi
    lea -1(%rsi, %rdx), %rsi
    std
    rep movsb
    cld
    ret

memcpy:
    mov %rdi, %rax
1:  cmp $128, %rdx
    jb 2f
    .set offset, 0
    .rept 16
    mov offset(%rsi), %rcx
    mov %rcx, offset(%rdi)
    .set offset, offset + 8
    .endr
    add $128, %rsi
    add $128, %rdi
    sub $128, %rdx
    jmp 1b
2:  mov %rdx, %rcx
    rep movsb
    ret

strlen:
    mov $-1, %rax
1:  inc %rax
    cmpb $0, (%rdi, %rax)
    jne 1b
    ret

__cxa_pure_virtual:
    ud2
