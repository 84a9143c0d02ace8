/* The calls that the player chooses from. The getters are in fingerprint.c. */
#include "arguments.h"

static void node_destroy(player *p) {
    phy_node_destroy(p->world, node(p));
}

static void node_set_local_pose(player *p) {
    phy_node_set_local_pose(p->world, node(p), pose(p));
}

static void node_set_world_pose(player *p) {
    phy_node_set_world_pose(p->world, node(p), pose(p));
}

static void node_set_scale(player *p) {
    phy_node_set_scale(p->world, node(p), scale(p));
}

static void node_set_parent(player *p) {
    phy_node_set_parent(p->world, node(p), parent(p), (phy_keep)choice(p, 2));
}

static void node_set_name(player *p) {
    phy_node_set_name(p->world, node(p), name(p));
}

static void node_set_user_data(player *p) {
    phy_node_set_user_data(p->world, node(p), pick(p, 100));
}

static void node_attach(player *p) {
    phy_node_attach(p->world, node(p), 1, pick(p, 100));
}

static void node_find(player *p) {
    phy_node_find(p->world, parent(p), name(p));
}

static void body_destroy(player *p) {
    phy_body_destroy(p->world, body(p));
}

static void body_find(player *p) {
    phy_body_find(p->world, name(p));
}

static void body_set_type(player *p) {
    phy_body_set_type(p->world, body(p), body_type(p));
}

static void body_set_damping(player *p) {
    phy_body_set_damping(p->world, body(p), number(p, 0, 2), number(p, 0, 2));
}

static void body_set_gravity_scale(player *p) {
    phy_body_set_gravity_scale(p->world, body(p), number(p, -0.2f, 2));
}

static void body_set_speed_limits(player *p) {
    phy_body_set_speed_limits(p->world, body(p), number(p, 1, 100), number(p, 1, 100));
}

static void body_set_locks(player *p) {
    phy_body_set_locks(p->world, body(p), (uint32_t)choice(p, 64));
}

static void body_set_ccd(player *p) {
    phy_body_set_ccd(p->world, body(p), chance(p, 2));
}

static void body_set_allow_sleep(player *p) {
    phy_body_set_allow_sleep(p->world, body(p), chance(p, 2));
}

static void body_set_stay_events(player *p) {
    phy_body_set_stay_events(p->world, body(p), chance(p, 2));
}

static void body_set_hit_speed(player *p) {
    phy_body_set_hit_speed(p->world, body(p), number(p, 0, 3));
}

static void body_set_user_data(player *p) {
    phy_body_set_user_data(p->world, body(p), pick(p, 100));
}

static void body_set_enabled(player *p) {
    phy_body_set_enabled(p->world, body(p), !chance(p, 3));
}

static void body_set_pair_excluded(player *p) {
    phy_body_set_pair_excluded(p->world, body(p), body(p), chance(p, 2));
}

static void body_is_pair_excluded(player *p) {
    phy_body_is_pair_excluded(p->world, body(p), body(p));
}

static void body_set_mass(player *p) {
    phy_body_set_mass(p->world, body(p), number(p, 0, 100));
}

static void body_velocity_at(player *p) {
    phy_body_velocity_at(p->world, body(p), vector(p, 3));
}

static void body_bounds(player *p) {
    phy_body_bounds(p->world, body(p));
}

static void body_teleport(player *p) {
    phy_body_teleport(p->world, body(p), pose(p));
}

static void body_teleport_assembly(player *p) {
    phy_body_teleport_assembly(p->world, body(p), pose(p));
}

static void body_move_to(player *p) {
    phy_body_move_to(p->world, body(p), pose(p));
}

static void body_set_linear_velocity(player *p) {
    phy_body_set_linear_velocity(p->world, body(p), vector(p, 10));
}

static void body_set_angular_velocity(player *p) {
    phy_body_set_angular_velocity(p->world, body(p), spin(p));
}

static void body_apply_force(player *p) {
    phy_body_apply_force(p->world, body(p), vector(p, 1000));
}

static void body_apply_force_at(player *p) {
    phy_body_apply_force_at(p->world, body(p), vector(p, 1000), vector(p, 3));
}

static void body_apply_torque(player *p) {
    phy_body_apply_torque(p->world, body(p), vector(p, 100));
}

static void body_apply_impulse(player *p) {
    phy_body_apply_impulse(p->world, body(p), vector(p, 100));
}

static void body_apply_impulse_at(player *p) {
    phy_body_apply_impulse_at(p->world, body(p), vector(p, 100), vector(p, 3));
}

static void body_apply_angular_impulse(player *p) {
    phy_body_apply_angular_impulse(p->world, body(p), vector(p, 10));
}

static void body_wake(player *p) {
    phy_body_wake(p->world, body(p));
}

