/* A character's handle, settings and saved state, and its fate in a level made at random. */
#include "walker.h"

#include <string.h>

static const uint32_t RECORD_TAG = 0x80434802u; /* as docs/character.md gives it */

static void count_error(phy_error error, void *context) {
    (void)error;
    ++*(int *)context;
}

static void a_bad_def_is_refused_by_name_and_creates_nothing(void) {
    int errors = 0;
    phy_world_def settings = world_def();
    settings.on_error = count_error;
    settings.context = &errors;
    phy_world *world = make_world_from(&settings);
    phy_character_def def = phy_character_def_default();
    def.name = "hero";
    static const char *const fields[] = {"radius",        "height",         "step_height", "snap_distance", "max_slope",
                                         "gravity_scale", "max_fall_speed", "mass",        "push_force",    "pose"};
    float *const values[] = {&def.settings.radius,         &def.settings.height,    &def.settings.step_height,
                             &def.settings.snap_distance,  &def.settings.max_slope, &def.settings.gravity_scale,
                             &def.settings.max_fall_speed, &def.settings.mass,      &def.settings.push_force,
                             &def.pose.position.x};
    const unsigned field = choose(fields, COUNT(fields));
    *values[field] = CHOOSE("NaN", "negative") == 0 ? NAN : -1e13f;
    expect_failure(phy_character_create(world, &def).id == 0, PHY_ERROR_INVALID);
    expect_message("hero");
    expect_message(fields[field]);
    expect_equal(errors, 1);
    expect_equal(phy_world_nodes(world, NULL, 0), 0);
}

static void a_bad_call_is_refused_and_changes_nothing(void) {
    phy_world *world = make_world();
    const phy_body ground = add_ground(world);
    const walker who = add_walker(world, ORIGIN);
    const phy_character hero = who.character;
    stand(who, 0.1f);
    expect_failure(phy_character_create(world, NULL).id == 0, PHY_ERROR_INVALID);
    expect_failure(phy_character_create(world, &(phy_character_def){0}).id == 0, PHY_ERROR_INVALID);
    expect_status(phy_character_move(NULL, hero, X_AXIS, STEP), PHY_ERROR_INVALID);
    expect_status(phy_character_move(world, hero, vec(NAN, 0, 0), STEP), PHY_ERROR_INVALID);
    expect_status(phy_character_move(world, hero, vec(1001, 0, 0), STEP), PHY_ERROR_INVALID);
    expect_status(phy_character_move(world, hero, X_AXIS, -1), PHY_ERROR_INVALID);
    expect_status(phy_character_move(world, hero, X_AXIS, NAN), PHY_ERROR_INVALID);
    expect_status(phy_character_launch(world, hero, vec(0, INFINITY, 0)), PHY_ERROR_INVALID);
    expect_status(phy_character_teleport(world, hero, (phy_pose){0}), PHY_ERROR_INVALID);
    expect_status(phy_character_set_rotation(world, hero, (phy_quat){0}), PHY_ERROR_INVALID);
    expect_status(phy_character_set_settings(world, hero, (phy_character_settings){0}), PHY_ERROR_INVALID);
    phy_character_state state = state_of(who);
    state.free_velocity.x = NAN;
    expect_status(phy_character_set_state(world, hero, &state), PHY_ERROR_INVALID);
    expect_message("free_velocity");
    expect_status(phy_character_set_state(world, hero, NULL), PHY_ERROR_INVALID);
    expect_failure(!phy_character_jump(world, hero, -1), PHY_ERROR_INVALID);
    expect_failure(!phy_character_fits(world, hero, 0.1f), PHY_ERROR_INVALID);
    expect_failure(phy_character_hits(world, hero, NULL, 1) == 0, PHY_ERROR_INVALID);
    expect_status(phy_character_destroy(world, (phy_character){ground.id}), PHY_ERROR_STALE_HANDLE);
    expect_equal(phy_body_character(world, ground).id, 0);
    expect(state_of(who).on_ground);
    expect_vector(feet_of(who), ORIGIN, 1e-4f);

    expect_ok(phy_body_set_type(world, phy_character_body(world, hero), PHY_DYNAMIC));
    expect_status(phy_character_move(world, hero, X_AXIS, STEP), PHY_ERROR_INVALID);
    expect_message("kinematic");
    expect_ok(phy_character_destroy(world, hero));
    expect(!phy_character_is_valid(world, hero));
    expect_status(phy_character_move(world, hero, X_AXIS, STEP), PHY_ERROR_STALE_HANDLE);
    expect_equal(phy_world_bodies(world, NULL, 0), 1);
}

