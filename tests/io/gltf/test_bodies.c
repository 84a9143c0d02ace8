/* Nodes, motions, shapes, materials, filters and triggers. */
#include "documents.h"

#include <string.h>

static phy_collider_def collider_on(const phy_world *world, const char *name) {
    return phy_collider_definition(world, collider_of(world, body_named(world, name)));
}

static void expect_bounds(const phy_world *world, const char *name, phy_vec3 lower, phy_vec3 upper) {
    const phy_aabb bounds = phy_body_bounds(world, body_named(world, name));
    expect_vector(bounds.lower, lower, 1e-3f);
    expect_vector(bounds.upper, upper, 1e-3f);
}

static void every_shape_rests_on_every_floor_at_its_own_height(void) {
    static const char *const floors[] = {"{'type':'plane'}", "{'type':'plane','plane':{'sizeX':9,'sizeZ':9}}",
                                         "{'type':'plane','plane':{'doubleSided':true,'sizeX':9,'sizeZ':9}}"};
    static const char *const shapes[] = {
        "{'type':'box','box':{'size':[2,0.6,2]}}", "{'type':'sphere','sphere':{'radius':0.3}}",
        "{'type':'cylinder','cylinder':{'height':0.6,'radiusBottom':1,'radiusTop':1}}",
        "{'type':'cylinder','cylinder':{'height':0.6,'radiusBottom':1,'radiusTop':0}}"};
    phy_world *world = make_world();
    const char *floor = floors[CHOOSE("endless", "one-sided", "two-sided")];
    LOAD(world, .shapes = format_text("%s,%s", floor, shapes[CHOOSE("box", "ball", "cylinder", "cone")]),
         .nodes = "{" PHYSICS(SHAPE(0)) "},{'name':'it','translation':[1,1,0.3]," PHYSICS("'motion':{}," SHAPE(1)) "}");
    run(world, 1.5f);
    expect_near(height_of(world, body_named(world, "it")), 0.3f, 0.005f);
}

static void a_capsules_height_is_between_the_centres_of_its_caps(void) {
    phy_world *world = make_world();
    const phy_gltf *gltf =
        LOAD(world,
             .shapes = "{'type':'capsule','capsule':{'height':2,'radiusBottom':0.5,'radiusTop':0.5}},"
                       "{'type':'capsule','capsule':{'height':2,'radiusBottom':0.25,'radiusTop':0.5}}",
             .nodes = "{'name':'even'," PHYSICS(SHAPE(0)) "},{'name':'tapered'," PHYSICS(SHAPE(1)) "}");
    expect_equal(collider_on(world, "even").shape.type, PHY_CAPSULE);
    expect_bounds(world, "even", vec(-0.5f, -1.5f, -0.5f), vec(0.5f, 1.5f, 0.5f));
    expect_bounds(world, "tapered", vec(-0.5f, -1.25f, -0.5f), vec(0.5f, 1.5f, 0.5f));
    expect_equal(count_notes(gltf->report, "\"tapered\": a tapered or unevenly scaled capsule"), 1);
}

static void scale_goes_into_shapes_and_a_negative_one_acts_as_its_size(void) {
    phy_world *world = make_world();
    const phy_gltf *gltf =
        LOAD(world, .nodes = "{'scale':[1,-2,3],'children':[1,2]},"
                             "{'name':'box','translation':[1,1,1]," PHYSICS(
                                 SHAPE(0)) "},"
                                           "{'name':'egg'," PHYSICS(SHAPE(1)) "},"
                                                                              "{'name':'off','scale':[0,0,0]," PHYSICS(
                                                                                  SHAPE(0)) "}");
    expect_equal(collider_on(world, "box").shape.type, PHY_BOX);
    expect_bounds(world, "box", vec(0.5f, -3, 1.5f), vec(1.5f, -1, 4.5f));
    expect_bounds(world, "egg", vec(-0.5f, -1, -1.5f), vec(0.5f, 1, 1.5f));
    expect_equal(phy_body_colliders(world, body_named(world, "off"), NULL, 0), 0);
    expect_equal(gltf->report.note_count, 1);
}

