/* Prints the intent of each line that is typed. See ../README.md. */
#include <stdio.h>

#include "home.h"

int main(void) {
    char line[1024];
    while (fgets(line, sizeof line, stdin)) {
        home_prediction answer = home_predict(line);
        printf("%s %.2f\n", answer.name ? answer.name : "(none)", answer.confidence);
    }
    return 0;
}
