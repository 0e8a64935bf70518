/* Prints all that a library says of a sentence, as `answers.py` reads it. The program defines `print`. */
#include "model.h"

static void print(const char *text);

static void print_number(int32_t number) {
    char digits[13];
    char *first = digits + sizeof digits;
    uint32_t rest = number < 0 ? -(uint32_t)number : (uint32_t)number;
    *--first = 0;
    *--first = ' ';
    do *--first = (char)('0' + rest % 10); while (rest /= 10);
    if (number < 0) *--first = '-';
    print(first);
}

static void print_scored(int32_t intent, float confidence) {
    print_number(intent);
    print_number((int32_t)(confidence * 1e6f));
}

static void print_intents(void) {
    for (int32_t intent = 0; model_name(intent); intent++) {
        print(model_name(intent));
        print("\t");
    }
    print("\n");
}

static void print_answer(const char *text, size_t size) {
    float scores[MODEL_INTENT_COUNT], confidence;
    int32_t intent = model_classify(text, size, &confidence, scores);
    print_scored(intent, confidence);
    print("\n");
}
