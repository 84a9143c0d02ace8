/* Triangle meshes and heightfields. */
#include "topics.h"

enum {
    ICE = 1,
    ROUGH = 2
};

typedef struct grid {
    phy_mesh_def def;
    phy_vec3 offset; /* that centres it */
} grid;

static grid choose_grid(size_t cells, float cell_size, float (*height)(float x, float z)) {
    if (CHOOSE("triangles", "heightfield")) {
        return (grid){grid_heightfield_def(cells, cell_size, height), grid_corner(cells, cell_size)};
    }
    return (grid){grid_mesh_def(cells, cell_size, height), ORIGIN};
}

static void add_grid(phy_world *world, const grid *ground, float friction) {
    ADD(world, .type = PHY_STATIC, .shape = own_mesh(phy_mesh_create(&ground->def)), .offset = ground->offset,
        .friction = friction);
}

static void a_frictionless_body_glides_over_seams(void) {
    phy_world *world = make_world();
    const float cell = vary("cell", 1, 0.4f, 3);
    const grid ground = choose_grid((size_t)(26 / cell), cell, NULL);
    add_grid(world, &ground, FRICTIONLESS);
    const unsigned kind = CHOOSE("sphere", "box", "lying capsule");
    const float half = vary("half size", 0.5f, 0.1f, 0.8f);
    const phy_shape shapes[] = {phy_shape_sphere(half), cube(half), phy_shape_capsule(half, half)};
    const phy_vec3 way = phy_quat_rotate(yaw(vary("heading", 0.3f, 0, 2.4f)), X_AXIS);
    const phy_vec3 velocity = phy_vec3_scale(way, vary("speed", 8, 2, 12));
    const phy_quat turn = phy_quat_multiply(yaw(vary("yaw", 0, -1, 2)), phy_quat_between(Y_AXIS, Z_AXIS));
    const phy_body body =
        ADD(world, .shape = shapes[kind], .turn = turn, .friction = FRICTIONLESS, .mass = vary("mass", 10, 0.05f, 2000),
            .at = phy_vec3_add_scaled(vec(0, half, 0), way, -9));
    run(world, 0.25f);
    expect_ok(phy_body_set_linear_velocity(world, body, velocity));
    const phy_vec3 start = position_of(world, body);
    float hop = 0;
    for (int i = 0; i < 90; i++) {
        step(world, 1);
        hop = worse(hop, fabsf(phy_body_linear_velocity(world, body).y));
    }
    measure("hop", hop, 0.02f, METRES_PER_SECOND);
    measure("velocity change", relative_vector_error(phy_body_linear_velocity(world, body), velocity), 0.01f, SHARE);
    const phy_vec3 glided = phy_vec3_sub(position_of(world, body), start);
    measure("distance error", relative_vector_error(glided, phy_vec3_scale(velocity, 1.5f)), 0.01f, SHARE);
}

/* A floor 4 m across and 2 m down, with sides that rise over 1 m. */
static float pit_height(float x, float z) {
    return -2 * fminf(fmaxf(3 - fmaxf(fabsf(x), fabsf(z)), 0), 1);
}

static void a_box_rests_on_the_floor_of_a_pit(void) {
    phy_world *world = make_world();
    const grid ground = choose_grid(8, 1, pit_height);
    add_grid(world, &ground, 0.5f);
    const float half = vary("half size", 0.5f, 0.15f, 0.8f);
    const float drop = vary("drop", 1, 0, 2);
    const float aside = vary("aside", 0, -0.3f, 0.6f);
    const phy_quat turn = yaw(vary("yaw", 0, -1, 2));
    const phy_body body = ADD(world, .shape = cube(half), .at = {aside, drop, -0.5f * aside}, .turn = turn,
                              .mass = vary("mass", 1, 0.1f, 1000));
    run(world, 4);
    measure("height error", fabsf(height_of(world, body) - (half - 2)), 0.005f, METRES);
}

static void a_box_crosses_ice_and_stops_on_rough_ground(void) {
    phy_world *world = make_world();
    const size_t cells = 24;
    grid ground = choose_grid(cells, 1, NULL);
    const float friction = vary("friction", 0.5f, 0.3f, 0.8f);
    phy_material materials[] = {phy_material_default(), phy_material_default()};
    materials[0].friction = 0;
    materials[0].surface = ICE;
    materials[1].friction = friction;
    materials[1].surface = ROUGH;
    uint16_t *made_of = allocate_for_trial(2 * cells * cells, sizeof *made_of);
    for (size_t triangle = 0; triangle < 2 * cells * cells; triangle++) {
        made_of[triangle] = triangle / 2 % cells >= cells / 2; /* rough where x > 0 */
    }
    ground.def.materials = materials;
    ground.def.material_count = COUNT(materials);
    ground.def.triangle_materials = made_of;
    add_grid(world, &ground, 0.1f);

    const float half = vary("half size", 0.1f, 0.06f, 0.15f);
    const float speed = vary("speed", 7, 6, 8);
    const phy_body body = ADD(world, .shape = box(half, 0.4f * half, half), .at = {-4, 0.4f * half, 0.3f},
                              .velocity = {speed, 0, 0}, .friction = friction);
    phy_contact contact;
    run(world, 0.25f);
    expect_equal(phy_body_contacts(world, body, &contact, 1), 1);
    expect_equal(contact.other_surface, ICE);
    run(world, 3.5f);
    const float distance = speed * speed / (2 * friction * GRAVITY);
    measure("stopping error", relative_error(position_of(world, body).x, distance), 0.03f, SHARE);
    expect_equal(phy_body_contacts(world, body, &contact, 1), 1);
    expect_equal(contact.other_surface, ROUGH);
    expect_equal(made_of[contact.triangle], 1);
}