static void it_crouches_under_a_beam_and_has_no_room_to_stand_there(void) {
    phy_world *world = make_world();
    add_ground(world);
    add_block(world, vec(1, 1.2f, -5), vec(3, 3, 5));
    const walker who = add_walker(world, ORIGIN);
    expect_near(walk(who, vec(2, 0, 0), 1).end.x, 0.7f, 1e-3f);
    phy_character_settings settings = phy_character_settings_of(world, who.character);
    settings.height = 1;
    expect_ok(phy_character_set_settings(world, who.character, settings));
    expect_near(walk(who, vec(1, 0, 0), 1).end.x, 1.7f, 1e-3f);
    expect_near(phy_body_bounds(world, phy_character_body(world, who.character)).upper.y, 1, 0.01f);
    expect(phy_character_fits(world, who.character, 1.2f));
    expect(!phy_character_fits(world, who.character, 1.21f));
    walk(who, vec(2, 0, 0), 1);
    expect(phy_character_fits(world, who.character, 1.8f));
}

static void a_launch_follows_its_parabola_and_a_teleport_ends_it(void) {
    phy_world *world = make_world();
    const walker who = add_walker(world, ORIGIN);
    expect_ok(phy_world_update(world, 0)); /* a reset returns to here, and not to the target of the first move */
    expect_ok(phy_character_launch(world, who.character, vec(3, 8, 0)));
    expect_ok(phy_character_set_rotation(world, who.character, yaw(1)));
    expect_vector(stand(who, 1).end, vec(3, 8 - GRAVITY / 2, 0), 1e-3f);
    expect_below(angle_between(state_of(who).pose.rotation, yaw(1)), 1e-3f);
    switch (CHOOSE("character", "body", "reset")) {
    case 0:
        expect_ok(phy_character_teleport(world, who.character, pose_at(ORIGIN)));
        break;
    case 1:
        expect_ok(phy_body_teleport(world, phy_character_body(world, who.character), pose_at(ORIGIN)));
        break;
    default:
        expect_ok(phy_world_reset(world));
    }
    expect_vector(stand(who, 1).end, vec(0, -GRAVITY / 2, 0), 1e-3f);
}

static void it_rolls_back_with_the_world_and_its_handle_works_in_another(void) {
    require_feature(PHY_FEATURE_SNAPSHOTS);
    phy_world *world = make_world();
    ADD(world, .type = PHY_KINEMATIC, .shape = box(9, 0.1f, 9), .velocity = vec(1, 0.5f, 0), .spin = vec(0, 0.3f, 0));
    ADD(world, .shape = cube(0.4f), .at = vec(2.5f, 0.5f, 0), .mass = 10);
    const walker who = add_walker(world, vec(0, 0.1f, 0));
    walk(who, vec(2, 0, 0), 0.3f);
    if (CHOOSE("on the ground", "in a jump")) {
        expect(phy_character_jump(world, who.character, 3));
        walk(who, vec(2, 0, 0), 0.1f);
    }
    expect_ok(phy_character_move(world, who.character, vec(2, 0, 0), STEP));
    phy_buffer *image = make_buffer();
    expect_ok(phy_world_save(world, image));
    step(world, 1);
    walk(who, vec(2, 0, 0), 1.5f);
    const uint64_t checksum = phy_world_checksum(world);

    const walker again = {CHOOSE("same world", "fresh world") == 0 ? world : make_world(), who.character};
    expect_ok(phy_world_restore(again.world, image->data, image->size));
    step(again.world, 1);
    walk(again, vec(2, 0, 0), 1.5f);
    expect_equal(phy_world_checksum(again.world), checksum);
}

/* Stairs and a lift. `spare` bodies come first, so that no handle is the same in two worlds. */
static walker add_level(int spare, phy_vec3 feet) {
    phy_world *world = make_world();
    for (int i = 0; i < spare; i++) {
        ADD(world, .type = PHY_STATIC, .at = vec(0, -9, 0));
    }
    for (int i = 0; i < 9; i++) {
        add_block(world, vec(i ? 0.3f * (float)i : -9, -1, -9), vec(30, 0.28f * (float)i, 9));
    }
    ADD(world, .type = PHY_KINEMATIC, .shape = box(9, 0.1f, 9), .at = vec(0, -0.1f, 30), .velocity = vec(2, 1, 0));
    return add_walker(world, feet);
}

