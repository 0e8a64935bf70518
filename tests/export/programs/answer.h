/* Prints all that a library says of a sentence, as `answers.py` reads it. The program defines `print`. */
#include "model.h"

static void print(const char *text);

/* In hexadecimal, which needs no division. */
static void print_number(int64_t number) {
    char digits[20];
    char *first = digits + sizeof digits;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    *--first = 0;
    *--first = ' ';
    do *--first = "0123456789abcdef"[rest & 15]; while (rest >>= 4);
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

static void print_text(const char *text, size_t size) {
    for (size_t index = 0; index < size; index++) print_number((uint8_t)text[index]);
}

static void print_string(const char *text) {
    for (; *text; text++) print_text(text, 1);
}

static void print_ranking(const char *text, size_t size, const uint8_t *among) {
    int32_t intents[2];
    float confidences[2];
    int32_t count = model_rank(text, size, among, 2, intents, confidences);
    print("rank ");
    for (int32_t place = 0; place < count; place++) print_scored(intents[place], confidences[place]);
}

static void print_commands(const char *text, const model_command *commands, int32_t count, const model_slot *slots) {
    for (const model_command *command = commands; command < commands + count; command++) {
        print("command ");
        print_scored(command->intent, command->confidence);
        print_number(command->start);
        print_number(command->end);
        for (int32_t index = 0; index < command->slot_count; index++) {
            const model_slot *slot = slots + command->first_slot + index;
            print("slot ");
            print_string(model_slot_name(slot->name));
            print_number(slot->start);
            print_number(slot->end);
            print(slot->type == MODEL_NUMBER ? "number " : "text ");
            if (slot->type == MODEL_NUMBER) print_number(slot->value);
            if (slot->type == MODEL_LISTED) print_string(model_value_name((int32_t)slot->value));
            if (slot->type == MODEL_TEXT) print_text(text + slot->start, (size_t)(slot->end - slot->start));
        }
    }
}

static void print_answer(const char *text, size_t size) {
    float scores[MODEL_INTENT_COUNT], confidence;
    int32_t intent = model_classify(text, size, &confidence, scores);
    print_scored(intent, confidence);

    uint8_t every_other[MODEL_INTENT_COUNT];
    for (int32_t index = 0; index < MODEL_INTENT_COUNT; index++) every_other[index] = index % 2;
    print_ranking(text, size, NULL);
    print_ranking(text, size, every_other);

    model_command commands[MODEL_MAX_COMMANDS];
    model_slot slots[MODEL_MAX_SLOTS];
    print_commands(text, commands, model_parse(text, size, commands, MODEL_MAX_COMMANDS, slots, MODEL_MAX_SLOTS), slots);
    print("\n");
}
