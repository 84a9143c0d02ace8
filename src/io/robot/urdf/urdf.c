#include "io/robot/urdf/urdf.h"

#include "io/common/memory.h"
#include "io/common/notes.h"
#include "io/robot/create/mass.h"
#include "io/robot/urdf/shapes.h"

#include <stdlib.h>
#include <string.h>

/* A link or a joint. A joint's index is that of its axis, or IMPORT_NONE unless it has exactly one coordinate. */
typedef struct named_part {
    const char *name;
    const xml_element *element;
    size_t index;
} named_part;

typedef struct urdf_reader {
    robot_model *model;
    import_job *job;
    import_list links, joints; /* named_part; sorted by name once all are read */
} urdf_reader;

static int by_name(const void *a, const void *b) {
    return strcmp(((const named_part *)a)->name, ((const named_part *)b)->name);
}

static void sort_by_name(import_job *job, const import_list *list) {
    const named_part *parts = list->items;
    if (list->count > 1) {
        qsort(list->items, list->count, sizeof *parts, by_name);
    }
    for (size_t i = 1; i < list->count; i++) {
        if (by_name(&parts[i - 1], &parts[i]) == 0) {
            robot_urdf_fail(job, parts[i].element, "the name \"%.200s\" is also that of line %lu", parts[i].name,
                            parts[i - 1].element->line);
        }
    }
}

/* The part that an element's attribute names. The attribute is called "link" or "joint". */
static const named_part *find(import_job *job, const import_list *list, const xml_element *element, const char *kind) {
    const named_part wanted = {.name = robot_urdf_required_text(job, element, kind)};
    const named_part *found = bsearch(&wanted, list->items, list->count, sizeof wanted, by_name);
    if (!found) {
        robot_urdf_fail(job, element, "there is no %s named \"%.200s\"", kind, wanted.name);
    }
    return found;
}

static void read_inertial(const urdf_reader *reader, const xml_element *inertial, robot_link *link) {
    static const char *const entries[9] = {"ixx", "ixy", "ixz", "ixy", "iyy", "iyz", "ixz", "iyz", "izz"};
    import_job *job = reader->job;
    const phy_pose origin = robot_urdf_origin(job, inertial);
    link->mass.mass = robot_urdf_not_negative(job, robot_urdf_required_child(job, inertial, "mass"), "value", 0);
    link->mass.center = origin.position;
    double tensor[9];
    for (size_t i = 0; i < 9; i++) {
        tensor[i] = robot_urdf_number(job, robot_xml_child(inertial, "inertia"), entries[i], 0);
    }
    if (link->mass.mass > 0) {
        robot_at_link(reader->model, reader->model->links.count - 1);
        robot_set_inertia(reader->model, link, tensor, origin.rotation);
    }
}

static void read_link(urdf_reader *reader, const xml_element *element) {
    static const char *const known[] = {"inertial", "collision", "contact", "visual", "material", NULL};
    const char *name = robot_urdf_required_text(reader->job, element, "name");
    *IMPORT_APPEND(reader->job, &reader->links, named_part) = (named_part){name, element, reader->model->links.count};
    robot_link *link = robot_add_link(reader->model, name);
    const xml_element *inertial = robot_xml_child(element, "inertial");
    if (inertial) {
        read_inertial(reader, inertial, link);
    }
    robot_urdf_note_unknown(reader->job, element, known);
}

static robot_axis *add_axis(const urdf_reader *reader, const xml_element *joint, const char *name, phy_joint_type type,
                            size_t link) {
    import_job *job = reader->job;
    const xml_element *direction = robot_xml_child(joint, "axis"), *dynamics = robot_xml_child(joint, "dynamics");
    const xml_element *limit = robot_xml_child(joint, "limit");
    robot_axis *axis = robot_add_axis(reader->model, name, type, link);
    if (type != PHY_SPHERICAL) {
        axis->direction = phy_vec3_normalize(robot_urdf_vector(job, direction, "xyz", axis->direction));
    }
    if (phy_vec3_length(axis->direction) == 0) {
        robot_urdf_fail(job, direction, "xyz is zero, but must be a direction");
    }
    axis->damping = robot_urdf_not_negative(job, dynamics, "damping", 0);
    axis->friction = robot_urdf_not_negative(job, dynamics, "friction", 0);
    /* Exporters write 0 or -1 for a rating that they do not know. */
    const float effort = (float)robot_urdf_number(job, limit, "effort", INFINITY);
    const float velocity = (float)robot_urdf_number(job, limit, "velocity", INFINITY);
    axis->max_force = effort > 0 ? effort : INFINITY;
    axis->max_velocity = velocity > 0 ? velocity : INFINITY;
    return axis;
}

