/* How joints are grouped into mechanisms, and those into vectors. What a mechanism does must not depend on which others
 * there are, on the vectors' width, or on the edits that led to it. */
#include "cases.h"

#include <physics/builtin.h>

enum {
    PARTS = 7,
    MOST_COPIES = 21,
    STEPS = 40
};

/* What all copies have in common. */
typedef struct blueprint {
    struct {
        phy_joint_type type;
        int parent; /* -1 for the world */
        bool limited, has_spring, driven, has_friction, has_armature;
    } joints[PARTS + 1];
    int joint_count;
    bool has_tendon; /* over all its hinges and slides */
} blueprint;

static bool chance(float share) {
    return random_between(0, 1) < share;
}

/* A tree, and perhaps a joint that closes a loop. */
static blueprint draw_blueprint(void) {
    static const phy_joint_type types[] = {PHY_FIXED,   PHY_REVOLUTE, PHY_PRISMATIC, PHY_SPHERICAL,
                                           PHY_GENERIC, PHY_DISTANCE, PHY_PULLEY,    PHY_SPHERICAL};
    blueprint plan = {.joint_count = chance(0.5f) ? PARTS + 1 : PARTS};
    plan.has_tendon = chance(0.5f);
    for (int i = 0; i < plan.joint_count; i++) {
        plan.joints[i].type = types[(size_t)random_between(0, 7.99f)];
        plan.joints[i].parent = i == 0 || i == PARTS ? i / PARTS - 1 : (int)random_between(0, (float)i - 0.01f);
        plan.joints[i].limited = chance(0.7f);
        plan.joints[i].has_spring = chance(0.2f);
        plan.joints[i].driven = chance(0.3f);
        plan.joints[i].has_friction = chance(0.3f);
        plan.joints[i].has_armature = chance(0.5f);
    }
    return plan;
}

/* The numbers of one copy. Masses that differ greatly, fast starts and gaps send copies down different paths. */
typedef struct copy {
    object parts[PARTS];
    phy_vec3 shift; /* of its last part, after it is joined */
    float reach, strength;
    phy_drive_model model;
} copy;

static copy draw_copy(void) {
    copy made = {.shift = phy_vec3_scale(random_direction(), chance(0.3f) ? 0.5f : 0),
                 .reach = random_between(0.05f, 0.8f),
                 .strength = random_between(1, 50),
                 .model = chance(0.5f) ? PHY_DRIVE_ACCELERATION : PHY_DRIVE_FORCE};
    const float spread = random_between(1, 30), speed = random_between(0, 8);
    for (int i = 0; i < PARTS; i++) {
        made.parts[i] = (object){.shape = box(0.2f, 0.05f, 0.1f),
                                 .at = phy_vec3_scale(random_direction(), 0.6f),
                                 .velocity = phy_vec3_scale(random_direction(), speed),
                                 .spin = phy_vec3_scale(random_direction(), speed),
                                 .mass = powf(spread, random_between(-1, 1)),
                                 .restless = true};
    }
    return made;
}

/* Returns the joint as a term for a tendon, with no coefficient if it cannot be one. */
static phy_tendon_term join_parts(phy_world *world, const blueprint *plan, int index, const copy *numbers,
                                  const phy_body *parts) {
    const phy_joint_type type = plan->joints[index].type;
    const int parent = plan->joints[index].parent;
    phy_joint_def def =
        joint_between(world, type, parent < 0 ? NO_BODY : parts[parent], parts[index < PARTS ? index : PARTS - 1]);
    const phy_dof dof = type == PHY_SPHERICAL || type == PHY_GENERIC ? PHY_DOF_RX : PHY_DOF_MAIN;
    const bool is_free = type != PHY_FIXED && type != PHY_DISTANCE && type != PHY_PULLEY;
    if (is_free && plan->joints[index].limited) {
        def.limits[dof] = (phy_range){-numbers->reach, numbers->reach};
        def.limit_springs[dof].stiffness = plan->joints[index].has_spring ? numbers->strength : 0;
        def.swing_limit = type == PHY_SPHERICAL ? numbers->reach : def.swing_limit;
    }
    def.friction[dof] = is_free && plan->joints[index].has_friction ? 0.1f * numbers->strength : 0;
    const bool has_own_axis = type == PHY_REVOLUTE || type == PHY_PRISMATIC;
    def.armature = has_own_axis && plan->joints[index].has_armature ? numbers->reach : 0;
    const phy_joint joint = add_joint(world, def);
    if (is_free && plan->joints[index].driven) {
        DRIVE(world, joint, .dof = dof, .model = numbers->model, .stiffness = 100, .damping = 5,
              .max_force = numbers->strength, .position = numbers->reach);
    }
    return (phy_tendon_term){joint, has_own_axis ? numbers->reach * (float)(index + 1) : 0};
}

