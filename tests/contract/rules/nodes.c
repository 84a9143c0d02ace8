/* The scene graph. */
#include "topics.h"

#include <string.h>

static phy_pose turned_pose(void) {
    return phy_pose_make(vec(1, 2, 3), yaw(PHY_PI / 2)); /* takes X to -Z */
}

static phy_node add_scaled_node(phy_world *world, phy_vec3 scale) {
    const phy_node node = add_node(world, NO_NODE, phy_pose_identity());
    expect_ok(phy_node_set_scale(world, node, scale));
    return node;
}

static void a_world_pose_composes_the_parents_pose_and_scale(void) {
    phy_world *world = make_world();
    const phy_node parent = add_node(world, NO_NODE, turned_pose());
    const phy_node child = add_node(world, parent, phy_pose_at(1, 0, 0));
    expect_pose(phy_node_world_pose(world, child), phy_pose_make(vec(1, 2, 2), yaw(PHY_PI / 2)), 1e-5f);
    expect_ok(phy_node_set_scale(world, parent, vec(2, 2, 2)));
    expect_ok(phy_node_set_scale(world, child, vec(1, 3, 1)));
    expect_vector(phy_node_world_pose(world, child).position, vec(1, 2, 1), 1e-5f);
    expect_vector(phy_node_world_scale(world, child), vec(2, 6, 2), 1e-5f);
    expect_ok(phy_node_set_world_pose(world, child, phy_pose_at(1, 6, 3)));
    expect_pose(phy_node_local_pose(world, child), phy_pose_make(vec(0, 2, 0), yaw(-PHY_PI / 2)), 1e-5f);
}

static void a_new_parent_keeps_the_world_pose_or_the_local_one(void) {
    phy_world *world = make_world();
    const phy_keep keep = (phy_keep)CHOOSE("keep world", "keep local");
    const phy_body_type type = CHOOSE("dynamic", "static") ? PHY_STATIC : PHY_DYNAMIC;
    const phy_node parent = add_node(world, NO_NODE, turned_pose());
    expect_ok(phy_node_set_scale(world, parent, vec(2, 2, 2)));
    const phy_body body = ADD(world, .type = type, .at = {1, 0, 0});
    const phy_node node = phy_body_node(world, body);
    expect_ok(phy_node_set_parent(world, node, parent, keep));
    expect_same(phy_node_parent(world, node), parent);
    expect_vector(position_of(world, body), keep == PHY_KEEP_WORLD ? X_AXIS : vec(1, 2, 1), 1e-5f);
    expect_pose(phy_node_world_pose(world, node), phy_body_pose(world, body), 1e-5f);
    expect_near(phy_node_world_scale(world, node).x, keep == PHY_KEEP_WORLD ? 1 : 2, 1e-5);
}

static void a_node_cannot_go_beneath_itself(void) {
    phy_world *world = make_world();
    const phy_node root = add_node(world, NO_NODE, phy_pose_identity());
    const phy_node leaf = add_node(world, add_node(world, root, phy_pose_identity()), phy_pose_identity());
    expect_status(phy_node_set_parent(world, root, root, PHY_KEEP_WORLD), PHY_ERROR_INVALID);
    expect_status(phy_node_set_parent(world, root, leaf, PHY_KEEP_LOCAL), PHY_ERROR_INVALID);
    expect_same(phy_node_parent(world, root), NO_NODE);
}

static void children_come_in_the_order_that_they_were_added(void) {
    phy_world *world = make_world();
    const phy_node root = add_node(world, NO_NODE, phy_pose_identity());
    const phy_node adopted = add_node(world, NO_NODE, phy_pose_identity());
    const phy_node first = add_node(world, root, phy_pose_identity());
    const phy_node gone = add_node(world, root, phy_pose_identity());
    expect_same(phy_node_first_child(world, NO_NODE), root);
    expect_same(phy_node_next_sibling(world, root), adopted);
    expect_ok(phy_node_set_parent(world, adopted, root, PHY_KEEP_WORLD));
    expect_ok(phy_node_destroy(world, gone));
    expect_same(phy_node_first_child(world, root), first);
    expect_same(phy_node_next_sibling(world, first), adopted);
    expect_same(phy_node_next_sibling(world, adopted), NO_NODE);
    expect_same(phy_node_next_sibling(world, root), NO_NODE);
}

