/* Many bodies of mixed shapes, thrown together. */
#include "topics.h"

enum {
    HEAP_SIZE = 24
};

static phy_shape random_shape(float size) {
    const float first = size * random_between(0.5f, 1);
    const float second = size * random_between(0.5f, 1);
    switch ((int)random_between(0, 5)) {
    case 0:
        return phy_shape_sphere(first);
    case 1:
        return box(first, second, size * random_between(0.5f, 1));
    case 2:
        return phy_shape_capsule(0.6f * first, 0.6f * second);
    case 3:
        return phy_shape_cylinder(first, second);
    default:
        return prism_hull(first, second, 3 + (unsigned)random_between(0, 6));
    }
}

/* In layers of four, above `floor`. */
static void drop_heap(phy_world *world, phy_body *bodies, float size, float floor) {
    for (int i = 0; i < HEAP_SIZE; i++) {
        const int layer = i / 4;
        const phy_vec3 at =
            vec(size * (i & 1 ? 1.8f : -1.8f), floor + size * (2 + 3.6f * (float)layer), size * (i & 2 ? 1.8f : -1.8f));
        const phy_shape shape = random_shape(size);
        const phy_vec3 axis = random_direction();
        bodies[i] = ADD(world, .shape = shape, .at = at, .turn = phy_quat_from_axis_angle(axis, random_between(0, 3)));
    }
}

static float deepest_overlap(const phy_world *world, const phy_body *bodies) {
    float deepest = 0;
    for (int i = 0; i < HEAP_SIZE; i++) {
        deepest = worse(deepest, -clearance_of(world, bodies[i]));
    }
    return deepest;
}

static void a_heap_settles_in_a_bin(void) {
    phy_world *world = make_world();
    const float size = vary("half size", 0.4f, 0.1f, 0.8f);
    const phy_body bin = add_ground(world);
    for (int side = -1; side <= 1; side += 2) {
        add_shape(world, bin, box(size, 30 * size, 6 * size), vec((float)side * 4.6f * size, 0, 0));
        add_shape(world, bin, box(6 * size, 30 * size, size), vec(0, 0, (float)side * 4.6f * size));
    }
    phy_body bodies[HEAP_SIZE];
    drop_heap(world, bodies, size, 0);
    run(world, 6);
    float lost = 0;
    float moving = 0;
    float hovering = 0;
    for (int i = 0; i < HEAP_SIZE; i++) {
        const phy_vec3 at = position_of(world, bodies[i]);
        lost += at.y < 0 || fmaxf(fabsf(at.x), fabsf(at.z)) > 3.6f * size ? 1.0f : 0.0f;
        hovering = worse(hovering, clearance_of(world, bodies[i]));
        moving += speed_of(world, bodies[i]) > 0.05f ? 1.0f : 0.0f;
    }
    measure("bodies lost", lost, 0, TIMES);
    measure("share still moving", moving / HEAP_SIZE, 0.25f, SHARE); /* a round one may roll in a hollow for ever */
    measure("deepest overlap", deepest_overlap(world, bodies), 0.01f, METRES);
    measure("widest gap to a support", hovering, 0.01f, METRES);
}

static float hills(float x, float z) {
    return 0.4f * sinf(1.3f * x) * cosf(0.9f * z) + 0.03f * (x * x + z * z);
}

static void nothing_falls_through_hills(void) {
    phy_world *world = make_world();
    const bool is_heightfield = CHOOSE("triangles", "heightfield");
    const float size = vary("half size", 0.4f, 0.2f, 0.6f);
    const phy_mesh_def def = (is_heightfield ? grid_heightfield_def : grid_mesh_def)(40, 0.8f, hills);
    ADD(world, .type = PHY_STATIC, .shape = own_mesh(phy_mesh_create(&def)),
        .offset = is_heightfield ? grid_corner(40, 0.8f) : ORIGIN);
    phy_body bodies[HEAP_SIZE];
    drop_heap(world, bodies, size, 0.6f);
    run(world, 4);
    float lost = 0;
    for (int i = 0; i < HEAP_SIZE; i++) {
        const phy_vec3 at = position_of(world, bodies[i]);
        lost += at.y < hills(at.x, at.z) - 0.1f ? 1.0f : 0.0f;
        expect_below(at.y - hills(at.x, at.z), 8 * size); /* the columns, 20 sizes tall, have come down */
    }
    measure("bodies lost", lost, 0, TIMES);
    measure("deepest overlap", deepest_overlap(world, bodies), 0.02f, METRES);
}

static void a_row_of_dominoes_falls_to_the_last(void) {
    phy_world *world = make_world();
    const float height = vary("half height", 0.5f, 0.1f, 1);
    add_ground(world);
    phy_body dominoes[10];
    for (size_t i = 0; i < COUNT(dominoes); i++) {
        dominoes[i] = ADD(world, .shape = box(0.12f * height, height, 0.5f * height), .mass = 1, .friction = 0.3f,
                          .at = {1.1f * height * (float)i, height, 0});
    }
    run(world, 1.5f);
    expect_near(height_of(world, dominoes[9]), height, 0.005);
    expect_ok(phy_body_apply_impulse_at(world, dominoes[0], vec(0.3f * sqrtf(GRAVITY * height), 0, 0),
                                        vec(0, 1.5f * height, 0)));
    run(world, 6);
    measure("left standing", height_of(world, dominoes[9]) > 0.3f * height, 0, TIMES);
    measure("last one's height error", fabsf(height_of(world, dominoes[9]) - 0.12f * height), 0.005f,
            METRES); /* flat */
}

TOPIC(heaps, CASE(a_heap_settles_in_a_bin), CASE(nothing_falls_through_hills),
      CASE(a_row_of_dominoes_falls_to_the_last));