/* An end that is not given is 0, unless neither is. A joint whose range leaves out 0 starts at its nearer end. */
static void read_range(const urdf_reader *reader, const xml_element *joint, robot_axis *axis) {
    const xml_element *limit = robot_xml_child(joint, "limit");
    const bool has_lower = robot_xml_attribute(limit, "lower"), has_upper = robot_xml_attribute(limit, "upper");
    const phy_range range = {
        (float)robot_urdf_number(reader->job, limit, "lower", has_upper && !has_lower ? 0 : -INFINITY),
        (float)robot_urdf_number(reader->job, limit, "upper", has_lower && !has_upper ? 0 : INFINITY)};
    if (range.lower > range.upper) {
        robot_at_axis(reader->model, axis);
        import_note(reader->job, PHY_IMPORT_LEFT_OUT, "its lower limit is above its upper, which is taken as no limit");
        return;
    }
    axis->range = range;
    axis->start = fminf(fmaxf(0, range.lower), range.upper);
}

/* Two slides across the axis, then a turn about it. */
static void add_planar_axes(const urdf_reader *reader, const xml_element *joint, const char *name, size_t link) {
    static const phy_vec3 across[] = {{1, 0, 0}, {0, 1, 0}};
    for (size_t i = 0; i < 2; i++) {
        robot_axis *slide =
            add_axis(reader, joint, import_format(reader->job, "%s/%c", name, "xy"[i]), PHY_PRISMATIC, link);
        slide->direction = phy_quat_rotate(phy_quat_between(phy_vec3_make(0, 0, 1), slide->direction), across[i]);
    }
    add_axis(reader, joint, name, PHY_REVOLUTE, link);
}

/* Returns the index of the joint's one coordinate, if it has exactly one. */
static size_t read_motion(const urdf_reader *reader, const xml_element *joint, const char *name, size_t link) {
    const char *type = robot_urdf_required_text(reader->job, joint, "type");
    const bool slides = strcmp(type, "prismatic") == 0, is_limited = slides || strcmp(type, "revolute") == 0;
    if (is_limited || strcmp(type, "continuous") == 0) {
        robot_axis *axis = add_axis(reader, joint, name, slides ? PHY_PRISMATIC : PHY_REVOLUTE, link);
        if (is_limited) {
            read_range(reader, joint, axis);
        }
        return reader->model->axes.count - 1;
    }
    if (strcmp(type, "spherical") == 0) {
        add_axis(reader, joint, name, PHY_SPHERICAL, link);
    } else if (strcmp(type, "planar") == 0) {
        add_planar_axes(reader, joint, name, link);
    } else if (strcmp(type, "floating") == 0) {
        robot_link_at(reader->model, link)->is_free = reader->model->base != PHY_ROBOT_BASE_FIXED;
    } else if (strcmp(type, "fixed") != 0) {
        robot_urdf_fail(
            reader->job, joint,
            "its type is \"%.60s\", but must be fixed, revolute, continuous, prismatic, planar, floating or spherical",
            type);
    }
    return IMPORT_NONE;
}

static void read_joint(urdf_reader *reader, const xml_element *joint) {
    static const char *const known[] = {
        "parent", "child", "origin", "axis", "limit", "dynamics", "mimic", "calibration", "safety_controller", NULL};
    import_job *job = reader->job;
    const char *name = robot_urdf_required_text(job, joint, "name");
    const size_t child = find(job, &reader->links, robot_urdf_required_child(job, joint, "child"), "link")->index;
    robot_link *link = robot_link_at(reader->model, child);
    if (link->parent != ROBOT_WORLD) {
        robot_urdf_fail(job, joint,
                        "link \"%.200s\" is already the child of a joint; links must form a tree, with no cycle",
                        link->name);
    }
    link->parent = find(job, &reader->links, robot_urdf_required_child(job, joint, "parent"), "link")->index;
    link->pose = robot_urdf_origin(job, joint);
    const named_part part = {name, joint, read_motion(reader, joint, name, child)};
    *IMPORT_APPEND(job, &reader->joints, named_part) = part;
    robot_urdf_note_unknown(job, joint, known);
}

