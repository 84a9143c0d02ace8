/* A flat surface is as smooth when it is made of tiles, chunks or hulls as when it is one block. */
#include "topics.h"

enum {
    TILES = 12, /* along X, in each of two rows */
    ROWS = 2
};

typedef enum tiling {
    BOXES,
    HULLS,
    HULL_SET,
    TRIANGLES,
    HEIGHTFIELDS,
    KINEMATIC_BOXES,
    BOXES_AND_TRIANGLES
} tiling;

static tiling choose_tiling(void) {
    return (tiling)CHOOSE("boxes", "hulls", "a hull set", "triangles", "heightfields", "kinematic boxes",
                          "boxes and triangles");
}

static phy_vec3 tile_center(int tile, float size) {
    const int column = tile / ROWS, row = tile % ROWS;
    return vec(((float)column + 0.5f) * size, 0, ((float)row - 0.5f) * size);
}

static phy_shape hull_tiles(int count, float size) {
    phy_vec3 corners[8 * TILES * ROWS];
    uint32_t sizes[TILES * ROWS];
    for (int i = 0; i < 8 * count; i++) {
        const phy_vec3 corner = vec((i & 1) ? 0.5f : -0.5f, (i & 2) ? 0 : -0.25f, (i & 4) ? 0.5f : -0.5f);
        corners[i] = phy_vec3_add_scaled(count > 1 ? tile_center(i / 8, size) : ORIGIN, corner, size);
        sizes[i / 8] = 8;
    }
    return own_mesh(count > 1 ? phy_mesh_create_hull_set(corners, sizes, (size_t)count)
                              : phy_mesh_create_hull(corners, 8));
}

/* A frictionless surface in the plane y = 0 of a pose, from x = 0 on and to either side of z = 0. */
static void lay_tiles(phy_world *world, tiling kind, float size, phy_pose pose, float restitution) {
    object tile = {.type = kind == KINEMATIC_BOXES ? PHY_KINEMATIC : PHY_STATIC,
                   .shape = box(size / 2, size / 8, size / 2),
                   .turn = pose.rotation,
                   .friction = FRICTIONLESS,
                   .restitution = restitution};
    if (kind == HULLS || kind == HULL_SET) {
        tile.shape = hull_tiles(kind == HULLS ? 1 : TILES * ROWS, size);
    } else if (kind == TRIANGLES) {
        tile.shape = flat_mesh(2, size / 2);
    } else if (kind == HEIGHTFIELDS) {
        const phy_mesh_def def = grid_heightfield_def(2, size / 2, NULL);
        tile.shape = own_mesh(phy_mesh_create(&def));
        tile.offset = grid_corner(2, size / 2);
    } else {
        tile.offset = vec(0, -size / 8, 0);
    }
    for (int i = 0; i < (kind == HULL_SET ? 1 : TILES * ROWS); i++) {
        tile.at = phy_pose_transform(pose, kind == HULL_SET ? ORIGIN : tile_center(i, size));
        object laid = tile;
        if (kind == BOXES_AND_TRIANGLES && i / ROWS % 2 == 1) {
            laid.shape = flat_mesh(2, size / 2);
            laid.offset = ORIGIN;
        }
        add_object(world, &laid);
    }
}

/* Each reaches `half` below its centre. */
static phy_shape choose_shape(float half) {
    const phy_shape shapes[] = {cube(half), phy_shape_sphere(half), phy_shape_cylinder(1.5f * half, half),
                                prism_hull(1.5f * half, half, 6)};
    return shapes[CHOOSE("box", "ball", "puck", "hull")];
}

