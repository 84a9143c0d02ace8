/* Handles, bad input and how errors are told. */
#include "topics.h"

#include <string.h>

static float choose_bad_number(void) {
    const float numbers[] = {NAN, INFINITY, -2e12f};
    return numbers[CHOOSE("NaN", "infinite", "past 1e12")];
}

static void an_id_is_never_issued_twice(void) {
    phy_world *world = make_world();
    phy_body bodies[50];
    phy_collider colliders[COUNT(bodies)];
    phy_node nodes[COUNT(bodies)];
    for (size_t i = 0; i < COUNT(bodies); i++) {
        bodies[i] = ADD(world, .mass = 1);
        colliders[i] = collider_of(world, bodies[i]);
        nodes[i] = phy_body_node(world, bodies[i]);
        for (size_t earlier = 0; earlier < i; earlier++) {
            expect(!phy_body_is_valid(world, bodies[earlier]));
            expect(!phy_collider_is_valid(world, colliders[earlier]));
            expect(!phy_node_is_valid(world, nodes[earlier]));
        }
        step(world, (int)i % 2);
        expect_ok(phy_body_destroy(world, bodies[i]));
    }
    expect_equal(phy_last_error().status, PHY_OK);
}

static void a_stale_handle_is_refused(void) {
    phy_world *world = make_world();
    phy_body body = ADD(world, .at = {1, 2, 3});
    phy_collider collider = collider_of(world, body);
    phy_node node = phy_body_node(world, body);
    expect_ok(phy_body_destroy(world, body));
    const phy_body heir = ADD(world, .at = {4, 5, 6});
    const unsigned kind = CHOOSE("destroyed", "none", "never issued");
    if (kind > 0) {
        body.id = collider.id = node.id = kind == 1 ? 0 : UINT64_MAX;
    }
    expect_status(phy_body_destroy(world, body), PHY_ERROR_STALE_HANDLE);
    expect_status(phy_body_apply_impulse(world, body, X_AXIS), PHY_ERROR_STALE_HANDLE);
    expect_status(phy_body_set_pair_excluded(world, heir, body, true), PHY_ERROR_STALE_HANDLE);
    expect_status(phy_collider_destroy(world, collider), PHY_ERROR_STALE_HANDLE);
    expect_status(phy_node_destroy(world, node), PHY_ERROR_STALE_HANDLE);
    expect_status(phy_joint_destroy(world, (phy_joint){body.id}), PHY_ERROR_STALE_HANDLE);
    expect_failure(phy_body_mass(world, body) == 0, PHY_ERROR_STALE_HANDLE);
    expect_failure(phy_body_pose(world, body).rotation.w == 1, PHY_ERROR_STALE_HANDLE);
    expect_failure(phy_collider_body(world, collider).id == 0, PHY_ERROR_STALE_HANDLE);
    expect_failure(!*phy_node_name(world, node), PHY_ERROR_STALE_HANDLE);
    const phy_collider_def def = phy_collider_def_default(phy_shape_sphere(1));
    expect_failure(phy_collider_create(world, body, &def).id == 0, PHY_ERROR_STALE_HANDLE);
    expect_vector(position_of(world, heir), vec(4, 5, 6), 0);
    expect_near(speed_of(world, heir), 0, 0);
}

static void a_null_world_or_def_is_refused(void) {
    phy_world *world = make_world();
    const phy_body body = ADD(world, .mass = 1);
    expect_failure(phy_world_create(NULL) == NULL, PHY_ERROR_INVALID);
    expect_failure(phy_body_create(world, NULL).id == 0, PHY_ERROR_INVALID);
    expect_failure(phy_node_create(world, NULL).id == 0, PHY_ERROR_INVALID);
    expect_failure(phy_collider_create(world, body, NULL).id == 0, PHY_ERROR_INVALID);
    expect_failure(phy_joint_create(world, NULL).id == 0, PHY_ERROR_INVALID);
    expect_status(phy_world_step(NULL), PHY_ERROR_INVALID);
    expect_status(phy_world_reset(NULL), PHY_ERROR_INVALID);
    expect_status(phy_world_save(world, NULL), PHY_ERROR_INVALID);
    expect_status(phy_body_wake(NULL, body), PHY_ERROR_INVALID);
    expect_failure(phy_world_event_count(NULL) == 0, PHY_ERROR_INVALID);
    expect_failure(phy_world_bodies(NULL, NULL, 0) == 0, PHY_ERROR_INVALID);
    expect_failure(!phy_query_ray_any(NULL, ORIGIN, X_AXIS, 1, NULL), PHY_ERROR_INVALID);
    expect_ok(phy_world_destroy(NULL));
    phy_buffer_free(NULL);
}

static void a_def_that_was_only_zeroed_is_refused(void) {
    phy_world *world = make_world();
    const phy_body body = ADD(world, .mass = 1);
    expect_failure(phy_world_create(&(phy_world_def){.backend = subject().backend}) == NULL, PHY_ERROR_INVALID);
    expect_failure(phy_body_create(world, &(phy_body_def){0}).id == 0, PHY_ERROR_INVALID);
    expect_message("default");
    expect_failure(phy_node_create(world, &(phy_node_def){0}).id == 0, PHY_ERROR_INVALID);
    expect_failure(phy_collider_create(world, body, &(phy_collider_def){0}).id == 0, PHY_ERROR_INVALID);
    expect_failure(phy_joint_create(world, &(phy_joint_def){.body_b = body}).id == 0, PHY_ERROR_INVALID);
}