static void names_are_copied_and_found_depth_first(void) {
    phy_world *world = make_world();
    char name[] = "h\xc3\xa9ros";
    const phy_node left = add_node(world, NO_NODE, phy_pose_identity());
    const phy_node right = add_node(world, NO_NODE, phy_pose_identity());
    expect_ok(phy_node_set_name(world, right, name));
    const phy_body deep = ADD(world, .parent = left, .name = name);
    name[0] = 'z';
    expect_text(phy_node_name(world, left), "");
    expect_text(phy_body_name(world, deep), "h\xc3\xa9ros");
    expect_same(phy_node_find(world, NO_NODE, "h\xc3\xa9ros"), phy_body_node(world, deep));
    expect_same(phy_node_find(world, right, "h\xc3\xa9ros"), right);
    expect_same(phy_body_find(world, "h\xc3\xa9ros"), deep);
    expect_same(phy_node_find(world, NO_NODE, name), NO_NODE);
    expect_equal(phy_last_error().status, PHY_OK);
    expect_ok(phy_node_set_name(world, right, phy_node_name(world, right) + 3)); /* part of its own */
    expect_text(phy_node_name(world, right), "ros");
}

static void a_name_past_the_limit_is_refused(void) {
    phy_world *world = make_world();
    const phy_node node = add_node(world, NO_NODE, phy_pose_identity());
    char *name = allocate_for_trial(PHY_MAX_NAME_LENGTH + 2, 1);
    memset(name, 'a', PHY_MAX_NAME_LENGTH + 1);
    expect_ok(phy_node_set_name(world, node, name + 1));
    expect_status(phy_node_set_name(world, node, name), PHY_ERROR_LIMIT);
    expect_equal(strlen(phy_node_name(world, node)), PHY_MAX_NAME_LENGTH);
}

static void a_node_keeps_user_data_and_an_attachment(void) {
    phy_world *world = make_world();
    const phy_node node = add_node(world, NO_NODE, phy_pose_identity());
    expect_ok(phy_node_set_user_data(world, node, UINT64_MAX));
    expect_equal(phy_node_user_data(world, node), UINT64_MAX);
    expect_ok(phy_node_attach(world, node, 7, 24));
    size_t size = 0;
    const unsigned char *block = phy_node_attachment(world, node, 7, &size);
    expect(block && size == 24 && block[0] == 0 && block[23] == 0);
    expect(phy_node_attachment(world, node, 8, NULL) == NULL);
    expect_equal(phy_last_error().status, PHY_OK);
    expect_status(phy_node_attach(world, node, 7, (size_t)PHY_MAX_ATTACHMENT_SIZE + 1), PHY_ERROR_LIMIT);
    expect(phy_node_attachment(world, node, 7, NULL) == block);
    expect_ok(phy_node_attach(world, node, 7, 0));
    expect(phy_node_attachment(world, node, 7, NULL) == NULL);
}

static void destroying_a_node_takes_everything_beneath_it(void) {
    phy_world *world = make_world();
    const phy_node root = add_node(world, NO_NODE, phy_pose_identity());
    const phy_body upper = ADD(world, .parent = root);
    const phy_body lower = ADD(world, .parent = phy_body_node(world, upper), .at = {2, 0, 0});
    const phy_collider collider = collider_of(world, lower);
    const phy_body other = ADD(world, .at = {9, 0, 0});
    expect_same(phy_node_body(world, phy_body_node(world, upper)), upper);
    expect_same(phy_node_body(world, root), NO_BODY);
    step(world, 1);
    expect_ok(phy_node_destroy(world, root));
    step(world, 1);
    expect(!phy_body_is_valid(world, upper) && !phy_body_is_valid(world, lower));
    expect(!phy_collider_is_valid(world, collider) && phy_body_is_valid(world, other));
    expect_equal(phy_world_stats(world).nodes, 1);
}

