#include "scene.h"

#include <string.h>

enum {
    MAX_WAIT = 300, /* steps to wait for something that should happen in a second or two */
    PILE_WIDTH = 5,
    PILE_SIZE = 200
};

static void destroy_world(void *world) {
    phy_world_destroy(world);
}

static void free_buffer(void *buffer) {
    phy_buffer_free(buffer);
}

/* For a call that returned a handle or a pointer. */
#define expect_created(is_there) expect_ok((is_there) ? PHY_OK : phy_last_error().status)

phy_world_def world_def(void) {
    phy_world_def def = phy_world_def_default(subject().backend);
    def.backend_options = subject().options;
    return def;
}

/* It falls on a floor of its own, and its filter keeps it from everything that the case adds. */
static void add_pile(phy_world *world) {
    const phy_filter apart = {1u << 31, 1u << 31};
    const phy_shape shape = declared().shapes & (1u << PHY_BOX) ? cube(0.25f) : phy_shape_sphere(0.25f);
    expect_ok(phy_collider_set_filter(world, collider_of(world, add_ground(world)), apart));
    for (int i = 0; i < PILE_SIZE; i++) {
        const int column = i % PILE_WIDTH;
        const int row = i / PILE_WIDTH % PILE_WIDTH;
        const int layer = i / (PILE_WIDTH * PILE_WIDTH);
        const float shift = 0.25f * (float)(layer % 2); /* as bricks are laid, so that all of it is one island */
        const phy_vec3 at =
            vec(-80 + 0.55f * (float)column + shift, 0.3f + 0.55f * (float)layer, -80 + 0.55f * (float)row + shift);
        const phy_body body = ADD(world, .shape = shape, .at = at, .restless = true);
        expect_ok(phy_collider_set_filter(world, collider_of(world, body), apart));
    }
}

phy_world *make_world_from(const phy_world_def *def) {
    phy_world *world = phy_world_create(def);
    expect_created(world);
    release_later(destroy_world, world);
    if (trial_is_crowded() && def->dimension == PHY_3D) {
        add_pile(world);
    }
    return world;
}

phy_world *make_world(void) {
    const phy_world_def def = world_def();
    return make_world_from(&def);
}

phy_world *make_weightless_world(void) {
    phy_world_def def = world_def();
    def.gravity = phy_vec3_zero();
    return make_world_from(&def);
}

phy_world *make_flat_world(void) {
    require_feature(PHY_FEATURE_2D);
    phy_world_def def = world_def();
    def.dimension = PHY_2D;
    return make_world_from(&def);
}

phy_buffer *make_buffer(void) {
    return release_later(free_buffer, allocate_for_trial(1, sizeof(phy_buffer)));
}

void step(phy_world *world, int count) {
    for (int i = 0; i < count; i++) {
        expect_ok(phy_world_step(world));
    }
}

static int steps_in(const phy_world *world, float seconds) {
    return (int)lround(seconds / phy_world_definition(world).fixed_dt);
}

void run(phy_world *world, float seconds) {
    step(world, steps_in(world, seconds));
}

void run_until_asleep(phy_world *world, phy_body body) {
    require_feature(PHY_FEATURE_SLEEP);
    for (int i = 0; i < MAX_WAIT && phy_body_is_awake(world, body); i++) {
        step(world, 1);
    }
    expect(!phy_body_is_awake(world, body));
}

phy_body add_body(phy_world *world, const phy_body_def *def) {
    if (def->ccd) {
        require_feature(PHY_FEATURE_CCD);
    }
    if (def->locks) {
        require_feature(PHY_FEATURE_AXIS_LOCKS);
    }
    const phy_body body = phy_body_create(world, def);
    expect_created(body.id);
    return body;
}

phy_body add_bare_body(phy_world *world, phy_body_type type, phy_vec3 at) {
    phy_body_def def = phy_body_def_default(type);
    def.pose.position = at;
    return add_body(world, &def);
}

phy_collider add_collider(phy_world *world, phy_body body, const phy_collider_def *def) {
    if (!def->is_trigger) {
        require_shape(def->shape.type);
    }
    if (def->shape.type == PHY_MESH && phy_mesh_definition(def->shape.mesh).type >= PHY_MESH_TRIANGLES) {
        require_feature(PHY_FEATURE_CONCAVE_MESHES);
    }
    const phy_collider collider = phy_collider_create(world, body, def);
    expect_created(collider.id);
    return collider;
}

