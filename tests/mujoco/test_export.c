/* Plain mj_step on the exported text follows the world's own run. */
#include "bar.h"
#include "cases.h"

#include <physics/mujoco.h>

#include <mujoco/mujoco.h>

#include <stdio.h>
#include <string.h>

typedef struct exported {
    mjModel *m;
    mjData *d;
} exported;

static void release_exported(void *pointer) {
    mj_deleteData(((exported *)pointer)->d);
    mj_deleteModel(((exported *)pointer)->m);
}

/* As one of MuJoCo's tools would open the file, at its keyframe. */
static exported open_export(phy_world *world) {
    const char *xml = phy_mujoco_xml(world);
    char error[512] = "";
    expect_text(xml ? "" : phy_last_error().message, "");
    mjSpec *spec = mj_parseXMLString(xml, NULL, error, sizeof error);
    expect_text(error, "");
    exported *file = release_later(release_exported, allocate_for_trial(1, sizeof *file));
    file->m = mj_compile(spec, NULL);
    snprintf(error, sizeof error, "%s", mjs_getError(spec));
    mj_deleteSpec(spec);
    expect_text(error, "");
    file->d = mj_makeData(file->m);
    mj_resetDataKeyframe(file->m, file->d, mj_name2id(file->m, mjOBJ_KEY, "start"));
    mj_forward(file->m, file->d);
    return *file;
}

static phy_vec3 narrow(const mjtNum *values) {
    return vec((float)values[0], (float)values[1], (float)values[2]);
}

static phy_pose pose_in(exported file, int body) {
    const mjtNum *q = file.d->xquat + 4 * (ptrdiff_t)body;
    return phy_pose_make(narrow(file.d->xpos + 3 * (ptrdiff_t)body),
                         phy_quat_make((float)q[1], (float)q[2], (float)q[3], (float)q[0]));
}

enum {
    MOST_BODIES = 16
};

/* Compares two points of each body, 20 cm apart, in every step of a second. Something must move by 3 cm, and the run
 * may start with `lead` steps, so that the export is of a world in motion. */
static void expect_to_follow(phy_world *world, int lead) {
    phy_body bodies[MOST_BODIES];
    phy_pose start[MOST_BODIES];
    int ids[MOST_BODIES];
    const size_t count = phy_world_bodies(world, bodies, MOST_BODIES);
    const phy_vec3 arm = {0.1f, 0.12f, 0.12f};
    expect(count <= MOST_BODIES);
    expect_ok(phy_world_set_allow_sleep(world, false));
    step(world, lead);
    const exported file = open_export(world);
    for (size_t i = 0; i < count; i++) {
        ids[i] = phy_mujoco_body_id(world, bodies[i]);
        start[i] = phy_body_pose(world, bodies[i]);
        expect_pose(pose_in(file, ids[i]), start[i], 2e-3f);
    }
    const double dt = phy_world_definition(world).fixed_dt;
    float apart = 0, moved = 0;
    for (long taken = 0; taken < lround(1 / dt); taken++) {
        step(world, 1);
        for (long substep = 0; substep < lround(dt / file.m->opt.timestep); substep++) {
            mj_step(file.m, file.d);
        }
        mj_kinematics(file.m, file.d);
        for (size_t i = 0; i < count; i++) {
            const phy_pose ours = phy_body_pose(world, bodies[i]), theirs = pose_in(file, ids[i]);
            apart = worse(apart, phy_vec3_distance(ours.position, theirs.position));
            apart = worse(apart, phy_vec3_distance(phy_pose_transform(ours, arm), phy_pose_transform(theirs, arm)));
            moved = worse(moved, phy_vec3_distance(phy_pose_transform(ours, arm), phy_pose_transform(start[i], arm)));
        }
    }
    expect_above(moved, 0.03f);
    measure("distance between the runs", apart, 0.01f, METRES);
}

static phy_body add_hanging_bar(phy_world *world, phy_vec3 top, float lean) {
    return add_bar(world, top, phy_vec3_add(top, vec(sinf(lean), -cosf(lean), 0)), 2);
}