static void a_dynamic_body_writes_its_node_and_does_not_follow_its_parent(void) {
    phy_world *world = make_weightless_world();
    const phy_node parent = add_node(world, NO_NODE, phy_pose_at(0, 5, 0));
    const phy_body ball = ADD(world, .parent = parent, .velocity = {1, 0, 0});
    run(world, 1);
    expect_ok(phy_node_set_local_pose(world, parent, phy_pose_at(0, 8, 0)));
    expect_vector(position_of(world, ball), vec(1, 5, 0), 1e-4f);
    run(world, 1);
    expect_vector(phy_node_world_pose(world, phy_body_node(world, ball)).position, vec(2, 5, 0), 1e-4f);
    expect_vector(phy_node_local_pose(world, phy_body_node(world, ball)).position, vec(2, -3, 0), 1e-4f);
    expect_ok(phy_node_set_local_pose(world, phy_body_node(world, ball), phy_pose_identity()));
    expect_vector(position_of(world, ball), vec(0, 8, 0), 1e-5f);
}

static void a_kinematic_body_follows_its_node_with_the_velocity_implied(void) {
    phy_world *world = make_world();
    const phy_node arm = add_node(world, NO_NODE, phy_pose_identity());
    const phy_body hand = ADD(world, .type = PHY_KINEMATIC, .parent = arm, .at = {2, 0, 0});
    step(world, 1);
    expect_ok(phy_node_set_local_pose(world, arm, phy_pose_make(ORIGIN, yaw(0.01f))));
    step(world, 1);
    expect_pose(phy_body_pose(world, hand), phy_node_world_pose(world, phy_body_node(world, hand)), 1e-5f);
    expect_vector(phy_body_linear_velocity(world, hand), vec(0, 0, -0.02f / STEP), 0.01f);
    expect_vector(phy_body_angular_velocity(world, hand), vec(0, 0.01f / STEP, 0), 1e-3f);
}

static void a_static_body_is_teleported_with_its_node(void) {
    phy_world *world = make_world();
    const phy_node level = add_node(world, NO_NODE, phy_pose_identity());
    const phy_body ground = ADD(world, .type = PHY_STATIC, .shape = phy_shape_plane(), .parent = level);
    const phy_body ball = ADD(world, .at = {0, 0.5f, 0});
    run(world, 1.5f);
    expect_ok(phy_node_set_local_pose(world, level, phy_pose_at(0, -1, 0)));
    expect_near(height_of(world, ground), -1, 0);
    run(world, 1.5f);
    expect_near(speed_of(world, ground), 0, 0);
    expect_near(height_of(world, ball), -0.5, 0.01);
}

static void what_is_attached_to_a_moving_body_moves_with_it(void) {
    phy_world *world = make_weightless_world();
    const phy_body_type type = CHOOSE("dynamic carrier", "kinematic carrier") ? PHY_KINEMATIC : PHY_DYNAMIC;
    const phy_body carrier = ADD(world, .type = type, .velocity = {1, 0, 0}, .spin = {0, PHY_PI / 2, 0});
    const phy_node attached = add_node(world, phy_body_node(world, carrier), phy_pose_at(2, 0, 0));
    const phy_body pod = ADD(world, .type = PHY_KINEMATIC, .parent = attached, .at = {0, 3, 0});
    run(world, 1);
    expect_pose(phy_node_world_pose(world, attached), phy_pose_make(vec(1, 0, -2), yaw(PHY_PI / 2)), 2e-3f);
    expect_pose(phy_node_local_pose(world, attached), phy_pose_at(2, 0, 0), 0);
    expect_pose(phy_body_pose(world, pod),
                phy_pose_multiply(phy_node_world_pose(world, attached), phy_pose_at(0, 3, 0)), 1e-5f);
    /* v + w x r, with r = (0, 3, -2); a chord of one step's arc is off by half of that step's turn */
    expect_vector(phy_body_linear_velocity(world, pod), vec(1 - PHY_PI, 0, 0), 0.05f);
}

