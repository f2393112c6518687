// Where exceptions and interrupts enter, and the few instructions that are allowed to fault.

    .text
    .cfi_sections .debug_frame

// One 16-byte stub for each exception. All leave the same frame: see ExceptionFrame.
    .balign 16
    .globl exception_stubs
exception_stubs:
    .set vector, 0
    .rept 32
    .balign 16
    .if ((0x60227d00 >> vector) & 1) == 0   // the CPU pushes no error code for this one
    push $0
    .endif
    push $vector
    jmp exception_entry
    .set vector, vector + 1
    .endr

// The handler runs on the interrupted stack, so it may wait like any other code.
exception_entry:
    .cfi_startproc
    .cfi_signal_frame
    .cfi_def_cfa %rsp, 16
    .cfi_offset %rip, 0
    .cfi_offset %rsp, 24
    clac
    .irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
    push %\register
    .cfi_adjust_cfa_offset 8
    .endr
    mov %rsp, %rdi
    call handle_exception
    .irp register, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax
    pop %\register
    .cfi_adjust_cfa_offset -8
    .endr
    add $16, %rsp
    iretq
    .cfi_endproc

// An interrupt only ends a halt. The code after the halt looks for the reason and acknowledges.
    .globl interrupt_entry
interrupt_entry:
    iretq

// Each returns an AccessResult. A refused fault puts its error in %rdx and resumes at the end.
//
// No page here is a user page, so stac and clac forbid nothing. But QEMU keeps a separate TLB for
// what runs between them, where the kernel's own traffic cannot evict a stale entry.
    .globl accesses_start, access_load, access_store, access_touch, access_add, access_copy
    .globl accesses_end
accesses_start:
    .cfi_startproc
access_load:
    xor %edx, %edx
    stac
    mov (%rdi), %rax
    jmp accesses_end
access_store:
    xor %edx, %edx
    stac
    mov %rsi, (%rdi)
    jmp accesses_end
access_add:
    xor %edx, %edx
    stac
    lock add %rsi, (%rdi)
    jmp accesses_end
access_copy:                                // to, from, and a count of words that is not 0
    mov %rdx, %rcx
    xor %edx, %edx
    stac
1:  mov (%rsi), %rax
    mov %rax, (%rdi)
    add $8, %rsi
    add $8, %rdi
    dec %rcx
    jnz 1b
    jmp accesses_end
access_touch:
    xor %edx, %edx
    stac
    lock orb $0, (%rdi)
accesses_end:
    clac
    ret
    .cfi_endproc
