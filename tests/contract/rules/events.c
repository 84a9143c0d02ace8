/* Contact events, and the list of a body's contacts. */
#include "topics.h"

typedef struct landing {
    phy_world *world;
    phy_body ground, ball;
} landing;

static landing land_ball(void) {
    landing scene = {.world = make_world()};
    scene.ground = add_ground(scene.world);
    scene.ball = ADD(scene.world, .at = {0, 0.6f, 0}, .mass = 2);
    run_until_event(scene.world, PHY_CONTACT_BEGIN);
    return scene;
}

static void an_impact_reports_who_where_and_how_hard(void) {
    phy_world *world = make_weightless_world();
    const float speed = vary("speed", 4, 0.5f, 12);
    const float gap = vary("gap", 0.31f, 0.02f, 0.5f);
    const phy_body ground = add_ground(world);
    const phy_body ball = ADD(world, .at = {1, 0.5f + gap, 2}, .velocity = {0, -speed, 0}, .mass = 3);
    set_material(world, ground, (phy_material){.density = 1, .surface = 41});
    expect_ok(phy_body_set_user_data(world, ground, 5));
    expect_ok(phy_body_set_user_data(world, ball, 6));
    const phy_event event = run_until_event(world, PHY_CONTACT_BEGIN);
    const bool ground_is_a = event.body_a.id == ground.id;
    expect_same(ground_is_a ? event.body_b : event.body_a, ball);
    expect_same(event.collider_a, collider_of(world, event.body_a));
    expect_same(event.collider_b, collider_of(world, event.body_b));
    expect_equal(event.user_data_a, ground_is_a ? 5 : 6);
    expect_equal(event.user_data_b, ground_is_a ? 6 : 5);
    expect_equal(ground_is_a ? event.surface_a : event.surface_b, 41);
    expect_vector(event.normal, vec(0, ground_is_a ? 1.0f : -1.0f, 0), 1e-3f);
    expect_vector(event.point, vec(1, 0, 2), speed * STEP + 0.01f);
    expect_near(event.approach_speed, speed, 0.02 * speed);
    expect_near(event.impulse, 3 * (speed + phy_body_linear_velocity(world, ball).y), 0.05 * speed); /* m dv */
}

static void touch_starts_within_1_mm_and_ends_at_5(void) {
    phy_world *world = make_weightless_world();
    const bool on_plane = CHOOSE("a ball and a ball", "a ball and a plane");
    ADD(world, .type = PHY_STATIC, .shape = on_plane ? phy_shape_plane() : phy_shape_sphere(0.5f),
        .at = {0, on_plane ? 0 : -0.5f, 0});
    const phy_body ball = ADD(world, .at = {0, 1, 0}, .restless = true);
    const struct {
        float gap;
        size_t begins, ends;
    } moves[] = {{0.003f, 0, 0}, {0.0013f, 0, 0}, {0.0007f, 1, 0}, {0.0045f, 0, 0}, {0.0055f, 0, 1}, {0.003f, 0, 0}};
    for (size_t i = 0; i < COUNT(moves); i++) {
        expect_ok(phy_body_teleport(world, ball, phy_pose_at(0, 0.5f + moves[i].gap, 0)));
        const event_counts events = run_counting_events(world, 2 * STEP);
        expect_equal(events.of[PHY_CONTACT_BEGIN], moves[i].begins);
        expect_equal(events.of[PHY_CONTACT_END], moves[i].ends);
    }
}

static void a_resting_or_rolling_body_begins_once_and_never_ends(void) {
    const landing scene = land_ball();
    expect_ok(phy_body_apply_impulse(scene.world, scene.ball, vec(CHOOSE("resting", "rolling") ? 6.0f : 0.0f, 0, 0)));
    expect_equal(run_counting_events(scene.world, 3).total, 0);
    expect_ok(phy_body_wake(scene.world, scene.ball));
    expect_equal(run_counting_events(scene.world, 0.5f).total, 0);
}

static void events_are_for_a_pair_of_bodies_not_of_colliders(void) {
    phy_world *world = make_world();
    add_ground(world);
    const phy_body dumbbell = ADD(world, .at = {0, 0.55f, 0}, .offset = {-1, 0, 0});
    const phy_collider first = collider_of(world, dumbbell);
    const phy_collider second = add_shape(world, dumbbell, phy_shape_sphere(0.5f), X_AXIS);
    expect_equal(run_counting_events(world, 0.5f).total, 1);
    expect_equal(phy_body_contacts(world, dumbbell, NULL, 0), 2);
    expect_ok(phy_collider_destroy(world, first));
    expect_equal(run_counting_events(world, 0.5f).total, 0);
    expect_ok(phy_collider_destroy(world, second));
    expect_equal(run_counting_events(world, STEP).of[PHY_CONTACT_END], 1);
}

