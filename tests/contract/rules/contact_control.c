/* The game's callbacks veto pairs and change contacts. */
#include "topics.h"

#include <pthread.h>

enum {
    BOTH_CONTROLS = PHY_CONTROL_PAIRS | PHY_CONTROL_CONTACTS,
    MOST_ASKED = 4096
};

/* What the callbacks answer, and what they have been asked. A value that is left zero changes nothing. */
typedef struct game {
    bool vetoes, disables;
    float friction, restitution;
    phy_vec3 surface_velocity;
    unsigned pairs_asked, contacts_given;
    phy_pending_contact last;
} game;

static bool accept_pair(const phy_world *world, phy_collider collider, phy_collider other, void *context) {
    (void)world;
    (void)collider;
    (void)other;
    game *rules = context;
    rules->pairs_asked++;
    return !rules->vetoes;
}

static void modify_contact(const phy_world *world, phy_pending_contact *contact, void *context) {
    (void)world;
    game *rules = context;
    rules->contacts_given++;
    rules->last = *contact;
    contact->enabled = !rules->disables;
    contact->friction = rules->friction != 0 ? rules->friction : contact->friction;
    contact->restitution = rules->restitution != 0 ? rules->restitution : contact->restitution;
    contact->surface_velocity = phy_vec3_add(contact->surface_velocity, rules->surface_velocity);
}

static phy_world *make_ruled_world(game *rules) {
    require_feature(PHY_FEATURE_CONTACT_CONTROL);
    phy_world_def def = world_def();
    def.contact_callbacks = (phy_contact_callbacks){accept_pair, modify_contact, rules};
    return make_world_from(&def);
}

static phy_body opt_in(phy_world *world, phy_body body) {
    expect_ok(phy_collider_set_contact_control(world, collider_of(world, body), BOTH_CONTROLS));
    return body;
}

static game refusing(void) {
    const bool disables = CHOOSE("vetoed", "disabled");
    return (game){.vetoes = !disables, .disables = disables};
}

static void a_pair_that_is_turned_off_passes_through_at_any_speed_with_no_event(void) {
    game rules = refusing();
    phy_world *world = make_ruled_world(&rules);
    expect_ok(phy_world_set_gravity(world, ORIGIN));
    const unsigned kind = CHOOSE("a static wall", "a mesh", "a sleeper, with ccd");
    const phy_body wall = opt_in(world, ADD(world, .type = kind == 2 ? PHY_DYNAMIC : PHY_STATIC, .restitution = 1,
                                            .shape = kind == 1 ? flat_mesh(4, 1) : box(2, 0.05f, 2)));
    run(world, 0.6f);
    const float speed = vary("speed", 5, 2, 400);
    const phy_body ball = ADD(world, .shape = phy_shape_sphere(0.1f), .at = {0.2f, 1.5f, 0.1f},
                              .velocity = {0, -speed, 0}, .ccd = kind == 2);
    expect_ok(phy_body_set_hit_speed(world, ball, 0));
    expect_equal(run_counting_events(world, 1).total, 0);
    expect_vector(position_of(world, ball), vec(0.2f, 1.5f - speed, 0.1f), 1e-4f * speed);
    expect(!phy_body_is_awake(world, wall));
    expect(rules.pairs_asked > 0 && (rules.contacts_given > 0) == rules.disables);
}

static void a_fast_body_is_stopped_by_the_first_wall_that_is_not_turned_off(void) {
    game rules = refusing();
    phy_world *world = make_ruled_world(&rules);
    for (int i = 0; i < 4; i++) {
        const phy_body wall = ADD(world, .type = PHY_STATIC, .shape = box(2, 0.02f, 2), .at = {0, -(float)i, 0});
        expect_ok(phy_collider_set_contact_control(world, collider_of(world, wall), i < 3 ? BOTH_CONTROLS : 0));
    }
    const phy_body ball = ADD(world, .shape = phy_shape_sphere(0.1f), .at = {0, 1.5f, 0},
                              .velocity = {0, -vary("speed", 400, 20, 480), 0});
    run(world, 1);
    expect_near(height_of(world, ball), -2.88, 0.01);
}