phy_collider add_shape(phy_world *world, phy_body body, phy_shape shape, phy_vec3 offset) {
    phy_collider_def def = phy_collider_def_default(shape);
    def.pose.position = offset;
    return add_collider(world, body, &def);
}

phy_body add_object(phy_world *world, const object *description) {
    phy_body_def def = phy_body_def_default(description->type);
    def.parent = description->parent;
    def.pose = phy_pose_make(description->at, phy_quat_normalize(description->turn));
    def.linear_velocity = description->velocity;
    def.angular_velocity = description->spin;
    def.mass = description->mass;
    def.locks = description->locks;
    def.ccd = description->ccd;
    def.allow_sleep = !description->restless;
    def.name = description->name;
    const phy_body body = add_body(world, &def);

    const bool has_shape = description->shape.type != PHY_SPHERE || description->shape.radius > 0;
    phy_collider_def collider = phy_collider_def_default(has_shape ? description->shape : phy_shape_sphere(0.5f));
    collider.pose.position = description->offset;
    collider.is_trigger = description->is_trigger;
    collider.material.restitution = description->restitution;
    if (description->friction != 0) {
        collider.material.friction = fmaxf(description->friction, 0);
    }
    add_collider(world, body, &collider);
    return body;
}

phy_body add_ground(phy_world *world) {
    return ADD(world, .type = PHY_STATIC, .shape = phy_shape_plane(), .name = "ground");
}

phy_node add_node(phy_world *world, phy_node parent, phy_pose pose) {
    phy_node_def def = phy_node_def_default();
    def.parent = parent;
    def.pose = pose;
    const phy_node node = phy_node_create(world, &def);
    expect_created(node.id);
    return node;
}

phy_collider collider_of(const phy_world *world, phy_body body) {
    phy_collider first = {0};
    expect(phy_body_colliders(world, body, &first, 1) > 0);
    return first;
}

phy_material material_of(const phy_world *world, phy_body body) {
    return phy_collider_definition(world, collider_of(world, body)).material;
}

void set_material(phy_world *world, phy_body body, phy_material material) {
    require_feature((material.rolling_resistance > 0 ? PHY_FEATURE_ROLLING_RESISTANCE : 0u) |
                    (phy_vec3_length(material.surface_velocity) > 0 ? PHY_FEATURE_SURFACES : 0u));
    expect_ok(phy_collider_set_material(world, collider_of(world, body), material));
}

phy_vec3 position_of(const phy_world *world, phy_body body) {
    expect(phy_body_is_valid(world, body));
    return phy_body_pose(world, body).position;
}

float height_of(const phy_world *world, phy_body body) {
    return position_of(world, body).y;
}

float speed_of(const phy_world *world, phy_body body) {
    return phy_vec3_length(phy_body_linear_velocity(world, body));
}

phy_vec3 momentum_of(const phy_world *world, phy_body body) {
    return phy_vec3_scale(phy_body_linear_velocity(world, body), phy_body_mass(world, body));
}

phy_vec3 angular_momentum_of(const phy_world *world, phy_body body, phy_vec3 about) {
    const phy_mass_properties mass = phy_body_mass_properties(world, body);
    const phy_quat axes = phy_quat_multiply(phy_body_pose(world, body).rotation, mass.inertia_rotation);
    const phy_vec3 spin = phy_quat_unrotate(axes, phy_body_angular_velocity(world, body));
    const phy_vec3 lever = phy_vec3_sub(phy_body_center_of_mass(world, body), about);
    return phy_vec3_add(phy_quat_rotate(axes, phy_vec3_multiply(mass.inertia, spin)),
                        phy_vec3_cross(lever, momentum_of(world, body)));
}

float energy_of(const phy_world *world, phy_body body) {
    const phy_vec3 centre = phy_body_center_of_mass(world, body);
    const float moving = phy_vec3_dot(momentum_of(world, body), phy_body_linear_velocity(world, body));
    const float turning =
        phy_vec3_dot(angular_momentum_of(world, body, centre), phy_body_angular_velocity(world, body));
    return 0.5f * (moving + turning) - phy_body_mass(world, body) * phy_vec3_dot(phy_world_gravity(world), centre);
}

