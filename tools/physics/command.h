/* What the subcommands share: exit codes, errors and arguments. */
#ifndef PHYSICS_TOOL_COMMAND_H
#define PHYSICS_TOOL_COMMAND_H

#include <stdbool.h>
#include <stddef.h>

#if defined(__GNUC__)
#define COMMAND_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#else
#define COMMAND_PRINTF(format_index)
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

typedef enum exit_code {
    CODE_OK = 0,
    CODE_FAILED,  /* the simulation stopped, or memory ran out */
    CODE_USAGE,   /* the arguments make no sense */
    CODE_SCENE,   /* the scene cannot be read, or was refused */
    CODE_BACKEND, /* the backend cannot be loaded */
    CODE_OUTPUT,  /* a result cannot be written */
    CODE_DISPLAY  /* the viewer has no display or no OpenGL */
} exit_code;

/* Whether UTF-8 text starts with one of U+0080 to U+009F, which terminals take for escape codes. */
static inline bool command_is_high_control(const char *text) {
    return (unsigned char)text[0] == 0xC2 && (text[1] & 0xE0) == 0x80;
}

/* Makes text from a file safe for a terminal or XML, in place. A tab or a line's end becomes a space, and each byte of
 * any other control character, or of what is not UTF-8, becomes "?". */
char *command_printable(char *text);

/* Prints "physics: <message>" as a printable line on standard error, and returns `code`, which is CODE_OK for a
 * warning. */
exit_code command_fail(exit_code code, const char *format, ...) COMMAND_PRINTF(2);

enum {
    MAX_REPEATS = 32
};

/* The values of an option that may be repeated. */
typedef struct text_list {
    const char *items[MAX_REPEATS];
    size_t count;
} text_list;

/* One option, given as "--name value" or "--name=value". Exactly one of the four targets is set. */
typedef struct command_option {
    const char *name;        /* without the dashes */
    const char *placeholder; /* for the help; NULL for a flag */
    const char *help;
    bool *flag;
    const char **text;
    double *number; /* finite and not negative */
    text_list *list;
    double least, most; /* a number's range, unless `most` is 0 */
} command_option;

typedef struct command_syntax {
    const char *usage; /* after "physics " */
    const char *description;
    const command_option *options;
    size_t option_count;
    const char **operands[2]; /* receive the arguments that are no options; NULL past those that the command takes */
} command_syntax;

/* Reads a subcommand's arguments, of which argv[0] is its name. Returns false, with the code to exit with, once it has
 * printed the help or an error. */
bool command_parse(const command_syntax *syntax, int argc, char **argv, exit_code *code);

exit_code command_backends(int argc, char **argv);
exit_code command_run(int argc, char **argv);
exit_code command_compare(int argc, char **argv);
exit_code command_export(int argc, char **argv);
exit_code command_view(int argc, char **argv);

#endif