static void given_a_servers_state_it_goes_on_as_it_does_there(void) {
    const unsigned doing = CHOOSE("climbing stairs", "jumping", "riding", "skidding");
    const walker server = add_level(0, vec(0, 0, doing == 2 ? 30 : 0)), client = add_level(3, vec(-5, 0, 5));
    const phy_vec3 velocity = vec(2, 0, 0.5f);
    const float seconds = vary("seconds", 0.3f, 0.1f, 0.8f);
    walk(server, velocity, 0.1f);
    if (doing == 1) {
        expect(phy_character_jump(server.world, server.character, 6));
    } else if (doing == 3) {
        ADD(server.world, .at = vec(0, 1, -1.5f), .velocity = vec(0, 0, 30), .mass = 30, .restitution = 1,
            .name = "ball");
    }
    walk(server, velocity, seconds);
    walk(client, X_AXIS, 0.1f);
    walk(client, ORIGIN, seconds);
    if (doing == 3) {
        expect_ok(phy_body_destroy(server.world, phy_body_find(server.world, "ball")));
    }
    const phy_character_state sent = state_of(server);
    expect_ok(phy_character_set_state(client.world, client.character, &sent));
    expect_equal(state_of(client).on_ground, sent.on_ground);
    expect_vector(state_of(client).velocity, sent.velocity, 0);
    for (int i = 0; i < 60; i++) {
        if (i == 0 && doing == 2) {
            expect(phy_character_jump(server.world, server.character, 3) &&
                   phy_character_jump(client.world, client.character, 3));
        }
        expect_vector(walk(client, velocity, STEP).end, walk(server, velocity, STEP).end, 1e-3f);
    }
}

static void damaged_state_is_refused_or_harmless(void) {
    phy_world *world = make_world();
    add_ground(world);
    add_block(world, vec(0.3f, 0, -5), vec(1, 3, 5));
    const walker who = add_walker(world, ORIGIN);
    walk(who, X_AXIS, 0.1f);
    const phy_node node = phy_body_node(world, phy_character_body(world, who.character));
    size_t size = 0;
    uint32_t *words = phy_node_attachment(world, node, RECORD_TAG, &size);
    void *intact = memcpy(allocate_for_trial(1, size), words, size);
    /* Zero, one, -1.0, 1e11, infinity and NaN. */
    static const uint32_t damage[] = {0, 1, 0xbf800000u, 0x51ba43b7u, 0x7f800000u, 0xffffffffu};
    for (size_t i = 0; i < COUNT(damage) * size / sizeof *words; i++) {
        expect_ok(phy_body_teleport(world, phy_node_body(world, node), pose_at(ORIGIN)));
        memcpy(words, intact, size);
        words[i / COUNT(damage)] = damage[i % COUNT(damage)];
        const phy_status status = phy_character_move(world, who.character, X_AXIS, STEP);
        expect(status == PHY_OK || status == PHY_ERROR_FORMAT);
        expect(isfinite(phy_vec3_length(feet_of(who))));
    }
    expect_ok(phy_node_attach(world, node, RECORD_TAG, size - 1));
    expect_status(phy_character_move(world, who.character, X_AXIS, STEP), PHY_ERROR_FORMAT);
    expect_ok(phy_character_destroy(world, who.character));
}

static float hills(float x, float z) {
    return 0.5f * sinf(1.3f * x) * cosf(1.7f * z);
}

static void add_clutter(phy_world *world) {
    ADD(world, .type = PHY_STATIC,
        .shape = own_mesh(phy_mesh_create((phy_mesh_def[]){grid_mesh_def(16, 0.8f, hills)})));
    for (int side = 0; side < 4; side++) {
        const phy_quat turn = phy_quat_multiply(yaw((float)side * PHY_PI / 2), phy_quat_between(Y_AXIS, X_AXIS));
        ADD(world, .type = PHY_STATIC, .shape = flat_mesh(1, 60), .turn = turn,
            .at = phy_quat_rotate(turn, vec(0, -5, 0)));
    }
    for (int i = 0; i < 40; i++) {
        const float a = random_between(0.05f, 0.8f), b = random_between(0.05f, 0.8f);
        const phy_shape shapes[] = {box(a, b, 0.4f), phy_shape_sphere(a), phy_shape_cylinder(a, b),
                                    phy_shape_capsule(a / 2, b), prism_hull(a, b, 3)};
        ADD(world, .type = PHY_STATIC, .shape = shapes[i % 5],
            .at = vec(random_between(-5, 5), random_between(-0.5f, 1.5f), random_between(-5, 5)),
            .turn = phy_quat_from_axis_angle(random_direction(), random_between(0, 3)));
    }
}

