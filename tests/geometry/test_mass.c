/* Mass properties, against textbook formulas and against a sum over a grid of points. */
#include "samples.h"

static const double PI = 3.14159265358979323846;

static void check_same_mass(const phyi_mass *actual, const phyi_mass *expected, double share) {
    const double scale = expected->inertia[0][0] + expected->inertia[1][1];
    assert_near(actual->mass, expected->mass, share * expected->mass);
    for (int i = 0; i < 3; i++) {
        assert_near(actual->center[i], expected->center[i], share);
        for (int k = 0; k < 3; k++) {
            assert_near(actual->inertia[i][k], expected->inertia[i][k], share * scale);
        }
    }
}

static void a_ball_and_a_box_have_their_textbook_inertia(void **state) {
    (void)state;
    const phy_shape ball = phy_shape_sphere(2);
    const phy_shape box = phy_shape_box((phy_vec3){0.5F, 1, 1.5F});
    phyi_mass mass = phyi_shape_mass(&ball, phy_pose_identity(), 10);
    assert_near(mass.mass, 10 * 4 * PI * 8 / 3, 1e-9);
    assert_near(mass.inertia[2][2], 0.4 * mass.mass * 4, 1e-9);
    mass = phyi_shape_mass(&box, phy_pose_identity(), 10);
    assert_near(mass.mass, 60, 1e-9);
    assert_near(mass.inertia[0][0], 60.0 * (4 + 9) / 12, 1e-9);
}

static void every_shape_weighs_as_the_grid_of_points_that_it_contains(void **state) {
    (void)state;
    sample_seed(1);
    const int across = 60;
    const float step = 2.6F / (float)across;
    for (int kind = 0; kind < CONVEX_KINDS; kind++) {
        const phy_shape shape = sample_convex(kind, 0.85F);
        const phy_pose pose = {{0.02F, 0.01F, 0}, phy_quat_from_axis_angle(sample_direction(), 1)};
        phyi_mass sum = {0};
        for (int i = 0; i < across * across * across; i++) {
            const int cell[3] = {i % across, i / across % across, i / across / across};
            const phy_vec3 point = {(float)cell[0] * step - 1.3F, (float)cell[1] * step - 1.3F,
                                    (float)cell[2] * step - 1.3F};
            if (phyi_shape_contains(&shape, pose, point)) {
                phyi_mass_add(&sum, &(phyi_mass){.mass = step * step * step, .center = {point.x, point.y, point.z}});
            }
        }
        const phyi_mass mass = phyi_shape_mass(&shape, pose, 1);
        check_same_mass(&mass, &sum, 0.02);
        phy_mesh_release(shape.mesh);
    }
}

static void two_hulls_weigh_as_the_box_that_they_make(void **state) {
    (void)state;
    phy_vec3 points[16];
    box_corners((phy_vec3){2, 1, 0}, (phy_vec3){1, 0.5F, 2}, points);
    box_corners((phy_vec3){5, 1, 0}, (phy_vec3){2, 0.5F, 2}, points + 8);
    const phy_shape halves = phy_shape_mesh(phy_mesh_create_hull_set(points, (const uint32_t[]){8, 8}, 2));
    const phy_shape whole = phy_shape_box((phy_vec3){3, 0.5F, 2});
    const phy_pose pose = {{1, 2, 3}, phy_quat_from_axis_angle((phy_vec3){0.6F, 0.8F, 0}, 1)};
    const phyi_mass actual = phyi_shape_mass(&halves, pose, 700);
    const phyi_mass expected = phyi_shape_mass(&whole, phy_pose_multiply(pose, phy_pose_at(4, 1, 0)), 700);
    check_same_mass(&actual, &expected, 2e-6);
    phy_mesh_release(halves.mesh);
}

static void principal_axes_rebuild_the_tensor(void **state) {
    (void)state;
    sample_seed(2);
    for (int i = 0; i < 300; i++) {
        const phy_shape shape = sample_convex(i % CONVEX_KINDS, i % 5 ? 1 : 0.01F);
        const phyi_mass mass = phyi_shape_mass(&shape, (phy_pose){{0, 0, 0}, sample_rotation()}, 1000);
        phy_vec3 moments;
        phy_quat rotation;
        phyi_mass_principal_axes(&mass, &moments, &rotation);
        const phy_vec3 spin = sample_direction();
        const phy_vec3 momentum =
            phy_quat_rotate(rotation, phy_vec3_multiply(moments, phy_quat_unrotate(rotation, spin)));
        const float parts[3] = {momentum.x, momentum.y, momentum.z};
        for (int k = 0; k < 3; k++) {
            assert_near(parts[k],
                        mass.inertia[k][0] * spin.x + mass.inertia[k][1] * spin.y + mass.inertia[k][2] * spin.z,
                        1e-6 * (moments.x + moments.y + moments.z));
        }
        phy_mesh_release(shape.mesh);
    }
    phy_vec3 moments;
    phy_quat rotation;
    phyi_mass_principal_axes(&(phyi_mass){.inertia = {{3, 0, 0}, {0, 1, 0}, {0, 0, 2}}}, &moments, &rotation);
    assert_true(rotation.w == 1 && moments.x == 3 && moments.y == 1 && moments.z == 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ball_and_a_box_have_their_textbook_inertia),
        cmocka_unit_test(every_shape_weighs_as_the_grid_of_points_that_it_contains),
        cmocka_unit_test(two_hulls_weigh_as_the_box_that_they_make),
        cmocka_unit_test(principal_axes_rebuild_the_tensor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