static void an_older_shorter_def_gets_defaults_for_the_rest(void) {
    phy_world *world = make_world();
    const size_t size = offsetof(phy_body_def, enabled);
    phy_body_def def;
    memset(&def, 0xff, sizeof def);
    phy_body_def_init(&def, size, PHY_DYNAMIC);
    expect_equal(((const unsigned char *)&def)[size], 0xff);
    def.mass = 7;
    const phy_body_def read = phy_body_definition(world, phy_body_create(world, &def));
    expect_near(read.mass, 7, 0);
    expect(read.enabled && !read.stay_events && isinf(read.hit_speed));
}

static void a_bad_world_def_is_refused(void) {
    phy_world_def defs[6];
    for (size_t i = 0; i < COUNT(defs); i++) {
        defs[i] = world_def();
    }
    defs[0].fixed_dt = 0;
    defs[1].fixed_dt = 2;
    defs[2].fixed_dt = NAN;
    defs[3].gravity.y = INFINITY;
    defs[4].max_steps_per_update = 0;
    defs[5].dimension = (phy_dimension)7;
    const unsigned which = CHOOSE("no dt", "long dt", "NaN dt", "gravity", "no steps", "dimension");
    expect_failure(phy_world_create(&defs[which]) == NULL, PHY_ERROR_INVALID);
}

static void a_number_that_is_not_finite_or_is_huge_changes_nothing(void) {
    phy_world *world = make_world();
    const phy_body body = ADD(world, .velocity = {1, 0, 0}, .mass = 2);
    const phy_body lift = ADD(world, .type = PHY_KINEMATIC, .at = {5, 0, 0});
    const float bad = choose_bad_number();
    const phy_vec3 vector = vec(0, bad, 0);
    const phy_status statuses[] = {
        phy_world_set_gravity(world, vector),
        phy_body_teleport(world, body, pose_at(vector)),
        phy_body_teleport(world, body, phy_pose_make(X_AXIS, phy_quat_make(bad, 0, 0, 1))),
        phy_body_teleport_assembly(world, body, pose_at(vector)),
        phy_body_move_to(world, lift, pose_at(vector)),
        phy_body_set_linear_velocity(world, body, vector),
        phy_body_set_angular_velocity(world, body, vector),
        phy_body_apply_force(world, body, vector),
        phy_body_apply_force_at(world, body, X_AXIS, vector),
        phy_body_apply_torque(world, body, vector),
        phy_body_apply_impulse(world, body, vector),
        phy_body_apply_impulse_at(world, body, X_AXIS, vector),
        phy_body_apply_angular_impulse(world, body, vector),
        phy_body_set_mass(world, body, bad),
        phy_body_set_damping(world, body, 1, bad),
        phy_body_set_gravity_scale(world, body, bad),
        phy_node_set_local_pose(world, phy_body_node(world, body), pose_at(vector)),
        phy_node_set_scale(world, phy_body_node(world, body), vec(1, bad, 1)),
        phy_collider_set_pose(world, collider_of(world, body), pose_at(vector)),
        phy_collider_set_shape(world, collider_of(world, body), phy_shape_sphere(bad)),
    };
    for (size_t i = 0; i < COUNT(statuses); i++) {
        if (statuses[i] != PHY_ERROR_INVALID) {
            trial_miss("call %zu gave \"%s\"", i, phy_status_name(statuses[i]));
        }
    }
    run(world, 0.5f);
    expect_vector(phy_body_linear_velocity(world, body), vec(1, -GRAVITY / 2, 0), 1e-3f);
    expect_vector(position_of(world, lift), vec(5, 0, 0), 0);
    expect_near(phy_body_mass(world, body), 2, 0);
}

static void a_bad_body_def_is_refused_by_name(void) {
    phy_world *world = make_world();
    phy_body_def defs[8];
    for (size_t i = 0; i < COUNT(defs); i++) {
        defs[i] = phy_body_def_default(PHY_DYNAMIC);
        defs[i].name = "crate";
    }
    defs[0].mass = -3;
    defs[1].pose.rotation.w = 0;
    defs[2].linear_damping = -1;
    defs[3].max_linear_speed = -1;
    defs[4].type = (phy_body_type)9;
    defs[5].locks = 64;
    defs[6].hit_speed = NAN;
    defs[7].type = PHY_STATIC;
    defs[7].linear_velocity = X_AXIS;
    const unsigned which = CHOOSE("mass", "rotation", "damping", "speed limit", "type", "locks", "hit speed", "static");
    expect_failure(phy_body_create(world, &defs[which]).id == 0, PHY_ERROR_INVALID);
    expect_message("crate");
    expect_equal(phy_world_stats(world).nodes + phy_world_stats(world).bodies, 0);
}

