/* The spring bones of VRM avatars. The expected angles are those at which VRM's reference solver comes to rest. */
#include "documents.h"

/* A braid stands out along X from a head at a height of 1, and its four nodes are 0.1 apart. */
#define BRAID                                                                                                          \
    "'nodes':[{'name':'head','translation':[0,1,0],'children':[1],'mesh':0},{'name':'a','children':[2]},"              \
    "{'name':'b','translation':[0.1,0,0],'children':[3]},{'name':'c','translation':[0.1,0,0],'children':[4]},"         \
    "{'name':'d','translation':[0.1,0,0]}]"

typedef struct avatar {
    bool is_legacy;
    float stiffness, gravity, drag;
    const char *groups; /* of the spring. Group 0 is a ball of radius 0.1, at (0.2, -0.15, 0.01) from the head */
} avatar;

static const char *avatar_text(avatar parts) {
    const char *settings =
        format_text("'%s':%g,'gravityPower':%g,'dragForce':%g,'hitRadius':0.02",
                    parts.is_legacy ? "stiffiness" : "stiffness", parts.stiffness, parts.gravity, parts.drag);
    const char *groups = parts.groups ? parts.groups : "";
    const char *extension =
        parts.is_legacy
            ? format_text("'VRM':{'secondaryAnimation':{'boneGroups':[{%s,'center':-1,'bones':[1,-1],'colliderGroups':"
                          "[%s]}],'colliderGroups':[{'node':0,'colliders':[{'offset':{'x':0.2,'y':-0.15,'z':-0.01},"
                          "'radius':0.1}]}]}}",
                          settings, groups)
            : format_text("'VRMC_springBone':{'springs':[{'joints':[{'node':1,%s},{'node':2,%s},{'node':3,%s},"
                          "{'node':4}],'colliderGroups':[%s]}],'colliderGroups':[{'colliders':[0]}],'colliders':"
                          "[{'node':0,'shape':{'sphere':{'offset':[0.2,-0.15,0.01],'radius':0.1}}}]}",
                          settings, settings, settings, groups);
    return quoted(format_text("{'asset':{'version':'2.0'}," BRAID "," MESHES ",'extensions':{%s}}", extension));
}

static const phy_gltf *load_text(phy_world *world, const char *text) {
    require_joint(PHY_SPHERICAL);
    const phy_gltf *gltf = try_load(world, text, NULL);
    expect_text(gltf ? "" : phy_last_error().message, "");
    return gltf;
}

/* The root moves at a steady velocity. */
static void play(phy_world *world, const phy_gltf *gltf, float seconds, phy_vec3 velocity) {
    for (int i = 0; i < (int)(seconds / STEP); i++) {
        phy_pose pose = phy_node_local_pose(world, gltf->root);
        pose.position = phy_vec3_add_scaled(pose.position, velocity, STEP);
        expect_ok(phy_node_set_local_pose(world, gltf->root, pose));
        expect_ok(phy_rig_before_step(world, gltf->rig));
        step(world, 1);
        expect_ok(phy_rig_after_step(world, gltf->rig));
    }
}

static phy_vec3 direction_of(const phy_world *world, const phy_gltf *gltf, size_t node) {
    return phy_quat_rotate(phy_node_local_pose(world, gltf->nodes[node].node).rotation, X_AXIS);
}