static void a_body_slides_over_tiles(void) {
    phy_world *world = make_world();
    const float half = vary("half size", 0.25f, 0.04f, 0.6f), size = half * vary("tile, in half sizes", 8, 4, 16);
    const phy_pose floor = {ORIGIN, yaw(vary("heading", 0, -1, 1))};
    lay_tiles(world, choose_tiling(), size, floor, 0);
    const float seconds = vary("seconds", 1, 0.25f, 1.5f);
    const phy_vec3 way = phy_quat_rotate(floor.rotation, vec(10 * size, 0, vary("drift", 0, 0, 0.8f) * size));
    const phy_vec3 start = phy_pose_transform(floor, vec(random_between(0.5f, 1) * size, half, -0.4f * size));
    const phy_vec3 velocity = phy_vec3_scale(way, 1 / seconds);
    const phy_body body =
        ADD(world, .shape = choose_shape(half), .at = start, .velocity = velocity, .turn = yaw(vary("yaw", 0, 0, 1)),
            .friction = FRICTIONLESS, .mass = vary("mass", 10, 0.1f, 500));
    float jolt = 0, stray = 0;
    for (int s = 1; (float)s * STEP < seconds; s++) {
        step(world, 1);
        jolt = worse(jolt, phy_vec3_distance(phy_body_linear_velocity(world, body), velocity));
        const phy_vec3 expected = phy_vec3_add_scaled(start, velocity, (float)s * STEP);
        stray = worse(stray, phy_vec3_distance(position_of(world, body), expected));
    }
    measure("jolt", jolt, 0.2f, METRES_PER_SECOND);
    measure("distance from its line", stray, 0.01f, METRES);
}

static void a_crate_is_pushed_from_rest_over_a_seam(void) {
    phy_world *world = make_world();
    const float half = vary("half size", 0.25f, 0.05f, 0.6f), mass = vary("mass", 10, 0.1f, 500);
    lay_tiles(world, choose_tiling(), 8 * half, phy_pose_identity(), 0);
    const phy_vec3 start = vec(7 * half - vary("gap", 0, 0, 0.01f), half, -4 * half);
    const phy_body crate = ADD(world, .shape = cube(half), .at = start, .mass = mass, .friction = FRICTIONLESS);
    step(world, 10);
    const float acceleration = vary("acceleration", 1, 0.1f, 5);
    for (int s = 0; s < 30; s++) {
        expect_ok(phy_body_apply_force(world, crate, vec(mass * acceleration, 0, 0)));
        step(world, 1);
    }
    measure("distance error", relative_error(position_of(world, crate).x - start.x, acceleration / 8), 0.05f, SHARE);
    measure("height error", fabsf(height_of(world, crate) - half), 0.002f, METRES);
}

static void a_ball_bounces_off_tiles_as_off_one_block(void) {
    const float radius = vary("radius", 0.15f, 0.02f, 0.4f), size = radius * vary("tile, in radii", 3, 2, 10);
    const float speed = vary("speed", 10, 2, 40), angle = vary("angle", 0.6f, 0.1f, 1.2f);
    const float restitution = vary("e", 0.8f, 0, 1);
    const phy_pose wall = {ORIGIN, phy_quat_between(Y_AXIS, vary_direction("normal", Y_AXIS))};
    phy_world *world = make_weightless_world();
    lay_tiles(world, choose_tiling(), size, wall, restitution);
    const phy_vec3 velocity = vec(speed * sinf(angle), -speed * cosf(angle), 0);
    const phy_vec3 rebound = phy_quat_rotate(wall.rotation, vec(velocity.x, -restitution * velocity.y, 0));
    for (int shot = 0; shot < 8; shot++) {
        const phy_vec3 aim =
            phy_vec3_add(vec(4 * size, radius, 0), phy_vec3_multiply(random_direction(), vec(radius, 0, radius)));
        const phy_vec3 start = phy_vec3_add_scaled(aim, velocity, -STEP * random_between(1, 2));
        const phy_body ball = ADD(world, .shape = phy_shape_sphere(radius), .at = phy_pose_transform(wall, start),
                                  .velocity = phy_quat_rotate(wall.rotation, velocity), .friction = FRICTIONLESS,
                                  .restitution = restitution);
        step(world, 4);
        measure("rebound error", phy_vec3_distance(phy_body_linear_velocity(world, ball), rebound) / speed, 0.02f,
                SHARE);
        expect_ok(phy_body_destroy(world, ball));
    }
}