static void body_sleep(player *p) {
    phy_body_sleep(p->world, body(p));
}

static void collider_destroy(player *p) {
    phy_collider_destroy(p->world, collider(p));
}

static void collider_set_pose(player *p) {
    phy_collider_set_pose(p->world, collider(p), offset(p));
}

static void collider_set_material(player *p) {
    phy_collider_set_material(p->world, collider(p), material(p));
}

static void collider_set_filter(player *p) {
    phy_collider_set_filter(p->world, collider(p), (phy_filter){1 + pick(p, 3), 1 + pick(p, 3)});
}

static void collider_set_one_way(player *p) {
    phy_collider_set_one_way(p->world, collider(p), vector(p, 1));
}

static void collider_set_user_data(player *p) {
    phy_collider_set_user_data(p->world, collider(p), pick(p, 100));
}

static void collider_closest_point(player *p) {
    phy_collider_closest_point(p->world, collider(p), vector(p, 3));
}

static void joint_destroy(player *p) {
    phy_joint_destroy(p->world, joint(p));
}

static void joint_set_limits(player *p) {
    phy_joint_set_limits(p->world, joint(p), dof(p), limits(p));
}

static void joint_set_limit_spring(player *p) {
    phy_joint_set_limit_spring(p->world, joint(p), dof(p), spring(p));
}

static void joint_set_swing_limit(player *p) {
    phy_joint_set_swing_limit(p->world, joint(p), number(p, 0, 3), spring(p));
}

static void joint_set_friction(player *p) {
    phy_joint_set_friction(p->world, joint(p), dof(p), number(p, 0, 50));
}

static void joint_set_break_thresholds(player *p) {
    phy_joint_set_break_thresholds(p->world, joint(p), number(p, 0, 1e4f), number(p, 0, 1e4f));
}

static void joint_set_collide_connected(player *p) {
    phy_joint_set_collide_connected(p->world, joint(p), chance(p, 2));
}

static void joint_set_enabled(player *p) {
    phy_joint_set_enabled(p->world, joint(p), !chance(p, 3));
}

static void joint_set_user_data(player *p) {
    phy_joint_set_user_data(p->world, joint(p), pick(p, 100));
}

static void joint_set_target(player *p) {
    phy_joint_set_target(p->world, joint(p), dof(p),
                         (phy_drive_target){number(p, -2, 2), number(p, -2, 2), number(p, -9, 9)});
}

static void joint_set_target_rotation(player *p) {
    phy_joint_set_target_rotation(p->world, joint(p), pose(p).rotation);
}

static void query_ray(player *p) {
    phy_query_ray(p->world, vector(p, 4), vector(p, 1), number(p, 0, 20), NULL, &(phy_hit){0});
}

static void query_ray_any(player *p) {
    phy_query_ray_any(p->world, vector(p, 4), vector(p, 1), INFINITY, NULL);
}

static void query_ray_all(player *p) {
    phy_query_ray_all(p->world, vector(p, 4), vector(p, 1), number(p, 0, 20), NULL, (phy_hit[2]){0}, 2);
}

static void query_point(player *p) {
    phy_query_point(p->world, vector(p, 3), NULL, (phy_collider[2]){0}, 2);
}

static void world_set_gravity(player *p) {
    phy_world_set_gravity(p->world, (phy_vec3){number(p, -1, 1), number(p, -12, 0), 0});
}

static void world_set_allow_sleep(player *p) {
    phy_world_set_allow_sleep(p->world, !chance(p, 4));
}

static void character_destroy(player *p) {
    phy_character_destroy(p->world, character(p));
}

static void character_move(player *p) {
    phy_character_move(p->world, character(p), vector(p, 5), number(p, 0.001f, 0.03f));
}

static void character_jump(player *p) {
    phy_character_jump(p->world, character(p), number(p, 1, 5));
}

static void character_teleport(player *p) {
    phy_character_teleport(p->world, character(p), pose(p));
}

static void node_create(player *p) {
    phy_node_def def = phy_node_def_default();
    def.parent = parent(p);
    def.pose = pose(p);
    def.scale = scale(p);
    def.name = name(p);
    remember(p, NODE, phy_node_create(p->world, &def).id);
}

static void body_create(player *p) {
    phy_body_def def = phy_body_def_default(body_type(p));
    def.parent = parent(p);
    def.pose = pose(p);
    def.linear_velocity = chance(p, 4) ? vector(p, 5) : phy_vec3_zero();
    def.mass = chance(p, 2) ? number(p, 0.1f, 100) : 0;
    def.awake = !chance(p, 8);
    def.ccd = chance(p, 8);
    def.name = name(p);
    const phy_body made = phy_body_create(p->world, &def);
    remember(p, BODY, made.id);
    if (made.id != 0) {
        remember(p, NODE, phy_body_node(p->world, made).id);
    }
}