static void a_free_body_flies_alike(void) {
    phy_world *world = make_world();
    const unsigned kind = CHOOSE("plain", "damped", "half its weight", "locked", "upright", "infinite inertia");
    const phy_body body = ADD(world, .shape = box(0.3f, 0.2f, 0.1f), .turn = yaw(0.4f), .offset = {0.05f, 0, 0},
                              .velocity = {1, 2, 0.5f}, .spin = {0.3f, 1, 0.2f});
    if (kind == 1) {
        expect_ok(phy_body_set_damping(world, body, 2, 1));
        expect_ok(phy_world_set_gravity(world, ORIGIN));
    } else if (kind == 2) {
        expect_ok(phy_body_set_gravity_scale(world, body, 0.5f));
    } else if (kind == 3) {
        expect_ok(phy_body_set_locks(world, body, PHY_LOCK_X | PHY_LOCK_Y));
    } else if (kind == 4) {
        expect_ok(phy_body_set_locks(world, body, PHY_LOCK_RX | PHY_LOCK_RZ));
    } else if (kind == 5) {
        const phy_mass_properties mass = {3, ORIGIN, {INFINITY, 2, INFINITY}, phy_quat_identity()};
        expect_ok(phy_body_set_mass_properties(world, body, &mass));
        expect_ok(phy_body_set_angular_velocity(world, body, Y_AXIS));
    }
    expect_to_follow(world, 3);
}

/* The second of two bars hangs from the first by the joint under test, either way round, or twice over as a loop. */
static void every_type_of_joint_moves_alike(void) {
    const unsigned kind = CHOOSE("fixed", "revolute", "prismatic", "spherical", "rod", "cylindrical", "universal",
                                 "no twist", "locked aside");
    const unsigned layout = CHOOSE("forward", "backward", "loop");
    /* The backend holds the last two with rows, and at 60 Hz is itself up to 4 cm from where shorter steps lead. */
    phy_world_def settings = world_def();
    settings.fixed_dt /= kind >= 7 ? 8 : 1;
    phy_world *world = make_world_from(&settings);
    const phy_body upper = add_hanging_bar(world, ORIGIN, 0.2f);
    const phy_vec3 elbow = {sinf(0.2f), -cosf(0.2f), 0};
    const phy_body lower = add_hanging_bar(world, elbow, -0.1f);
    const phy_body a = layout == 1 ? lower : upper, b = layout == 1 ? upper : lower;
    const phy_pose frame = {elbow, phy_quat_between(X_AXIS, phy_vec3_normalize(vec(0.5f, 0, 1)))};
    const phy_range any = {-INFINITY, INFINITY};
    add_hinge(world, NO_BODY, upper, ORIGIN, phy_vec3_normalize(vec(0.4f, 0, 1)));
    phy_joint_def def = phy_joint_def_default(kind < 4 ? (phy_joint_type)kind : PHY_GENERIC);
    phy_joint_def_set_frame(&def, world, a, b, frame);
    if (kind == 4) {
        const phy_vec3 hook = phy_vec3_add(elbow, vec(-0.05f, 0.4f, 0));
        def = phy_joint_def_distance(world, a, b, layout == 1 ? elbow : hook, layout == 1 ? hook : elbow);
    } else if (kind == 5) {
        def.limits[PHY_DOF_X] = def.limits[PHY_DOF_RX] = any;
    } else if (kind == 6) {
        def.limits[PHY_DOF_RX] = def.limits[PHY_DOF_RZ] = any;
    } else if (kind == 7) {
        def.limits[PHY_DOF_RY] = def.limits[PHY_DOF_RZ] = any;
    } else if (kind == 8) {
        def.frame_a = phy_pose_multiply(def.frame_a, phy_pose_at(0, -0.1f, 0));
        def.limits[PHY_DOF_Y] = (phy_range){0.1f, 0.1f};
        def.limits[PHY_DOF_RX] = any;
    }
    add_joint(world, def);
    if (layout == 2) {
        add_joint(world, def);
    }
    expect_to_follow(world, 5);
}