static phy_vec3 stretched(const phy_mat4 *stretch, phy_vec3 v) {
    const float *m = stretch->m;
    return vec(m[0] * v.x + m[4] * v.y + m[8] * v.z, m[1] * v.x + m[5] * v.y + m[9] * v.z,
               m[2] * v.x + m[6] * v.y + m[10] * v.z);
}

static void a_mesh_under_any_scale_and_turn_has_its_corners_where_the_file_puts_them(void) {
    phy_world *world = make_world();
    const phy_vec3 outer = {random_between(-3, -0.5f), random_between(0.5f, 3), vary("z scale", 1, -2, 2)};
    const phy_vec3 inner = {random_between(0.5f, 2), vary("y scale", 1, -2, 2), random_between(0.5f, 2)};
    const phy_quat turn = phy_quat_from_axis_angle(random_direction(), random_between(-3, 3));
    const phy_gltf *gltf =
        LOAD(world, .more = MESHES,
             .nodes = format_text(
                 "{'scale':[%f,%f,%f],'children':[1]},{'name':'it','translation':[1,2,3],'scale':[%f,%f,%f],"
                 "'rotation':[%f,%f,%f,%f],'mesh':0}",
                 outer.x, outer.y, outer.z, inner.x, inner.y, inner.z, turn.x, turn.y, turn.z, turn.w));
    const phy_collider collider = collider_of(world, body_named(world, "it"));
    const phy_vec3 corners[] = {ORIGIN, X_AXIS, Y_AXIS, Z_AXIS};
    for (size_t i = 0; i < COUNT(corners); i++) {
        const phy_vec3 expected = phy_vec3_multiply(
            outer, phy_vec3_add(vec(1, 2, 3), phy_quat_rotate(turn, phy_vec3_multiply(inner, corners[i]))));
        const phy_pose pose = phy_node_world_pose(world, gltf->nodes[1].node);
        expect_vector(phy_collider_closest_point(world, collider, expected), expected, 1e-3f);
        expect_vector(phy_pose_transform(pose, stretched(&gltf->nodes[1].stretch, corners[i])), expected, 1e-3f);
    }
}

static void a_matrix_is_read_column_by_column(void) {
    phy_world *world = make_world();
    LOAD(world, .nodes = "{'name':'it','matrix':[0,2,0,0, -4,0,0,0, 0,0,-6,0, 1,2,3,1]," PHYSICS(SHAPE(0)) "}");
    expect_equal(collider_on(world, "it").shape.type, PHY_BOX);
    expect_bounds(world, "it", vec(-1, 1, 0), vec(3, 3, 6));
}

static void colliders_beneath_a_motion_make_one_body_unless_they_move_themselves(void) {
    phy_world *world = make_world();
    const phy_gltf *gltf = LOAD(
        world,
        .nodes = "{'name':'pair','children':[1,2,3]," PHYSICS(
            "'motion':{'mass':6}") "},"
                                   "{'name':'left','translation':[-1,0,0]," PHYSICS(SHAPE(
                                       0)) "},{'translation':[3,0,0]," PHYSICS(SHAPE(0)) "},"
                                                                                         "{'name':'lift','translation':"
                                                                                         "[0,5,0]," PHYSICS(
                                                                                             "'motion':{'isKinematic':"
                                                                                             "true}," SHAPE(0)) "}");
    const phy_body pair = body_named(world, "pair");
    expect_equal(phy_world_stats(world).bodies, 2);
    expect_near(phy_body_mass(world, pair), 6, 1e-5f);
    expect_vector(phy_body_center_of_mass(world, pair), vec(1, 0, 0), 1e-5f);
    expect_same(phy_node_find(world, gltf->root, "left"), gltf->nodes[1].node);
    run(world, 0.5f);
    expect_near(phy_node_world_pose(world, gltf->nodes[1].node).position.y, height_of(world, pair), 1e-4f);
    expect_near(height_of(world, body_named(world, "lift")), 5, 1e-5f);
    expect_ok(phy_node_destroy(world, gltf->root));
    expect_equal(phy_world_stats(world).nodes, 0);
}

