/* In place of answer.h: firmware that only parses, and prints for each sentence the stack that it took. */
#include "model.h"

static void print(const char *text);
extern char stack_top[];

static void print_intents(void) {}

__attribute__((noinline)) static void parse(const char *text, size_t size) {
    model_command commands[4];
    model_slot slots[16];
    model_parse(text, size, commands, 4, slots, 16);
}

static void print_answer(const char *text, size_t size) {
    enum { PAINT = 0xA5, STACK = 64 * 1024 };
    volatile char *bottom = (char *)((uintptr_t)stack_top - STACK), *in_use;
    __asm__("mov %0, sp" : "=r"(in_use));
    for (volatile char *place = bottom; place < in_use; place++) *place = PAINT;
    parse(text, size);
    uint32_t used = STACK;
    while (bottom[STACK - used] == PAINT) used--;
    char digits[7];
    digits[5] = '\n';
    digits[6] = 0;
    for (int place = 4; place >= 0; place--, used /= 10) digits[place] = (char)('0' + used % 10);
    print(digits);
}
