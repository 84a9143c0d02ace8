#include "io/gltf/joints.h"

#include "io/common/notes.h"
#include "io/gltf/nodes.h"
#include "io/gltf/values.h"

enum {
    LINEAR = 0, /* where each three start among the six axes */
    ANGULAR = 3,
    AXES = 6
};

typedef struct axis_limit {
    phy_range range;
    phy_spring spring; /* zero: hard */
} axis_limit;

typedef struct axis_drive {
    bool present;
    phy_drive_def def;
    phy_drive_target target;
} axis_drive;

typedef struct joint_description {
    axis_limit limits[AXES];
    axis_drive drives[AXES];
    axis_limit distance;
    axis_limit radii[3]; /* the distance from each axis */
    axis_limit cones[3]; /* the angle between each axis of the two frames */
} joint_description;

static const axis_limit no_limit = {{-INFINITY, INFINITY}, {0, 0}};

static bool is_free(axis_limit limit) {
    return isinf(limit.range.lower) && isinf(limit.range.upper);
}

static bool is_held_at_zero(axis_limit limit) {
    return limit.range.lower == 0 && limit.range.upper == 0 && limit.spring.stiffness == 0 && limit.spring.damping == 0;
}

static void intersect_limit(import_job *job, axis_limit *limit, axis_limit more) {
    if (is_free(*limit) || is_free(more)) {
        *limit = is_free(more) ? *limit : more;
        return;
    }
    if (limit->spring.stiffness != more.spring.stiffness || limit->spring.damping != more.spring.damping) {
        import_note(job, PHY_IMPORT_APPROXIMATED, "two limits on one axis share the first one's softness");
    }
    limit->range =
        (phy_range){fmaxf(limit->range.lower, more.range.lower), fminf(limit->range.upper, more.range.upper)};
}

static axis_limit within(axis_limit limit) {
    return (axis_limit){{-limit.range.upper, limit.range.upper}, limit.spring};
}

/* The measure of a limit on two or three axes is never negative. `axes` has a bit for each. */
static void add_compound_limit(import_job *job, joint_description *joint, size_t first, unsigned axes,
                               axis_limit limit) {
    const size_t other = axes == 6 ? 0 : axes == 5 ? 1 : 2;
    limit.range.lower = limit.range.lower > 0 ? limit.range.lower : -INFINITY;
    if (limit.range.upper <= 0) {
        for (size_t axis = 0; axis < 3; axis++) {
            if (axes >> axis & 1) {
                intersect_limit(job, &joint->limits[first + axis], (axis_limit){{0, 0}, limit.spring});
            }
        }
    } else if (first == LINEAR) {
        intersect_limit(job, axes == 7 ? &joint->distance : &joint->radii[other], limit);
    } else {
        if (limit.range.lower > 0) {
            import_note(job, PHY_IMPORT_LEFT_OUT, "a minimum angle about several axes is not held");
        }
        if (limit.range.upper < PHY_PI) {
            intersect_limit(job, &joint->cones[axes == 7 ? 0 : other], within(limit));
        }
        if (limit.range.upper < PHY_PI && axes == 7) {
            import_note(job, PHY_IMPORT_APPROXIMATED, "a limit on the whole angle became a cone and a twist limit");
            intersect_limit(job, &joint->limits[ANGULAR], within(limit));
        }
    }
}

static void read_limit(const gltf_reader *reader, joint_description *joint, const json_t *json) {
    const json_t *linear = gltf_array(reader, json, "linearAxes"), *angular = gltf_array(reader, json, "angularAxes");
    if ((json_array_size(linear) == 0) == (json_array_size(angular) == 0)) {
        gltf_fail(reader, json, NULL, "must have either linearAxes or angularAxes");
    }
    const size_t first = json_array_size(linear) ? LINEAR : ANGULAR;
    const json_t *list = first == LINEAR ? linear : angular;
    unsigned axes = 0;
    for (size_t i = 0; i < json_array_size(list); i++) {
        axes |= 1u << gltf_index_at(reader, list, i, 3, "axes");
    }
    axis_limit limit = {{gltf_number(reader, json, "min", -INFINITY), gltf_number(reader, json, "max", INFINITY)},
                        {0, 0}};
    if (limit.range.lower > limit.range.upper) {
        gltf_fail(reader, json, NULL, "its min of %g is above its max of %g", limit.range.lower, limit.range.upper);
    }
    const float stiffness = gltf_not_negative(reader, json, "stiffness", INFINITY);
    if (isfinite(stiffness)) {
        limit.spring = (phy_spring){stiffness, gltf_not_negative(reader, json, "damping", 0)};
        if (limit.spring.stiffness == 0 && limit.spring.damping == 0) {
            return;
        }
    }
    if (axes & (axes - 1)) {
        add_compound_limit(reader->job, joint, first, axes, limit);
    } else {
        intersect_limit(reader->job, &joint->limits[first + axes / 2], limit);
    }
}