static void velocities_are_in_the_nodes_axes_and_the_root_can_be_placed(void) {
    phy_world *world = make_world();
    phy_gltf_def def = phy_gltf_def_default();
    def.options.pose = phy_pose_make(vec(0, 7, 0), yaw(PHY_PI / 2));
    const document parts = {
        .nodes = "{'name':'it','rotation':[0.7071068,0,0,0.7071068]," PHYSICS(
            "'motion':{'linearVelocity':[0,2,0],'angularVelocity':[3,0,0],'gravityFactor':0}," SHAPE(1)) "}"};
    expect(try_load(world, document_text(parts), &def));
    run(world, 1);
    /* The node turns Y to Z, and the root turns Z to X and X to -Z. */
    expect_vector(position_of(world, body_named(world, "it")), vec(2, 7, 0), 1e-3f);
    expect_vector(phy_body_angular_velocity(world, body_named(world, "it")), vec(0, 0, -3), 1e-3f);
}

static void a_mass_or_moment_of_zero_is_infinite(void) {
    phy_world *world = make_world();
    LOAD(world, .nodes = "{'name':'wheel'," PHYSICS("'motion':{'mass':0,'inertiaDiagonal':[0,2,0]}," SHAPE(
                    0)) "},"
                        "{'name':'rock','translation':[5,0,0]," PHYSICS("'motion':{'mass':0}," SHAPE(
                            0)) "},"
                                "{'name':'toy','scale':[2,2,2],'translation':[9,0,0]," PHYSICS(
                                    "'motion':{'centerOfMass':[0,-0.25,0]}," SHAPE(1)) "}");
    expect_vector(phy_body_center_of_mass(world, body_named(world, "toy")), vec(9, -0.5f, 0), 1e-5f);
    const phy_body wheel = body_named(world, "wheel");
    expect_ok(phy_body_apply_angular_impulse(world, wheel, vec(4, 4, 4)));
    run(world, 0.5f);
    expect_vector(phy_body_angular_velocity(world, wheel), vec(0, 4.0f / 2, 0), 1e-3f);
    expect_vector(position_of(world, wheel), ORIGIN, 1e-4f);
    expect_vector(position_of(world, body_named(world, "rock")), vec(5, 0, 0), 1e-4f);
}

static void a_material_keeps_its_dynamic_friction_and_strict_mode_refuses_that(void) {
    phy_world *world = make_world();
    const document parts = {
        .nodes = "{'name':'it'," PHYSICS("'collider':{'geometry':{'shape':0},'physicsMaterial':0}") "}",
        .physics = "'physicsMaterials':[{'staticFriction':0.9,'dynamicFriction':0.25,'restitution':0.5,"
                   "'frictionCombine':'multiply','restitutionCombine':'minimum'}]"};
    phy_gltf_def strict = phy_gltf_def_default();
    strict.options.strict = true;
    expect_failure(!try_load(world, document_text(parts), &strict), PHY_ERROR_UNSUPPORTED);
    expect_message("static friction of 0.9");
    expect_equal(count_notes(load_document(world, parts)->report, "static friction of 0.9"), 1);
    const phy_material material = collider_on(world, "it").material;
    expect(material.friction == 0.25f && material.restitution == 0.5f);
    expect(material.friction_combine == PHY_COMBINE_PRODUCT && material.restitution_combine == PHY_COMBINE_MINIMUM);
}

