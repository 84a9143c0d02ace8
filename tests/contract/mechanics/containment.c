/* Nothing passes through the level, whether it is thin, jointed, fast or pressed, and none needs `ccd` for that. */
#include "topics.h"

static phy_quat random_turn(void) {
    const phy_vec3 axis = random_direction();
    return phy_quat_from_axis_angle(axis, random_between(0, 2 * PHY_PI));
}

static phy_vec3 random_vector(float longest) {
    const phy_vec3 direction = random_direction();
    return phy_vec3_scale(direction, random_between(0, longest));
}

/* A square wall across the Y of a pose, whose near face is at the pose's origin. */
static void add_wall(phy_world *world, bool is_mesh, float half_size, phy_pose pose) {
    const float half_thickness = 0.005f;
    ADD(world, .type = PHY_STATIC, .at = pose.position, .turn = pose.rotation,
        .shape = is_mesh ? flat_mesh(4, half_size / 2) : box(half_size, half_thickness, half_size),
        .offset = {0, is_mesh ? 0 : -half_thickness, 0});
}

static float hills(float x, float z) {
    return 0.12f * sinf(1.1f * x + 1) * sinf(1.9f * z);
}

static void thin_bodies_land_on_terrain(void) {
    enum {
        DROPS = 6,
        CELLS = 32
    };
    phy_world *world = make_world();
    const float size = vary("half size", 0.12f, 0.02f, 0.4f),
                thickness = vary("half thickness", 0.002f, 0.001f, 0.008f);
    const phy_shape shapes[] = {box(size, thickness, 0.7f * size), phy_shape_cylinder(size, thickness),
                                phy_shape_capsule(2 * thickness, size), prism_hull(size, thickness, 5)};
    const phy_shape shape = shapes[CHOOSE("cards", "discs", "needles", "shards")];
    const bool is_heightfield = CHOOSE("triangles", "heightfield");
    const phy_mesh_def ground = (is_heightfield ? grid_heightfield_def : grid_mesh_def)(CELLS, 0.6f, hills);
    ADD(world, .type = PHY_STATIC, .shape = own_mesh(phy_mesh_create(&ground)),
        .at = is_heightfield ? grid_corner(CELLS, 0.6f) : ORIGIN);
    const float speed = vary("speed", 8, 3, 30), mass = vary("mass", 0.2f, 0.005f, 5);
    phy_body bodies[DROPS];
    for (int i = 0; i < DROPS; i++) {
        const phy_quat turn = random_turn();
        bodies[i] = ADD(world, .shape = shape, .mass = mass, .at = {1.3f * (float)i - 3, 1, 0.4f * (float)i - 1},
                        .turn = turn, .velocity = {0, -speed, 0}, .spin = random_vector(12));
    }
    float least = INFINITY, nearest[DROPS];
    for (int s = 0; s < 60; s++) {
        step(world, 1);
        for (int i = 0; i < DROPS; i++) {
            const phy_vec3 above = phy_vec3_add(position_of(world, bodies[i]), vec(0, 50, 0));
            phy_query_filter others = phy_query_filter_default();
            others.exclude = bodies[i];
            phy_hit hits[DROPS];
            const size_t count = phy_query_ray_all(world, above, vec(0, -1, 0), 100, &others, hits, DROPS);
            const float height = count > 0 ? hits[count - 1].distance - 50 : INFINITY; /* it may roll off */
            least = fminf(least, height);
            nearest[i] = s == 0 ? height : fminf(nearest[i], height);
        }
    }
    measure("centres under the ground", least < 0, 0, TIMES);
    for (int i = 0; i < DROPS; i++) {
        measure("nearest approach, of the size", nearest[i] / (size + 0.01f), 2, SHARE);
    }
}