phy_joint add_joint(phy_world *world, phy_joint_def def) {
    require_joint(def.type);
    require_feature(def.armature > 0 ? PHY_FEATURE_ARMATURE : 0);
    const phy_joint joint = phy_joint_create(world, &def);
    if (!joint.id && strstr(phy_last_error().message, phy_feature_name(PHY_FEATURE_JOINT_LOOPS))) {
        require_feature(PHY_FEATURE_JOINT_LOOPS); /* only the core knows the whole graph */
    }
    expect_created(joint.id);
    return joint;
}

phy_joint add_hinge(phy_world *world, phy_body a, phy_body b, phy_vec3 anchor, phy_vec3 axis) {
    return add_joint(world, phy_joint_def_revolute(world, a, b, anchor, axis));
}

phy_joint add_slider(phy_world *world, phy_body a, phy_body b, phy_vec3 axis) {
    return add_joint(world, phy_joint_def_prismatic(world, a, b, position_of(world, b), axis));
}

phy_joint_def joint_between(const phy_world *world, phy_joint_type type, phy_body a, phy_body b) {
    const phy_vec3 at_a = a.id ? position_of(world, a) : ORIGIN;
    const phy_vec3 at_b = position_of(world, b);
    if (type == PHY_DISTANCE) {
        return phy_joint_def_distance(world, a, b, at_a, at_b);
    }
    if (type == PHY_PULLEY) {
        return phy_joint_def_pulley(world, a, b, at_a, at_b, phy_vec3_add(at_a, vec(0, 2, 0)),
                                    phy_vec3_add(at_b, vec(0, 2, 0)), 1);
    }
    phy_joint_def def = phy_joint_def_default(type);
    phy_joint_def_set_axis(&def, world, a, b, phy_vec3_lerp(at_a, at_b, 0.5f), Z_AXIS);
    return def;
}

void set_drive(phy_world *world, phy_joint joint, const drive_setting *description) {
    require_feature(PHY_FEATURE_DRIVES |
                    (description->model == PHY_DRIVE_ACCELERATION ? PHY_FEATURE_ACCELERATION_DRIVES : 0u));
    phy_drive_def def = phy_drive_def_default();
    def.model = description->model;
    def.stiffness = description->stiffness;
    def.damping = description->damping;
    def.max_force = description->max_force > 0 ? description->max_force : INFINITY;
    def.max_velocity = description->max_velocity > 0 ? description->max_velocity : INFINITY;
    const phy_drive_target target = {description->position, description->velocity, description->effort};
    expect_ok(phy_joint_set_drive(world, joint, description->dof, &def));
    expect_ok(phy_joint_set_target(world, joint, description->dof, target));
}

float coordinate_of(const phy_world *world, phy_joint joint) {
    return phy_joint_position(world, joint, PHY_DOF_MAIN);
}

float rate_of(const phy_world *world, phy_joint joint) {
    return phy_joint_velocity(world, joint, PHY_DOF_MAIN);
}

float gap_of(const phy_world *world, phy_joint joint) {
    expect(phy_joint_is_valid(world, joint));
    const phy_joint_def def = phy_joint_definition(world, joint);
    const phy_pose a = def.body_a.id ? phy_body_pose(world, def.body_a) : phy_pose_identity();
    return phy_vec3_distance(phy_pose_transform(a, def.frame_a.position),
                             phy_pose_transform(phy_body_pose(world, def.body_b), def.frame_b.position));
}

size_t count_events(const phy_world *world, phy_event_type type) {
    size_t count = 0;
    for (size_t i = 0; i < phy_world_event_count(world); i++) {
        count += phy_world_event(world, i)->type == type;
    }
    return count;
}

phy_event run_until_event(phy_world *world, phy_event_type type) {
    for (int waited = 0; waited < MAX_WAIT; waited++) {
        step(world, 1);
        for (size_t i = 0; i < phy_world_event_count(world); i++) {
            if (phy_world_event(world, i)->type == type) {
                return *phy_world_event(world, i);
            }
        }
    }
    trial_fail(__FILE__, __LINE__, "no event of type %d came in %d steps", (int)type, MAX_WAIT);
}

event_counts run_counting_events(phy_world *world, float seconds) {
    event_counts counts = {{0}, 0};
    for (int left = steps_in(world, seconds); left > 0; left--) {
        step(world, 1);
        for (size_t i = 0; i < phy_world_event_count(world); i++) {
            counts.of[phy_world_event(world, i)->type]++;
            counts.total++;
        }
    }
    return counts;
}