static void body_set_mass_properties(player *p) {
    const phy_mass_properties mass = {number(p, 1, 50),
                                      vector(p, 0.2f),
                                      {number(p, 1, 2), number(p, 1, 2), chance(p, 4) ? INFINITY : 1.5f},
                                      pose(p).rotation};
    phy_body_set_mass_properties(p->world, body(p), chance(p, 4) ? NULL : &mass);
}

static void collider_create(player *p) {
    phy_collider_def def = phy_collider_def_default(shape(p));
    def.pose = chance(p, 2) ? offset(p) : def.pose;
    def.material = chance(p, 2) ? material(p) : def.material;
    def.is_trigger = chance(p, 6);
    remember(p, COLLIDER, phy_collider_create(p->world, body(p), &def).id);
    phy_mesh_release(def.shape.mesh);
}

static void collider_set_shape(player *p) {
    const phy_shape next = shape(p);
    phy_collider_set_shape(p->world, collider(p), next);
    phy_mesh_release(next.mesh);
}

static phy_joint_def some_joint_def(player *p, phy_joint_type type) {
    const phy_body a = chance(p, 4) ? (phy_body){0} : body(p), b = body(p);
    const phy_vec3 anchor = vector(p, 2);
    switch (type) {
    case PHY_FIXED:
        return phy_joint_def_fixed(p->world, a, b, anchor);
    case PHY_REVOLUTE:
        return phy_joint_def_revolute(p->world, a, b, anchor, spin(p));
    case PHY_PRISMATIC:
        return phy_joint_def_prismatic(p->world, a, b, anchor, vector(p, 1));
    case PHY_SPHERICAL:
        return phy_joint_def_spherical(p->world, a, b, anchor, vector(p, 1));
    case PHY_DISTANCE:
        return phy_joint_def_distance(p->world, a, b, anchor, vector(p, 2));
    case PHY_PULLEY:
        return phy_joint_def_pulley(p->world, a, b, anchor, vector(p, 2), vector(p, 4), vector(p, 4),
                                    number(p, 0.5f, 2));
    default:
        return phy_joint_def_generic(p->world, a, b, pose(p));
    }
}

static void joint_create(player *p) {
    const phy_joint_type type = (phy_joint_type)choice(p, PHY_GEAR + 1);
    phy_joint_def def =
        type == PHY_GEAR ? phy_joint_def_gear(p->world, joint(p), joint(p), number(p, -2, 2)) : some_joint_def(p, type);
    def.type = type;
    def.frame_b = chance(p, 8) ? offset(p) : def.frame_b;
    def.collide_connected = chance(p, 4);
    phy_clear_error(); /* it is the creation that is judged */
    remember(p, JOINT, phy_joint_create(p->world, &def).id);
}

static void joint_set_drive(player *p) {
    phy_drive_def def = phy_drive_def_default();
    def.model = (phy_drive_model)choice(p, 2);
    def.stiffness = chance(p, 2) ? number(p, 0, 1e4f) : 0;
    def.damping = number(p, 0, 100);
    def.max_force = chance(p, 2) ? number(p, 0, 1000) : INFINITY;
    def.max_velocity = chance(p, 4) ? number(p, 1, 10) : INFINITY;
    phy_joint_set_drive(p->world, joint(p), dof(p), chance(p, 8) ? NULL : &def);
}

static void query_shape(player *p) {
    const phy_shape probe = shape(p);
    phy_query_filter filter = phy_query_filter_default();
    filter.include_triggers = chance(p, 2);
    if (chance(p, 2)) {
        phy_query_sweep(p->world, probe, pose(p), vector(p, 1), number(p, 0, 10), &filter, &(phy_hit){0});
    } else {
        phy_query_overlap(p->world, probe, pose(p), &filter, (phy_collider[2]){0}, 2);
    }
    phy_mesh_release(probe.mesh);
}

static void character_create(player *p) {
    phy_character_def def = phy_character_def_default();
    def.pose.position = vector(p, 3);
    remember(p, CHARACTER, phy_character_create(p->world, &def).id);
}

static void world_explode(player *p) {
    const phy_explosion_def def = phy_explosion_def_default(vector(p, 3), number(p, 1, 4), number(p, 0, 100));
    phy_world_explode(p->world, &def);
}

static void world_save(player *p) {
    phy_buffer image = {0};
    (chance(p, 2) ? phy_world_save : phy_world_save_light)(p->world, &image);
    phy_buffer_free(&image);
}

static void after_advancing(player *p) {
    if (!p->in_callback) {
        read_events(p);
    }
}