static void set_behaviour(phy_world *world, phy_joint joint, phy_dof dof, unsigned kind) {
    const float at = phy_joint_position(world, joint, dof);
    if (kind == 0) {
        DRIVE(world, joint, dof, .stiffness = 60, .damping = 12, .position = at + 0.3f);
    } else if (kind == 1) {
        DRIVE(world, joint, dof, .stiffness = 1e6f, .damping = 4e5f, .position = at + 0.3f);
    } else if (kind == 2) {
        DRIVE(world, joint, dof, .damping = 2000, .max_force = 40, .velocity = 0.4f);
    } else if (kind == 3) {
        DRIVE(world, joint, dof, .max_force = 2, .max_velocity = 0.5f, .effort = 9);
    } else if (kind == 4) {
        DRIVE(world, joint, dof, PHY_DRIVE_ACCELERATION, .stiffness = 30, .damping = 8, .position = at + 0.3f);
    } else if (kind == 5) {
        expect_ok(phy_joint_set_limit_spring(world, joint, dof, (phy_spring){10, 4}));
        expect_ok(phy_joint_set_limits(world, joint, dof, (phy_range){at + 0.3f, at + 0.3f}));
    } else if (kind == 6) {
        expect_ok(phy_joint_set_limit_spring(world, joint, dof, (phy_spring){10, 4}));
        expect_ok(phy_joint_set_limits(world, joint, dof, (phy_range){at + 0.3f, INFINITY}));
    } else if (kind == 7) {
        DRIVE(world, joint, dof, .damping = 20, .velocity = 0.5f);
        expect_ok(phy_joint_set_limits(world, joint, dof, (phy_range){at - 1, at + 0.3f}));
    } else {
        DRIVE(world, joint, dof, .effort = 1.6f);
        expect_ok(phy_joint_set_friction(world, joint, dof, 1));
    }
}

static void every_drive_spring_and_limit_acts_alike(void) {
    phy_world *world = make_world();
    expect_ok(phy_world_set_gravity(world, ORIGIN));
    const unsigned place = CHOOSE("hinge", "slide", "twist", "swing", "generic", "distance", "pulley", "loop");
    const unsigned kind =
        CHOOSE("servo", "stiff servo", "motor", "engine", "acceleration", "spring", "soft limit", "limit", "friction");
    const phy_vec3 at = {1, 0, 0};
    const phy_body body = ADD(world, .shape = box(0.8f, 0.7f, 0.6f), .at = at, .mass = 2);
    phy_joint_def def = phy_joint_def_revolute(world, NO_BODY, body, vec(0.7f, 0, 0), Z_AXIS);
    phy_dof dof = PHY_DOF_MAIN;
    if (place == 1) {
        def = phy_joint_def_prismatic(world, NO_BODY, body, at, Y_AXIS);
    } else if (place == 2 || place == 3) {
        def = phy_joint_def_spherical(world, NO_BODY, body, vec(0.7f, 0, 0), X_AXIS);
        dof = place == 2 ? PHY_DOF_RX : PHY_DOF_RY;
    } else if (place == 4) {
        def = phy_joint_def_generic(world, NO_BODY, body, pose_at(vec(0.7f, 0, 0)));
        for (int free = PHY_DOF_X; free < PHY_DOF_COUNT; free++) {
            def.limits[free] = (phy_range){-2, 2};
        }
        dof = PHY_DOF_RZ;
    } else if (place == 5) {
        def = phy_joint_def_distance(world, NO_BODY, body, ORIGIN, at);
    } else if (place == 6) {
        const phy_body other = ADD(world, .at = {4, 0, 0}, .mass = 8);
        def = phy_joint_def_pulley(world, other, body, vec(4, 0, 0), at, vec(4, 2, 0), vec(1, 2, 0), 0.5f);
    } else if (place == 7) {
        add_joint(world, def);
    }
    def.limits[PHY_DOF_MAIN] = (phy_range){-INFINITY, INFINITY};
    set_behaviour(world, add_joint(world, def), dof, kind);
    expect_to_follow(world, 0);
}

