/* URDF, read from its XML tree. MuJoCo's reader is not used for it: that one drops mimic joints, velocity limits and
 * the rotation of an inertia, takes two meshes of one base name for the same, prints, and takes quadratic time. */
#ifndef ROBOT_URDF_H
#define ROBOT_URDF_H

#include "io/robot/model.h"
#include "io/robot/xml.h"

void robot_read_urdf(robot_model *model, const xml_element *root);

/* urdf_shapes.c, once the tree is settled. */
void robot_read_urdf_shapes(robot_model *model, const xml_element *element, size_t link);

/* urdf_values.c. An element may be NULL, for one that is absent, except where something is required of it. */

_Noreturn void robot_urdf_fail(import_job *job, const xml_element *element, const char *format, ...) IMPORT_PRINTF(3);
const xml_element *robot_urdf_required_child(import_job *job, const xml_element *element, const char *name);
const char *robot_urdf_required_text(import_job *job, const xml_element *element, const char *name);

/* An amount is not negative, and a size is required and positive. */
double robot_urdf_number(import_job *job, const xml_element *element, const char *name, double fallback);
float robot_urdf_amount(import_job *job, const xml_element *element, const char *name, float fallback);
float robot_urdf_size(import_job *job, const xml_element *element, const char *name);
phy_vec3 robot_urdf_vector(import_job *job, const xml_element *element, const char *name, phy_vec3 fallback);

/* That of the element's <origin>. */
phy_pose robot_urdf_origin(import_job *job, const xml_element *element);

/* Notes each child whose name is not among `known`, which ends in NULL. */
void robot_urdf_note_unknown(import_job *job, const xml_element *element, const char *const *known);

#endif
