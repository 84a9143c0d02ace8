#include "player.h"

#include <string.h>

#include <xxhash.h>

enum {
    MOST_OBJECTS = 4096
};

/* For values with no padding. */
#define ADD(value) (hash = XXH3_64bits_withSeed(&(value), sizeof(value), hash))

static void expect_finite(const player *p, phy_vec3 v) {
    player_expect(p, isfinite(v.x) && isfinite(v.y) && isfinite(v.z), "all state is finite");
}

/* One that has lost a part gives the same for all its states. */
static uint64_t add_rig(const player *p, phy_rig rig, uint64_t hash) {
    const phy_world *world = p->world;
    phy_pose poses[BONES] = {0};
    const phy_rig_settings settings = phy_rig_settings_of(world, rig);
    phy_rig_read_poses(world, rig, poses, BONES);
    for (size_t i = 0; i < BONES; i++) {
        expect_finite(p, (phy_vec3){poses[i].position.x, poses[i].rotation.x, poses[i].rotation.w});
    }
    ADD(settings);
    return ADD(poses);
}

static uint64_t add_ragdoll(const player *p, phy_ragdoll ragdoll, uint64_t hash) {
    const phy_world *world = p->world;
    phy_pose poses[BONES] = {0};
    const float values[] = {(float)phy_ragdoll_mode_of(world, ragdoll), phy_ragdoll_support(world, ragdoll),
                            phy_ragdoll_strength(world, ragdoll, BONES - 1)};
    phy_ragdoll_read_poses(world, ragdoll, poses, BONES);
    ADD(values);
    return ADD(poses);
}

static uint64_t add_character(const player *p, phy_character character, uint64_t hash) {
    const phy_world *world = p->world;
    const phy_character_settings settings = phy_character_settings_of(world, character);
    const phy_character_state state = phy_character_state_of(world, character);
    const phy_vec3 values[] = {state.velocity,
                               state.ground_velocity,
                               state.free_velocity,
                               state.ground.point,
                               {state.turn, state.landing_speed, state.shove_speed}};
    const uint64_t counts[] = {state.ground.collider.id, state.crushed, phy_character_hits(world, character, NULL, 0)};
    player_expect(p, settings.radius > 0, "no call damages a character");
    ADD(settings);
    ADD(values);
    return ADD(counts);
}

static uint64_t add_vehicle(const player *p, phy_vehicle vehicle, uint64_t hash) {
    const phy_vehicle_settings settings = phy_vehicle_settings_of(p->world, vehicle);
    const phy_vehicle_state state = phy_vehicle_state_of(p->world, vehicle);
    for (size_t i = 0; i < phy_vehicle_wheel_count(p->world, vehicle); i++) {
        const phy_wheel wheel = phy_vehicle_wheel(p->world, vehicle, i);
        const phy_wheel_state now = phy_vehicle_wheel_state(p->world, vehicle, i);
        const float values[] = {now.spin, now.compression, now.load, now.side_force, state.rpm};
        expect_finite(p, now.pose.position);
        ADD(wheel);
        ADD(values);
    }
    ADD(settings);
    return ADD(state.controls);
}

static uint64_t add_node(const player *p, phy_node node, uint64_t hash) {
    const phy_world *world = p->world;
    const phy_pose poses[] = {phy_node_local_pose(world, node), phy_node_world_pose(world, node),
                              phy_node_interpolated_pose(world, node)};
    const phy_vec3 scales[] = {phy_node_scale(world, node), phy_node_world_scale(world, node)};
    size_t attached;
    phy_node_attachment(world, node, 1, &attached);
    const uint64_t ids[] = {node.id,
                            phy_node_parent(world, node).id,
                            phy_node_first_child(world, node).id,
                            phy_node_next_sibling(world, node).id,
                            phy_node_body(world, node).id,
                            phy_node_user_data(world, node),
                            attached,
                            strlen(phy_node_name(world, node))};
    expect_finite(p, poses[1].position);
    hash = phy_ragdoll_is_valid(world, (phy_ragdoll){node.id}) ? add_ragdoll(p, (phy_ragdoll){node.id}, hash) : hash;
    hash = phy_rig_is_valid(world, (phy_rig){node.id}) ? add_rig(p, (phy_rig){node.id}, hash) : hash;
    ADD(poses);
    ADD(scales);
    return ADD(ids);
}