static void a_pair_that_is_accepted_stops_a_fast_body(void) {
    game rules = {0};
    phy_world *world = make_ruled_world(&rules);
    opt_in(world, ADD(world, .type = PHY_STATIC, .shape = box(2, 0.02f, 2)));
    const phy_body ball =
        ADD(world, .shape = phy_shape_sphere(0.1f), .at = {0, 3, 0}, .velocity = {0, -vary("speed", 400, 20, 480), 0});
    run(world, 1);
    expect_near(height_of(world, ball), 0.12, 0.01);
}

/* Either collider may opt in, and either may be the older. */
static phy_body add_crate_on_ground(phy_world *world, phy_vec3 velocity, bool *ground_opts_in) {
    const bool crate_is_older = CHOOSE("ground first", "crate first");
    const object crate_on_ground = {.shape = box(0.5f, 0.2f, 0.5f), .at = {0, 0.2f, 0}, .velocity = velocity};
    phy_body crate = crate_is_older ? add_object(world, &crate_on_ground) : NO_BODY;
    const phy_body ground = ADD(world, .type = PHY_STATIC, .shape = box(50, 1, 50), .at = {0, -1, 0}, .turn = yaw(1));
    crate = crate_is_older ? crate : add_object(world, &crate_on_ground);
    *ground_opts_in = CHOOSE("the crate opts in", "the ground does");
    opt_in(world, *ground_opts_in ? ground : crate);
    return crate;
}

static void a_changed_friction_holds_for_its_step_alone(void) {
    require_accuracy(PHY_ACCURACY_STANDARD);
    game rules = {.friction = vary("friction", 0.1f, 0.02f, 0.9f)};
    phy_world *world = make_ruled_world(&rules);
    bool ground_opts_in = false;
    const phy_body crate = add_crate_on_ground(world, vec(9, 0, 0), &ground_opts_in);
    run(world, 0.5f);
    const float speed = speed_of(world, crate);
    expect_near(9 - speed, rules.friction * GRAVITY / 2, 0.02 * rules.friction * GRAVITY);
    rules.friction = 0;
    run(world, 0.5f);
    expect_near(speed - speed_of(world, crate), 0.5 * GRAVITY / 2, 0.05);
}

static void a_resting_contact_gets_its_own_friction_back(void) {
    require_accuracy(PHY_ACCURACY_STANDARD);
    game rules = {.friction = 2};
    phy_world *world = make_ruled_world(&rules);
    expect_ok(phy_world_set_gravity(world, vec(0.8f * GRAVITY, -GRAVITY, 0)));
    bool ground_opts_in = false;
    const phy_body crate = add_crate_on_ground(world, ORIGIN, &ground_opts_in);
    run(world, 0.25f);
    expect_below(speed_of(world, crate), 0.005);
    rules.friction = 0;
    run(world, 0.5f);
    expect_near(speed_of(world, crate), 0.3 * GRAVITY / 2, 0.05);
}

static void a_changed_restitution_sets_the_rebound(void) {
    game rules = {.restitution = vary("restitution", 0.8f, 0.3f, 1)};
    phy_world *world = make_ruled_world(&rules);
    opt_in(world, add_ground(world));
    const phy_body ball = ADD(world, .at = {0, 2.5f, 0});
    run(world, 0.7f);
    float peak = 0;
    for (int i = 0; i < 45; i++) {
        step(world, 1);
        peak = fmaxf(peak, height_of(world, ball) - 0.5f);
    }
    expect_near(peak, 2 * rules.restitution * rules.restitution, 0.06);
}

static void a_surface_velocity_drags_the_other_collider_and_keeps_it_awake(void) {
    game rules = {.surface_velocity = {vary("speed", 1, 0.02f, 2), 0, 0}};
    phy_world *world = make_ruled_world(&rules);
    bool ground_opts_in = false;
    const phy_body crate = add_crate_on_ground(world, ORIGIN, &ground_opts_in);
    run(world, 1.5f);
    expect_vector(phy_body_linear_velocity(world, crate),
                  phy_vec3_scale(rules.surface_velocity, ground_opts_in ? 1 : -1), 0.02f * rules.surface_velocity.x);
    rules.surface_velocity = ORIGIN;
    run_until_asleep(world, crate);
}