/* Builds the copies in one world, and returns where the last part of each ends. */
static void simulate(const blueprint *plan, const copy *copies, int count, phy_builtin_simd simd, phy_pose *ends) {
    phy_builtin_options options = phy_builtin_options_default();
    options.simd = simd;
    phy_world_def def = world_def();
    def.backend_options = &options.base;
    phy_world *world = make_world_from(&def);
    phy_body parts[MOST_COPIES][PARTS];
    for (int c = 0; c < count; c++) {
        for (int i = 0; i < PARTS; i++) {
            parts[c][i] = add_object(world, &copies[c].parts[i]);
            expect_ok(phy_collider_set_filter(world, collider_of(world, parts[c][i]), (phy_filter){1, 0}));
        }
        phy_joint_def tendon = phy_joint_def_default(PHY_TENDON);
        for (int i = 0; i < plan->joint_count; i++) {
            tendon.terms[tendon.term_count] = join_parts(world, plan, i, &copies[c], parts[c]);
            tendon.term_count += tendon.terms[tendon.term_count].coefficient != 0;
        }
        if (plan->has_tendon && tendon.term_count > 0) {
            tendon.limits[PHY_DOF_MAIN] = (phy_range){-0.1f, 0.1f};
            add_joint(world, tendon);
        }
        const phy_vec3 moved = phy_vec3_add(copies[c].parts[PARTS - 1].at, copies[c].shift);
        expect_ok(phy_body_teleport(world, parts[c][PARTS - 1], pose_at(moved)));
    }
    step(world, STEPS);
    for (int c = 0; c < count; c++) {
        ends[c] = phy_body_pose(world, parts[c][PARTS - 1]);
    }
}

static void a_mechanism_moves_alike_alone_and_among_others(void) {
    const int count = (int)vary("copies", 12, 3, MOST_COPIES);
    const blueprint plan = draw_blueprint();
    copy copies[MOST_COPIES];
    for (int c = 0; c < count; c++) {
        copies[c] = draw_copy();
    }
    phy_pose together[MOST_COPIES], alone;
    simulate(&plan, copies, count, PHY_BUILTIN_SIMD_BEST, together);
    for (int c = 0; c < count; c++) {
        simulate(&plan, &copies[c], 1, PHY_BUILTIN_SIMD_PORTABLE, &alone);
        expect_near(phy_vec3_distance(alone.position, together[c].position), 0, 0);
    }
}

/* Edits replan only what they touch, and a world that loads a snapshot plans all of it. */
static void an_edited_world_steps_like_one_that_is_built_afresh(void) {
    const int count = (int)vary("bodies", 30, 8, 60);
    phy_world *world = make_world();
    phy_body bodies[60];
    phy_joint joints[60] = {{0}};
    phy_buffer *snapshot = make_buffer();
    for (int i = 0; i < count; i++) {
        bodies[i] = ADD(world, .shape = box(0.2f, 0.1f, 0.1f), .at = phy_vec3_scale(random_direction(), 3));
    }
    for (int round = 0; round < 60; round++) {
        for (int edit = 0; edit < 3; edit++) {
            const int place = (int)random_between(0, (float)count - 0.01f);
            const int other = (int)random_between(0, (float)count - 0.01f);
            if (chance(0.1f)) {
                expect_ok(phy_body_set_locks(world, bodies[place], chance(0.5f) ? PHY_LOCK_RX : 0));
            } else if (chance(0.1f)) {
                expect_ok(phy_body_set_type(world, bodies[place], chance(0.5f) ? PHY_KINEMATIC : PHY_DYNAMIC));
            } else if (phy_joint_is_valid(world, joints[place])) {
                expect_ok(phy_joint_destroy(world, joints[place]));
            } else {
                const phy_body a = other == place ? NO_BODY : bodies[other];
                const phy_joint_type type = chance(0.5f) ? PHY_SPHERICAL : PHY_DISTANCE;
                joints[place] = add_joint(world, joint_between(world, type, a, bodies[place]));
            }
        }
        step(world, 1);
        phy_world *fresh = make_world();
        expect_ok(phy_world_save(world, snapshot));
        expect_ok(phy_world_restore(fresh, snapshot->data, snapshot->size));
        step(world, 1);
        step(fresh, 1);
        expect(phy_world_checksum(fresh) == phy_world_checksum(world));
    }
}

MAIN_WITH(phy_backend_builtin(), false, CASE(an_edited_world_steps_like_one_that_is_built_afresh),
          COSTLY_CASE(a_mechanism_moves_alike_alone_and_among_others, 12))
