#include "busy_world.h"

#include "command.h"
#include "scene.h"

#include <string.h>

enum {
    HEAP_SIZE = 18,
    SPAWN_INTERVAL = 25 /* steps */
};

static bool has_features(uint64_t features) {
    return (declared().features & features) == features;
}

static bool has_joint(phy_joint_type type) {
    return declared().joints & (1u << type);
}

static phy_shape nth_shape(uint64_t index) {
    const phy_shape_type types[] = {PHY_SPHERE, PHY_BOX, PHY_CAPSULE, PHY_CYLINDER, PHY_MESH};
    const phy_shape_type type = types[index % COUNT(types)];
    if (!(declared().shapes & (1u << type))) {
        return phy_shape_sphere(0.3f);
    }
    if (type == PHY_MESH) {
        return prism_hull(0.3f, 0.3f, 5);
    }
    return (phy_shape){.type = type, .half_extents = {0.3f, 0.25f, 0.3f}, .radius = 0.25f, .half_height = 0.15f};
}

static float bowl_height(float x, float z) {
    return 0.1f + 0.05f * (x * x + z * z);
}

static void add_machinery(phy_world *world) {
    const phy_body crank = ADD(world, .shape = phy_shape_sphere(0.2f), .at = {8.5f, 3, 0}, .mass = 2);
    const phy_body link = ADD(world, .shape = phy_shape_sphere(0.2f), .at = {9.5f, 3, 0}, .mass = 1);
    const phy_joint motor = add_hinge(world, NO_BODY, crank, vec(8, 3, 0), Z_AXIS);
    if (has_features(PHY_FEATURE_DRIVES)) {
        DRIVE(world, motor, .damping = 200, .velocity = 4, .max_force = 300);
    }
    add_joint(world, joint_between(world, has_joint(PHY_SPHERICAL) ? PHY_SPHERICAL : PHY_REVOLUTE, crank, link));
    if (has_features(PHY_FEATURE_JOINT_LOOPS) && has_joint(PHY_DISTANCE)) {
        phy_joint_def rope = phy_joint_def_distance(world, NO_BODY, link, vec(9.5f, 4.8f, 0.5f), vec(9.5f, 3, 0));
        rope.limits[PHY_DOF_MAIN] = (phy_range){0, 3};
        add_joint(world, rope);
    }
}

static void add_transmissions(phy_world *world) {
    if (has_joint(PHY_GEAR) && has_joint(PHY_PRISMATIC) && has_features(PHY_FEATURE_JOINT_LOOPS)) {
        const phy_joint pinion =
            add_hinge(world, NO_BODY, ADD(world, .at = {0, 5, 9}, .mass = 9), vec(0, 5, 9), Z_AXIS);
        const phy_joint rack = add_slider(world, NO_BODY, ADD(world, .at = {2, 5, 9}, .mass = 1), Y_AXIS);
        expect_ok(phy_joint_set_limits(world, rack, PHY_DOF_MAIN, (phy_range){-1, 0}));
        expect_ok(
            phy_joint_set_friction(world, pinion, PHY_DOF_MAIN, has_features(PHY_FEATURE_JOINT_FRICTION) ? 0.5f : 0));
        add_joint(world, phy_joint_def_gear(world, pinion, rack, 4));
    }
    const test_subject other = current_command()->other; /* the world may be swapped to it */
    if (has_joint(PHY_TENDON) && has_features(PHY_FEATURE_JOINT_LOOPS) &&
        (phy_backend_capabilities(other.backend, other.options).joints & (1u << PHY_TENDON)) !=
            0) { /* two pendulums that a cord ties */
        phy_tendon_term terms[2];
        for (int i = 0; i < 2; i++) {
            const float z = 12 + 2 * (float)i;
            const phy_body bob = ADD(world, .at = {1 + (float)i, 5, z}, .mass = 1);
            phy_joint_def def = phy_joint_def_revolute(world, NO_BODY, bob, vec(0, 5, z), Z_AXIS);
            def.armature = has_features(PHY_FEATURE_ARMATURE) ? 0.5f : 0;
            terms[i] = (phy_tendon_term){add_joint(world, def), i == 0 ? 1 : -1};
        }
        phy_joint_def cord = phy_joint_def_tendon(terms, 2);
        cord.limits[PHY_DOF_MAIN] = (phy_range){-0.3f, 0.3f};
        add_joint(world, cord);
    }
    if (has_joint(PHY_PULLEY)) {
        const phy_body heavy = ADD(world, .at = {4, 1.5f, 9}, .mass = 2);
        add_joint(world, joint_between(world, PHY_PULLEY, heavy, ADD(world, .at = {6, 1.5f, 9}, .mass = 1)));
    }
    if (has_features(PHY_FEATURE_JOINT_REACTIONS)) { /* it gives way at the foot of its swing */
        const phy_joint hinge =
            add_hinge(world, NO_BODY, ADD(world, .at = {-4, 4, 9}, .mass = 1), vec(-7, 4, 9), Z_AXIS);
        expect_ok(phy_joint_set_break_thresholds(world, hinge, 2.8f * GRAVITY, INFINITY));
    }
}

