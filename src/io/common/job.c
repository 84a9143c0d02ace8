#include "io/common/job.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool import_guard(import_job *job, void (*work)(void *context), void *context) {
    jmp_buf exit;
    jmp_buf *const outer = job->exit;
    job->exit = &exit;
    if (setjmp(exit) != 0) {
        job->exit = outer;
        return false;
    }
    work(context);
    job->exit = outer;
    return true;
}

void import_at(import_job *job, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(job->place, sizeof job->place, format, values);
    va_end(values);
}

void import_nowhere(import_job *job) {
    job->place[0] = 0;
}

const char *import_place_separator(const import_job *job) {
    return job->place[0] ? ": " : "";
}

char *import_one_line(char *text) {
    for (char *letter = text; *letter; letter++) {
        *letter = (char)((unsigned char)*letter < ' ' ? ' ' : *letter);
    }
    return text;
}

_Noreturn void import_fail(import_job *job, phy_status status, const char *format, ...) {
    const int length = snprintf(job->message, sizeof job->message, "%.400s: %s%s",
                                job->path ? job->path : "scene in memory", job->place, import_place_separator(job));
    va_list values;
    va_start(values, format);
    vsnprintf(job->message + length, sizeof job->message - (size_t)length, format, values);
    va_end(values);
    import_one_line(job->message);
    job->status = status;
    import_resume_failure(job);
}

_Noreturn void import_resume_failure(import_job *job) {
    longjmp(*job->exit, 1);
}

void import_require(import_job *job, bool succeeded) {
    if (!succeeded) {
        const phy_error error = phy_last_error();
        const bool from_file = error.status == PHY_ERROR_INVALID || error.status == PHY_OK;
        import_fail(job, from_file ? PHY_ERROR_FORMAT : error.status, "%s", error.message);
    }
}

void import_check(import_job *job, phy_status status) {
    import_require(job, status == PHY_OK);
}

void import_expect_triangles(import_job *job, size_t count) {
    if (count > PHY_IMPORT_MAX_TRIANGLES - job->triangles) {
        import_fail(job, PHY_ERROR_LIMIT, "the colliders come to more than the limit of %d triangles",
                    PHY_IMPORT_MAX_TRIANGLES);
    }
}

void import_charge_triangles(import_job *job, size_t count) {
    import_expect_triangles(job, count);
    job->triangles += count;
}
