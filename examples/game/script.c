#include "script.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char letters[] = "WASDJR";

key_set script_next(script *steps) {
    return script_is_over(steps) ? 0 : steps->keys[steps->position++];
}

bool script_is_over(const script *steps) {
    return steps->position >= steps->length;
}

bool script_append(script *steps, key_set keys) {
    if (steps->length == SCRIPT_MAX_STEPS) {
        return false;
    }
    steps->keys[steps->length++] = (unsigned char)keys;
    return true;
}

/* Returns what is wrong with the line, or NULL. */
static const char *read_line(script *steps, char *line) {
    line[strcspn(line, "#")] = '\0';
    if (line[strspn(line, " \t\r\n")] == '\0') {
        return NULL;
    }
    char *rest;
    const long count = strtol(line, &rest, 10);
    if (count < 1) {
        return "a line starts with a positive number of steps";
    }
    key_set keys = 0;
    for (; *rest; ++rest) {
        const char *letter = strchr(letters, toupper((unsigned char)*rest));
        if (letter) {
            keys |= 1U << (letter - letters);
        } else if (!strchr("- \t\r\n", *rest)) {
            return "the keys are W, A, S, D, J and R, or - for none";
        }
    }
    for (long step = 0; step < count; ++step) {
        if (!script_append(steps, keys)) {
            return "a script lasts an hour at most";
        }
    }
    return NULL;
}

bool script_read(script *steps, const char *path) {
    FILE *file = fopen(path, "r");
    if (!file) {
        perror(path);
        return false;
    }
    char line[1024];
    const char *problem = NULL;
    int number = 0;
    while (!problem && fgets(line, sizeof line, file)) {
        const bool has_byte_order_mark = ++number == 1 && strncmp(line, "\xEF\xBB\xBF", 3) == 0;
        const bool is_whole = strchr(line, '\n') || feof(file);
        problem = is_whole ? read_line(steps, line + 3 * has_byte_order_mark) : "the line is too long, or is not text";
    }
    if (!problem && ferror(file)) {
        problem = "the file cannot be read";
    }
    fclose(file);
    if (problem) {
        fprintf(stderr, "%s:%d: %s\n", path, number, problem);
    }
    return !problem;
}

static void write_line(FILE *file, int count, key_set keys) {
    fprintf(file, "%d %s", count, keys ? "" : "-");
    for (int bit = 0; letters[bit]; ++bit) {
        if (keys & (1U << bit)) {
            fputc(letters[bit], file);
        }
    }
    fputc('\n', file);
}

bool script_write(const script *steps, const char *path) {
    FILE *file = fopen(path, "w");
    for (int start = 0, end = 1; file && end <= steps->length; ++end) {
        if (end == steps->length || steps->keys[end] != steps->keys[start]) {
            write_line(file, end - start, steps->keys[start]);
            start = end;
        }
    }
    if (!file || fclose(file) != 0) {
        perror(path);
        return false;
    }
    return true;
}