static void a_belt_is_shown_in_world_axes_and_can_be_stopped(void) {
    game rules = {0};
    phy_world *world = make_ruled_world(&rules);
    const phy_body belt = opt_in(world, ADD(world, .type = PHY_STATIC, .shape = box(9, 1, 9), .turn = yaw(PHY_PI / 2)));
    set_material(world, belt, (phy_material){.friction = 1, .surface_velocity = {2, 0, 0}});
    const phy_body crate = ADD(world, .shape = box(0.5f, 0.2f, 0.5f), .at = {0, 1.2f, 0});
    run(world, 0.5f);
    expect_vector(rules.last.surface_velocity, vec(0, 0, -2), 1e-5f);
    expect_vector(phy_body_linear_velocity(world, crate), vec(0, 0, -2), 0.02f);
    rules.surface_velocity = vec(0, 0, 2);
    run(world, 0.5f);
    expect_below(speed_of(world, crate), 0.02);
}

static void a_contact_is_described_from_the_collider_that_opted_in(void) {
    game rules = {0};
    phy_world *world = make_ruled_world(&rules);
    const phy_body ball = ADD(world, .at = {3, 0.5f, 2}, .friction = 0.2f, .restitution = 0.25f);
    const phy_body ground = add_ground(world);
    set_material(world, ground, (phy_material){.friction = 0.8f, .surface = 7});
    step(world, 1);
    expect_equal(rules.pairs_asked + rules.contacts_given, 0);
    const unsigned who = CHOOSE("the ball", "the ground", "both");
    const bool from_ground = who == 1;
    opt_in(world, who == 0 ? ball : ground);
    opt_in(world, who == 1 ? ground : ball);
    step(world, 1);
    const phy_pending_contact *contact = &rules.last;
    expect_same(contact->collider, collider_of(world, from_ground ? ground : ball));
    expect_same(contact->other_collider, collider_of(world, from_ground ? ball : ground));
    expect_same(contact->body, from_ground ? ground : ball);
    expect_same(contact->other_body, from_ground ? ball : ground);
    expect_equal(from_ground ? contact->surface : contact->other_surface, 7);
    expect_vector(contact->normal, vec(0, from_ground ? 1 : -1, 0), 1e-3f);
    expect_vector(contact->point, vec(3, 0, 2), 0.005f);
    expect_near(contact->separation, 0, 0.005);
    expect_near(contact->friction, 0.4, 1e-6);
    expect_near(contact->restitution, 0.25, 1e-6);
}

static void a_sleeping_pair_is_asked_again_only_once_it_is_woken(void) {
    require_feature(PHY_FEATURE_SLEEP);
    game rules = {0};
    phy_world *world = make_ruled_world(&rules);
    const phy_body trapdoor = opt_in(world, add_ground(world));
    const phy_body crate = ADD(world, .shape = cube(0.5f), .at = {0, 0.5f, 0});
    run_until_asleep(world, crate);
    rules = refusing();
    step(world, 10);
    expect(rules.pairs_asked == 0 && !phy_body_is_awake(world, crate));
    opt_in(world, trapdoor);
    const event_counts events = run_counting_events(world, 0.5f);
    expect(events.of[PHY_CONTACT_END] == 1 && events.total == 1);
    expect_near(phy_body_linear_velocity(world, crate).y, -GRAVITY / 2, 0.01);
}

static void a_sleeper_inside_a_pair_that_was_off_is_woken_by_opting_in_again(void) {
    require_feature(PHY_FEATURE_SLEEP);
    game rules = refusing();
    phy_world *world = make_ruled_world(&rules);
    add_ground(world);
    const phy_body door = opt_in(world, ADD(world, .type = PHY_STATIC, .shape = cube(1), .at = {-1.3f, 0.5f, 0}));
    const phy_body crate = ADD(world, .shape = cube(0.5f), .at = {0, 0.5f, 0});
    run_until_asleep(world, crate);
    expect_vector(position_of(world, crate), vec(0, 0.5f, 0), 0.005f);
    rules = (game){0};
    opt_in(world, door);
    run(world, 1);
    expect_above(position_of(world, crate).x, 0.19);
}

static void a_moving_kinematic_body_that_is_turned_off_wakes_nothing(void) {
    require_feature(PHY_FEATURE_SLEEP);
    game rules = refusing();
    phy_world *world = make_ruled_world(&rules);
    add_ground(world);
    const phy_body ball = ADD(world, .at = {0, 0.5f, 0});
    run_until_asleep(world, ball);
    opt_in(world, ADD(world, .type = PHY_KINEMATIC, .at = {-2, 0.5f, 0}, .velocity = {4, 0, 0}));
    for (int i = 0; i < 60; i++) {
        step(world, 1);
        expect(!phy_body_is_awake(world, ball));
    }
}

