#include "command.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_VARIATIONS = 100000
};

static command parsed;

const command *current_command(void) {
    return &parsed;
}

void print_usage(void) {
    puts("Usage: physics-contract NAME_OR_PATH [FILTER] [OPTION]...\n"
         "Checks a backend against the rules and the mechanics that libphysics promises. What the backend does not\n"
         "declare must be refused. FILTER picks the cases whose full name contains it, such as mechanics/ or pulley.\n"
         "\n"
         "  --variations N  run N variations of each case's sizes, masses and angles\n"
         "  --seed N        seed the variations after the first three, which are fixed\n"
         "  --only N        run variation N alone\n"
         "  --other NAME    swap worlds to this backend, instead of a new instance of the same\n"
         "  --verbose       print every measurement, and each case's time\n"
         "  --report        print the worst of each mechanics figure as a Markdown table\n"
         "  --capabilities  print what the backend declares as a Markdown table\n"
         "  --list          print the names of the cases\n"
         "\n"
         "Exit status: 0 if all passed, 1 if a case failed, 2 for a bad command.");
}

static bool read_number(const char *option, const char *text, uint64_t least, uint64_t most, uint64_t *number) {
    char *end = NULL;
    errno = 0;
    *number = text ? strtoull(text, &end, 10) : 0;
    if (!text || end == text || *end || *text == '-' || errno || *number < least || *number > most) {
        fprintf(stderr, "%s needs a whole number from %llu to %llu\n", option, (unsigned long long)least,
                (unsigned long long)most);
        return false;
    }
    return true;
}

static bool load_backend(const char *name, test_subject *loaded) {
    *loaded = (test_subject){name ? phy_backend_load(name) : NULL, NULL};
    if (!loaded->backend) {
        fprintf(stderr, "%s\n", name ? phy_last_error().message : "a backend's name or path is missing; see --help");
    }
    return loaded->backend != NULL;
}

/* `value` is NULL at the end of the line. */
static bool read_setting(const char *option, const char *value) {
    uint64_t number = 0;
    bool is_good = false;
    if (strcmp(option, "--seed") == 0) {
        is_good = read_number(option, value, 0, UINT64_MAX, &parsed.plan.seed);
    } else if (strcmp(option, "--variations") == 0) {
        is_good = read_number(option, value, 1, MAX_VARIATIONS, &number);
        parsed.plan.variations = (unsigned)number;
    } else if (strcmp(option, "--only") == 0) {
        is_good = read_number(option, value, 0, MAX_VARIATIONS, &number);
        parsed.plan.only = (int)number;
    } else if (strcmp(option, "--other") == 0) {
        is_good = load_backend(value, &parsed.other);
    } else {
        fprintf(stderr, "there is no option %s; see --help\n", option);
    }
    return is_good;
}

static bool read_switch(const char *option) {
    static const char *const actions[] = {[ACTION_REPORT] = "--report",
                                          [ACTION_CAPABILITIES] = "--capabilities",
                                          [ACTION_LIST] = "--list",
                                          [ACTION_HELP] = "--help",
                                          [ACTION_REPLAY] = "--replay"};
    for (action what = ACTION_REPORT; what < COUNT(actions); what++) {
        if (strcmp(option, actions[what]) == 0) {
            parsed.what = what;
            return true;
        }
    }
    const bool is_verbose = strcmp(option, "--verbose") == 0;
    parsed.plan.is_verbose = parsed.plan.is_verbose || is_verbose;
    return is_verbose;
}

bool parse_command(int own_count, int argc, char **argv, test_subject given) {
    parsed = (command){.plan = {.subject = given, .seed = 1, .only = -1}, .argc = argc, .argv = argv};
    const char *backend = NULL;
    for (int i = 1 + own_count; i < argc; i++) {
        if (argv[i][0] == '-') {
            if (read_switch(argv[i])) {
                continue;
            }
            if (!read_setting(argv[i], argv[i + 1])) {
                return false;
            }
            i++;
        } else if (!given.backend && !backend) {
            backend = argv[i];
        } else if (!parsed.filter) {
            parsed.filter = argv[i];
        } else {
            fprintf(stderr, "\"%s\" is one argument too many; see --help\n", argv[i]);
            return false;
        }
    }
    const bool needs_backend = !given.backend && parsed.what != ACTION_HELP && parsed.what != ACTION_LIST;
    if (needs_backend && !load_backend(backend, &parsed.plan.subject)) {
        return false;
    }
    if (!parsed.other.backend) {
        parsed.other = parsed.plan.subject;
    }
    return true;
}