/* Capsules on ball joints, each hanging from an earlier one. They pass through each other. */
static void add_tree(phy_world *world, phy_body *limbs, int count, phy_vec3 root, float length, phy_vec3 velocity) {
    phy_vec3 tips[16];
    expect(count <= (int)COUNT(tips));
    for (int i = 0; i < count; i++) {
        const int parent = (i - 1) / 2;
        const phy_vec3 from = i == 0 ? root : tips[parent], way = random_direction();
        const float radius = length * (i < 2 ? 0.4f : 0.1f);
        tips[i] = phy_vec3_add_scaled(from, way, length);
        limbs[i] = ADD(world, .shape = phy_shape_capsule(radius, length / 2), .mass = i < 2 ? 18 : 1.5f,
                       .at = phy_vec3_add_scaled(from, way, length / 2), .turn = phy_quat_between(Y_AXIS, way),
                       .velocity = velocity);
        expect_ok(phy_collider_set_filter(world, collider_of(world, limbs[i]), (phy_filter){2, ~2U}));
        if (i > 0) {
            require_joint(PHY_SPHERICAL);
            add_joint(world, phy_joint_def_spherical(world, limbs[parent], limbs[i], from, way));
        }
    }
}

static void a_jointed_body_stops_at_a_wall(void) {
    enum {
        LIMBS = 9
    };
    phy_world *world = make_weightless_world();
    const phy_pose wall = {ORIGIN, phy_quat_between(Y_AXIS, vary_direction("normal", Y_AXIS))};
    add_wall(world, CHOOSE("thin box", "triangles"), 40, wall);
    const float length = vary("limb", 0.3f, 0.1f, 0.5f), speed = vary("speed", 20, 8, 50);
    phy_body limbs[LIMBS];
    add_tree(world, limbs, LIMBS, phy_pose_transform(wall, vec(0, 5 * length, 0)), length,
             phy_quat_rotate(wall.rotation, vec(0.2f * speed, -speed, 0)));
    float least = INFINITY;
    for (int s = 0; s < 30; s++) {
        step(world, 1);
        for (int i = 0; i < LIMBS; i++) {
            least = fminf(least, phy_pose_untransform(wall, position_of(world, limbs[i])).y);
        }
    }
    measure("limbs through", least < 0, 0, TIMES);
    measure("nearest approach, of a limb", least / length, 0.7f, SHARE);
}

static void a_press_cannot_push_a_crate_through_the_floor(void) {
    phy_world *world = make_world();
    add_wall(world, CHOOSE("thin box", "triangles"), 20, phy_pose_identity());
    const float half = vary("half size", 0.25f, 0.04f, 1), speed = half * vary("half sizes a second", 2, 1, 12);
    const phy_shape shapes[] = {cube(half), phy_shape_sphere(half), prism_hull(1.5f * half, half, 6)};
    const phy_body crate = ADD(world, .shape = shapes[CHOOSE("box", "ball", "hull")], .at = {0.1f, half, 0.2f},
                               .mass = vary("mass", 10, 0.1f, 1000));
    const phy_body press = ADD(world, .type = PHY_KINEMATIC, .shape = box(5, 2 * half, 5), .at = {0, 4.1f * half, 0});
    float least = INFINITY;
    for (float gap = 2.1f * half; gap > 0.3f * half;) {
        gap -= speed * STEP;
        expect_ok(phy_body_move_to(world, press, pose_at(vec(0, gap + 2 * half, 0))));
        step(world, 1);
        least = fminf(least, height_of(world, crate));
    }
    measure("depth in the floor, of its half size", 1 - least / half, 0.4f, SHARE);
    expect_ok(phy_body_destroy(world, press));
    run(world, 1.5f);
    measure("distance from the floor when let go", fabsf(lowest_point_of(world, crate)), 0.005f, METRES);
}

/* The press ends inside the floor, with the crate inside it. */
static void a_press_that_enters_the_ground_leaves_a_ball_above_it(void) {
    phy_world *world = make_world();
    add_wall(world, CHOOSE("thin box", "triangles"), 20, phy_pose_identity());
    const float radius = vary("radius", 0.1f, 0.02f, 0.5f), speed = vary("speed", 2, 0.5f, 6);
    const phy_body ball = ADD(world, .shape = phy_shape_sphere(radius), .at = {0.1f, radius, 0.2f});
    ADD(world, .type = PHY_KINEMATIC, .shape = box(15, 2, 15), .at = {0, 2 + 2.1f * radius, 0},
        .velocity = {0, -speed, 0});
    float least = INFINITY;
    for (int s = 0; (float)s * STEP * speed < 2 * radius + 0.5f; s++) {
        step(world, 1);
        least = fminf(least, height_of(world, ball));
    }
    measure("depth in the floor, of its radius", fabsf(1 - least / radius), 0.75f, SHARE);
}