/* The test for seams must not take a collider that is turned off for a part of the floor. */
static void a_floor_holds_and_bounces_under_a_volume_that_is_turned_off(void) {
    require_accuracy(PHY_ACCURACY_STANDARD);
    game rules = refusing();
    phy_world *world = make_ruled_world(&rules);
    ADD(world, .type = PHY_STATIC, .shape = box(9, 1, 9), .at = {0, -1, 0});
    const float height = CHOOSE("deep", "a sheet") ? 0.01f : 3;
    opt_in(world, ADD(world, .type = PHY_STATIC, .shape = box(4, height / 2, 4), .at = {0, height / 2, 0}));
    const phy_body ball = ADD(world, .at = {0, 1.5f, 0}, .restitution = 0.7f);
    run(world, 0.5f);
    float peak = 0;
    for (int i = 0; i < 30; i++) {
        step(world, 1);
        peak = fmaxf(peak, height_of(world, ball) - 0.5f);
    }
    expect_near(peak, 0.49, 0.03);
}

static void tiles_that_have_opted_in_are_still_one_smooth_floor(void) {
    game rules = {.friction = 1e-6f};
    phy_world *world = make_ruled_world(&rules);
    for (int i = 0; i < 12; i++) {
        opt_in(world, ADD(world, .type = PHY_STATIC, .shape = cube(0.5f), .at = {(float)i, -0.5f, 0}));
    }
    const float speed = vary("speed", 5, 1, 10);
    const phy_body slider = ADD(world, .shape = CHOOSE("ball", "box") ? cube(0.3f) : phy_shape_sphere(0.3f),
                                .at = {0, 0.3f, 0}, .velocity = {speed, 0, 0});
    run(world, 1);
    expect_vector(phy_body_linear_velocity(world, slider), vec(speed, 0, 0), 0.01f * speed);
}

static void a_ball_that_has_opted_in_bounces_straight_off_a_seam(void) {
    game rules = {.restitution = 1};
    phy_world *world = make_ruled_world(&rules);
    expect_ok(phy_world_set_gravity(world, ORIGIN));
    for (int i = 0; i < 3; i++) {
        ADD(world, .type = PHY_STATIC, .shape = cube(0.5f), .at = {(float)i, -0.5f, 0}, .friction = FRICTIONLESS);
    }
    const phy_vec3 start = {vary("x", -0.59f, -0.7f, -0.3f), vary("y", 1.3f, 1.25f, 1.35f), 0};
    const phy_body ball =
        opt_in(world, ADD(world, .shape = phy_shape_sphere(0.3f), .at = start, .velocity = {5, -5, 0}));
    run(world, 0.4f);
    expect_vector(phy_body_linear_velocity(world, ball), vec(5, 5, 0), 0.1f);
}

/* A game whose answers depend on all that it has been asked, and in what order. */
typedef struct fickle_game {
    uint64_t history, step;
    pthread_t thread;
    bool left_its_thread, asked_twice;
    size_t count;
    uint64_t asked[MOST_ASKED];
} fickle_game;

static uint64_t hear(fickle_game *self, const phy_world *world, uint64_t question) {
    self->count = self->step == phy_world_step_count(world) ? self->count : 0;
    self->step = phy_world_step_count(world);
    for (size_t i = 0; i < self->count; i++) {
        self->asked_twice |= self->asked[i] == question;
    }
    self->asked[self->count++ % MOST_ASKED] = question;
    self->left_its_thread |= !pthread_equal(self->thread, pthread_self());
    self->history = (self->history ^ question) * 0x9e3779b97f4a7c15u + 1;
    return self->history >> 40;
}

static uint64_t question_of(phy_collider a, phy_collider b) {
    return a.id * 0x9e3779b97f4a7c15u + b.id;
}

static bool accept_by_whim(const phy_world *world, phy_collider collider, phy_collider other, void *context) {
    return hear(context, world, question_of(collider, other)) % 8 != 0;
}

static void modify_by_whim(const phy_world *world, phy_pending_contact *contact, void *context) {
    const uint64_t whim = hear(context, world, ~question_of(contact->collider, contact->other_collider)) % 8;
    contact->enabled = whim != 0;
    contact->friction = whim == 1 ? 0.1f : contact->friction;
    contact->restitution = whim == 2 ? 0.9f : contact->restitution;
    contact->surface_velocity.x = whim == 3 ? 1 : 0;
}

