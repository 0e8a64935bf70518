/* Answers sentences that come as lines of hexadecimal. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "answer.h"

static void print(const char *text) { fputs(text, stdout); }

/* With arrays that may be too short, `parse` gives -1 or the whole answer, and writes nothing past their ends. */
static void check_short_arrays(const char *text, size_t size, int32_t command_room, int32_t slot_room) {
    model_command all_commands[MODEL_MAX_COMMANDS], *commands = malloc(command_room * sizeof *commands);
    model_slot all_slots[MODEL_MAX_SLOTS], *slots = malloc(slot_room * sizeof *slots);
    int32_t whole = model_parse(text, size, all_commands, MODEL_MAX_COMMANDS, all_slots, MODEL_MAX_SLOTS);
    int32_t count = model_parse(text, size, commands, command_room, slots, slot_room);
    if (count != -1 && (count != whole || memcmp(commands, all_commands, count * sizeof *commands))) abort();
    free(commands);
    free(slots);
}

int main(void) {
    static char line[20000];
    print_intents();
    while (fgets(line, sizeof line, stdin)) {
        size_t size = strlen(line) / 2;
        char *text = malloc(size); /* of exactly this size, so that a memory checker sees any read past it */
        for (size_t i = 0; i < 2 * size; i++) {
            int digit = line[i] <= '9' ? line[i] - '0' : line[i] - 'a' + 10;
            text[i / 2] = (char)(i % 2 ? text[i / 2] | digit : digit << 4);
        }
        print_answer(text, size);
        check_short_arrays(text, size, size % 3, size / 3 % 4);
        free(text);
    }
    return 0;
}