static void a_fast_body_stops_at_a_thin_wall(void) {
    phy_world *world = make_weightless_world();
    const phy_pose wall = {ORIGIN, phy_quat_between(Y_AXIS, vary_direction("normal", Y_AXIS))};
    add_wall(world, CHOOSE("thin box", "triangles"), 10, wall);
    const float half = vary("half size", 0.03f, 0.005f, 0.3f), speed = vary("speed", 150, 20, 400);
    const float distance = 2 * half + speed * STEP * vary("steps away", 0.6f, 0.1f, 2.9f);
    const phy_shape shape = CHOOSE("ball", "box") ? cube(half) : phy_shape_sphere(half);
    const phy_body body = ADD(world, .shape = shape, .turn = wall.rotation, .friction = FRICTIONLESS,
                              .at = phy_pose_transform(wall, vec(0.3f, distance, 0.2f)),
                              .velocity = phy_quat_rotate(wall.rotation, vec(0, -speed, 0)));
    step(world, 6);
    const float height = phy_pose_untransform(wall, position_of(world, body)).y;
    measure("bodies through", height < 0, 0, TIMES);
    measure("distance from the wall, of a step's travel", fabsf(height - half) / (speed * STEP), 0.05f, SHARE);
    measure("speed left", speed_of(world, body) / speed, 0.02f, SHARE);
}

static void a_ball_that_is_struck_from_behind_stops_at_a_wall(void) {
    phy_world *world = make_weightless_world();
    add_wall(world, CHOOSE("thin box", "triangles"), 10, phy_pose_identity());
    const bool ccd = CHOOSE("plain", "ccd");
    const float radius = vary("radius", 0.05f, 0.02f, 0.2f), speed = vary("speed", 50, 10, 150);
    const float lead = 2 * radius + speed * STEP * vary("steps away", 1.5f, 0.2f, 2.5f);
    const object ball = {.shape = phy_shape_sphere(radius), .ccd = ccd, .friction = FRICTIONLESS};
    object first = ball, second = ball;
    first.at = vec(0.3f, lead, 0.2f);
    first.velocity = vec(0, -speed, 0);
    first.mass = 1;
    second.at = vec(0.3f, 2 * lead + radius, 0.2f);
    second.velocity = vec(0, -speed * vary("chase", 2, 1.7f, 2.6f), 0);
    second.mass = vary("mass ratio", 1, 0.2f, 50);
    const phy_body balls[] = {add_object(world, &first), add_object(world, &second)};
    const float energy = total_energy(world, balls, 2);
    float least = INFINITY, most_energy = 0;
    for (int s = 0; s < 10; s++) {
        step(world, 1);
        least = fminf(least, fminf(height_of(world, balls[0]), height_of(world, balls[1])));
        most_energy = worse(most_energy, total_energy(world, balls, 2));
    }
    measure("balls through", least < 0, 0, TIMES);
    measure("nearest approach, of the radius", least / radius, 1.5f, SHARE);
    measure("energy gained", most_energy / energy - 1, 0.01f, SHARE);
}

static void a_spinning_stick_with_ccd_gains_no_energy(void) {
    const float length = vary("half length", 0.3f, 0.1f, 0.6f), restitution = vary("e", 0.8f, 0.2f, 0.9f);
    const float mass = vary("mass ratio", 3, 0.5f, 10);
    for (int shot = 0; shot < 12; shot++) {
        phy_world *world = make_weightless_world();
        ADD(world, .type = PHY_STATIC, .shape = box(50, 1, 50), .at = {0, -1, 0});
        const phy_vec3 at = phy_vec3_add(vec(0, 1.2f + length, 0), random_vector(0.25f)), spin = random_vector(40);
        const phy_quat turn = random_turn();
        const phy_body bodies[] = {ADD(world, .shape = cube(0.2f), .at = {0, 0.24f, 0}, .mass = 1, .ccd = true),
                                   ADD(world, .shape = phy_shape_capsule(0.02f, length), .at = at, .turn = turn,
                                       .spin = spin, .mass = mass, .velocity = {0, -random_between(10, 100), 0},
                                       .restitution = restitution, .ccd = true)};
        deviation energy = {.start = total_energy(world, bodies, 2)};
        for (int s = 0; s < 15; s++) {
            step(world, 1);
            track_deviation(&energy, total_energy(world, bodies, 2));
        }
        measure("energy gained", energy.gained / energy.start, 0.05f, SHARE);
        measure("energy kept", 1 - energy.lost / energy.start, 0.999f, SHARE);
    }
}