static void spring_bones_and_their_colliders_become_a_rig_that_goes_with_the_root(void) {
    const bool is_legacy = CHOOSE("VRM 1.0", "VRM 0.x");
    phy_world *world = make_world();
    const phy_gltf *gltf = load_text(world, avatar_text((avatar){is_legacy, 1, 0, 0.4f, "0"}));
    expect_equal(gltf->report.note_count, 0);
    /* VRM 0.x adds a bone of 7 cm at the end. The mesh does not collide. */
    const size_t cloth = is_legacy ? 4 : 3;
    expect_equal(gltf->bone_count, 2 + cloth + 1);
    expect_equal(phy_world_stats(world).colliders, cloth + 1);
    expect_same(gltf->bones[0], gltf->root);
    expect_same(gltf->bones[2], gltf->nodes[1].node);
    expect_near(phy_body_bounds(world, phy_rig_body(world, gltf->rig, 1 + cloth)).upper.x, is_legacy ? 0.39f : 0.32f,
                1e-4f);
    const phy_aabb ball = phy_body_bounds(world, phy_rig_body(world, gltf->rig, 2 + cloth));
    expect_vector(ball.upper, vec(0.3f, 0.95f, 0.11f), 1e-4f);
    play(world, gltf, 0.5f, ORIGIN);
    expect_vector(direction_of(world, gltf, 1), X_AXIS, 1e-4f); /* with no gravityPower */
    expect_ok(phy_node_destroy(world, gltf->root));
    expect_equal(phy_world_stats(world).nodes, 0);
}

static void each_bone_droops_by_its_gravity_over_its_stiffness(void) {
    phy_world *world = make_world();
    const phy_gltf *gltf = load_text(world, avatar_text((avatar){CHOOSE("VRM 1.0", "VRM 0.x"), 1, 0.1f, 0.4f, NULL}));
    play(world, gltf, 2, ORIGIN);
    float parent_angle = 0;
    for (size_t node = 1; node <= 3; node++) {
        const float angle = atan2f(sinf(parent_angle) + 0.1f, cosf(parent_angle));
        expect_near(-asinf(direction_of(world, gltf, node).y), angle - parent_angle, 0.006f);
        parent_angle = angle;
    }
}

static void a_bone_trails_a_moving_avatar_by_its_drag_over_its_stiffness(void) {
    phy_world *world = make_world();
    const phy_gltf *gltf = load_text(world, avatar_text((avatar){false, 2, 0, 0.2f, NULL}));
    play(world, gltf, 2, Z_AXIS);
    expect_near(direction_of(world, gltf, 1).z, -0.2f * 1 / 2, 0.012f);
}

static void a_spring_collides_with_its_own_groups_alone(void) {
    const bool is_legacy = CHOOSE("VRM 1.0", "VRM 0.x"), is_in_group = CHOOSE("no group", "the ball's");
    phy_world *world = make_world();
    const char *text = avatar_text((avatar){is_legacy, 0.3f, 0.3f, 0.4f, is_in_group ? "0" : ""});
    const phy_gltf *gltf = load_text(world, replaced(text, "0.01", "0"));
    float nearest = INFINITY;
    for (int i = 0; i < 30; i++) {
        play(world, gltf, 1.5f * STEP, ORIGIN);
        const phy_vec3 joint = phy_node_world_pose(world, gltf->nodes[3].node).position;
        nearest = fminf(nearest, phy_vec3_distance(joint, vec(0.2f, 0.85f, 0)));
    }
    expect_between(nearest, is_in_group ? 0.1f + 0.02f - 0.005f : 0, is_in_group ? 0.14f : 0.08f);
}

static void an_avatars_colliders_do_not_push_the_games_bodies(void) {
    phy_world *world = make_world();
    const phy_gltf *gltf = load_text(world, avatar_text((avatar){false, 1, 0, 0.4f, "0"}));
    const phy_body pebble = add_bare_body(world, PHY_DYNAMIC, vec(0.2f, 0.85f, 0.08f));
    add_shape(world, pebble, phy_shape_sphere(0.02f), ORIGIN);
    play(world, gltf, 0.5f, ORIGIN);
    expect_vector(phy_body_linear_velocity(world, pebble), vec(0, -GRAVITY * 0.5f, 0), GRAVITY * STEP * 1.01f);
    expect_near(position_of(world, pebble).z, 0.08f, 1e-5f);
}

