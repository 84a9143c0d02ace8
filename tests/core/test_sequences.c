/* Rules of the core where two of its features meet. */
#include "cases.h"
#include "scene.h"

static phy_body add_child(phy_world *world, phy_node parent, phy_body_type type, float x) {
    return ADD(world, .type = type, .parent = parent, .at = {x, 0, 0});
}

static void save_after_step(phy_world *world, double dt, void *image) {
    (void)dt;
    expect_ok(phy_world_save(world, image));
}

static void a_save_in_after_step_holds_neither_the_spent_force_nor_the_spent_time(void) {
    phy_world *world = make_weightless_world();
    const phy_body ball = ADD(world, .mass = 1);
    phy_buffer *image = make_buffer();
    expect_ok(phy_world_update(world, 0.01));
    expect_ok(phy_world_set_callbacks(world, NULL, save_after_step, image));
    expect_ok(phy_body_apply_force(world, ball, vec(60, 0, 0)));
    expect_ok(phy_world_update(world, 0.01));
    expect_ok(phy_world_set_callbacks(world, NULL, NULL, NULL));
    expect_ok(phy_world_restore(world, image->data, image->size));
    expect_ok(phy_world_update(world, 0.01));
    expect_equal(phy_world_step_count(world), 1); /* 0.03 s holds one step */
    step(world, 1);
    expect_near(speed_of(world, ball), 60 * STEP, 1e-4);
}

static void a_body_that_was_born_asleep_falls_when_its_support_goes(void) {
    phy_world *world = make_world();
    const phy_body floor = ADD(world, .type = PHY_STATIC, .shape = box(5, 0.5f, 5), .at = {0, -0.5f, 0});
    const phy_body crate = ADD(world, .shape = cube(0.5f), .at = {0, 0.5f, 0});
    expect_ok(phy_body_sleep(world, crate));
    step(world, 5);
    const unsigned way = CHOOSE("destroyed", "teleported", "filtered");
    expect_ok(way == 0   ? phy_body_destroy(world, floor)
              : way == 1 ? phy_body_teleport(world, floor, phy_pose_at(50, 0, 0))
                         : phy_collider_set_filter(world, collider_of(world, floor), (phy_filter){1, 0}));
    step(world, 30);
    expect_near(speed_of(world, crate), GRAVITY * 30 * STEP, 0.02);
}

static void a_kinematic_body_keeps_its_spin_while_its_parent_carries_it(void) {
    phy_world *world = make_world();
    const phy_body platform = ADD(world, .type = PHY_KINEMATIC, .velocity = {1, 0, 0});
    const phy_body fan = add_child(world, phy_body_node(world, platform), PHY_KINEMATIC, 2);
    expect_ok(phy_body_set_angular_velocity(world, fan, vec(0, 3, 0)));
    step(world, 30);
    expect_pose(phy_body_pose(world, fan), phy_pose_make(vec(2.5f, 0, 0), yaw(1.5f)), 1e-4f);
    expect_vector(phy_body_linear_velocity(world, fan), X_AXIS, 1e-3f);
    expect_ok(phy_body_set_linear_velocity(world, platform, ORIGIN));
    step(world, 1);
    expect_vector(phy_body_linear_velocity(world, fan), ORIGIN, 1e-3f);
    expect_vector(phy_body_angular_velocity(world, fan), vec(0, 3, 0), 1e-3f);
}

static void a_velocity_does_not_drop_a_target_that_came_from_the_parent(void) {
    phy_world *world = make_world();
    const phy_body parent = ADD(world, .type = PHY_KINEMATIC);
    const phy_body child = add_child(world, phy_body_node(world, parent), PHY_KINEMATIC, 2);
    expect_ok(phy_body_move_to(world, parent, phy_pose_at(1, 0, 0)));
    expect_ok(phy_body_set_linear_velocity(world, child, ORIGIN));
    step(world, 1);
    expect_vector(position_of(world, child), vec(3, 0, 0), 1e-6f);
}

static void a_teleport_takes_the_kinematic_bodies_beneath_along_at_once(void) {
    phy_world *world = make_world();
    const phy_body parent = ADD(world, .type = PHY_KINEMATIC);
    const phy_body child = add_child(world, phy_body_node(world, parent), PHY_KINEMATIC, 2);
    step(world, 1);
    expect_ok(phy_body_teleport(world, parent, phy_pose_at(100, 0, 0)));
    expect_ok(phy_world_update(world, 1.5 / 60));
    expect_vector(phy_body_interpolated_pose(world, child).position, vec(102, 0, 0), 0);
    expect_near(speed_of(world, child), 0, 0);
}