static void a_bad_collider_def_is_refused_by_its_bodys_name(void) {
    phy_world *world = make_world();
    const phy_body body = ADD(world, .name = "crate", .mass = 2);
    phy_collider_def defs[10];
    for (size_t i = 0; i < COUNT(defs); i++) {
        defs[i] = phy_collider_def_default(phy_shape_sphere(1));
    }
    defs[0].shape.radius = 0;
    defs[1].shape = box(1, -1, 1);
    defs[2].shape = phy_shape_cylinder(1, 0);
    defs[3].shape = phy_shape_mesh(NULL);
    defs[4].shape.type = (phy_shape_type)99;
    defs[5].material.friction = -0.1f;
    defs[6].material.restitution = 1.1f;
    defs[7].material.density = -1;
    defs[8].material.friction_combine = (phy_combine)9;
    defs[9].pose.rotation.w = 0;
    const unsigned which = CHOOSE("sphere", "box", "cylinder", "mesh", "type", "friction", "restitution", "density",
                                  "combine", "rotation");
    expect_failure(phy_collider_create(world, body, &defs[which]).id == 0, PHY_ERROR_INVALID);
    expect_message("crate");
    expect_equal(phy_body_colliders(world, body, NULL, 0), 1);
}

static void a_message_names_the_object_the_value_and_the_field(void) {
    phy_world *world = make_world();
    const phy_body body = ADD(world, .name = "100%s crate %n");
    expect_status(phy_body_set_mass(world, body, -37.5f), PHY_ERROR_INVALID);
    expect_message("100%s crate %n");
    expect_message("-37.5");
    expect_message("mass");
}

static void a_quaternion_off_unit_length_is_normalised(void) {
    phy_world *world = make_world();
    const phy_body body = ADD(world, .mass = 1);
    const float length = vary("length", 2, 1e-3f, 1e6f);
    expect_ok(phy_body_teleport(world, body, phy_pose_make(ORIGIN, phy_quat_make(0, 0.6f * length, 0, 0.8f * length))));
    expect_near(phy_body_pose(world, body).rotation.y, 0.6, 1e-6);
    expect_near(phy_body_pose(world, body).rotation.w, 0.8, 1e-6);
}

typedef struct error_log {
    int count;
    phy_status status;
    char message[64];
} error_log;

static void log_error(phy_error error, void *context) {
    error_log *log = context;
    log->count++;
    log->status = error.status;
    strncpy(log->message, error.message, sizeof log->message - 1);
}

static void each_failure_is_told_once_and_stays_recorded(void) {
    error_log log = {0};
    phy_world_def def = world_def();
    def.on_error = log_error;
    def.context = &log;
    phy_world *world = make_world_from(&def);
    expect_status(phy_body_wake(world, NO_BODY), PHY_ERROR_STALE_HANDLE);
    step(world, 1);
    expect_equal(log.count, 1);
    expect_equal(log.status, PHY_ERROR_STALE_HANDLE);
    expect_equal(phy_last_error().status, PHY_ERROR_STALE_HANDLE);
    expect_status(phy_report_error(world, PHY_ERROR_LIMIT, "too %d many"), PHY_ERROR_LIMIT);
    expect_text(log.message, "too %d many");
    phy_clear_error();
    expect_equal(phy_last_error().status, PHY_OK);
    expect(phy_last_error().message != NULL);
}

static void a_list_gives_its_full_count_and_fills_only_its_capacity(void) {
    phy_world *world = make_world();
    for (int i = 0; i < 3; i++) {
        ADD(world, .at = {2 * (float)i, 0, 0});
    }
    phy_body bodies[3] = {{0}};
    phy_collider colliders[3] = {{0}};
    phy_node nodes[3] = {{0}};
    expect_equal(phy_world_bodies(world, bodies, 2), 3);
    expect_equal(phy_world_colliders(world, colliders, 2), 3);
    expect_equal(phy_world_nodes(world, nodes, 2), 3);
    expect(phy_body_is_valid(world, bodies[1]) && !bodies[2].id);
    expect(phy_collider_is_valid(world, colliders[1]) && !colliders[2].id);
    expect(phy_node_is_valid(world, nodes[1]) && !nodes[2].id);
    expect_equal(phy_world_joints(world, NULL, 0), 0);
}

TOPIC(errors, CASE(an_id_is_never_issued_twice), CASE(a_stale_handle_is_refused), CASE(a_null_world_or_def_is_refused),
      CASE(a_def_that_was_only_zeroed_is_refused), CASE(an_older_shorter_def_gets_defaults_for_the_rest),
      CASE(a_bad_world_def_is_refused), CASE(a_number_that_is_not_finite_or_is_huge_changes_nothing),
      CASE(a_bad_body_def_is_refused_by_name), CASE(a_bad_collider_def_is_refused_by_its_bodys_name),
      CASE(a_message_names_the_object_the_value_and_the_field), CASE(a_quaternion_off_unit_length_is_normalised),
      CASE(each_failure_is_told_once_and_stays_recorded),
      CASE(a_list_gives_its_full_count_and_fills_only_its_capacity));
