/* Prints the intent of each line that is typed. See ../README.md. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "home.h"

int main(void) {
    char *line = NULL;
    size_t room = 0;
    while (getline(&line, &room, stdin) > 0) { /* whole lines: a piece of a long one could pass for a command */
        line[strcspn(line, "\r\n")] = 0;
        home_prediction answer = home_predict(line);
        printf("%s %.2f\n", answer.name ? answer.name : "(none)", answer.confidence);
    }
    free(line);
    return 0;
}