static void a_powered_ball_joint_reaches_the_same_pose(void) {
    phy_world *world = make_world();
    const phy_body bar = add_hanging_bar(world, ORIGIN, 0);
    const phy_joint ball = add_joint(world, phy_joint_def_spherical(world, NO_BODY, bar, ORIGIN, vec(0, -1, 0)));
    for (int dof = PHY_DOF_RX; dof <= PHY_DOF_RZ; dof++) {
        DRIVE(world, ball, (phy_dof)dof, .stiffness = 100, .damping = 25);
    }
    expect_ok(
        phy_joint_set_target_rotation(world, ball, phy_quat_from_axis_angle(phy_vec3_normalize(vec(1, 1, 1)), 1)));
    expect_to_follow(world, 5);
}

/* With its gains as they are, the first mj_step would throw the stand into the air. */
static void a_stiff_servo_does_not_kick_what_it_stands_on(void) {
    phy_world *world = make_world();
    add_ground(world);
    const phy_body stand = ADD(world, .shape = box(1, 0.1f, 1), .at = {0, 0.1f, 0}, .mass = 20);
    const phy_joint hinge = add_hinge(world, stand, add_bar(world, Y_AXIS, vec(0.5f, 1, 0), 1), Y_AXIS, Z_AXIS);
    DRIVE(world, hinge, .stiffness = 4e5f, .damping = 2e5f, .position = 0.3f);
    expect_to_follow(world, 0);
}

static void a_cone_holds_the_swing_and_not_the_twist(void) {
    phy_world *world = make_world();
    const unsigned kind = CHOOSE("hard", "soft", "on a slide");
    const phy_body bar = add_bar(world, ORIGIN, vec(cosf(0.3f), -sinf(0.3f), 0), 2);
    phy_joint_def def = phy_joint_def_spherical(world, NO_BODY, bar, ORIGIN, X_AXIS);
    def.frame_b.rotation = phy_quat_identity();
    def.swing_limit = 0.3f;
    def.swing_spring = kind == 1 ? (phy_spring){60, 10} : (phy_spring){0, 0};
    if (kind == 2) {
        def.type = PHY_GENERIC;
        def.limits[PHY_DOF_X] = def.limits[PHY_DOF_Y] = (phy_range){0, 0};
        expect_ok(phy_body_set_linear_velocity(world, bar, vec(0, 0, 0.2f)));
    }
    add_joint(world, def);
    expect_ok(phy_body_set_angular_velocity(world, bar, vec(cosf(0.3f), -sinf(0.3f), 0)));
    expect_to_follow(world, 0);
}

static void coupled_joints_move_alike(void) {
    phy_world *world = make_world();
    const unsigned kind = CHOOSE("gear", "rope", "armature", "locked tendon", "driven tendon", "tendon's armature");
    const phy_body wheel = ADD(world, .at = {0, 0, 0}, .mass = 30), weight = ADD(world, .at = {2, 0, 0}, .mass = 1);
    const phy_joint axle = add_hinge(world, NO_BODY, wheel, ORIGIN, Z_AXIS);
    const phy_joint rail = add_slider(world, NO_BODY, weight, phy_vec3_normalize(vec(4, 1, 0)));
    const phy_tendon_term terms[] = {{axle, 1}, {rail, -2}};
    phy_joint_def def = phy_joint_def_tendon(terms, 2);
    if (kind == 0) {
        add_joint(world, phy_joint_def_gear(world, axle, rail, 2));
    } else if (kind == 1) {
        const phy_body other = ADD(world, .at = {5, 0, 0}, .mass = 0.6f);
        add_joint(world, phy_joint_def_pulley(world, weight, other, vec(2, 0, 0), vec(5, 0, 0), vec(6, 1, 0),
                                              vec(5, 3, 0), 2));
    } else if (kind == 2) {
        require_feature(PHY_FEATURE_ARMATURE);
        expect_ok(phy_joint_set_armature(world, rail, 3));
    } else if (kind == 3) {
        def.limits[PHY_DOF_MAIN] = (phy_range){0, 0};
        add_joint(world, def);
    } else if (kind == 4) {
        DRIVE(world, add_joint(world, def), .stiffness = 5, .damping = 2, .position = -0.4f);
    } else {
        def.armature = 2;
        add_joint(world, def);
    }
    expect_to_follow(world, 10);
}

