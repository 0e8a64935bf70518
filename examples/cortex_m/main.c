/* Firmware for Arm's MPS2 AN386 board: answers each line that comes on UART 0. See ../README.md. */
#include <stdint.h>

#include "home.h"

static volatile struct {
    uint32_t data, state, control, interrupts, divider;
} *const uart = (void *)0x40004000;
enum { SENDING = 1, RECEIVED = 2, SEND_AND_RECEIVE = 3 };

static void send_byte(char byte) {
    while (uart->state & SENDING) {}
    uart->data = (uint8_t)byte;
}

static void send(const char *text) {
    while (*text) send_byte(*text++);
}

/* Sends a line such as "dim_lights room=hall level=forty percent; lock_door". */
static void answer(const char *line, size_t size) {
    home_command commands[4];
    home_slot slots[16];
    int32_t count = home_parse(line, size, commands, 4, slots, 16);
    if (count <= 0) send("(none)");
    for (int32_t index = 0; index < count; index++) {
        if (index > 0) send("; ");
        send(home_name(commands[index].intent));
        const home_slot *slot = slots + commands[index].first_slot;
        for (int32_t left = commands[index].slot_count; left > 0; left--, slot++) {
            send(" ");
            send(home_slot_name(slot->name));
            send("=");
            for (int32_t place = slot->start; place < slot->end; place++) send_byte(line[place]);
        }
    }
    send("\r\n");
}

void reset(void) {
    char line[HOME_MAX_BYTES];
    uart->divider = 217; /* 115200 baud at 25 MHz */
    uart->control = SEND_AND_RECEIVE;
    for (size_t size = 0;;) {
        while (!(uart->state & RECEIVED)) {}
        char byte = (char)uart->data;
        if (byte == '\n' || byte == '\r') {
            answer(line, size);
            size = 0;
        } else if (size < sizeof line) {
            line[size++] = byte;
        }
    }
}

extern char stack_top[];
__attribute__((section(".vectors"), used)) static const void *const vectors[] = {stack_top, reset};