static void a_teleported_avatar_takes_its_hair_along_undisturbed(void) {
    phy_world *world = make_world();
    const phy_gltf *gltf = load_text(world, avatar_text((avatar){false, 1, 0, 0.4f, "0"}));
    play(world, gltf, 0.1f, ORIGIN);
    expect_ok(phy_node_set_local_pose(world, gltf->root, phy_pose_at(0, 0, 50)));
    for (int i = 0; i < 5; i++) {
        play(world, gltf, 1.5f * STEP, ORIGIN);
        expect_vector(phy_node_world_pose(world, gltf->nodes[4].node).position, vec(0.3f, 1, 50), 1e-3f);
        expect_below(speed_of(world, phy_rig_body(world, gltf->rig, gltf->bone_count - 1)), 0.01f);
    }
}

static void a_node_that_a_spring_skips_does_not_turn(void) {
    phy_world *world = make_world();
    const char *text = avatar_text((avatar){false, 1, 0.2f, 0.4f, NULL});
    const phy_gltf *gltf = load_text(
        world, replaced(text, "{'node':2,'stiffness':1,'gravityPower':0.2,'dragForce':0.4,'hitRadius':0.02},", ""));
    play(world, gltf, 2, ORIGIN);
    expect_near(direction_of(world, gltf, 1).y, -0.2f, 0.02f);
    expect_near(direction_of(world, gltf, 2).y, 0, 0.015f);
}

static void what_a_rig_cannot_do_gets_a_note_and_a_flaw_is_refused(void) {
    static const struct {
        const char *from, *to, *message;
        bool loads;
    } changes[] = {{"'joints'", "'center':0,'joints'", "its center", true},
                   {"'node':1,", "'node':1,'gravityDir':[1,0,0],", "sideways", true},
                   {"'node':0,", "'node':2,", "collider cannot be on a spring bone", true},
                   {"'name':'head',", "'name':'head'," PHYSICS("'motion':{}") ",", "part of a body", true},
                   {"'nodes'", "'extensionsUsed':['VRMC_springBone_limit'],'nodes'", "VRMC_springBone_limit", true},
                   {"{'node':4}", "{'node':0}", "/joints/3/node: must be a descendant", false},
                   {"'colliders':[0]", "'colliders':[1]", "below 1, the number of colliders", false},
                   {"'radius':0.1", "'radius':-1", "/radius: is -1", false}};
    require_joint(PHY_SPHERICAL);
    for (size_t i = 0; i < COUNT(changes); i++) {
        phy_world *world = make_world();
        const char *text = avatar_text((avatar){false, 1, 0.1f, 0.4f, "0"});
        const phy_gltf *gltf = try_load(world, replaced(text, changes[i].from, changes[i].to), NULL);
        expect_equal(gltf != NULL, changes[i].loads);
        if (gltf) {
            expect(count_notes(gltf->report, changes[i].message) > 0);
        } else {
            expect_message(changes[i].message);
        }
    }
}

static bool load_braid(phy_world *world) {
    phy_gltf *gltf = phy_gltf_load(world, "a.vrm", NULL);
    const bool loaded = gltf != NULL;
    phy_gltf_free(gltf);
    return loaded;
}

static void running_out_of_memory_anywhere_leaves_nothing_behind(void) {
    enter_temporary_folder();
    write_text("a.vrm", avatar_text((avatar){false, 1, 0.1f, 0.4f, NULL}));
    fail_each_allocation(load_braid);
}

MAIN(CASE(spring_bones_and_their_colliders_become_a_rig_that_goes_with_the_root),
     CASE(each_bone_droops_by_its_gravity_over_its_stiffness),
     CASE(a_bone_trails_a_moving_avatar_by_its_drag_over_its_stiffness),
     CASE(a_spring_collides_with_its_own_groups_alone), CASE(an_avatars_colliders_do_not_push_the_games_bodies),
     CASE(a_teleported_avatar_takes_its_hair_along_undisturbed), CASE(a_node_that_a_spring_skips_does_not_turn),
     CASE(what_a_rig_cannot_do_gets_a_note_and_a_flaw_is_refused),
     CASE(running_out_of_memory_anywhere_leaves_nothing_behind))