static void a_four_bar_linkage_swings_alike(void) {
    phy_world_def def = world_def();
    def.dimension = CHOOSE("3D", "2D") ? PHY_2D : PHY_3D;
    phy_world *world = make_world_from(&def);
    const phy_vec3 corners[] = {{0, 0, 0}, {0.3f, -1, 0}, {1.2f, -0.9f, 0}, {1.1f, 0, 0}};
    phy_body previous = NO_BODY;
    for (int i = 0; i < 3; i++) {
        const phy_body bar = add_bar(world, corners[i], corners[i + 1], 1);
        add_hinge(world, previous, bar, corners[i], Z_AXIS);
        previous = bar;
    }
    add_hinge(world, NO_BODY, previous, corners[3], Z_AXIS);
    expect_to_follow(world, 5);
}

static float slope(float x, float z) {
    return 0.1f * x + 0.05f * z;
}

static void a_ball_rolls_alike(void) {
    phy_world *world = make_world();
    const unsigned kind = CHOOSE("plane", "box", "heightfield", "triangles", "rolling resistance");
    const phy_vec3 up = phy_vec3_normalize(vec(-0.1f, 1, -0.05f));
    const phy_quat tilt = phy_quat_between(Y_AXIS, up);
    const phy_mesh_def mesh = (kind == 2 ? grid_heightfield_def : grid_mesh_def)(4, 4, slope);
    if (kind == 2 || kind == 3) {
        ADD(world, .type = PHY_STATIC, .shape = own_mesh(phy_mesh_create(&mesh)),
            .offset = kind == 2 ? grid_corner(4, 4) : ORIGIN);
    } else {
        ADD(world, .type = PHY_STATIC, .shape = kind == 1 ? box(5, 1, 5) : phy_shape_plane(), .turn = tilt,
            .at = phy_vec3_scale(up, kind == 1 ? -1 : 0));
    }
    const phy_body ball = ADD(world, .at = phy_vec3_add_scaled(vec(2, slope(2, 3), 3), up, 0.5f));
    phy_material material = material_of(world, ball);
    material.rolling_resistance = kind == 4 ? 0.05f : 0;
    set_material(world, ball, material);
    expect_to_follow(world, 5);
}

/* The ground is the rougher, and MuJoCo's own rule would take its friction alone. */
static void a_box_slides_alike(void) {
    phy_world *world = make_world();
    const bool on_belt = CHOOSE("thrown", "on a belt");
    const phy_body ground = ADD(world, .type = PHY_STATIC, .shape = box(5, 1, 5), .at = {0, -1, 0}, .friction = 1);
    ADD(world, .shape = box(0.5f, 0.1f, 0.5f), .at = {0, 0.1f, 0}, .friction = 0.01f,
        .velocity = {on_belt ? 0 : 0.6f, 0, 0});
    if (on_belt && mjVERSION_HEADER < 3011000) {
        return;
    }
    phy_material material = material_of(world, ground);
    material.surface_velocity.x = on_belt ? 0.4f : 0;
    set_material(world, ground, material);
    expect_to_follow(world, 2);
}

static bool touches(exported file, int geom_a, int geom_b) {
    for (const mjContact *contact = file.d->contact; contact < file.d->contact + file.d->ncon; contact++) {
        if ((contact->geom[0] == geom_a && contact->geom[1] == geom_b) ||
            (contact->geom[0] == geom_b && contact->geom[1] == geom_a)) {
            return true;
        }
    }
    return false;
}