/* A ball is thrown up through a one-way belt, and is slowed by rolling on it, as far as the backend has those. */
static void add_surfaces(phy_world *world) {
    const phy_body ledge = ADD(world, .type = PHY_STATIC, .shape = phy_shape_sphere(3), .at = {0, 5, -9});
    expect_ok(phy_collider_set_one_way(world, collider_of(world, ledge),
                                       has_features(PHY_FEATURE_ONE_WAY) ? Y_AXIS : ORIGIN));
    set_material(world, ledge,
                 (phy_material){.friction = 1,
                                .rolling_resistance = has_features(PHY_FEATURE_ROLLING_RESISTANCE) ? 0.1f : 0,
                                .surface_velocity = {has_features(PHY_FEATURE_SURFACES) ? 0.3f : 0, 0, 0}});
    const phy_body ball = ADD(world, .at = {0, 1, -9}, .velocity = {0, 12.4f, 0},
                              .locks = has_features(PHY_FEATURE_AXIS_LOCKS) ? PHY_LOCK_Z : 0);
    expect_ok(phy_body_set_hit_speed(world, ball, 0.5f));
    expect_ok(phy_body_set_stay_events(world, ball, true));
}

void fill_busy_world(phy_world *world) {
    add_ground(world);
    if (has_features(PHY_FEATURE_CONCAVE_MESHES)) {
        const phy_mesh_def bowl = grid_mesh_def(6, 1, bowl_height);
        ADD(world, .type = PHY_STATIC, .shape = own_mesh(phy_mesh_create(&bowl)));
    }
    for (unsigned i = 0; i < HEAP_SIZE; i++) {
        const unsigned layer = i / 6;
        const phy_vec3 at = vec(0.7f * (float)(i % 3) - 0.7f, 0.6f + 0.7f * (float)layer, 0.7f * (float)(i / 3 % 2));
        ADD(world, .shape = nth_shape(i), .at = at, .turn = yaw((float)i), .restitution = 0.2f * (float)(i % 4),
            .velocity = {0.3f * (float)layer, 0, -0.2f * (float)layer});
    }
    ADD(world, .at = {-8, 0.5f, 0}, .mass = 1, .name = "sleeper");
    ADD(world, .type = PHY_STATIC, .shape = cube(0.6f), .at = {0, 1, 0}, .is_trigger = true);
    ADD(world, .type = PHY_KINEMATIC, .at = {2, 0.6f, 0}, .name = "paddle");
    if (has_joint(PHY_REVOLUTE)) {
        add_machinery(world);
        add_transmissions(world);
    }
    add_surfaces(world);
}

phy_world *make_busy_world(void) {
    phy_world *world = make_world();
    fill_busy_world(world);
    return world;
}

static void act(phy_world *world) {
    const uint64_t now = phy_world_step_count(world);
    const float angle = 0.04f * (float)now;
    const phy_pose paddle = phy_pose_at(2 * cosf(angle), 0.6f, 0.5f * sinf(angle));
    expect_ok(phy_body_move_to(world, phy_body_find(world, "paddle"), paddle));
    if (now % SPAWN_INTERVAL == SPAWN_INTERVAL - 1) {
        const phy_body old = phy_body_find(world, "shot");
        if (old.id) {
            expect_ok(phy_body_destroy(world, old));
        }
        ADD(world, .shape = nth_shape(now / SPAWN_INTERVAL), .at = {0, 2.5f, 0}, .velocity = {1, -8, 0}, .name = "shot",
            .ccd = has_features(PHY_FEATURE_CCD));
    }
    if (now % 150 == 110) {
        expect_ok(phy_body_apply_impulse(world, phy_body_find(world, "sleeper"), vec(0, 2, 0)));
    }
}

static uint64_t mix(uint64_t hash, uint64_t value) {
    return ((hash << 7 | hash >> 57) ^ value) * 0x9e3779b97f4a7c15u;
}

static uint64_t mix_event(uint64_t hash, const phy_event *event) {
    const float numbers[] = {event->impulse, event->approach_speed, event->point.x, event->normal.y};
    uint64_t bits[2];
    memcpy(bits, numbers, sizeof bits);
    return mix(mix(mix(mix(mix(hash, event->type), event->body_a.id), event->body_b.id), bits[0]), bits[1]);
}

uint64_t play(phy_world *world, int steps) {
    uint64_t hash = 0;
    for (int i = 0; i < steps; i++) {
        act(world);
        step(world, 1);
        hash = mix(hash, phy_world_checksum(world));
        for (size_t index = 0; index < phy_world_event_count(world); index++) {
            hash = mix_event(hash, phy_world_event(world, index));
        }
    }
    return hash;
}
