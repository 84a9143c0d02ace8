/* Sanitising an MJCF document before MuJoCo parses it. */
#ifndef PHYSICS_IO_ROBOT_MJCF_SANITIZE_H
#define PHYSICS_IO_ROBOT_MJCF_SANITIZE_H

#include "io/robot/mjcf/values.h"

/* Every name that MuJoCo is given starts with this, so that it asks for the file instead of opening it. */
#define MJCF_SCHEME "scene:/"

/* Added to the name of each file that MuJoCo will parse as XML, so that it is known to need sanitising. */
#define MJCF_XML_MARK "#.xml"

/* How large the model is growing, over all of its files. */
typedef struct mjcf_budget {
    bool with_keyframes; /* otherwise they are left out */
    size_t written;
    double elements, keyframes; /* with their copies */
    double copies;              /* the most times that the next file may be repeated; starts at 1 */
} mjcf_budget;

/* The text that MuJoCo gets for a document: line for line the same, but without what is only for looks,
 * and with no file name that leads past MJCF_SCHEME. Refuses what is not rigid, or too large. */
import_bytes robot_sanitize_mjcf(import_job *job, const xml_element *root, const char *file, mjcf_budget *budget);

#endif
