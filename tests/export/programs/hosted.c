/* Answers sentences that come as lines of hexadecimal. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "answer.h"

static void print(const char *text) { fputs(text, stdout); }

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
        free(text);
    }
    return 0;
}