/* Each triangle has its own corners and a winding of its own, and beside each lies one with no area. */
static phy_shape untidy_copy(const phy_mesh_def *tidy) {
    const size_t corners = 3 * tidy->triangle_count;
    phy_vec3 *vertices = allocate_for_trial(corners, sizeof *vertices);
    uint32_t *indices = allocate_for_trial(2 * corners, sizeof *indices);
    for (uint32_t i = 0; i < corners; i++) {
        const uint32_t first = i - i % 3;
        vertices[i] = tidy->vertices[tidy->indices[i]];
        indices[i] = first % 9 == 0 ? first + 2 - i % 3 : i;
        indices[corners + i] = first + i % 2;
    }
    return own_mesh(phy_mesh_create_triangles(vertices, corners, indices, 2 * tidy->triangle_count));
}

static void a_body_glides_over_an_untidy_mesh(void) {
    phy_world *world = make_world();
    const phy_mesh_def tidy = grid_mesh_def(16, 1, NULL);
    ADD(world, .type = PHY_STATIC, .shape = untidy_copy(&tidy), .friction = FRICTIONLESS);
    const phy_shape shapes[] = {phy_shape_sphere(0.4f), cube(0.4f), phy_shape_cylinder(0.4f, 0.4f),
                                prism_hull(0.5f, 0.4f, 5)};
    const phy_shape shape = shapes[CHOOSE("sphere", "box", "cylinder", "hull")];
    const phy_vec3 way = phy_quat_rotate(yaw(vary("heading", 0.3f, 0, 2.4f)), X_AXIS);
    const phy_body body = ADD(world, .shape = shape, .at = phy_vec3_add_scaled(vec(0, 0.4f, 0), way, -6));
    run(world, 0.25f);
    expect_ok(phy_body_set_linear_velocity(world, body, phy_vec3_scale(way, 8)));
    float hop = 0;
    for (int i = 0; i < 90; i++) {
        step(world, 1);
        hop = worse(hop, fabsf(phy_body_linear_velocity(world, body).y));
    }
    measure("hop", hop, 0.02f, METRES_PER_SECOND);
    measure("speed change", relative_error(speed_of(world, body), 8), 0.01f, SHARE);
    const phy_vec3 end = phy_vec3_add_scaled(vec(0, 0.4f, 0), way, 1.5f * 8 - 6);
    measure("distance error", phy_vec3_distance(position_of(world, body), end) / (1.5f * 8), 0.01f, SHARE);
}

static void a_moving_mesh_carries_a_box(void) {
    phy_world *world = make_world();
    const grid deck = choose_grid(6, 1, NULL);
    const phy_body ship =
        ADD(world, .type = PHY_KINEMATIC, .shape = own_mesh(phy_mesh_create(&deck.def)), .offset = deck.offset);
    const phy_vec3 seat = vec(0.3f, 0.4f, 0.2f);
    const phy_body cargo = ADD(world, .shape = cube(0.4f), .at = seat, .mass = vary("mass", 50, 1, 2000));
    run(world, 1.5f);
    for (int i = 1; i <= 120; i++) {
        const float share = 1 - cosf(1.5f * STEP * (float)i);
        const phy_quat turn = phy_quat_from_axis_angle(vec(1, 4, 0), 0.3f * share);
        expect_ok(phy_body_move_to(world, ship, phy_pose_make(vec(share, 0.5f * share, 0), turn)));
        step(world, 1);
    }
    const phy_vec3 expected = phy_pose_transform(phy_body_pose(world, ship), seat);
    measure("load shifts", phy_vec3_distance(position_of(world, cargo), expected), 0.02f, METRES);
}

TOPIC(terrain, CASE(a_frictionless_body_glides_over_seams), CASE(a_box_rests_on_the_floor_of_a_pit),
      CASE(a_box_crosses_ice_and_stops_on_rough_ground), CASE(a_body_glides_over_an_untidy_mesh),
      CASE(a_moving_mesh_carries_a_box));