static phy_status part(const landing *scene, unsigned way) {
    phy_world *world = scene->world;
    switch (way) {
    case 0:
        return phy_body_destroy(world, scene->ball);
    case 1:
        return phy_body_destroy(world, scene->ground);
    case 2:
        return phy_collider_set_filter(world, collider_of(world, scene->ground), (phy_filter){1, 0});
    case 3:
        return phy_body_set_enabled(world, scene->ball, false);
    case 4:
        return phy_body_set_pair_excluded(world, scene->ball, scene->ground, true);
    case 5:
        return phy_body_teleport(world, scene->ball, phy_pose_at(0, 50, 0));
    default:
        return phy_body_set_type(world, scene->ball, PHY_KINEMATIC);
    }
}

static void whatever_parts_two_bodies_brings_one_end_with_the_next_step(void) {
    const landing scene = land_ball();
    const unsigned way = CHOOSE("ball destroyed", "ground destroyed", "filter", "disabled", "excluded", "teleported",
                                "no longer dynamic");
    expect_ok(phy_body_set_user_data(scene.world, scene.ball, 30));
    expect_ok(phy_body_set_user_data(scene.world, scene.ground, 12));
    run(scene.world, CHOOSE("soon", "asleep") ? 3 : 0.2f);
    expect_ok(part(&scene, way));
    expect_ok(phy_world_update(scene.world, 0));
    expect_equal(phy_world_event_count(scene.world), 0);
    step(scene.world, 1);
    expect_equal(phy_world_event_count(scene.world), 1);
    const phy_event *event = phy_world_event(scene.world, 0);
    expect_equal(event->type, PHY_CONTACT_END);
    expect_equal(event->body_a.id ^ event->body_b.id, scene.ball.id ^ scene.ground.id);
    expect_equal(event->user_data_a + event->user_data_b, 42);
    expect_equal(run_counting_events(scene.world, 0.25f).total, 0);
}

static void edits_that_leave_bodies_touching_cause_no_event(void) {
    const landing scene = land_ball();
    phy_world *world = scene.world;
    run(world, CHOOSE("soon", "asleep") ? 3 : 0.2f);
    switch (CHOOSE("filter", "mass", "ground's type", "disabled and enabled", "new bodies", "a new joint")) {
    case 0:
        expect_ok(phy_collider_set_filter(world, collider_of(world, scene.ball), (phy_filter){4, 1}));
        break;
    case 1:
        expect_ok(phy_body_set_mass(world, scene.ball, 3));
        break;
    case 2:
        expect_ok(phy_body_set_type(world, scene.ground, PHY_KINEMATIC));
        break;
    case 3:
        expect_ok(phy_body_set_enabled(world, scene.ball, false));
        expect_ok(phy_body_set_enabled(world, scene.ball, true));
        break;
    case 4:
        for (int i = 0; i < 70; i++) {
            ADD(world, .at = {2 * (float)i, 50, 0});
        }
        break;
    default:
        add_slider(world, NO_BODY, scene.ball, Y_AXIS);
    }
    expect_equal(run_counting_events(world, 0.5f).total, 0);
}

static void stay_events_come_each_step_for_a_body_that_asks(void) {
    const landing scene = land_ball();
    expect_ok(phy_body_set_allow_sleep(scene.world, scene.ball, false));
    expect_equal(run_counting_events(scene.world, 1).total, 0);
    expect_ok(
        phy_body_set_stay_events(scene.world, CHOOSE("the ball", "the ground") ? scene.ground : scene.ball, true));
    expect_ok(phy_world_update(scene.world, 3.0 / 60));
    expect_equal(count_events(scene.world, PHY_CONTACT_STAY), 3);
    expect_near(phy_world_event(scene.world, 2)->impulse, 2 * GRAVITY * STEP, 0.01); /* m g dt */
    expect_ok(phy_body_set_allow_sleep(scene.world, scene.ball, true));
    run_until_asleep(scene.world, scene.ball);
    expect_equal(run_counting_events(scene.world, 0.25f).total, 0);
}