/* Balls that all overlap, two to a body, with random filters. */
static void the_same_colliders_touch(void) {
    enum {
        BODIES = 24
    };
    phy_world *world = make_world();
    const float filters = CHOOSE("few filters", "more than MuJoCo has bits") ? 16 : 4;
    phy_body bodies[BODIES];
    phy_collider colliders[2 * BODIES];
    for (int i = 0; i < 2 * BODIES; i++) {
        bodies[i / 2] =
            i % 2 ? bodies[i / 2] : add_bare_body(world, PHY_DYNAMIC, phy_vec3_scale(random_direction(), 0.2f));
        phy_collider_def def = phy_collider_def_default(phy_shape_sphere(0.5f));
        def.filter = (phy_filter){(uint32_t)random_between(1, filters), (uint32_t)random_between(0, filters)};
        def.group = i < 12 ? 0 : (int32_t)random_between(-2, 2);
        colliders[i] = add_collider(world, bodies[i / 2], &def);
    }
    phy_joint_def hinge = joint_between(world, PHY_REVOLUTE, bodies[2], bodies[3]);
    hinge.collide_connected = true;
    add_joint(world, hinge);
    add_joint(world, joint_between(world, PHY_DISTANCE, bodies[0], bodies[1]));
    expect_ok(phy_body_set_pair_excluded(world, bodies[4], bodies[5], true));
    const exported file = open_export(world);
    for (int a = 0; a < 2 * BODIES; a++) {
        for (int b = a + 1; b < 2 * BODIES; b++) {
            const phy_collider_def first = phy_collider_definition(world, colliders[a]);
            const phy_collider_def second = phy_collider_definition(world, colliders[b]);
            const bool meet =
                first.group != 0 && first.group == second.group
                    ? first.group > 0
                    : (first.filter.membership & second.filter.mask) && (second.filter.membership & first.filter.mask);
            const bool is_excluded = a / 2 == b / 2 || (b / 2 == a / 2 + 1 && (a / 2 == 0 || a / 2 == 4));
            expect_equal(
                touches(file, phy_mujoco_geom_id(world, colliders[a]), phy_mujoco_geom_id(world, colliders[b])),
                meet && !is_excluded);
        }
    }
}

/* As a robot's fixed base often is. */
static void a_triangle_mesh_does_not_touch_what_is_joined_to_it(void) {
    phy_world *world = make_world();
    const phy_body base = ADD(world, .type = PHY_STATIC, .shape = flat_mesh(1, 10));
    const phy_body link = ADD(world, .at = {1, 0.4f, 0}), loose = ADD(world, .at = {3, 0.4f, 0});
    add_hinge(world, base, link, ORIGIN, Z_AXIS);
    const exported file = open_export(world);
    expect(touches(file, phy_mujoco_geom_id(world, collider_of(world, loose)), -1));
    expect(!touches(file, phy_mujoco_geom_id(world, collider_of(world, link)), -1));
}

static float bumps(float x, float z) {
    return 2 + sinf(3 * x) * cosf(2 * z + x);
}

static void a_heightfield_has_the_same_surface(void) {
    phy_world *world = make_world();
    phy_mesh_def def = grid_heightfield_def(5, 1, bumps);
    def.rows = 4;
    def.row_spacing = 1.5f;
    ADD(world, .type = PHY_STATIC, .shape = own_mesh(phy_mesh_create(&def)), .at = {1, 2, 3}, .turn = yaw(0.3f));
    const exported file = open_export(world);
    for (int i = 0; i < 20; i++) {
        const phy_vec3 from = phy_pose_transform(phy_pose_make(vec(1, 2, 3), yaw(0.3f)),
                                                 vec(random_between(0.1f, 4.9f), 5, random_between(0.1f, 4.4f)));
        const mjtNum origin[] = {from.x, from.y, from.z}, down[] = {0, -1, 0};
        int geom = -1;
        phy_hit hit;
        expect(phy_query_ray(world, from, narrow(down), 10, NULL, &hit));
        expect_near(mj_ray(file.m, file.d, origin, down, NULL, true, -1, &geom, NULL), hit.distance, 1e-3);
    }
}