static phy_body add_litter(phy_world *world, int kind, phy_vec3 at, float size, float speed) {
    const phy_shape shapes[] = {phy_shape_sphere(size / 2),         box(size, size / 20, size / 2),
                                phy_shape_capsule(size / 12, size), phy_shape_cylinder(size, size / 10),
                                prism_hull(size, size / 3, 5),      cube(size / 3)};
    object made = {.shape = shapes[kind % (int)COUNT(shapes)], .at = at, .ccd = kind % 5 == 0};
    made.turn = random_turn();
    made.velocity = random_vector(speed);
    made.spin = random_vector(20);
    made.mass = expf(random_between(-2, 3));
    made.restitution = random_between(0, 0.8f);
    const phy_body body = add_object(world, &made);
    if (kind % (int)COUNT(shapes) == (int)COUNT(shapes) - 1) { /* a dumbbell */
        add_shape(world, body, phy_shape_sphere(size / 5), vec(size, 0, 0));
    }
    return body;
}

static void nothing_leaves_a_closed_room(void) {
    enum {
        LITTER = 18,
        LIMBS = 6
    };
    phy_world *world = make_world();
    const bool is_mesh = CHOOSE("thin boxes", "triangles");
    const float half = vary("half room", 1.5f, 0.6f, 4), speed = vary("speed", 60, 5, 200);
    const phy_pose room = {phy_vec3_scale(X_AXIS, vary("distance", 0, 0, 500)),
                           phy_quat_between(Y_AXIS, vary_direction("up", Y_AXIS))};
    const phy_vec3 inward[] = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}};
    for (size_t i = 0; i < COUNT(inward); i++) {
        const phy_pose side = {phy_vec3_scale(inward[i], -half), phy_quat_between(Y_AXIS, inward[i])};
        add_wall(world, is_mesh, half, phy_pose_multiply(room, side));
    }
    phy_body bodies[LITTER + LIMBS];
    for (int i = 0; i < LITTER; i++) {
        const int column = i % 3 - 1, row = i / 3 % 3 - 1, layer = i / 9;
        const phy_vec3 place = vec((float)column, layer ? 1 : -1, (float)row);
        bodies[i] = add_litter(world, i, phy_pose_transform(room, phy_vec3_scale(place, 0.7f * half)),
                               half * random_between(0.04f, 0.2f), speed);
    }
    add_tree(world, bodies + LITTER, LIMBS, room.position, 0.14f * half, random_vector(speed / 3));
    float farthest = 0;
    for (int s = 0; s < 60; s++) {
        step(world, 1);
        for (size_t i = 0; i < COUNT(bodies); i++) {
            const phy_vec3 inside = phy_pose_untransform(room, position_of(world, bodies[i]));
            farthest = worse(farthest, worse(fabsf(inside.x), worse(fabsf(inside.y), fabsf(inside.z))));
        }
    }
    measure("bodies lost", !(farthest < half), 0, TIMES);
    measure("nearest approach, of the room", 1 - farthest / half, 0.05f, SHARE);
}

TOPIC(containment, COSTLY_CASE(thin_bodies_land_on_terrain, 3), CASE(a_jointed_body_stops_at_a_wall),
      COSTLY_CASE(a_press_cannot_push_a_crate_through_the_floor, 3),
      CASE(a_press_that_enters_the_ground_leaves_a_ball_above_it), CASE(a_fast_body_stops_at_a_thin_wall),
      CASE(a_ball_that_is_struck_from_behind_stops_at_a_wall),
      COSTLY_CASE(a_spinning_stick_with_ccd_gains_no_energy, 3), COSTLY_CASE(nothing_leaves_a_closed_room, 3));
