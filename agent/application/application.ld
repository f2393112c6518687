/* Comes before kernel.ld when an application is linked in. The application lies between the
   stacks and the mailbox, so its addresses are the same in every build, and its journals replay. */

PHDRS {
    application PT_LOAD;
}

SECTIONS {
    . = 0xffffffff80588000;
    .application.text : AT(0x588000) {
        application_code = .;
        *application.o(.text .text.*)
        application_code_end = .;
    } :application
    .application.probes : { KEEP(*application.o(.probes)) } :application
    .application.rodata : {
        *application.o(.rodata .rodata.*)
        . = ALIGN(8);
        application_constructors = .;
        KEEP(*application.o(SORT_BY_INIT_PRIORITY(.init_array.*) .init_array))
        application_constructors_end = .;
    } :application

    /* On a page without code, or QEMU would translate that code again after each store. */
    .application.data : ALIGN(0x1000) {
        application_data = .;
        *application.o(.data .data.*)
        application_data_end = .;
    } :application
    .application.bss (NOLOAD) : {
        application_zeros = .;
        *application.o(.bss .bss.* COMMON)
        application_zeros_end = .;
        application_first_data = .;
        . += application_data_end - application_data;
    } :application
    application_end = .;
}

ASSERT(application_end <= 0xffffffff80600000, "its code and variables take more than 480 KiB")
