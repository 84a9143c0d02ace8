#include "measure.h"

#include "require.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_QUANTITIES = 8 /* in one case */
};

/* A value that is meant to equal its limit may be a few float roundings above it. */
static const float ROUNDING = 1e-5f;

typedef struct figure {
    const char *quantity;
    float worst, limit; /* the limit that binds this backend */
    float precise_limit, standard_limit;
    figure_unit kind;
} figure;

typedef struct text {
    char letters[32];
} text;

static figure figures[MAX_QUANTITIES];
static size_t figure_count;

static text with_unit(float value, figure_unit kind) {
    static const struct {
        double factor;
        const char *symbol;
    } units[] = {[METRES] = {1000, " mm"},
                 [METRES_PER_SECOND] = {1, " m/s"},
                 [RADIANS] = {1, " rad"},
                 [SHARE] = {100, "%"},
                 [TIMES] = {1, ""}};
    const double shown = value * units[kind].factor;
    text result;
    if (shown >= 1000) {
        snprintf(result.letters, sizeof result.letters, "%.0f%s", shown, units[kind].symbol);
    } else {
        snprintf(result.letters, sizeof result.letters, "%.3g%s", round(shown * 1e4) / 1e4, units[kind].symbol);
    }
    return result;
}

static bool is_within(float value, float limit) {
    return value <= limit * (1 + ROUNDING);
}

float worse(float a, float b) {
    return isnan(a) || a > b ? a : b;
}

float relative_error(float value, float expected) {
    return fabsf(value - expected) / fabsf(expected);
}

float relative_vector_error(phy_vec3 value, phy_vec3 expected) {
    return phy_vec3_distance(value, expected) / phy_vec3_length(expected);
}

static figure *find_figure(figure fresh) {
    for (size_t i = 0; i < figure_count; i++) {
        if (strcmp(figures[i].quantity, fresh.quantity) == 0) {
            return &figures[i];
        }
    }
    if (figure_count == MAX_QUANTITIES) {
        trial_fail(__FILE__, __LINE__, "a case may measure %d quantities", MAX_QUANTITIES);
    }
    figures[figure_count] = fresh;
    return &figures[figure_count++];
}

void measure(const char *quantity, float value, float limit, figure_unit kind) {
    measure_by_accuracy(quantity, value, limit, limit, kind);
}

void measure_by_accuracy(const char *quantity, float value, float precise_limit, float standard_limit,
                         figure_unit kind) {
    const float limit = declared().accuracy == PHY_ACCURACY_PRECISE ? precise_limit : standard_limit;
    figure *kept = find_figure((figure){quantity, 0, limit, precise_limit, standard_limit, kind});
    kept->worst = worse(kept->worst, value);
    const text shown = with_unit(value, kind);
    const text allowed = with_unit(limit, kind);
    if (is_within(value, limit)) {
        trial_note("%s is %s", quantity, shown.letters);
    } else {
        trial_miss("%s is %s, over %s", quantity, shown.letters, allowed.letters);
    }
}

void forget_measurements(void) {
    figure_count = 0;
}

void print_measurement_heading(const char *column) {
    printf("| Case | Figure | Limit | %s |\n|---|---|---|---|\n", column);
}

static void print_case_cell(const char *name) {
    fputs("| ", stdout);
    for (const char *letter = name; *letter; letter++) {
        putchar(*letter == '_' ? ' ' : *letter);
    }
}

void print_measurements(const char *case_name, trial_tally tally) {
    bool has_miss = false;
    for (size_t i = 0; i < figure_count; i++) {
        const figure *row = &figures[i];
        const char *emphasis = is_within(row->worst, row->limit) ? "" : "**";
        const text allowed = with_unit(row->precise_limit, row->kind);
        const text worst = with_unit(row->worst, row->kind);
        has_miss = has_miss || *emphasis;
        print_case_cell(case_name);
        printf(" | %s | %s", row->quantity, allowed.letters);
        if (row->standard_limit != row->precise_limit) {
            const text standard = with_unit(row->standard_limit, row->kind);
            printf("; standard %s", standard.letters);
        }
        printf(" | %s%s%s |\n", emphasis, worst.letters, emphasis);
    }
    if (tally.failed > 0 && !has_miss) {
        print_case_cell(case_name);
        printf(" | trials that went wrong | 0 | **%u** |\n", tally.failed);
    } else if (figure_count == 0) {
        print_case_cell(case_name);
        puts(" | | | refused |");
    }
    forget_measurements();
}