static void names_stay_text_and_become_unique(void) {
    static const char *const names[][2] = {{"<a b=\"c\"/>&amp; --> é", "<a b=\"c\"/>&amp; --> é"},
                                           {"twin", "twin"},
                                           {"twin", "twin#2"},
                                           {"twin#2", "twin#2#3"},
                                           {"world", "world#4"},
                                           {"", "body#5"},
                                           {"a\nb\xff", "a?b?#6"}};
    phy_world *world = make_world();
    phy_body bodies[COUNT(names)];
    for (size_t i = 0; i < COUNT(names); i++) {
        bodies[i] = ADD(world, .name = names[i][0], .at = {2 * (float)i, 0, 0}, .restitution = 0.5f);
        DRIVE(world, add_slider(world, NO_BODY, bodies[i], X_AXIS), .stiffness = 1);
    }
    const exported file = open_export(world);
    for (size_t i = 0; i < COUNT(names); i++) {
        expect_text(mj_id2name(file.m, mjOBJ_BODY, phy_mujoco_body_id(world, bodies[i])), names[i][1]);
        expect_text(mj_id2name(file.m, mjOBJ_ACTUATOR, (int)i), names[i][1]);
    }
    expect_ok(phy_node_set_name(world, phy_body_node(world, bodies[1]), "renamed"));
    expect(strstr(phy_mujoco_xml(world), "\"renamed\"") &&
           mj_name2id(phy_mujoco_model(world), mjOBJ_BODY, "renamed") > 0);
}

static void what_mjcf_cannot_say_is_noted(void) {
    phy_world *world = make_world();
    const phy_body ground = add_ground(world), ball = ADD(world, .name = "ball", .at = {0, 1, 0});
    const phy_joint hinge = add_hinge(world, ground, ball, ORIGIN, Z_AXIS);
    expect_text(phy_mujoco_notes(world), "");
    expect_ok(phy_joint_set_break_thresholds(world, hinge, 100, INFINITY));
    expect_text(phy_mujoco_notes(world), "left out: break thresholds, so every joint holds (body \"ball\")\n");
    ADD(world, .type = PHY_KINEMATIC, .at = {3, 1, 0}, .velocity = X_AXIS, .restitution = 1);
    expect_ok(phy_collider_set_one_way(world, collider_of(world, ground), Y_AXIS));
    static const char *const subjects[] = {"break", "kinematic", "restitution", "one-way"};
    for (size_t i = 0; i < COUNT(subjects); i++) {
        expect(strstr(phy_mujoco_notes(world), subjects[i]) && strstr(phy_mujoco_xml(world), subjects[i]));
    }
}

static void a_chain_too_long_to_nest_still_opens(void) {
    phy_world *world = make_world();
    phy_body last = NO_BODY;
    for (int i = 0; i < 520; i++) {
        const phy_body link = add_bare_body(world, PHY_DYNAMIC, vec((float)i, 0, 0));
        add_joint(world, phy_joint_def_fixed(world, last, link, vec((float)i, 0, 0)));
        last = link;
    }
    const exported file = open_export(world);
    expect_equal(file.m->nbody, 521);
    expect_equal(file.m->neq, 5);
}

int main(int argc, char **argv) {
    static const test_case cases[] = {CASE(a_free_body_flies_alike),
                                      CASE(every_type_of_joint_moves_alike),
                                      CASE(every_drive_spring_and_limit_acts_alike),
                                      CASE(a_powered_ball_joint_reaches_the_same_pose),
                                      CASE(a_stiff_servo_does_not_kick_what_it_stands_on),
                                      CASE(a_cone_holds_the_swing_and_not_the_twist),
                                      CASE(coupled_joints_move_alike),
                                      CASE(a_four_bar_linkage_swings_alike),
                                      CASE(a_ball_rolls_alike),
                                      CASE(a_box_slides_alike),
                                      COSTLY_CASE(the_same_colliders_touch, 2),
                                      COSTLY_CASE(a_heightfield_has_the_same_surface, 1),
                                      CASE(a_triangle_mesh_does_not_touch_what_is_joined_to_it),
                                      CASE(names_stay_text_and_become_unique),
                                      CASE(what_mjcf_cannot_say_is_noted),
                                      CASE(a_chain_too_long_to_nest_still_opens)};
    return run_cases(phy_backend_mujoco(), argc, argv, cases, COUNT(cases), false);
}