static void a_hit_is_reported_once_for_each_impact_at_its_speed(void) {
    phy_world *world = make_world();
    add_ground(world);
    const float drop = vary("drop", 2, 1.7f, 3);
    const phy_body ball = ADD(world, .at = {0, 0.5f + drop, 0}, .restitution = 0.6f);
    const float first_speed = sqrtf(2 * GRAVITY * drop);
    expect_ok(phy_body_set_hit_speed(world, ball, 0.47f * first_speed)); /* the impacts are at 1, 0.6 and 0.36 of it */
    expect_near(run_until_event(world, PHY_CONTACT_HIT).approach_speed, first_speed, 0.3);
    expect_equal(run_counting_events(world, 3).of[PHY_CONTACT_HIT], 1);
}

static void a_hit_is_reported_between_bodies_that_already_touch(void) {
    phy_world *world = make_world();
    const phy_body room = add_ground(world);
    add_shape(world, room, phy_shape_sphere(0.5f), vec(3, 0.5f, 0));
    const phy_body ball = ADD(world, .at = {0, 0.5f, 0}, .velocity = {4, 0, 0}, .friction = FRICTIONLESS);
    expect_ok(phy_body_set_hit_speed(world, ball, 2));
    const event_counts events = run_counting_events(world, 0.7f);
    expect_equal(events.of[PHY_CONTACT_BEGIN], 1);
    expect_equal(events.of[PHY_CONTACT_HIT], 1);
}

static void a_bounce_within_one_update_gives_its_begin_and_then_its_end(void) {
    phy_world *world = make_weightless_world();
    add_ground(world);
    ADD(world, .at = {0, vary("height", 0.62f, 0.52f, 0.7f), 0}, .velocity = {0, -6, 0}, .restitution = 1);
    expect_ok(phy_world_update(world, 8.0 / 60));
    expect_equal(phy_world_event_count(world), 2);
    expect_equal(phy_world_event(world, 0)->type, PHY_CONTACT_BEGIN);
    expect_equal(phy_world_event(world, 1)->type, PHY_CONTACT_END);
    expect_failure(phy_world_event(world, 2) == NULL, PHY_ERROR_INVALID);
    expect_ok(phy_world_update(world, 0.1 / 60));
    expect_equal(phy_world_event_count(world), 0);
}

static void contact_needs_a_dynamic_body(void) {
    phy_world *world = make_world();
    add_ground(world);
    ADD(world, .type = PHY_STATIC);
    ADD(world, .type = PHY_KINEMATIC, .velocity = {0.1f, 0, 0});
    ADD(world, .type = PHY_KINEMATIC, .velocity = {-0.1f, 0, 0});
    expect_equal(run_counting_events(world, 0.25f).total, 0);
}

static void objects_may_come_and_go_while_events_are_read(void) {
    phy_world *world = make_world();
    const phy_body ground = add_ground(world);
    for (int i = 0; i < 10; i++) {
        ADD(world, .at = {2 * (float)i, 0.5f, 0});
    }
    step(world, 1);
    expect_equal(phy_world_event_count(world), 10);
    for (size_t i = 0; i < phy_world_event_count(world); i++) {
        const phy_event *event = phy_world_event(world, i);
        expect_ok(phy_body_destroy(world, event->body_a.id == ground.id ? event->body_b : event->body_a));
        for (int made = 0; made < 3; made++) {
            ADD(world, .at = {2 * (float)i, 20, 2 * (float)made});
        }
        expect_equal(event->type, PHY_CONTACT_BEGIN);
    }
    const event_counts events = run_counting_events(world, STEP);
    expect(events.total == 10 && events.of[PHY_CONTACT_END] == 10);
}

static void a_bodys_contacts_are_seen_from_that_body(void) {
    const landing scene = land_ball();
    const phy_body upper = ADD(scene.world, .at = {0, 1.5f, 0}, .mass = 1);
    run(scene.world, CHOOSE("soon", "asleep") ? 3 : 0.4f);
    phy_contact contacts[2];
    expect_equal(phy_body_contacts(scene.world, scene.ball, contacts, COUNT(contacts)), 2);
    const phy_contact *below = &contacts[contacts[1].other_body.id == scene.ground.id];
    const phy_contact *above = &contacts[contacts[1].other_body.id == upper.id];
    expect_same(below->collider, collider_of(scene.world, scene.ball));
    expect_same(above->other_collider, collider_of(scene.world, upper));
    expect_vector(below->normal, vec(0, -1, 0), 1e-3f);
    expect_vector(above->normal, Y_AXIS, 1e-3f);
    expect_vector(above->point, Y_AXIS, 0.01f);
    expect_near(below->separation, 0, 0.005);
    expect_near(below->separation, lowest_point_of(scene.world, scene.ball), 0.001);
    expect_near(below->impulse, 3 * GRAVITY * STEP, 0.03); /* the weight of both */
}

enum {
    CROWD = 12
};