static void read_drive(const gltf_reader *reader, joint_description *joint, const json_t *json) {
    static const char *const types[] = {"linear", "angular", NULL};
    static const char *const modes[] = {"force", "acceleration", NULL};
    gltf_require(reader, json, "type");
    gltf_require(reader, json, "axis");
    gltf_require(reader, json, "mode");
    const size_t axis = 3 * gltf_choice(reader, json, "type", types) + gltf_index(reader, json, "axis", 3, "axes");
    axis_drive drive = {.def = phy_drive_def_default()};
    drive.def.model = gltf_choice(reader, json, "mode", modes) == 0 ? PHY_DRIVE_FORCE : PHY_DRIVE_ACCELERATION;
    drive.def.stiffness = gltf_not_negative(reader, json, "stiffness", 0);
    drive.def.damping = gltf_not_negative(reader, json, "damping", 0);
    drive.def.max_force = gltf_not_negative(reader, json, "maxForce", INFINITY);
    drive.target.position = gltf_number(reader, json, "positionTarget", 0);
    drive.target.velocity = gltf_number(reader, json, "velocityTarget", 0);
    drive.present = drive.def.max_force > 0;
    if (joint->drives[axis].present) {
        import_note(reader->job, PHY_IMPORT_LEFT_OUT, "only the first of two drives on one axis acts");
    } else {
        joint->drives[axis] = drive;
    }
}

static joint_description read_description(const gltf_reader *reader, const json_t *json) {
    joint_description joint = {.distance = no_limit};
    for (size_t axis = 0; axis < 3; axis++) {
        joint.limits[LINEAR + axis] = joint.limits[ANGULAR + axis] = joint.radii[axis] = joint.cones[axis] = no_limit;
    }
    const json_t *limits = gltf_array(reader, json, "limits"), *drives = gltf_array(reader, json, "drives");
    import_charge_triangles(reader->job, json_array_size(limits) + json_array_size(drives)); /* bounds the work */
    for (size_t i = 0; i < json_array_size(limits); i++) {
        read_limit(reader, &joint, gltf_object_at(reader, limits, i));
    }
    for (size_t i = 0; i < json_array_size(drives); i++) {
        read_drive(reader, &joint, gltf_object_at(reader, drives, i));
    }
    return joint;
}

/* The distance from an axis is the whole distance, if there is no travel along it. */
static void resolve_radii(import_job *job, joint_description *joint) {
    for (size_t axis = 0; axis < 3; axis++) {
        const axis_limit radius = joint->radii[axis];
        if (is_held_at_zero(joint->limits[axis])) {
            intersect_limit(job, &joint->distance, radius);
        } else if (!is_free(radius)) {
            import_note(job, PHY_IMPORT_APPROXIMATED, "a limit on the distance from an axis became a square about it");
            intersect_limit(job, &joint->limits[(axis + 1) % 3], within(radius));
            intersect_limit(job, &joint->limits[(axis + 2) % 3], within(radius));
        }
    }
}

/* The world's frames do not mirror, so coordinates along a mirrored node's axes change sign. */
static void unmirror(joint_description *joint, phy_vec3 mirror) {
    const float signs[AXES] = {mirror.x,           mirror.y, mirror.z, mirror.y * mirror.z, mirror.z * mirror.x,
                               mirror.x * mirror.y};
    for (size_t axis = 0; axis < AXES; axis++) {
        const phy_range range = joint->limits[axis].range;
        joint->limits[axis].range = signs[axis] < 0 ? (phy_range){-range.upper, -range.lower} : range;
        joint->drives[axis].target.position *= signs[axis];
        joint->drives[axis].target.velocity *= signs[axis];
    }
}

