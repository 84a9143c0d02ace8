/* Checked reading of a URDF's attributes. */
#ifndef PHYSICS_IO_ROBOT_URDF_VALUES_H
#define PHYSICS_IO_ROBOT_URDF_VALUES_H

#include "io/robot/model.h"
#include "io/robot/xml.h"

/* An element may be NULL, for one that is absent, except where something is required of it. */

_Noreturn void robot_urdf_fail(import_job *job, const xml_element *element, const char *format, ...) PHYI_PRINTF(3, 4);
const xml_element *robot_urdf_required_child(import_job *job, const xml_element *element, const char *name);
const char *robot_urdf_required_text(import_job *job, const xml_element *element, const char *name);

/* A size is required and positive. */
double robot_urdf_number(import_job *job, const xml_element *element, const char *name, double fallback);
float robot_urdf_not_negative(import_job *job, const xml_element *element, const char *name, float fallback);
float robot_urdf_size(import_job *job, const xml_element *element, const char *name);
phy_vec3 robot_urdf_vector(import_job *job, const xml_element *element, const char *name, phy_vec3 fallback);

/* That of the element's <origin>. */
phy_pose robot_urdf_origin(import_job *job, const xml_element *element);

/* Notes each child whose name is not among `known`, which ends in NULL. */
void robot_urdf_note_unknown(import_job *job, const xml_element *element, const char *const *known);

#endif