static void a_hierarchy_that_was_placed_before_its_first_step_survives_a_reset(void) {
    phy_world *world = make_world();
    const phy_node root = add_node(world, NO_NODE, phy_pose_identity());
    const phy_body door = add_child(world, root, PHY_KINEMATIC, 1);
    const phy_body handle = add_child(world, phy_body_node(world, door), PHY_STATIC, 2);
    expect_ok(phy_node_set_local_pose(world, root, phy_pose_at(100, 0, 0)));
    step(world, 1);
    const uint64_t first_run = phy_world_checksum(world);
    expect_ok(phy_world_reset(world));
    step(world, 1);
    expect_vector(position_of(world, door), vec(101, 0, 0), 0);
    expect_vector(position_of(world, handle), vec(103, 0, 0), 0);
    expect_equal(phy_world_checksum(world), first_run);
}

static void a_node_with_a_new_parent_is_reset_to_where_it_first_was(void) {
    phy_world *world = make_world();
    const phy_node node = add_node(world, NO_NODE, phy_pose_at(1, 2, 3));
    const phy_body carrier = ADD(world, .at = {5, 0, 0}, .turn = yaw(1));
    const phy_node parent = add_node(world, phy_body_node(world, carrier), phy_pose_make(Z_AXIS, yaw(0.5f)));
    step(world, 20);
    expect_ok(phy_node_set_local_pose(world, node, phy_pose_at(7, 0, 0)));
    expect_ok(phy_node_set_parent(world, node, parent, PHY_KEEP_WORLD));
    expect_ok(phy_world_reset(world));
    expect_pose(phy_node_world_pose(world, node), phy_pose_at(1, 2, 3), 1e-5f);
}

static void a_body_that_is_parked_asleep_elsewhere_ends_its_contacts(void) {
    phy_world *world = make_world();
    add_ground(world);
    const phy_body ball = ADD(world, .at = {0, 0.5f, 0});
    step(world, 5);
    const bool moved = CHOOSE("in place", "elsewhere");
    expect_ok(phy_body_teleport(world, ball, phy_pose_at(0, moved ? 50 : 0.5f, 0)));
    expect_ok(phy_body_sleep(world, ball));
    step(world, 1);
    expect_equal(count_events(world, PHY_CONTACT_END), moved);
    expect_equal(phy_body_contacts(world, ball, NULL, 0), !moved);
}

static void a_static_body_has_the_mass_of_its_colliders_and_keeps_it_when_it_turns_dynamic(void) {
    phy_world *world = make_world();
    const phy_body wall = add_bare_body(world, PHY_STATIC, ORIGIN);
    const phy_collider first = add_shape(world, wall, cube(0.5f), ORIGIN);
    add_shape(world, wall, cube(0.5f), X_AXIS);
    add_shape(world, wall, cube(0.5f), vec(2, 0, 0));
    expect_ok(phy_collider_destroy(world, first));
    expect_ok(phy_body_set_type(world, wall, CHOOSE("static", "dynamic") ? PHY_DYNAMIC : PHY_STATIC));
    expect_near(phy_body_mass(world, wall), 2000, 0.01);
    expect_vector(phy_body_center_of_mass(world, wall), vec(1.5f, 0, 0), 1e-6f);
}

static void the_impulses_on_a_light_foot_add_up_to_the_momentum_of_its_heavy_load(void) {
    phy_world *world = make_world();
    add_ground(world);
    const float mass = vary("load", 300, 50, 1000), speed = 2;
    const phy_body foot = ADD(world, .shape = cube(0.5f), .at = {0, 0.6f, 0}, .velocity = {0, -speed, 0}, .mass = 1);
    const phy_body load = ADD(world, .at = {0, 2, 0}, .velocity = {0, -speed, 0}, .mass = mass);
    add_joint(world, joint_between(world, PHY_FIXED, foot, load));
    float impulse = 0;
    for (int i = 0; i < 12; i++) {
        step(world, 1);
        phy_contact contact = {0};
        phy_body_contacts(world, foot, &contact, 1);
        impulse += contact.impulse;
    }
    const float gained = momentum_of(world, foot).y + momentum_of(world, load).y + (mass + 1) * speed;
    expect_near(impulse / (gained + (mass + 1) * GRAVITY * 12 * STEP), 1, 0.01); /* J = dp + m g t */
}

MAIN(CASE(the_impulses_on_a_light_foot_add_up_to_the_momentum_of_its_heavy_load),
     CASE(a_save_in_after_step_holds_neither_the_spent_force_nor_the_spent_time),
     CASE(a_body_that_was_born_asleep_falls_when_its_support_goes),
     CASE(a_kinematic_body_keeps_its_spin_while_its_parent_carries_it),
     CASE(a_velocity_does_not_drop_a_target_that_came_from_the_parent),
     CASE(a_teleport_takes_the_kinematic_bodies_beneath_along_at_once),
     CASE(a_hierarchy_that_was_placed_before_its_first_step_survives_a_reset),
     CASE(a_node_with_a_new_parent_is_reset_to_where_it_first_was),
     CASE(a_body_that_is_parked_asleep_elsewhere_ends_its_contacts),
     CASE(a_static_body_has_the_mass_of_its_colliders_and_keeps_it_when_it_turns_dynamic))