/* What is raised above the floor is no seam, however it abuts. */
static void a_kerb_among_tiles_stops_a_crate(void) {
    phy_world *world = make_world();
    const float half = vary("half size", 0.25f, 0.1f, 0.6f), size = 8 * half, height = vary("kerb", 0.02f, 0.01f, 0.1f);
    lay_tiles(world, choose_tiling(), size, phy_pose_identity(), 0);
    ADD(world, .type = PHY_STATIC, .shape = box(size / 2, half, size), .at = {2.5f * size, height - half, 0},
        .friction = FRICTIONLESS);
    const float speed = vary("speed", 0.5f, 0.2f, 0.7f), stop = 2 * size - half;
    const phy_body crate = ADD(world, .shape = box(half, half / 4, half), .at = {stop - speed / 4, half / 4, -size / 2},
                               .velocity = {speed, 0, 0}, .friction = FRICTIONLESS);
    float farthest = 0;
    for (int s = 0; s < 30; s++) {
        step(world, 1);
        farthest = worse(farthest, position_of(world, crate).x);
    }
    measure("stopping error", fabsf(farthest - stop), 0.005f, METRES);
}

static void a_crate_slides_over_a_raft_of_planks(void) {
    phy_world *world = make_world();
    const float half = vary("half size", 0.2f, 0.05f, 0.5f), size = 4 * half;
    add_ground(world);
    const phy_body raft = add_bare_body(world, PHY_DYNAMIC, ORIGIN);
    for (int i = 0; i < TILES; i++) {
        add_shape(world, raft, box(size / 2, half, size), vec((float)i * size, half, 0));
    }
    const phy_vec3 velocity = vec(size * vary("planks a second", 8, 2, 18), 0, 0);
    const phy_body crate =
        ADD(world, .shape = choose_shape(half), .at = {0, 3 * half, 0}, .velocity = velocity, .friction = FRICTIONLESS);
    step(world, 30);
    const phy_vec3 expected = vec(velocity.x / 2, 3 * half, 0);
    measure("distance from its line", phy_vec3_distance(position_of(world, crate), expected), 0.01f, METRES);
}

static void a_sweep_along_tiles_meets_only_the_wall_at_their_end(void) {
    phy_world *world = make_world();
    const float half = vary("half size", 0.25f, 0.03125f, 1), size = 8 * half;
    const phy_pose floor = {{vary("distance", 0, 0, 300), 0, 0}, yaw(vary("heading", 0, -1, 1))};
    lay_tiles(world, choose_tiling(), size, floor, 0);
    const phy_body wall = ADD(world, .type = PHY_STATIC, .shape = box(half, size, size), .turn = floor.rotation,
                              .at = phy_pose_transform(floor, vec(10 * size, 0, 0)));
    const phy_pose start = phy_pose_multiply(floor, pose_at(vec(size / 2, half, random_between(-2, 2) * half)));
    const phy_vec3 way = phy_quat_rotate(floor.rotation, X_AXIS);
    phy_hit hit;
    expect(phy_query_sweep(world, choose_shape(half), start, way, 20 * size, NULL, &hit));
    expect_same(hit.body, wall);
    expect_vector(hit.normal, phy_vec3_negate(way), 0.01f);
    expect_between(hit.distance, 9.5f * size - 2.51f * half, 9.5f * size - 1.99f * half);
}

TOPIC(seams, CASE(a_body_slides_over_tiles), CASE(a_crate_is_pushed_from_rest_over_a_seam),
      CASE(a_ball_bounces_off_tiles_as_off_one_block), CASE(a_kerb_among_tiles_stops_a_crate),
      CASE(a_crate_slides_over_a_raft_of_planks), CASE(a_sweep_along_tiles_meets_only_the_wall_at_their_end));
