/* Enough for a 200 KB model with slots. The library has no variables, so RAM holds only the stack. */
MEMORY {
    FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 256K
    RAM (rw) : ORIGIN = 0x20000000, LENGTH = 32K
}
ENTRY(reset)
SECTIONS {
    .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } > FLASH
    .data : { *(.data*) *(.bss*) } > RAM
    /DISCARD/ : { *(.ARM.exidx*) }
}
ASSERT(SIZEOF(.data) == 0, "variables need start-up code, which this firmware lacks")
stack_top = ORIGIN(RAM) + LENGTH(RAM);