static void world_step(player *p) {
    const uint64_t before = phy_world_checksum(p->world);
    const phy_status status = phy_world_step(p->world);
    player_expect(p, status == PHY_OK || p->plays_in_steps || phy_world_checksum(p->world) == before,
                  "a failed step changes nothing");
    after_advancing(p);
}

static void world_update(player *p) {
    const float elapsed = number(p, 0, 0.05f);
    if (phy_world_update(p->world, elapsed) != PHY_ERROR_INVALID) {
        after_advancing(p);
    }
}

static void world_reset(player *p) {
    if ((p->in_callback || chance(p, 4)) && phy_world_reset(p->world) == PHY_OK) {
        p->open_count = 0;
    }
}

#define CALL(function, weight)                                                                                         \
    { #function, function, weight, false }
#define ADVANCE(function, weight)                                                                                      \
    { #function, function, weight, true }

const random_call random_calls[] = {CALL(node_destroy, 2),
                                    CALL(node_set_local_pose, 4),
                                    CALL(node_set_world_pose, 3),
                                    CALL(node_set_scale, 2),
                                    CALL(node_set_parent, 4),
                                    CALL(node_set_name, 1),
                                    CALL(node_set_user_data, 1),
                                    CALL(node_attach, 1),
                                    CALL(node_find, 1),
                                    CALL(body_destroy, 4),
                                    CALL(body_find, 1),
                                    CALL(body_set_type, 3),
                                    CALL(body_set_damping, 1),
                                    CALL(body_set_gravity_scale, 1),
                                    CALL(body_set_speed_limits, 1),
                                    CALL(body_set_locks, 2),
                                    CALL(body_set_ccd, 1),
                                    CALL(body_set_allow_sleep, 1),
                                    CALL(body_set_stay_events, 1),
                                    CALL(body_set_hit_speed, 1),
                                    CALL(body_set_user_data, 1),
                                    CALL(body_set_enabled, 3),
                                    CALL(body_set_pair_excluded, 2),
                                    CALL(body_is_pair_excluded, 1),
                                    CALL(body_set_mass, 1),
                                    CALL(body_velocity_at, 1),
                                    CALL(body_bounds, 1),
                                    CALL(body_teleport, 3),
                                    CALL(body_teleport_assembly, 2),
                                    CALL(body_move_to, 4),
                                    CALL(body_set_linear_velocity, 3),
                                    CALL(body_set_angular_velocity, 2),
                                    CALL(body_apply_force, 1),
                                    CALL(body_apply_force_at, 1),
                                    CALL(body_apply_torque, 1),
                                    CALL(body_apply_impulse, 1),
                                    CALL(body_apply_impulse_at, 1),
                                    CALL(body_apply_angular_impulse, 1),
                                    CALL(body_wake, 1),
                                    CALL(body_sleep, 3),
                                    CALL(collider_destroy, 4),
                                    CALL(collider_set_pose, 2),
                                    CALL(collider_set_material, 2),
                                    CALL(collider_set_filter, 2),
                                    CALL(collider_set_one_way, 1),
                                    CALL(collider_set_user_data, 1),
                                    CALL(collider_closest_point, 1),
                                    CALL(joint_destroy, 3),
                                    CALL(joint_set_limits, 4),
                                    CALL(joint_set_limit_spring, 2),
                                    CALL(joint_set_swing_limit, 2),
                                    CALL(joint_set_friction, 2),
                                    CALL(joint_set_break_thresholds, 1),
                                    CALL(joint_set_collide_connected, 1),
                                    CALL(joint_set_enabled, 2),
                                    CALL(joint_set_user_data, 1),
                                    CALL(joint_set_target, 3),
                                    CALL(joint_set_target_rotation, 1),
                                    CALL(query_ray, 2),
                                    CALL(query_ray_any, 1),
                                    CALL(query_ray_all, 1),
                                    CALL(query_point, 1),
                                    CALL(world_set_gravity, 1),
                                    CALL(world_set_allow_sleep, 1),
                                    CALL(character_destroy, 1),
                                    CALL(character_move, 3),
                                    CALL(character_jump, 1),
                                    CALL(character_teleport, 1),
                                    CALL(node_create, 4),
                                    CALL(body_create, 12),
                                    CALL(body_set_mass_properties, 1),
                                    CALL(collider_create, 22),
                                    CALL(collider_set_shape, 2),
                                    CALL(joint_create, 10),
                                    CALL(joint_set_drive, 4),
                                    CALL(query_shape, 2),
                                    CALL(character_create, 1),
                                    CALL(world_explode, 1),
                                    CALL(world_save, 1),
                                    ADVANCE(world_step, 10),
                                    ADVANCE(world_update, 4),
                                    ADVANCE(world_reset, 1)};

const size_t random_call_count = COUNT(random_calls);