static void a_body_attached_to_another_is_drawn_with_it(void) {
    phy_world *world = make_weightless_world();
    const phy_body_type type = CHOOSE("dynamic carrier", "kinematic carrier") ? PHY_KINEMATIC : PHY_DYNAMIC;
    const phy_body carrier = ADD(world, .type = type, .velocity = {6, 0, 0});
    const phy_body attached = ADD(world, .type = CHOOSE("static", "kinematic") ? PHY_KINEMATIC : PHY_STATIC,
                                  .parent = phy_body_node(world, carrier), .at = {0, 3, 0});
    for (int frame = 1; frame <= 3; frame++) { /* what is drawn is one step behind the clock */
        expect_ok(phy_world_update(world, 1.25 / 60));
        expect_vector(position_of(world, attached), vec(0.1f * (float)frame, 3, 0), 1e-5f);
        expect_vector(phy_body_interpolated_pose(world, attached).position, vec(0.125f * (float)frame - 0.1f, 3, 0),
                      1e-5f);
    }
}

static void a_kinematic_tray_under_a_dynamic_body_carries_its_load(void) {
    phy_world *world = make_world();
    const phy_body drone = ADD(world, .at = {0, 5, 0}, .velocity = {0.5f, 0.2f, 0});
    expect_ok(phy_body_set_gravity_scale(world, drone, 0));
    ADD(world, .type = PHY_KINEMATIC, .parent = phy_body_node(world, drone), .shape = box(2, 0.25f, 2),
        .at = {0, -5.25f, 0});
    const phy_body load = ADD(world, .shape = cube(0.25f), .at = {0, 0.25f, 0}, .velocity = {0.5f, 0.2f, 0});
    run(world, 2);
    expect_vector(position_of(world, load), vec(1, 0.65f, 0), 0.02f);
}

/* A backend that was told of its motion would take it for one of its own bodies, and then not fit a saved scene. */
static void a_disabled_attached_body_goes_with_its_parent_and_stays_out_of_the_backend(void) {
    phy_world *world = make_weightless_world();
    const phy_body carrier = ADD(world, .type = PHY_KINEMATIC, .velocity = {1, 0, 0});
    const phy_body attached = ADD(world, .type = PHY_KINEMATIC, .parent = phy_body_node(world, carrier),
                                  .at = {0, 3, 0}, .velocity = {0, 0, 1});
    expect_ok(phy_body_set_enabled(world, attached, false));
    run(world, 1);
    expect_vector(position_of(world, attached), vec(1, 3, 0), 1e-4f);
    expect_ok(phy_body_set_type(world, attached, PHY_DYNAMIC));
    step(world, 1);
    phy_buffer *snapshot = make_buffer();
    expect_ok(phy_world_save(world, snapshot));
    expect_ok(phy_world_restore(make_world(), snapshot->data, snapshot->size));
}

static void a_collider_captures_the_scale_that_it_was_made_under(void) {
    phy_world *world = make_world();
    add_ground(world);
    const phy_node parent = add_scaled_node(world, vec(3, 3, 3));
    const phy_body ball = ADD(world, .parent = parent, .at = {0, 1, 0}, .offset = {0.1f, 0, 0});
    const phy_collider collider = collider_of(world, ball);
    expect_ok(phy_node_set_scale(world, parent, vec(1, 1, 1)));
    expect_near(phy_collider_definition(world, collider).shape.radius, 1.5, 1e-6);
    expect_near(phy_collider_definition(world, collider).pose.position.x, 0.3, 1e-6);
    run(world, 1.5f);
    expect_near(height_of(world, ball), 1.5, 0.01);
    expect_ok(phy_collider_set_shape(world, collider, phy_shape_sphere(0.25f)));
    expect_near(phy_collider_definition(world, collider).shape.radius, 0.75, 1e-6);
}

static void a_box_or_hull_takes_an_uneven_scale(void) {
    phy_world *world = make_world();
    add_ground(world);
    const phy_shape shape = CHOOSE("box", "hull") ? prism_hull(0.5f, 0.5f, 4) : cube(0.5f);
    const phy_node parent = add_scaled_node(world, vec(4, 0.5f, 2));
    const phy_body body = ADD(world, .parent = parent, .shape = shape, .at = {0, 1, 0});
    expect_vector(phy_body_bounds(world, body).upper, vec(2, 0.75f, 1), 1e-4f);
    run(world, 1.5f);
    expect_near(height_of(world, body), 0.25, 0.01);
}

