/* Cases and their trials.
 *
 * A case is a function that builds a scene and checks it. It runs once for each variation of its numbers and each
 * combination of its choices, and each of those runs is a trial. A trial that fails, or that meets something the
 * backend does not declare, ends there, and whatever it made is freed. */
#ifndef SUPPORT_TRIAL_H
#define SUPPORT_TRIAL_H

#include <physics/physics.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

/* What is being tested. */
typedef struct test_subject {
    const phy_backend *backend;
    const phy_backend_options *options; /* NULL: its defaults */
} test_subject;

typedef struct test_case {
    const char *name;
    void (*run)(void);
    unsigned variations; /* how many run by default, if the case varies anything */
    bool crowded;        /* the last of those has a pile of 200 unrelated bodies elsewhere in its world */
} test_case;

enum {
    DEFAULT_VARIATIONS = 5
};

/* clang-format off */
#define CASE(function) {#function, function, DEFAULT_VARIATIONS, false}
#define CROWDED_CASE(function) {#function, function, DEFAULT_VARIATIONS, true}
#define COSTLY_CASE(function, variations) {#function, function, variations, false}
/* clang-format on */

typedef struct trial_plan {
    test_subject subject;
    uint64_t seed;
    unsigned variations; /* 0: each case's own number */
    int only;            /* one variation to run, or -1 */
    bool may_crowd;      /* variations past the default ones have the pile now and then */
    bool is_quiet;       /* failures are counted and not printed */
    bool is_verbose;     /* every measurement is printed */
} trial_plan;

typedef struct trial_tally {
    unsigned passed, refused, failed;
} trial_tally;

trial_tally run_trials(const test_case *test, const trial_plan *plan);

/* For use inside a trial. */

test_subject subject(void);
bool trial_is_crowded(void);

/* A number of the scene. Variation 0 gives `usual`, 1 the least, 2 the most, and later ones a seeded value between:
 * evenly spread, or evenly in its logarithm if the range is positive. A failure prints it under `name`. */
float vary(const char *name, float usual, float least, float most);

/* False in variation 0, true in 1 and 2, and seeded later. */
bool vary_flag(const char *name);

/* A unit vector: `usual` in variation 0, and seeded later. */
phy_vec3 vary_direction(const char *name, phy_vec3 usual);

/* Seeded, and not printed. */
float random_between(float least, float most);
phy_vec3 random_direction(void);

/* The index of one of the options. The case runs again for each, so it must make the same choices in the same order
 * every time. */
unsigned choose(const char *const *options, size_t count);
#define CHOOSE(...) choose((const char *const[]){__VA_ARGS__}, COUNT(((const char *const[]){__VA_ARGS__})))

/* Calls release(pointer) when the trial ends, last in first out, and returns the pointer. */
void *release_later(void (*release)(void *), void *pointer);

/* Prints a line with the trial's parameters, if the plan is verbose. */
void trial_note(const char *format, ...) PRINTF_LIKE(1, 2);

/* Marks the trial as failed, and goes on. */
void trial_miss(const char *format, ...) PRINTF_LIKE(1, 2);

/* End the trial: as failed, or as rightly refused by the backend. */
_Noreturn void trial_fail(const char *file, int line, const char *format, ...) PRINTF_LIKE(3, 4);
_Noreturn void trial_end_refused(void);

#endif
