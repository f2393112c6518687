// What a C library would do to start the process and its threads.

    .text
    .globl _start, start_thread
_start:
    call serve_plans

// start_thread(main, argument, stack_top). A system call keeps every register but %rcx and %r11.
start_thread:
    mov %rdi, %r9
    mov %rsi, %r8
    mov %rdx, %rsi
    mov $0x50f00, %edi                      // share the memory, files and signals, as threads do
    mov $56, %eax                           // clone
    syscall
    test %rax, %rax
    jz 1f
    ret
1:  mov %r8, %rdi
    call *%r9
    ud2