/* Which pairs have begun and not ended. A body's user data is its row, and a new body takes a new row. */
typedef struct open_pairs {
    bool is_open[2][4 * CROWD][4 * CROWD];
    size_t open_count, begun_count;
} open_pairs;

static void record_events(open_pairs *pairs, const phy_world *world) {
    for (size_t i = 0; i < phy_world_event_count(world); i++) {
        const phy_event *event = phy_world_event(world, i);
        const uint64_t low = event->user_data_a < event->user_data_b ? event->user_data_a : event->user_data_b;
        const uint64_t high = event->user_data_a + event->user_data_b - low;
        const bool opens = event->type == PHY_CONTACT_BEGIN || event->type == PHY_TRIGGER_ENTER;
        bool *is_open = &pairs->is_open[event->type >= PHY_TRIGGER_ENTER][low][high];
        expect_equal(*is_open, !opens);
        *is_open = opens;
        pairs->open_count = opens ? pairs->open_count + 1 : pairs->open_count - 1;
        pairs->begun_count += opens;
    }
}

static phy_body add_to_crowd(phy_world *world, uint64_t row) {
    const phy_vec3 at = vec(random_between(-1, 1), random_between(0.5f, 3), random_between(-1, 1));
    const phy_body body = ADD(world, .at = at, .restitution = random_between(0, 0.8f));
    expect_ok(phy_body_set_user_data(world, body, row));
    return body;
}

static void edit_at_random(phy_world *world, phy_body body) {
    const float die = random_between(0, 4);
    if (die < 1) {
        expect_ok(phy_body_set_enabled(world, body, !phy_body_is_enabled(world, body)));
    } else if (die < 2) {
        expect_ok(phy_body_set_type(world, body, (phy_body_type)random_between(0, 2.5f)));
    } else if (die < 3) {
        expect_ok(phy_collider_set_filter(world, collider_of(world, body), (phy_filter){2, die < 2.5f ? 1 : 3}));
    } else {
        expect_ok(phy_body_teleport(world, body, phy_pose_at(random_between(-1, 1), 0.5f, 0)));
    }
}

static void every_begin_or_enter_gets_exactly_one_end_or_exit(void) {
    phy_world *world = make_world();
    open_pairs *pairs = allocate_for_trial(1, sizeof *pairs);
    const float edit_chance = vary("edits a frame", 0.3f, 0.05f, 1);
    add_ground(world);
    const phy_body zone = ADD(world, .type = PHY_STATIC, .shape = phy_shape_sphere(1.5f), .is_trigger = true);
    phy_body crowd[CROWD];
    uint64_t rows = 1;
    expect_ok(phy_body_set_user_data(world, zone, rows++));
    for (size_t i = 0; i < CROWD; i++) {
        crowd[i] = add_to_crowd(world, rows++);
    }
    for (int frame = 0; frame < 150; frame++) {
        phy_body *picked = &crowd[(size_t)random_between(0, CROWD - 0.01f)];
        if (frame % 5 == 4) {
            expect_ok(phy_body_destroy(world, *picked));
            *picked = add_to_crowd(world, rows++);
        } else if (random_between(0, 1) < edit_chance) {
            edit_at_random(world, *picked);
        }
        expect_ok(phy_world_update(world, random_between(0, 3 * STEP)));
        record_events(pairs, world);
    }
    for (size_t i = 0; i < CROWD; i++) {
        expect_ok(phy_body_destroy(world, crowd[i]));
    }
    step(world, 1);
    record_events(pairs, world);
    expect_above((double)pairs->begun_count, 50);
    expect_equal(pairs->open_count, 0);
}

TOPIC(events, CASE(an_impact_reports_who_where_and_how_hard), CASE(touch_starts_within_1_mm_and_ends_at_5),
      CASE(a_resting_or_rolling_body_begins_once_and_never_ends),
      CASE(events_are_for_a_pair_of_bodies_not_of_colliders),
      CASE(whatever_parts_two_bodies_brings_one_end_with_the_next_step),
      CASE(edits_that_leave_bodies_touching_cause_no_event), CASE(stay_events_come_each_step_for_a_body_that_asks),
      CASE(a_hit_is_reported_once_for_each_impact_at_its_speed),
      CASE(a_hit_is_reported_between_bodies_that_already_touch),
      CASE(a_bounce_within_one_update_gives_its_begin_and_then_its_end), CASE(contact_needs_a_dynamic_body),
      CASE(objects_may_come_and_go_while_events_are_read), CASE(a_bodys_contacts_are_seen_from_that_body),
      CASE(every_begin_or_enter_gets_exactly_one_end_or_exit));
