/* Answers the sentences of sentences.h with no C library: as Cortex-M firmware that prints by semihosting, or as a
   Linux program for ARM, x86 or RISC-V that makes its own system calls. */
#ifdef FOOTPRINT
#include "footprint.h"
#else
#include "answer.h"
#endif
#include "sentences.h"

#if defined(__riscv)
enum { WRITE = 64, EXIT = 93 };
#define CALL "ecall"
#define NUMBER "a7"
#define FIRST "a0"
#define SECOND "a1"
#define THIRD "a2"
#elif defined(__i386__)
enum { WRITE = 4, EXIT = 1 };
#define CALL "int $0x80"
#define NUMBER "eax"
#define FIRST "ebx"
#define SECOND "ecx"
#define THIRD "edx"
#elif __ARM_ARCH_PROFILE == 'M'
enum { WRITE = 4, EXIT = 0x18, NORMAL_EXIT = 0x20026 };
#else
enum { WRITE = 4, EXIT = 1 };
#define CALL "svc 0"
#define NUMBER "r7"
#define FIRST "r0"
#define SECOND "r1"
#define THIRD "r2"
#endif

#ifdef CALL
static void call(long which, long first, const char *second, long third) {
    register long number __asm__(NUMBER) = which, a __asm__(FIRST) = first;
    register long b __asm__(SECOND) = (long)second, c __asm__(THIRD) = third;
    __asm__ volatile(CALL : "+r"(a), "+r"(number) : "r"(b), "r"(c) : "memory");
}

static void print(const char *text) {
    long size = 0;
    while (text[size]) size++;
    call(WRITE, 1, text, size);
}

static void stop(void) { call(EXIT, 0, NULL, 0); }
#else
static void call(long which, long argument) {
    register long a __asm__("r0") = which, b __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(a) : "r"(b) : "memory");
}

static void print(const char *text) { call(WRITE, (long)text); }

static void stop(void) { call(EXIT, NORMAL_EXIT); }
#endif

__attribute__((noinline)) static void answer_all(void) {
    print_intents();
    const char *text = sentences;
    for (size_t index = 0; index < sizeof sizes / sizeof *sizes; text += sizes[index++]) print_answer(text, sizes[index]);
}

void _start(void) {
#if __ARM_ARCH_PROFILE == 'M' && defined(__ARM_FP)
    *(volatile uint32_t *)0xE000ED88 |= 0xF << 20; /* CPACR: turns the FPU on */
#endif
    answer_all();
    stop();
}

#if __ARM_ARCH_PROFILE == 'M'
extern char stack_top[];
__attribute__((section(".vectors"), used)) static const void *const vectors[] = {stack_top, _start};
#endif