static void a_filter_decides_which_ball_the_floor_holds(void) {
    static const char *const filters[] = {"'collideWithSystems':['ice']", "'collideWithSystems':['water']",
                                          "'notCollideWithSystems':['water']",
                                          "'notCollideWithSystems':['ice','land']"};
    const unsigned choice = CHOOSE("only one of its systems", "only another", "all but another", "all but its systems");
    phy_world *world = make_world();
    LOAD(world,
         .physics = format_text("'collisionFilters':[{'collisionSystems':['land','ice'],'collideWithSystems':['ball']},"
                                "{'collisionSystems':['ball'],%s}]",
                                filters[choice]),
         .nodes = "{'scale':[9,1,9]," PHYSICS(
             "'collider':{'geometry':{'shape':0},'collisionFilter':0}") "},"
                                                                        "{'name':'it','translation':[0,1,0]," PHYSICS(
                                                                            "'motion':{},'collider':{'geometry':{'"
                                                                            "shape':1},'collisionFilter':1}") "}");
    const phy_body games_own = ADD(world, .at = {3, 1, 0});
    run(world, 1);
    expect_equal(height_of(world, body_named(world, "it")) > 0.99f, choice % 2 == 0);
    expect_near(height_of(world, games_own), 1, 0.005f);
}

static void a_compound_trigger_is_one_body_that_reports_what_falls_through_it(void) {
    phy_world *world = make_world();
    LOAD(world,
         .nodes = "{'name':'gate','children':[1,2]," PHYSICS(
             "'trigger':{'nodes':[1,2]}") "},"
                                          "{" PHYSICS(
                                              "'trigger':{'geometry':{'shape':0}}") "},"
                                                                                    "{'translation':[5,0,0]," PHYSICS(
                                                                                        "'trigger':{'geometry':{'shape'"
                                                                                        ":1}}") "}");
    expect_equal(phy_body_colliders(world, body_named(world, "gate"), NULL, 0), 2);
    const phy_body ball = ADD(world, .at = {5, 2, 0});
    const event_counts events = run_counting_events(world, 1.2f);
    expect(events.of[PHY_TRIGGER_ENTER] == 1 && events.of[PHY_TRIGGER_EXIT] == 1 && height_of(world, ball) < -4);
}

static void geometry_may_be_a_mesh_or_a_node_with_its_children(void) {
    phy_world *world = make_world();
    const phy_gltf *gltf =
        LOAD(world, .more = MESHES ",'scenes':[{'nodes':[0,1,2]}]",
             .nodes = "{'name':'mesh'," PHYSICS(
                 "'motion':{},'collider':{'geometry':{'mesh':0}}") "},"
                                                                   "{'name':'tree'," PHYSICS(
                                                                       "'collider':{'geometry':{'node'"
                                                                       ":3}}") "},"
                                                                               "{'name':'self','mesh':"
                                                                               "1,'scale':[2,2,2]"
                                                                               "," PHYSICS("'collider':{'"
                                                                                           "geometry':{'node':"
                                                                                           "2,'convexHull':"
                                                                                           "true}}") "},"
                                                                                                     "{'mesh':"
                                                                                                     "0,'"
                                                                                                     "children"
                                                                                                     "':[4]},{"
                                                                                                     "'mesh':"
                                                                                                     "0,'"
                                                                                                     "translat"
                                                                                                     "ion':[4,"
                                                                                                     "0,0]}");
    expect_near(phy_body_mass(world, body_named(world, "mesh")), 1000.0f / 6, 0.01f);
    expect_bounds(world, "tree", ORIGIN, vec(5, 1, 1));
    expect_equal(phy_mesh_definition(collider_on(world, "tree").shape.mesh).type, PHY_MESH_TRIANGLES);
    expect_bounds(world, "self", ORIGIN, vec(2, 2, 2));
    expect_equal(phy_mesh_definition(collider_on(world, "self").shape.mesh).type, PHY_MESH_HULL);
    expect(gltf->nodes[3].node.id == 0 && gltf->report.note_count == 0);
}

static phy_mesh *decompose_into_a_half_size_corner(const phy_mesh *triangles, void *calls) {
    static const phy_vec3 corners[] = {{0, 0, 0}, {0.5f, 0, 0}, {0, 0.5f, 0}, {0, 0, 0.5f}};
    *(size_t *)calls += phy_mesh_definition(triangles).triangle_count == 6;
    return phy_mesh_create_hull_set(corners, (const uint32_t[]){4}, 1);
}

