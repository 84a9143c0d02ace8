/* Laws that hold in any scene, tried on seeded heaps, trees and loops of unequal bodies. */
#include "cases.h"
#include "observe.h"

enum {
    SIDE = 3, /* of the lattice that the bodies start on */
    CELLS = SIDE * SIDE * SIDE,
    MOST_BODIES = 12,
    MOST_JOINTS = 3 * MOST_BODIES
};

typedef enum scene_kind {
    HEAP,
    TREE,
    LOOPS
} scene_kind;

typedef struct part {
    phy_shape shape;
    phy_vec3 at, kick;
    phy_quat turn;
    float mass;
    size_t parent; /* a neighbour on the lattice */
    phy_joint_type joint;
    phy_vec3 axis;
} part;

/* Drawn once, so that it can be built in more than one world. */
typedef struct blueprint {
    scene_kind kind;
    float spacing;
    size_t count;
    part parts[MOST_BODIES];
} blueprint;

typedef struct assembly {
    phy_body bodies[MOST_BODIES];
    phy_joint joints[MOST_JOINTS];
    size_t count, joint_count;
} assembly;

static size_t random_below(size_t limit) {
    return (size_t)random_between(0, (float)limit);
}

/* It fits in a ball of this radius. */
static phy_shape random_shape(float radius) {
    const float a = random_between(0.3f, 0.57f) * radius, b = random_between(0.3f, 0.57f) * radius;
    switch (random_below(5)) {
    case 0:
        return phy_shape_sphere(a + 0.4f * radius);
    case 1:
        return box(a, b, 0.5f * radius);
    case 2:
        return phy_shape_capsule(0.4f * radius, b);
    case 3:
        return phy_shape_cylinder(a + 0.2f * radius, b);
    default:
        return prism_hull(a + 0.2f * radius, b, 5);
    }
}

static bool are_neighbours(const blueprint *plan, phy_vec3 a, phy_vec3 b) {
    return fabsf(phy_vec3_distance(a, b) / plan->spacing - 1) < 0.01f;
}

/* Grows from one cell of the lattice into free cells beside it. */
static blueprint draw_blueprint(scene_kind kind) {
    static const phy_joint_type joints[] = {PHY_SPHERICAL, PHY_REVOLUTE, PHY_FIXED};
    blueprint plan = {.kind = kind, .spacing = vary("spacing", 0.6f, 0.25f, 1.5f)};
    const float ratio = vary("mass ratio", 10, 1, 100);
    bool taken[CELLS] = {false};
    for (const size_t count = 6 + random_below(MOST_BODIES - 5); plan.count < count;) {
        const size_t cell = random_below(CELLS), row = cell / SIDE, layer = row / SIDE;
        const phy_vec3 at =
            phy_vec3_scale(vec((float)(cell % SIDE) - 1, (float)layer + 1.5f, (float)(row % SIDE) - 1), plan.spacing);
        const size_t parent = random_below(plan.count);
        if (!taken[cell] && (plan.count == 0 || are_neighbours(&plan, at, plan.parts[parent].at))) {
            part *next = &plan.parts[plan.count++];
            *next = (part){.shape = random_shape(0.45f * plan.spacing), .at = at, .parent = parent};
            next->kick = phy_vec3_scale(random_direction(), 2 * plan.spacing);
            next->turn = phy_quat_between(Y_AXIS, random_direction());
            next->mass = powf(ratio, random_between(0, 1));
            next->joint = joints[random_below(kind == TREE ? COUNT(joints) : 1)];
            next->axis = random_direction();
            taken[cell] = true;
        }
    }
    return plan;
}

static assembly build(phy_world *world, const blueprint *plan) {
    assembly made = {.count = plan->count};
    for (size_t i = 0; i < plan->count; i++) {
        const part *own = &plan->parts[i];
        made.bodies[i] =
            ADD(world, .shape = own->shape, .at = own->at, .turn = own->turn, .mass = own->mass, .restless = true);
        for (size_t other = 0; other < i && plan->kind != HEAP; other++) {
            if (other == own->parent || (plan->kind == LOOPS && are_neighbours(plan, own->at, plan->parts[other].at))) {
                phy_joint_def def = phy_joint_def_default(own->joint);
                phy_joint_def_set_axis(&def, world, made.bodies[other], made.bodies[i],
                                       phy_vec3_lerp(own->at, plan->parts[other].at, 0.5f), own->axis);
                made.joints[made.joint_count++] = add_joint(world, def);
            }
        }
        expect_ok(phy_body_apply_impulse(world, made.bodies[i], phy_vec3_scale(own->kick, own->mass)));
    }
    return made;
}

typedef struct totals {
    phy_vec3 center, momentum, angular_momentum;
    float mass, energy;
} totals;

static totals sum_up(const phy_world *world, const assembly *made) {
    totals sum = {.energy = total_energy(world, made->bodies, made->count)};
    for (size_t i = 0; i < made->count; i++) {
        const phy_body body = made->bodies[i];
        sum.mass += phy_body_mass(world, body);
        sum.center = phy_vec3_add_scaled(sum.center, phy_body_center_of_mass(world, body), phy_body_mass(world, body));
        sum.momentum = phy_vec3_add(sum.momentum, momentum_of(world, body));
    }
    sum.center = phy_vec3_scale(sum.center, 1 / sum.mass);
    for (size_t i = 0; i < made->count; i++) {
        sum.angular_momentum =
            phy_vec3_add(sum.angular_momentum, angular_momentum_of(world, made->bodies[i], sum.center));
    }
    return sum;
}