static float ripple(float x, float z) {
    return 0.1f * sinf(x) * cosf(z);
}

/* Enough bodies for several tasks, some of them fast enough for the sweeps, over a mesh and a floor below it. */
static phy_world *make_hailstorm(phy_world_def def, int count) {
    require_feature(PHY_FEATURE_CONTACT_CONTROL | PHY_FEATURE_CONCAVE_MESHES);
    phy_world *world = make_world_from(&def);
    const phy_mesh_def roof = grid_mesh_def(12, 2, ripple);
    opt_in(world, ADD(world, .type = PHY_STATIC, .shape = own_mesh(phy_mesh_create(&roof))));
    ADD(world, .type = PHY_STATIC, .shape = box(50, 1, 50), .at = {0, -2, 0});
    for (int i = 0; i < count; i++) {
        const int row = i / 36, column = i / 2 % 18;
        const phy_body body = ADD(world, .shape = i % 3 ? cube(0.2f) : phy_shape_sphere(0.2f),
                                  .at = {(float)column - 9, i % 7 ? 0.32f + 0.41f * (float)(i % 2) : 9, (float)row - 9},
                                  .velocity = {0, i % 7 ? 0 : -200, 0});
        expect_ok(phy_collider_set_contact_control(world, collider_of(world, body), (uint32_t)i % 4));
    }
    return world;
}

static uint64_t play_by_whim(phy_world *world, int steps) {
    fickle_game *whims = allocate_for_trial(1, sizeof *whims);
    whims->thread = pthread_self();
    expect_ok(phy_world_set_contact_callbacks(world, (phy_contact_callbacks){accept_by_whim, modify_by_whim, whims}));
    step(world, steps);
    expect(whims->history != 0 && !whims->left_its_thread && !whims->asked_twice);
    return whims->history ^ phy_world_checksum(world);
}

static void each_pair_is_asked_once_in_a_step_on_its_thread_in_one_order_whatever_the_threads(void) {
    require_determinism(PHY_DETERMINISM_SAME_BUILD);
    phy_world_def def = world_def();
    const uint64_t alone = play_by_whim(make_hailstorm(def, 600), 8);
    def.threads = 3;
    expect_equal(play_by_whim(make_hailstorm(def, 600), 8), alone);
}

static void a_restored_world_asks_the_same_and_replays_bit_for_bit(void) {
    require_feature(PHY_FEATURE_SNAPSHOTS);
    phy_world *world = make_hailstorm(world_def(), 40);
    play_by_whim(world, CHOOSE("early", "late") ? 30 : 5);
    phy_buffer *snapshot = make_buffer();
    expect_ok(phy_world_save(world, snapshot));
    const uint64_t first = play_by_whim(world, 30);
    world = CHOOSE("in place", "in a new world") ? make_world() : world;
    expect_ok(phy_world_restore(world, snapshot->data, snapshot->size));
    expect_equal(play_by_whim(world, 30), first);
}

static void callbacks_that_change_nothing_leave_a_stack_the_same_to_the_bit(void) {
    uint64_t checksums[2];
    for (uint32_t opts_in = 0; opts_in < 2; opts_in++) {
        game rules = {0};
        phy_world *world = make_ruled_world(&rules);
        add_ground(world);
        for (int i = 0; i < 6; i++) {
            const phy_body body =
                ADD(world, .shape = cube(0.5f), .at = {0, 0.51f + 1.01f * (float)i, 0}, .turn = yaw(0.2f * (float)i));
            expect_ok(phy_collider_set_contact_control(world, collider_of(world, body), opts_in * BOTH_CONTROLS));
        }
        run(world, 1);
        checksums[opts_in] = phy_world_checksum(world);
    }
    expect_equal(checksums[1], checksums[0]);
}

static void a_value_out_of_range_fails_the_step_by_name_and_changes_nothing(void) {
    const unsigned field = CHOOSE("friction", "restitution", "surface_velocity");
    game rules = {.friction = field == 0 ? -1 : 0, .restitution = field == 1 ? 2 : 0};
    rules.surface_velocity.x = field == 2 ? NAN : 0;
    phy_world *world = make_ruled_world(&rules);
    add_ground(world);
    opt_in(world, ADD(world, .at = {0, 0.5f, 0}, .velocity = {1, 0, 0}, .name = "skate"));
    const uint64_t before = phy_world_checksum(world);
    expect_status(phy_world_step(world), PHY_ERROR_INVALID);
    expect_message("skate");
    expect_message(((const char *const[]){"friction", "restitution", "surface_velocity"})[field]);
    expect_equal(phy_world_checksum(world), before);
    rules = (game){0};
    step(world, 1);
}

