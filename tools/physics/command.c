/* Errors and arguments. */
#include "command.h"

#include <getopt.h>
#include <jansson.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_MESSAGE = 8192,
    MAX_OPTIONS = 32,
    FIRST_OPTION = 256 /* what getopt_long returns for options[0]: past every letter */
};

/* The bytes in the character at `text`, or 0 if it cannot be shown. Jansson is the judge of UTF-8. */
static size_t printable_length(const char *text) {
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80) {
        return bytes[0] >= ' ' && bytes[0] != 0x7F;
    }
    const size_t length = strnlen(text, bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4);
    json_t *character = json_stringn(text, length);
    const bool is_printable = character && !command_is_high_control(text) &&
                              !(bytes[0] == 0xEF && bytes[1] == 0xBF && bytes[2] >= 0xBE); /* XML has no U+FFFE, FFFF */
    json_decref(character);
    return is_printable ? length : 0;
}

char *command_printable(char *text) {
    for (char *at = text; *at;) {
        const size_t length = printable_length(at);
        if (length == 0) {
            *at = strchr("\t\r\n", *at) ? ' ' : '?';
        }
        at += length;
    }
    return text;
}

exit_code command_fail(exit_code code, const char *format, ...) {
    char message[MAX_MESSAGE];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    fprintf(stderr, "physics: %s\n", command_printable(message));
    return code;
}

static void print_help(const command_syntax *syntax) {
    printf("Usage: physics %s\n\n%s\n\nOptions:\n", syntax->usage, syntax->description);
    for (size_t i = 0; i < syntax->option_count; i++) {
        const command_option *option = &syntax->options[i];
        char form[64];
        snprintf(form, sizeof form, "--%s %s", option->name, option->placeholder ? option->placeholder : "");
        printf("  %-22s %s\n", form, option->help);
    }
    printf("  %-22s %s\n", "--help", "show this help");
}

static exit_code store(const command_option *option, const char *value) {
    if (option->flag) {
        *option->flag = true;
    } else if (option->text) {
        *option->text = value;
    } else if (option->number) {
        char *end;
        *option->number = strtod(value, &end);
        if (end == value || *end || !isfinite(*option->number) || *option->number < 0) {
            return command_fail(CODE_USAGE, "--%s takes a number of 0 or more, such as 2.5, not \"%s\"", option->name,
                                value);
        }
        if (option->most > 0 && (*option->number < option->least || *option->number > option->most)) {
            return command_fail(CODE_USAGE, "--%s takes a number from %g to %g, not %s", option->name, option->least,
                                option->most, value);
        }
    } else if (option->list->count < MAX_REPEATS) {
        option->list->items[option->list->count++] = value;
    } else {
        return command_fail(CODE_USAGE, "--%s may be given %d times at most", option->name, MAX_REPEATS);
    }
    return CODE_OK;
}

static exit_code store_operands(const command_syntax *syntax, int argc, char **argv) {
    for (size_t i = 0; i < COUNT_OF(syntax->operands) && syntax->operands[i] && optind < argc; i++) {
        *syntax->operands[i] = argv[optind++];
    }
    if (optind < argc) {
        return command_fail(CODE_USAGE, "unexpected argument \"%s\"; see physics %s --help", argv[optind], argv[0]);
    }
    return CODE_OK;
}

bool command_parse(const command_syntax *syntax, int argc, char **argv, exit_code *code) {
    struct option known[MAX_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
    for (size_t i = 0; i < syntax->option_count && i < MAX_OPTIONS; i++) {
        const command_option *option = &syntax->options[i];
        known[i + 1] =
            (struct option){option->name, option->flag ? no_argument : required_argument, NULL, FIRST_OPTION + (int)i};
    }
    *code = CODE_OK;
    for (int found; *code == CODE_OK && (found = getopt_long(argc, argv, ":h", known, NULL)) != -1;) {
        if (found == 'h') {
            print_help(syntax);
            return false;
        }
        if (found >= FIRST_OPTION) {
            *code = store(&syntax->options[found - FIRST_OPTION], optarg);
        } else if (found == ':') {
            *code = command_fail(CODE_USAGE, "%s needs a value", argv[optind - 1]);
        } else {
            const char letter[] = {'-', (char)optopt, 0};
            const char *given = optopt > 0 && optopt < FIRST_OPTION ? letter : argv[optind - 1];
            *code = command_fail(CODE_USAGE, "unknown option %s; see physics %s --help", given, argv[0]);
        }
    }
    if (*code == CODE_OK) {
        *code = store_operands(syntax, argc, argv);
    }
    return *code == CODE_OK;
}
