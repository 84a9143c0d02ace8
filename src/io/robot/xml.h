/* An XML document as a tree of elements and attributes, in the job's scratch memory. */
#ifndef PHYSICS_IO_ROBOT_XML_H
#define PHYSICS_IO_ROBOT_XML_H

#include "io/common/job.h"

#define XML_SPACES " \t\r\n"

typedef struct xml_element {
    const char *name;
    const char **attributes; /* name, value, name, value ... NULL */
    const char *text;        /* up to its first child or its end */
    unsigned long line;
    struct xml_element *parent, *first_child, *last_child, *next;
} xml_element;

/* Returns the root. `file` names an included file for errors, and is "" for the scene's own. */
const xml_element *robot_xml_parse(import_job *job, import_bytes bytes, const char *file);

/* The same for a document whose names are only compared with each other. It may be in any 8-bit encoding, whatever it
 * declares, or in UTF-16. */
const xml_element *robot_xml_parse_any_bytes(import_job *job, import_bytes bytes, const char *file);

/* Makes an element the place of notes and errors. */
void robot_xml_at(import_job *job, const xml_element *element, const char *file);

/* Adds text to a list of characters, fit to stand in an element or between double quotes. */
void robot_xml_append_escaped(import_job *job, import_list *list, const char *text);

/* These give NULL if there is none, or if the element is NULL. */
const char *robot_xml_attribute(const xml_element *element, const char *name);
const xml_element *robot_xml_child(const xml_element *element, const char *name);
const xml_element *robot_xml_next(const xml_element *element); /* the next sibling of the same name */

#endif
