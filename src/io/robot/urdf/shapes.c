#include "io/robot/urdf/shapes.h"

#include "io/common/notes.h"
#include "io/robot/urdf/mesh_files.h"

#include <string.h>

static bool is_marked_concave(const xml_element *collision) {
    const char *mark = robot_xml_attribute(collision, "concave");
    return mark && strcmp(mark, "false") != 0 && strcmp(mark, "no") != 0 && strcmp(mark, "0") != 0;
}

static bool read_mesh(robot_model *model, urdf_packages *packages, const xml_element *element, robot_shape *shape) {
    import_job *job = model->job;
    const char *reference = robot_urdf_required_text(job, element, "filename");
    const phy_vec3 scale = robot_urdf_vector(job, element, "scale", phy_vec3_make(1, 1, 1));
    robot_xml_at(job, element, "");
    const char *path = robot_urdf_find_file(packages, reference);
    const robot_mesh_form form = !robot_is_dynamic(model, shape->link)        ? ROBOT_MESH_SURFACE
                                 : is_marked_concave(element->parent->parent) ? ROBOT_MESH_CONCAVE
                                                                              : ROBOT_MESH_HULLS;
    shape->def.shape = phy_shape_mesh(robot_mesh_from_file(model, path, reference, scale, form));
    return shape->def.shape.mesh != NULL;
}

static void read_box(import_job *job, const xml_element *element, phy_collider_def *def) {
    robot_urdf_required_text(job, element, "size");
    const phy_vec3 size = robot_urdf_vector(job, element, "size", phy_vec3_zero());
    if (size.x <= 0 || size.y <= 0 || size.z <= 0) {
        robot_urdf_fail(job, element, "size is (%g, %g, %g), but must be positive", size.x, size.y, size.z);
    }
    def->shape = phy_shape_box(phy_vec3_scale(size, 0.5f));
}

/* Capsules and planes are Bullet's additions to the format. Returns false if the shape is left out. */
static bool read_geometry(robot_model *model, urdf_packages *packages, const xml_element *element, robot_shape *shape) {
    import_job *job = model->job;
    phy_collider_def *def = &shape->def;
    const bool is_capsule = strcmp(element->name, "capsule") == 0;
    if (strcmp(element->name, "box") == 0) {
        read_box(job, element, def);
    } else if (strcmp(element->name, "sphere") == 0) {
        def->shape = phy_shape_sphere(robot_urdf_size(job, element, "radius"));
    } else if (is_capsule || strcmp(element->name, "cylinder") == 0) {
        const float radius = robot_urdf_size(job, element, "radius");
        def->shape =
            (is_capsule ? phy_shape_capsule : phy_shape_cylinder)(radius, robot_urdf_size(job, element, "length") / 2);
        robot_stand_along_z(def);
    } else if (strcmp(element->name, "plane") == 0) {
        const phy_vec3 normal = phy_vec3_normalize(robot_urdf_vector(job, element, "normal", phy_vec3_make(0, 0, 1)));
        def->shape = phy_shape_plane();
        def->pose.rotation = phy_quat_multiply(def->pose.rotation, phy_quat_between(phy_vec3_make(0, 1, 0), normal));
    } else if (strcmp(element->name, "mesh") == 0) {
        return read_mesh(model, packages, element, shape);
    } else {
        robot_xml_at(job, element, "");
        import_note(job, PHY_IMPORT_LEFT_OUT, "this kind of shape is unknown");
        return false;
    }
    return true;
}

/* <contact> is Bullet's addition too. */
static phy_material read_material(import_job *job, const xml_element *contact) {
    static const char *const known[] = {"lateral_friction", "restitution", NULL};
    phy_material material = phy_material_default();
    material.friction =
        robot_urdf_not_negative(job, robot_xml_child(contact, "lateral_friction"), "value", material.friction);
    material.restitution = robot_urdf_not_negative(job, robot_xml_child(contact, "restitution"), "value", 0);
    robot_urdf_note_unknown(job, contact, known);
    return material;
}

void robot_read_urdf_shapes(robot_model *model, urdf_packages *packages, const xml_element *element, size_t link) {
    import_job *job = model->job;
    const phy_material material = read_material(job, robot_xml_child(element, "contact"));
    for (const xml_element *collision = robot_xml_child(element, "collision"); collision;
         collision = robot_xml_next(collision)) {
        const xml_element *geometry = robot_urdf_required_child(job, collision, "geometry");
        if (!geometry->first_child) {
            robot_urdf_fail(job, geometry, "it has no shape");
        }
        if (robot_xml_attribute(collision, "group") || robot_xml_attribute(collision, "mask")) {
            robot_xml_at(job, collision, "");
            import_note(job, PHY_IMPORT_LEFT_OUT, "its group and mask are not read");
        }
        robot_shape *shape = robot_add_shape(model, link, robot_urdf_origin(job, collision));
        shape->def.material = material;
        if (!read_geometry(model, packages, geometry->first_child, shape)) {
            model->shapes.count--;
        }
    }
}