static void a_concave_mesh_on_dynamic_bodies_is_decomposed_once_or_else_becomes_its_hull(void) {
    phy_world *world = make_world();
    const bool has_callback = CHOOSE("no callback", "a callback");
    size_t calls = 0;
    phy_gltf_def def = phy_gltf_def_default();
    def.options.decompose = has_callback ? decompose_into_a_half_size_corner : NULL;
    def.options.context = &calls;
    const document parts = {
        .more = MESHES,
        .nodes = "{'name':'small'," PHYSICS(
            "'motion':{},'collider':{'geometry':{'mesh':1}}") "},"
                                                              "{'name':'tall','scale':[1,4,1]," PHYSICS(
                                                                  "'motion':{},'collider':{'geometry':{'mesh':"
                                                                  "1}}") "}"};
    const phy_gltf *gltf = try_load(world, document_text(parts), &def);
    const float size = has_callback ? 0.5f : 1;
    expect(gltf && count_notes(gltf->report, has_callback ? "is decomposed" : "became its hull") == 1);
    expect_equal(calls, has_callback);
    expect_bounds(world, "small", ORIGIN, vec(size, size, size));
    expect_bounds(world, "tall", ORIGIN, vec(size, 4 * size, size));
}

static void a_file_without_physics_is_a_static_level_that_shares_its_meshes(void) {
    phy_world *world = make_world();
    LOAD(world, .more = MESHES,
         .nodes = "{'name':'a','mesh':0},{'name':'b','mesh':0,'translation':[3,0,0],'rotation':[0,0.6,0,0.8]},{'name':'"
                  "lamp'}");
    expect_equal(phy_world_stats(world).bodies, 2);
    expect_equal(phy_body_type_of(world, body_named(world, "b")), PHY_STATIC);
    expect(collider_on(world, "a").shape.mesh == collider_on(world, "b").shape.mesh);
}

static void what_is_not_simulated_is_reported(void) {
    phy_world *world = make_world();
    const phy_gltf *gltf =
        LOAD(world, .shapes = "{'type':'torus'},{'type':'plane'},{'type':'plane','plane':{'sizeX':2,'sizeZ':2}}",
             .nodes = "{" PHYSICS(SHAPE(0)) "},{" PHYSICS("'motion':{}," SHAPE(1)) "},{" PHYSICS(
                 "'motion':{}," SHAPE(2)) "},{}",
             .more = "'extensionsUsed':['OMI_physics_body'],'animations':[{'channels':[{'target':{'node':1}},{'target':"
                     "{'node':3}}]}]");
    static const char *const notes[] = {"\"torus\" is unknown", "endless plane", "thickened", "OMI_physics_body",
                                        "animation"};
    for (size_t i = 0; i < COUNT(notes); i++) {
        expect_equal(count_notes(gltf->report, notes[i]), 1);
    }
}

MAIN(CASE(every_shape_rests_on_every_floor_at_its_own_height),
     CASE(a_capsules_height_is_between_the_centres_of_its_caps),
     CASE(scale_goes_into_shapes_and_a_negative_one_acts_as_its_size),
     CASE(a_mesh_under_any_scale_and_turn_has_its_corners_where_the_file_puts_them),
     CASE(a_matrix_is_read_column_by_column),
     CASE(colliders_beneath_a_motion_make_one_body_unless_they_move_themselves),
     CASE(velocities_are_in_the_nodes_axes_and_the_root_can_be_placed), CASE(a_mass_or_moment_of_zero_is_infinite),
     CASE(a_material_keeps_its_dynamic_friction_and_strict_mode_refuses_that),
     CASE(a_filter_decides_which_ball_the_floor_holds),
     CASE(a_compound_trigger_is_one_body_that_reports_what_falls_through_it),
     CASE(geometry_may_be_a_mesh_or_a_node_with_its_children),
     CASE(a_concave_mesh_on_dynamic_bodies_is_decomposed_once_or_else_becomes_its_hull),
     CASE(a_file_without_physics_is_a_static_level_that_shares_its_meshes), CASE(what_is_not_simulated_is_reported))