static void a_joint_captures_the_scale_in_its_anchors(void) {
    phy_world *world = make_world();
    const phy_body bob = ADD(world, .parent = add_scaled_node(world, vec(2, 2, 2)), .at = {0, -1, 0});
    phy_joint_def def = phy_joint_def_default(PHY_SPHERICAL);
    def.body_b = bob;
    def.frame_b.position = Y_AXIS;
    if (CHOOSE("a frame in the body's units", "a world anchor")) {
        def = phy_joint_def_spherical(world, NO_BODY, bob, ORIGIN, X_AXIS);
    }
    expect_vector(phy_joint_definition(world, add_joint(world, def)).frame_b.position, vec(0, 2, 0), 1e-5f);
    run(world, 0.5f);
    expect_near(height_of(world, bob), -2, 0.01);
}

static void a_scale_must_be_positive(void) {
    phy_world *world = make_world();
    const phy_node node = add_scaled_node(world, vec(2, 1, 1));
    expect_status(phy_node_set_scale(world, node, vec(-1, 1, 1)), PHY_ERROR_INVALID);
    expect_status(phy_node_set_scale(world, node, vec(1, 0, 1)), PHY_ERROR_INVALID);
    expect_vector(phy_node_scale(world, node), vec(2, 1, 1), 0);
}

static void a_scale_that_would_shear_a_shape_or_make_a_round_one_uneven_is_refused(void) {
    phy_world *world = make_world();
    const unsigned fault = CHOOSE("a turned body", "a turned collider", "a sphere");
    phy_body_def body = phy_body_def_default(PHY_STATIC);
    phy_collider_def collider = phy_collider_def_default(fault == 2 ? phy_shape_sphere(1) : cube(1));
    require_shape(collider.shape.type);
    body.parent = add_scaled_node(world, vec(2, 1, 1));
    body.pose.rotation = yaw(fault == 0 ? 0.5f : 0);
    collider.pose.rotation = yaw(fault == 1 ? 0.5f : 0);
    expect_failure(phy_collider_create(world, add_body(world, &body), &collider).id == 0, PHY_ERROR_INVALID);
    expect_message("scale");
}

static void a_hierarchy_10000_deep_works(void) {
    phy_world *world = make_weightless_world();
    const phy_body carrier = ADD(world, .velocity = {0, 6, 0});
    phy_node leaf = phy_body_node(world, carrier);
    for (int depth = 0; depth < 10000; depth++) {
        leaf = add_node(world, leaf, phy_pose_at(0.125f, 0, 0));
    }
    expect_ok(phy_node_set_name(world, leaf, "leaf"));
    step(world, 1);
    expect_vector(phy_node_world_pose(world, phy_node_find(world, NO_NODE, "leaf")).position, vec(1250, 0.1f, 0),
                  0.01f);
    expect_ok(phy_body_destroy(world, carrier));
    expect_equal(phy_world_stats(world).nodes, 0);
}

TOPIC(nodes, CASE(a_world_pose_composes_the_parents_pose_and_scale),
      CASE(a_new_parent_keeps_the_world_pose_or_the_local_one), CASE(a_node_cannot_go_beneath_itself),
      CASE(children_come_in_the_order_that_they_were_added), CASE(names_are_copied_and_found_depth_first),
      CASE(a_name_past_the_limit_is_refused), CASE(a_node_keeps_user_data_and_an_attachment),
      CASE(destroying_a_node_takes_everything_beneath_it),
      CASE(a_dynamic_body_writes_its_node_and_does_not_follow_its_parent),
      CASE(a_kinematic_body_follows_its_node_with_the_velocity_implied),
      CASE(a_static_body_is_teleported_with_its_node), CASE(what_is_attached_to_a_moving_body_moves_with_it),
      CASE(a_body_attached_to_another_is_drawn_with_it), CASE(a_kinematic_tray_under_a_dynamic_body_carries_its_load),
      CASE(a_disabled_attached_body_goes_with_its_parent_and_stays_out_of_the_backend),
      CASE(a_collider_captures_the_scale_that_it_was_made_under), CASE(a_box_or_hull_takes_an_uneven_scale),
      CASE(a_joint_captures_the_scale_in_its_anchors), CASE(a_scale_must_be_positive),
      CASE(a_scale_that_would_shear_a_shape_or_make_a_round_one_uneven_is_refused), CASE(a_hierarchy_10000_deep_works));