static void read_mimic(const urdf_reader *reader, const named_part *follower) {
    import_job *job = reader->job;
    const xml_element *mimic = robot_xml_child(follower->element, "mimic");
    if (!mimic) {
        return;
    }
    const robot_coupling coupling = {follower->index, find(job, &reader->joints, mimic, "joint")->index,
                                     (float)robot_urdf_number(job, mimic, "multiplier", 1),
                                     (float)robot_urdf_number(job, mimic, "offset", 0)};
    if (coupling.follower == IMPORT_NONE || coupling.leader == IMPORT_NONE || coupling.follower == coupling.leader) {
        robot_xml_at(job, mimic, "");
        import_note(job, PHY_IMPORT_LEFT_OUT,
                    "it has no effect, since it does not join two joints of one coordinate each");
    } else {
        *IMPORT_APPEND(job, &reader->model->couplings, robot_coupling) = coupling;
    }
}

/* With every root still fixed, a link of the world's group is rigidly joined to one. */
static void choose_bases(const urdf_reader *reader) {
    robot_model *model = reader->model;
    bool *has_mass = import_allocate(reader->job, model->links.count, sizeof *has_mass);
    robot_sort_tree(model);
    for (size_t i = model->links.count - 1; i-- > 0;) {
        const robot_link *link = robot_link_at(model, model->order[i]);
        has_mass[model->order[i]] |= link->mass.mass > 0;
        has_mass[link->parent] |= link->group == ROBOT_WORLD && has_mass[model->order[i]];
    }
    const named_part *parts = reader->links.items;
    for (size_t i = 0; i < reader->links.count; i++) {
        robot_link *link = robot_link_at(model, parts[i].index);
        const bool states_no_mass = link->mass.mass == 0 && robot_xml_child(parts[i].element, "inertial");
        const bool looks_free = has_mass[parts[i].index] && !states_no_mass && strcmp(link->name, "world") != 0;
        if (link->parent == ROBOT_WORLD) {
            link->is_free =
                model->base == PHY_ROBOT_BASE_FROM_FILE ? looks_free : model->base == PHY_ROBOT_BASE_FLOATING;
        }
    }
    robot_sort_tree(model);
}

void robot_read_urdf(robot_model *model, const xml_element *root) {
    static const char *const known[] = {"link", "joint", "material", NULL};
    urdf_reader reader = {.model = model, .job = model->job};
    model->name = robot_xml_attribute(root, "name");
    robot_urdf_note_unknown(reader.job, root, known);
    const xml_element *first_link = robot_xml_child(root, "link");
    if (!first_link) {
        robot_urdf_fail(reader.job, root, "it has no <link>, so no rigid body%s",
                        root->first_child ? import_format(reader.job, "; <%.60s> is not read", root->first_child->name)
                                          : "");
    }
    robot_add_link(model, "world");
    for (const xml_element *link = first_link; link; link = robot_xml_next(link)) {
        read_link(&reader, link);
    }
    sort_by_name(reader.job, &reader.links);
    for (const xml_element *joint = robot_xml_child(root, "joint"); joint; joint = robot_xml_next(joint)) {
        read_joint(&reader, joint);
    }
    sort_by_name(reader.job, &reader.joints);
    for (size_t i = 0; i < reader.joints.count; i++) {
        read_mimic(&reader, (const named_part *)reader.joints.items + i);
    }
    choose_bases(&reader);
    urdf_packages *packages = robot_urdf_open_packages(reader.job);
    size_t index = 1;
    for (const xml_element *link = first_link; link; link = robot_xml_next(link)) {
        robot_read_urdf_shapes(model, packages, link, index++);
    }
}