static void in_a_jumble_it_never_enters_a_solid_or_hangs_in_the_air(void) {
    phy_world *world = make_world();
    add_clutter(world);
    const float radius = vary("radius", 0.3f, 0.15f, 0.5f);
    phy_character_def def = phy_character_def_default();
    def.pose.position.y = 4;
    def.settings.radius = radius;
    const walker who = add_walker_from(world, &def);
    phy_query_filter others = phy_query_filter_default();
    others.exclude = phy_character_body(world, who.character);
    phy_vec3 velocity = ORIGIN;
    int hanging = 0;
    for (int i = 0; i < 1200; i++) {
        if (i % 20 == 0) {
            velocity = phy_vec3_scale(random_direction(), random_between(0, 10));
        }
        if (random_between(0, 1) < 0.01f) {
            phy_character_jump(world, who.character, 5);
        }
        const journey seen = walk(who, velocity, STEP);
        const phy_pose middle = pose_at(phy_vec3_add(seen.end, vec(0, 0.9f, 0)));
        expect_equal(
            phy_query_overlap(world, phy_shape_capsule(0.98f * radius, 0.9f - radius), middle, &others, NULL, 0), 0);
        expect(fabsf(seen.end.x) < 5 && fabsf(seen.end.z) < 5 && seen.end.y > -0.5f);
        expect_equal(seen.crushed_steps, 0);
        hanging = seen.airborne_steps && phy_vec3_distance(seen.start, seen.end) < 1e-4f ? hanging + 1 : 0;
        expect_below(hanging, 5);
    }
}

static void a_move_past_the_range_of_numbers_is_refused_and_it_can_go_on(void) {
    phy_world *world = make_world();
    const walker who = add_walker(world, ORIGIN);
    expect_ok(phy_world_set_gravity(world, vec(0, 9e11f, 0)));
    expect_ok(phy_character_move(world, who.character, ORIGIN, 0.7));
    const phy_vec3 feet = feet_of(who);
    expect_status(phy_character_move(world, who.character, ORIGIN, 0.7), PHY_ERROR_INVALID); /* g t = 1.26e12 m/s */
    expect_vector(feet_of(who), feet, 0);
    expect_ok(phy_character_teleport(world, who.character, phy_pose_identity()));
}

typedef struct gate {
    phy_collider leader; /* that the callback must be given first */
    phy_body body;
    bool is_open;
} gate;

static bool is_shut(const phy_world *world, phy_collider collider, phy_collider other, void *context) {
    const gate *rule = context;
    expect(collider.id == rule->leader.id);
    expect(phy_query_ray_any(world, vec(-9, 1, 0), vec(0, -1, 0), 9, NULL)); /* a query inside the move's own */
    return !rule->is_open || (phy_collider_body(world, collider).id != rule->body.id &&
                              phy_collider_body(world, other).id != rule->body.id);
}

static void it_passes_through_what_the_game_vetoes(void) {
    require_feature(PHY_FEATURE_CONTACT_CONTROL);
    phy_world *world = make_world();
    add_ground(world);
    const unsigned kind = CHOOSE("a door", "a trapdoor", "a truck");
    gate rule = {.body = kind == 0   ? add_block(world, vec(1, 0, -5), vec(1.2f, 3, 5))
                         : kind == 1 ? add_block(world, vec(-5, 0.9f, -5), vec(5, 1, 5))
                                     : ADD(world, .shape = cube(1), .at = vec(3, 1, 0), .mass = 3000)};
    const walker who = add_walker(world, vec(0, kind == 1 ? 1 : 0, 0));
    const phy_body asker =
        CHOOSE("it opts in", "the other does") ? rule.body : phy_character_body(world, who.character);
    phy_body_colliders(world, asker, &rule.leader, 1);
    expect_ok(phy_collider_set_contact_control(world, rule.leader, PHY_CONTROL_PAIRS));
    expect_ok(
        phy_world_set_contact_callbacks(world, (phy_contact_callbacks){.accept_pair = is_shut, .context = &rule}));
    const phy_vec3 velocity = kind == 0 ? vec(2, 0, 0) : ORIGIN;
    const phy_vec3 held = walk(who, velocity, 0.5f).end;
    expect_vector(held, vec(kind == 0 ? 0.7f : 0, kind == 1 ? 1 : 0, 0), 0.01f);
    rule.is_open = true;
    if (kind == 2) {
        expect_ok(phy_body_set_linear_velocity(world, rule.body, vec(-10, 0, 0)));
    }
    expect_vector(walk(who, velocity, 1).end, vec(held.x + velocity.x, 0, 0), 0.01f);
}

MAIN(CASE(it_passes_through_what_the_game_vetoes), CASE(a_bad_def_is_refused_by_name_and_creates_nothing),
     CASE(a_bad_call_is_refused_and_changes_nothing), CASE(it_crouches_under_a_beam_and_has_no_room_to_stand_there),
     CASE(a_launch_follows_its_parabola_and_a_teleport_ends_it),
     CASE(it_rolls_back_with_the_world_and_its_handle_works_in_another),
     CASE(given_a_servers_state_it_goes_on_as_it_does_there), CASE(damaged_state_is_refused_or_harmless),
     CASE(a_move_past_the_range_of_numbers_is_refused_and_it_can_go_on),
     CASE(in_a_jumble_it_never_enters_a_solid_or_hangs_in_the_air))
