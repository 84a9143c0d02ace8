#include "io/common/notes.h"

#include "io/common/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    /* Past this many, notes that differ only in a name or a number are counted as one, which bounds the report. */
    MAX_DISTINCT_NOTES = 100
};

typedef struct note_record {
    phy_import_note note;
    const char *format, *text;
} note_record;

void import_note(import_job *job, phy_import_note_type type, const char *format, ...) {
    char text[IMPORT_MESSAGE_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    if (job->options.strict) {
        import_fail(job, PHY_ERROR_UNSUPPORTED, "strict mode refuses what would be %s: %s",
                    type == PHY_IMPORT_LEFT_OUT ? "left out" : "approximated", text);
    }
    note_record *records = job->notes.items;
    for (size_t i = 0; i < job->notes.count; i++) {
        if (records[i].format == format &&
            (job->notes.count >= MAX_DISTINCT_NOTES || strcmp(records[i].text, text) == 0)) {
            records[i].note.count++;
            return;
        }
    }
    const char *message = import_keep_text(
        job, import_one_line(import_format(job, "%s%s%s", job->place, import_place_separator(job), text)));
    const note_record record = {{type, message, 1}, format, import_format(job, "%s", text)};
    *IMPORT_APPEND(job, &job->notes, note_record) = record;
}

phy_import_report import_report(import_job *job) {
    const note_record *records = job->notes.items;
    phy_import_note *notes = import_keep(job, job->notes.count, sizeof *notes);
    for (size_t i = 0; i < job->notes.count; i++) {
        notes[i] = records[i].note;
    }
    return (phy_import_report){notes, job->notes.count};
}
