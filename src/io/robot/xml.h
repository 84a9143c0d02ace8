/* An XML document as a tree of elements and attributes, in the job's scratch memory. Text is not kept. */
#ifndef PHYSICS_IO_ROBOT_XML_H
#define PHYSICS_IO_ROBOT_XML_H

#include "io/common/job.h"

typedef struct xml_element {
    const char *name;
    const char **attributes; /* name, value, name, value ... NULL */
    unsigned long line;
    struct xml_element *parent, *first_child, *last_child, *next;
} xml_element;

/* Returns the root. `file` names an included file for errors, and is "" for the scene's own. */
const xml_element *robot_xml_parse(import_job *job, import_bytes bytes, const char *file);

/* Makes an element the place of notes and errors. */
void robot_xml_at(import_job *job, const xml_element *element, const char *file);

/* These give NULL if there is none, or if the element is NULL. */
const char *robot_xml_attribute(const xml_element *element, const char *name);
const xml_element *robot_xml_child(const xml_element *element, const char *name);
const xml_element *robot_xml_next(const xml_element *element); /* the next sibling of the same name */

#endif