/* Travel that is locked away from 0 is an offset of frame a, which this returns. */
static phy_vec3 take_offset(joint_description *joint) {
    float offset[3] = {0, 0, 0};
    for (size_t axis = 0; axis < 3; axis++) {
        phy_range *range = &joint->limits[axis].range;
        if (range->lower == range->upper) {
            offset[axis] = range->lower;
            joint->drives[axis].target.position -= offset[axis];
            *range = (phy_range){0, 0};
        }
    }
    return phy_vec3_make(offset[0], offset[1], offset[2]);
}

static size_t count_of(const axis_limit limits[3], bool (*is)(axis_limit)) {
    return (size_t)is(limits[0]) + (size_t)is(limits[1]) + (size_t)is(limits[2]);
}

static size_t first_not(const axis_limit limits[3], bool (*is)(axis_limit)) {
    return !is(limits[0]) ? 0 : !is(limits[1]) ? 1 : 2;
}

static float span(axis_limit limit) {
    return limit.range.upper - limit.range.lower;
}

/* The twist is the one angle that is measured alone, and that can go all the way round. */
static size_t twist_axis(const joint_description *joint) {
    const axis_limit *angles = joint->limits + ANGULAR;
    if (count_of(joint->cones, is_free) < 3) {
        return first_not(joint->cones, is_free);
    }
    if (count_of(angles, is_free) == 2) {
        return first_not(angles, is_free);
    }
    size_t best = 0;
    for (size_t axis = 1; axis < 3; axis++) {
        const bool is_tie = span(angles[axis]) == span(angles[best]);
        if (is_tie ? joint->drives[ANGULAR + axis].present : span(angles[axis]) > span(angles[best])) {
            best = axis;
        }
    }
    return best;
}

/* Also stores which of the file's axes becomes X. */
static phy_joint_type choose_type(const joint_description *joint, size_t *main_axis) {
    const size_t linear = count_of(joint->limits + LINEAR, is_held_at_zero);
    const size_t angular = count_of(joint->limits + ANGULAR, is_held_at_zero);
    const bool has_cone = count_of(joint->cones, is_free) < 3;
    if (linear + angular == AXES - 1 && !has_cone) {
        *main_axis = first_not(joint->limits + (linear == 2 ? LINEAR : ANGULAR), is_held_at_zero);
        return linear == 2 ? PHY_PRISMATIC : PHY_REVOLUTE;
    }
    *main_axis = twist_axis(joint);
    return linear < 3 ? PHY_GENERIC : angular == 3 ? PHY_FIXED : PHY_SPHERICAL;
}

/* The coordinate that one of the file's six axes becomes, or PHY_DOF_COUNT if the type holds it. */
static phy_dof coordinate_of(phy_joint_type type, size_t axis, size_t main_axis) {
    const size_t turned = (axis + 3 - main_axis) % 3;
    const bool is_angle = axis >= ANGULAR;
    if (type == PHY_GENERIC || (type == PHY_SPHERICAL && is_angle)) {
        return (phy_dof)((is_angle ? PHY_DOF_RX : PHY_DOF_X) + turned);
    }
    return turned == 0 && type == (is_angle ? PHY_REVOLUTE : PHY_PRISMATIC) ? PHY_DOF_MAIN : PHY_DOF_COUNT;
}

/* All but a revolute joint's angles lie within half a turn of 0. */
static phy_range within_half_turn(phy_range range) {
    if (range.lower <= -PHY_PI && range.upper >= PHY_PI) {
        return no_limit.range;
    }
    return (phy_range){fminf(fmaxf(range.lower, -PHY_PI), PHY_PI), fminf(fmaxf(range.upper, -PHY_PI), PHY_PI)};
}

static void set_limits(import_job *job, const joint_description *joint, size_t main_axis, phy_joint_def *def) {
    for (size_t axis = 0; axis < AXES; axis++) {
        const phy_dof dof = coordinate_of(def->type, axis, main_axis);
        if (dof != PHY_DOF_COUNT) {
            const phy_range range = joint->limits[axis].range;
            def->limits[dof] = dof >= PHY_DOF_RX ? within_half_turn(range) : range;
            def->limit_springs[dof] = joint->limits[axis].spring;
        }
    }
    if (def->type == PHY_SPHERICAL || def->type == PHY_GENERIC) {
        def->swing_limit = joint->cones[main_axis].range.upper;
        def->swing_spring = joint->cones[main_axis].spring;
    }
    if (count_of(joint->cones, is_free) < 2) {
        import_note(job, PHY_IMPORT_LEFT_OUT, "only the first of a joint's cones is held");
    }
}