typedef struct meddler {
    phy_world *world;
    bool saw_the_ball;
    unsigned refusals;
} meddler;

static void meddle(const phy_world *world, phy_pending_contact *contact, void *context) {
    meddler *self = context;
    phy_hit hit;
    self->saw_the_ball = phy_query_ray(world, vec(0, 5, 0), vec(0, -1, 0), 9, NULL, &hit) &&
                         hit.body.id == contact->body.id && phy_body_pose(world, contact->body).position.y == 0.5f;
    const phy_body_def def = phy_body_def_default(PHY_DYNAMIC);
    const phy_status statuses[] = {phy_body_destroy(self->world, contact->body),
                                   phy_body_apply_impulse(self->world, contact->body, Y_AXIS),
                                   phy_collider_set_group(self->world, contact->collider, 1),
                                   phy_world_set_gravity(self->world, ORIGIN),
                                   phy_world_set_contact_callbacks(self->world, (phy_contact_callbacks){0}),
                                   phy_world_step(self->world),
                                   phy_body_create(self->world, &def).id ? PHY_OK : phy_last_error().status};
    for (size_t i = 0; i < COUNT(statuses); i++) {
        self->refusals += statuses[i] == PHY_ERROR_BUSY;
    }
}

static void a_callback_may_read_and_query_but_not_edit(void) {
    require_feature(PHY_FEATURE_CONTACT_CONTROL);
    meddler self = {.world = make_world()};
    expect_ok(phy_world_set_contact_callbacks(self.world, (phy_contact_callbacks){NULL, meddle, &self}));
    add_ground(self.world);
    const phy_body ball = opt_in(self.world, ADD(self.world, .at = {0, 0.5f, 0}));
    step(self.world, 1);
    expect(self.saw_the_ball);
    expect_equal(self.refusals, 7);
    expect_ok(phy_body_destroy(self.world, ball));
}

static void opting_in_wrongly_is_refused(void) {
    phy_world *world = make_world();
    expect_status(phy_collider_set_contact_control(world, collider_of(world, add_ground(world)), 4), PHY_ERROR_INVALID);
    expect_message("contact_control");
    const phy_collider trigger = collider_of(world, ADD(world, .is_trigger = true));
    expect_status(phy_collider_set_contact_control(world, trigger, PHY_CONTROL_PAIRS), PHY_ERROR_INVALID);
    expect_message("trigger");
}

TOPIC(contact_control, CASE(a_pair_that_is_turned_off_passes_through_at_any_speed_with_no_event),
      CASE(a_fast_body_is_stopped_by_the_first_wall_that_is_not_turned_off),
      CASE(a_pair_that_is_accepted_stops_a_fast_body), CASE(a_changed_friction_holds_for_its_step_alone),
      CASE(a_resting_contact_gets_its_own_friction_back), CASE(a_changed_restitution_sets_the_rebound),
      CASE(a_surface_velocity_drags_the_other_collider_and_keeps_it_awake),
      CASE(a_belt_is_shown_in_world_axes_and_can_be_stopped),
      CASE(a_contact_is_described_from_the_collider_that_opted_in),
      CASE(a_sleeping_pair_is_asked_again_only_once_it_is_woken),
      CASE(a_sleeper_inside_a_pair_that_was_off_is_woken_by_opting_in_again),
      CASE(a_moving_kinematic_body_that_is_turned_off_wakes_nothing),
      CASE(a_floor_holds_and_bounces_under_a_volume_that_is_turned_off),
      CASE(tiles_that_have_opted_in_are_still_one_smooth_floor),
      CASE(a_ball_that_has_opted_in_bounces_straight_off_a_seam),
      CASE(each_pair_is_asked_once_in_a_step_on_its_thread_in_one_order_whatever_the_threads),
      CASE(a_restored_world_asks_the_same_and_replays_bit_for_bit),
      CASE(callbacks_that_change_nothing_leave_a_stack_the_same_to_the_bit),
      CASE(a_value_out_of_range_fails_the_step_by_name_and_changes_nothing),
      CASE(a_callback_may_read_and_query_but_not_edit), CASE(opting_in_wrongly_is_refused));
