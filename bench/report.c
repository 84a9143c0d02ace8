#include "report.h"

#include <stdio.h>

static int misses;
static int faults;

void bench_report_header(void) {
    puts("| Figure | Median (99th percentile) | Beside | Ratio of medians (means) | Target | Result |");
    puts("|---|---|---|---|---|---|");
}

static void print_timing(bench_timing timing) {
    const bool is_short = timing.median < 1e-4;
    const double scale = is_short ? 1e6 : 1e3;
    printf("%.4g %s (%.4g)", timing.median * scale, is_short ? "µs" : "ms", timing.p99 * scale);
}

static void finish_row(double value, double target, const char *fault) {
    if (!isinf(target)) {
        printf("≤ %.3g", target);
    }
    if (fault) {
        ++faults;
        printf(" | **%s** |\n", fault);
    } else if (isinf(target)) {
        puts(" | |");
    } else if (value <= target) {
        puts(" | met |");
    } else {
        ++misses;
        puts(" | **missed** |");
    }
    fflush(stdout);
}

void bench_report_comparison(const char *figure, bench_comparison comparison, const char *baseline_name,
                             double target) {
    const double of_medians = comparison.ours.median / comparison.baseline.median;
    const double of_means = comparison.ours.mean / comparison.baseline.mean;
    printf("| %s | ", figure);
    print_timing(comparison.ours);
    printf(" | %s%s: ", baseline_name, comparison.baseline_fell ? " (not standing)" : "");
    print_timing(comparison.baseline);
    printf(" | %.3g (%.3g) | ", of_medians, of_means);
    finish_row(fmax(of_medians, of_means), target, comparison.fault);
}

void bench_report_amount(bench_amount amount) {
    printf("| %s | %.4g %s | ", amount.figure, amount.value, amount.unit);
    if (amount.target_name) {
        printf("%s: %.4g %s", amount.target_name, amount.target, amount.unit);
    }
    printf(" | | ");
    finish_row(amount.value, amount.target, NULL);
}

void bench_report_memory(const char *figure, bench_memory before, double target) {
    const bench_memory now = bench_read_memory();
    bench_report_amount((bench_amount){figure, now.resident - before.resident, "MB resident", target, NULL});
    bench_report_amount((bench_amount){figure, now.allocated - before.allocated, "MB allocated", target, NULL});
}

int bench_miss_count(void) {
    return misses;
}

int bench_fault_count(void) {
    return faults;
}