static uint64_t add_body(const player *p, phy_body body, uint64_t hash) {
    const phy_world *world = p->world;
    const phy_body_def def = phy_body_definition(world, body);
    const phy_mass_properties mass = phy_body_mass_properties(world, body);
    const float values[] = {def.mass,          def.linear_damping,   def.angular_damping,
                            def.gravity_scale, def.max_linear_speed, def.max_angular_speed,
                            def.hit_speed};
    const uint64_t counts[] = {def.type,
                               def.locks,
                               def.ccd,
                               def.allow_sleep,
                               def.enabled,
                               def.stay_events,
                               def.user_data,
                               phy_body_is_awake(world, body),
                               phy_body_colliders(world, body, NULL, 0),
                               phy_body_joints(world, body, NULL, 0),
                               phy_body_contacts(world, body, NULL, 0)};
    expect_finite(p, phy_body_center_of_mass(world, body));
    expect_finite(p, def.linear_velocity);
    expect_finite(p, def.angular_velocity);
    const phy_character character = phy_body_character(world, body);
    hash = character.id != 0 ? add_character(p, character, hash) : hash;
    const phy_vehicle vehicle = phy_body_vehicle(world, body);
    hash = vehicle.id != 0 ? add_vehicle(p, vehicle, hash) : hash;
    if (phy_water_is_valid(world, (phy_water){body.id})) {
        const phy_water_settings settings = phy_water_settings_of(world, (phy_water){body.id});
        ADD(settings);
    }
    ADD(mass);
    ADD(values);
    return ADD(counts);
}

static uint64_t add_collider(const player *p, phy_collider collider, uint64_t hash) {
    const phy_world *world = p->world;
    const phy_collider_def def = phy_collider_definition(world, collider);
    const phy_aabb bounds = phy_collider_bounds(world, collider);
    const uint64_t ids[] = {collider.id,    phy_collider_body(world, collider).id,
                            def.shape.type, phy_shape_is_2d(def.shape),
                            def.user_data,  def.is_trigger ? 1 + phy_trigger_bodies(world, collider, NULL, 0) : 0};
    ADD(bounds);
    ADD(def.pose);
    ADD(def.material);
    ADD(def.filter);
    ADD(def.wide_filter);
    ADD(def.group);
    ADD(def.contact_control);
    ADD(def.one_way);
    return ADD(ids);
}

static uint64_t add_joint(const player *p, phy_joint joint, uint64_t hash) {
    const phy_world *world = p->world;
    const phy_joint_def def = phy_joint_definition(world, joint);
    const uint64_t ids[] = {joint.id, def.body_a.id, def.body_b.id, def.enabled, def.collide_connected, def.user_data};
    const phy_dof dof = def.type == PHY_SPHERICAL || def.type == PHY_GENERIC ? PHY_DOF_RX : PHY_DOF_MAIN;
    const phy_vec3 values[] = {{def.swing_limit, def.break_force, def.break_torque},
                               phy_joint_force(world, joint),
                               phy_joint_torque(world, joint)};
    if (def.type != PHY_FIXED) {
        phy_drive_def drive = phy_drive_def_default();
        const phy_drive_target target = phy_joint_target(world, joint, dof);
        const phy_vec3 readings = {phy_joint_position(world, joint, dof), phy_joint_velocity(world, joint, dof),
                                   phy_joint_drive_force(world, joint, dof)};
        phy_joint_drive(world, joint, dof, &drive);
        expect_finite(p, readings);
        ADD(drive);
        ADD(target);
        ADD(readings);
    }
    expect_finite(p, values[1]);
    ADD(def.limits);
    ADD(def.limit_springs);
    ADD(def.friction);
    ADD(values);
    return ADD(ids);
}

uint64_t fingerprint(const player *p) {
    const phy_world *world = p->world;
    union {
        phy_node nodes[MOST_OBJECTS];
        phy_body bodies[MOST_OBJECTS];
        phy_collider colliders[MOST_OBJECTS];
        phy_joint joints[MOST_OBJECTS];
    } all;
    const phy_stats stats = phy_world_stats(world);
    const phy_vec3 gravity = phy_world_gravity(world);
    player_expect(p, stats.nodes + stats.colliders + stats.joints <= MOST_OBJECTS, "the world is small enough to list");
    uint64_t hash = phy_world_checksum(world);
    for (size_t i = phy_world_nodes(world, all.nodes, MOST_OBJECTS); i > 0; i--) {
        hash = add_node(p, all.nodes[i - 1], hash);
    }
    for (size_t i = phy_world_bodies(world, all.bodies, MOST_OBJECTS); i > 0; i--) {
        hash = add_body(p, all.bodies[i - 1], hash);
    }
    for (size_t i = phy_world_colliders(world, all.colliders, MOST_OBJECTS); i > 0; i--) {
        hash = add_collider(p, all.colliders[i - 1], hash);
    }
    for (size_t i = phy_world_joints(world, all.joints, MOST_OBJECTS); i > 0; i--) {
        hash = add_joint(p, all.joints[i - 1], hash);
    }
    const phy_world_def def = phy_world_definition(world);
    const double times[] = {def.fixed_dt, phy_world_time(world)};
    ADD(def.sleep_thresholds);
    ADD(def.min_bounce_speed);
    ADD(times);
    return ADD(gravity);
}
