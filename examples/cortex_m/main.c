/* Firmware for Arm's MPS2 AN386 board: answers each line that comes on UART 0. See ../README.md. */
#include <stdint.h>

#include "home.h"

static volatile struct {
    uint32_t data, state, control, interrupts, divider;
} *const uart = (void *)0x40004000;
enum { SENDING = 1, RECEIVED = 2, SEND_AND_RECEIVE = 3 };

static void send(const char *text) {
    for (; *text; text++) {
        while (uart->state & SENDING) {}
        uart->data = (uint8_t)*text;
    }
}

void reset(void) {
    char line[HOME_MAX_BYTES];
    uart->divider = 217; /* 115200 baud at 25 MHz */
    uart->control = SEND_AND_RECEIVE;
    for (size_t size = 0;;) {
        while (!(uart->state & RECEIVED)) {}
        char byte = (char)uart->data;
        if (byte == '\n' || byte == '\r') {
            const char *name = home_name(home_classify(line, size, NULL, NULL));
            send(name ? name : "(none)");
            send("\r\n");
            size = 0;
        } else if (size < sizeof line) {
            line[size++] = byte;
        }
    }
}

extern char stack_top[];
__attribute__((section(".vectors"), used)) static const void *const vectors[] = {stack_top, reset};
