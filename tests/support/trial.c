#include "trial.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_CHOICES = 4,
    MAX_RESOURCES = 256,
    FIXED_VARIATIONS = 3, /* the usual, the least and the most */
    CROWD_INTERVAL = 8    /* one in this many of the further variations has the pile, which costs more than the case */
};

typedef struct resource {
    void (*release)(void *);
    void *pointer;
} resource;

static struct {
    const test_case *test;
    const trial_plan *plan;
    unsigned variation;
    unsigned choices[MAX_CHOICES], option_counts[MAX_CHOICES], choice_count;
    uint64_t random_state;
    bool has_varied, is_crowded, has_failed, was_refused;
    char parameters[512];
    resource resources[MAX_RESOURCES];
    size_t resource_count;
    jmp_buf exit;
} trial;

test_subject subject(void) {
    return trial.plan->subject;
}

bool trial_is_crowded(void) {
    return trial.is_crowded;
}

PRINTF_LIKE(1, 2) static void describe(const char *format, ...) {
    const size_t used = strlen(trial.parameters);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(trial.parameters + used, sizeof trial.parameters - used, format, arguments);
    va_end(arguments);
}

/* A linear congruential generator, so that a seed means the same scene with every C library. */
static uint32_t random_bits(void) {
    trial.random_state = trial.random_state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(trial.random_state >> 40);
}

static void seed_random(void) {
    trial.random_state = trial.plan->seed;
    for (const char *letter = trial.test->name; *letter; letter++) {
        const uint64_t mixed = random_bits();
        trial.random_state ^= mixed * ((unsigned char)*letter + 256u * trial.variation);
    }
}

float random_between(float least, float most) {
    return least + (most - least) * ((float)random_bits() / (float)(1 << 24));
}

phy_vec3 random_direction(void) {
    const float height = random_between(-1, 1);
    const float heading = random_between(0, 2 * PHY_PI);
    const float radius = sqrtf(1 - height * height);
    return phy_vec3_make(radius * cosf(heading), height, radius * sinf(heading));
}

float vary(const char *name, float usual, float least, float most) {
    const float fixed[FIXED_VARIATIONS] = {usual, least, most};
    const float seeded = least > 0 ? expf(random_between(logf(least), logf(most))) : random_between(least, most);
    const float value = trial.variation < FIXED_VARIATIONS ? fixed[trial.variation] : seeded;
    trial.has_varied = true;
    describe(", %s %g", name, (double)value);
    return value;
}

bool vary_flag(const char *name) {
    const bool value = trial.variation < FIXED_VARIATIONS ? trial.variation > 0 : random_between(0, 1) < 0.5f;
    trial.has_varied = true;
    if (value) {
        describe(", %s", name);
    }
    return value;
}

phy_vec3 vary_direction(const char *name, phy_vec3 usual) {
    const phy_vec3 value = trial.variation == 0 ? phy_vec3_normalize(usual) : random_direction();
    trial.has_varied = true;
    describe(", %s (%.3f %.3f %.3f)", name, (double)value.x, (double)value.y, (double)value.z);
    return value;
}

unsigned choose(const char *const *options, size_t count) {
    if (trial.choice_count == MAX_CHOICES) {
        trial_fail(__FILE__, __LINE__, "a case may make %d choices", MAX_CHOICES);
    }
    trial.option_counts[trial.choice_count] = (unsigned)count;
    const unsigned choice = trial.choices[trial.choice_count++];
    describe(", %s", options[choice]);
    return choice;
}

/* Counts through the combinations as an odometer does. After the last, all the choices are 0 again. */
static bool advance_choices(void) {
    for (unsigned i = trial.choice_count; i-- > 0;) {
        if (++trial.choices[i] < trial.option_counts[i]) {
            return true;
        }
        trial.choices[i] = 0;
    }
    return false;
}

void *release_later(void (*release)(void *), void *pointer) {
    if (trial.resource_count == MAX_RESOURCES) {
        release(pointer);
        trial_fail(__FILE__, __LINE__, "a trial may hold %d resources", MAX_RESOURCES);
    }
    trial.resources[trial.resource_count++] = (resource){release, pointer};
    return pointer;
}

PRINTF_LIKE(2, 0) static void print_line(const char *prefix, const char *format, va_list arguments) {
    fprintf(stderr, "  %s", prefix);
    vfprintf(stderr, format, arguments);
    fprintf(stderr, " [%s]\n", trial.parameters);
}

void trial_note(const char *format, ...) {
    if (trial.plan->is_verbose) {
        va_list arguments;
        va_start(arguments, format);
        print_line("", format, arguments);
        va_end(arguments);
    }
}

void trial_miss(const char *format, ...) {
    trial.has_failed = true;
    if (!trial.plan->is_quiet) {
        va_list arguments;
        va_start(arguments, format);
        print_line("miss: ", format, arguments);
        va_end(arguments);
    }
}

void trial_fail(const char *file, int line, const char *format, ...) {
    trial.has_failed = true;
    if (!trial.plan->is_quiet) {
        const char *slash = strrchr(file, '/');
        char place[128];
        snprintf(place, sizeof place, "%s:%d: ", slash ? slash + 1 : file, line);
        va_list arguments;
        va_start(arguments, format);
        print_line(place, format, arguments);
        va_end(arguments);
    }
    longjmp(trial.exit, 1);
}

void trial_end_refused(void) {
    trial.was_refused = true;
    longjmp(trial.exit, 1);
}

static void run_trial(bool is_crowded) {
    trial.choice_count = 0;
    trial.is_crowded = is_crowded;
    trial.has_failed = trial.was_refused = false;
    snprintf(trial.parameters, sizeof trial.parameters, "--only %u%s", trial.variation, is_crowded ? ", pile" : "");
    seed_random();
    phy_clear_error();
    if (setjmp(trial.exit) == 0) {
        trial.test->run();
    }
    while (trial.resource_count > 0) {
        const resource last = trial.resources[--trial.resource_count];
        last.release(last.pointer);
    }
}

static void run_variation(unsigned variation, trial_tally *tally) {
    const bool is_further = variation >= DEFAULT_VARIATIONS;
    bool is_crowded = is_further ? trial.plan->may_crowd && variation % CROWD_INTERVAL == 0
                                 : trial.test->crowded && variation == DEFAULT_VARIATIONS - 1;
    trial.variation = variation;
    do {
        run_trial(is_crowded);
        tally->failed += trial.has_failed;
        tally->refused += !trial.has_failed && trial.was_refused;
        tally->passed += !trial.has_failed && !trial.was_refused;
        is_crowded = is_crowded && (is_further || trial.was_refused); /* by default, one choice pays for the pile */
    } while (advance_choices());
}

trial_tally run_trials(const test_case *test, const trial_plan *plan) {
    trial_tally tally = {0, 0, 0};
    trial.test = test;
    trial.plan = plan;
    trial.has_varied = false;
    run_variation(plan->only < 0 ? 0 : (unsigned)plan->only, &tally);
    const unsigned count = plan->variations ? plan->variations : test->variations;
    for (unsigned variation = 1; variation < count && trial.has_varied && plan->only < 0; variation++) {
        run_variation(variation, &tally);
    }
    return tally;
}