static bool anything_touches(const phy_world *world) {
    return phy_world_stats(world).touching_pairs > 0;
}

static void adrift_in_space_it_keeps_its_momenta_and_loses_energy_only_in_contacts(void) {
    const blueprint plan = draw_blueprint((scene_kind)CHOOSE("a heap", "a tree", "loops"));
    phy_world *world = make_weightless_world();
    const assembly made = build(world, &plan);
    step(world, 1); /* the joints take what they must of the kicks */
    const totals start = sum_up(world, &made);
    const float speed = sqrtf(2 * start.energy / start.mass), seconds = 2;
    float energy = start.energy, gained = 0, vanished = 0, gap = 0;
    for (int i = 0; i < (int)(seconds / STEP + 0.5f); i++) {
        const bool touched = anything_touches(world);
        step(world, 1);
        const float now = total_energy(world, made.bodies, made.count);
        vanished += touched || anything_touches(world) ? 0 : energy - now;
        gained = fmaxf(gained, now - start.energy);
        energy = now;
        gap = fmaxf(gap, widest_gap(world, made.joints, made.joint_count));
    }
    const totals end = sum_up(world, &made);
    const phy_vec3 on_course = phy_vec3_add_scaled(start.center, start.momentum, seconds / start.mass);
    measure("momentum error", phy_vec3_distance(end.momentum, start.momentum) / (start.mass * speed), 0.001f, SHARE);
    measure("centre off course", phy_vec3_distance(end.center, on_course) / (speed * seconds), 0.01f, SHARE);
    measure("angular momentum error",
            phy_vec3_distance(end.angular_momentum, start.angular_momentum) / (start.mass * speed * plan.spacing),
            0.03f, SHARE);
    measure("energy gained", gained / start.energy, 0.03f, SHARE);
    measure("energy lost with no contact", vanished / start.energy, 0.1f, SHARE);
    measure("joint gap", gap / plan.spacing, 0.01f, SHARE);
}

static float hills(float x, float z) {
    return 0.1f * sinf(1.9f * x) * cosf(1.4f * z);
}

static void add_hills(phy_world *world) {
    const phy_mesh_def def = grid_mesh_def(40, 0.8f, hills);
    ADD(world, .type = PHY_STATIC, .shape = own_mesh(phy_mesh_create(&def)));
}

static void dropped_on_a_mesh_it_lands_whole_and_gains_no_energy(void) {
    const blueprint plan = draw_blueprint((scene_kind)CHOOSE("a heap", "a tree", "loops"));
    phy_world *world = make_world();
    add_hills(world);
    const assembly made = build(world, &plan);
    const float start = total_energy(world, made.bodies, made.count);
    float least = start, gained = 0, gap = 0, lowest = INFINITY;
    for (int i = 0; i < 150; i++) {
        step(world, 1);
        const float energy = total_energy(world, made.bodies, made.count);
        gained = fmaxf(gained, energy - least);
        least = fminf(least, energy);
        gap = fmaxf(gap, widest_gap(world, made.joints, made.joint_count));
    }
    for (size_t i = 0; i < made.count; i++) {
        const phy_vec3 at = position_of(world, made.bodies[i]);
        lowest = fminf(lowest, at.y - hills(at.x, at.z));
    }
    measure("energy regained", gained / start, 0.02f, SHARE);
    measure("joint gap", gap / plan.spacing, 0.03f, SHARE);
    expect_between(lowest, 0, 0.45f * plan.spacing + 0.05f); /* it has landed, and nothing is under the ground */
}

/* Scenes that need a solver's extra work: a heavy box on a light one, and a heavy pendulum on light links. */
static void add_distractions(phy_world *world) {
    ADD(world, .type = PHY_STATIC, .shape = box(2, 0.5f, 2), .at = {100, -0.5f, 0});
    ADD(world, .shape = cube(0.2f), .at = {100, 0.2f, 0}, .mass = 1);
    ADD(world, .shape = cube(0.3f), .at = {100, 1.5f, 0}, .mass = 500, .restitution = 0.5f);
    phy_body last = NO_BODY;
    for (int i = 1; i <= 4; i++) {
        const phy_body link =
            ADD(world, .shape = phy_shape_sphere(0.1f), .at = {0.4f * (float)i, 10, 100}, .mass = i < 4 ? 1 : 300);
        add_joint(world, phy_joint_def_spherical(world, last, link, vec(0.4f * (float)i - 0.2f, 10, 100), X_AXIS));
        last = link;
    }
}

static void unrelated_bodies_elsewhere_change_nothing(void) {
    const blueprint plan = draw_blueprint((scene_kind)CHOOSE("a heap", "a tree", "loops"));
    phy_world *worlds[2];
    assembly made[2];
    for (int i = 0; i < 2; i++) {
        worlds[i] = make_world();
        add_hills(worlds[i]);
        made[i] = build(worlds[i], &plan);
    }
    add_distractions(worlds[1]);
    step(worlds[0], 90);
    step(worlds[1], 90);
    for (size_t i = 0; i < plan.count; i++) {
        expect_vector(position_of(worlds[1], made[1].bodies[i]), position_of(worlds[0], made[0].bodies[i]), 0);
    }
}

MAIN(CASE(adrift_in_space_it_keeps_its_momenta_and_loses_energy_only_in_contacts),
     CASE(dropped_on_a_mesh_it_lands_whole_and_gains_no_energy),
     COSTLY_CASE(unrelated_bodies_elsewhere_change_nothing, 3))
