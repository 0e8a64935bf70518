/* Answers sentences that come as lines of hexadecimal: a confidence in millionths, then any intent. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model.h"

int main(void) {
    static char line[20000];
    while (fgets(line, sizeof line, stdin)) {
        size_t size = strlen(line) / 2;
        char *text = malloc(size); /* of exactly this size, so that a memory checker sees any read past it */
        float *scores = malloc(MODEL_INTENT_COUNT * sizeof *scores), confidence;
        for (size_t i = 0; i < 2 * size; i++) {
            int digit = line[i] <= '9' ? line[i] - '0' : line[i] - 'a' + 10;
            text[i / 2] = (char)(i % 2 ? text[i / 2] | digit : digit << 4);
        }
        const char *name = model_name(model_classify(text, size, &confidence, scores));
        printf("%d %s\n", (int)(confidence * 1e6f), name ? name : "");
        free(text);
        free(scores);
    }
    return 0;
}
