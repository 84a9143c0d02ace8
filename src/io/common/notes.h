/* The notes of a load: where the world differs from the file. */
#ifndef PHYSICS_IO_COMMON_NOTES_H
#define PHYSICS_IO_COMMON_NOTES_H

#include "io/common/job.h"

/* Adds to the report, or in strict mode fails. Notes that say the same are counted as one. */
void import_note(import_job *job, phy_import_note_type type, const char *format, ...) PHYI_PRINTF(3, 4);
phy_import_report import_report(import_job *job);

#endif