static phy_joint_def def_between(phy_joint_type type, const phy_joint_def *ends) {
    phy_joint_def def = phy_joint_def_default(type);
    def.body_a = ends->body_a;
    def.body_b = ends->body_b;
    def.frame_a = ends->frame_a;
    def.frame_b = ends->frame_b;
    def.collide_connected = ends->collide_connected;
    def.user_data = ends->user_data;
    return def;
}

static phy_joint create(import_job *job, const phy_joint_def *def) {
    const phy_joint joint = phy_joint_create(job->world, def);
    import_require(job, joint.id != 0);
    return joint;
}

static phy_joint create_axis_joint(import_job *job, joint_description joint, const phy_joint_def *ends) {
    /* These take X to X, Y and Z, and keep the order of the three. */
    static const phy_quat turns[] = {{0, 0, 0, 1}, {0.5f, 0.5f, 0.5f, 0.5f}, {-0.5f, -0.5f, -0.5f, 0.5f}};
    const phy_vec3 offset = take_offset(&joint);
    size_t main_axis;
    phy_joint_def def = def_between(choose_type(&joint, &main_axis), ends);
    def.frame_a = phy_pose_multiply(def.frame_a, phy_pose_make(offset, turns[main_axis]));
    def.frame_b = phy_pose_multiply(def.frame_b, phy_pose_make(phy_vec3_zero(), turns[main_axis]));
    set_limits(job, &joint, main_axis, &def);
    const phy_joint made = create(job, &def);
    for (size_t axis = 0; axis < AXES; axis++) {
        const phy_dof dof = coordinate_of(def.type, axis, main_axis);
        if (dof != PHY_DOF_COUNT && joint.drives[axis].present && !is_held_at_zero(joint.limits[axis])) {
            import_check(job, phy_joint_set_drive(job->world, made, dof, &joint.drives[axis].def));
            import_check(job, phy_joint_set_target(job->world, made, dof, joint.drives[axis].target));
        }
    }
    return made;
}

static phy_joint create_distance_joint(import_job *job, axis_limit limit, const phy_joint_def *ends) {
    phy_joint_def def = def_between(PHY_DISTANCE, ends);
    def.limits[PHY_DOF_MAIN] = (phy_range){fmaxf(limit.range.lower, 0), limit.range.upper};
    def.limit_springs[PHY_DOF_MAIN] = limit.spring;
    return create(job, &def);
}

static bool uses_axes(const joint_description *joint) {
    bool used = count_of(joint->cones, is_free) < 3;
    for (size_t axis = 0; axis < AXES; axis++) {
        used |= !is_free(joint->limits[axis]) || joint->drives[axis].present;
    }
    return used;
}

void gltf_create_joint(gltf_reader *reader, gltf_node *node) {
    import_job *job = reader->job;
    if (!node->joint) {
        return;
    }
    const gltf_node *connected = gltf_node_reference(reader, node->joint, "connectedNode");
    gltf_require(reader, node->joint, "joint");
    joint_description joint =
        read_description(reader, gltf_reference(reader, node->joint, "joint", reader->physics, "physicsJoints"));
    if (!connected->in_scene) {
        import_note(job, PHY_IMPORT_LEFT_OUT, "its joint is connected to a node that is not in the scene");
        return;
    }
    if (node->motion_node == connected->motion_node) {
        import_note(job, PHY_IMPORT_LEFT_OUT, "its joint has both ends on one body, or on none that moves");
        return;
    }
    const phy_joint_def ends = {.body_a = node->body,
                                .body_b = connected->body,
                                .frame_a = node->in_owner,
                                .frame_b = connected->in_owner,
                                .collide_connected = gltf_flag(reader, node->joint, "enableCollision"),
                                .user_data = (uint64_t)(node - reader->nodes)};
    resolve_radii(job, &joint);
    unmirror(&joint, node->mirror);
    if (!is_free(joint.distance)) {
        node->made_joint = create_distance_joint(job, joint.distance, &ends);
    }
    if (uses_axes(&joint) || is_free(joint.distance)) {
        node->made_joint = create_axis_joint(job, joint, &ends);
    }
}
