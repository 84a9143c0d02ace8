#include "progress.h"

#include <stdio.h>
#include <unistd.h>

static const char full_bar[] = "########################################";

enum {
    BAR_WIDTH = sizeof full_bar - 1,
    LINE_WIDTH = BAR_WIDTH + sizeof "[] 100%" - 1
};

progress_bar progress_start(uint64_t total) {
    return (progress_bar){total, -1, total > 0 && isatty(STDERR_FILENO)};
}

void progress_update(progress_bar *bar, uint64_t done) {
    if (!bar->shown) {
        return;
    }
    const int percent = (int)(100 * done / bar->total);
    if (percent != bar->percent) {
        bar->percent = percent;
        fprintf(stderr, "\r[%-*.*s] %3d%%", BAR_WIDTH, percent * BAR_WIDTH / 100, full_bar, percent);
    }
}

void progress_finish(const progress_bar *bar) {
    if (bar->shown) {
        fprintf(stderr, "\r%*s\r", LINE_WIDTH, "");
    }
}
