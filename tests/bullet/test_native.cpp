#include <btBulletDynamicsCommon.h>

#include "worlds.h"

namespace {

// How far a ray goes down from a point before Bullet's own ray test hits something, or 100.
float drop_distance(phy_world *world, btVector3 from) {
    const btVector3 to = from - btVector3(0, 100, 0);
    btCollisionWorld::ClosestRayResultCallback result(from, to);
    phy_bullet_world(world)->rayTest(from, to, result);
    return 100 * result.m_closestHitFraction;
}

void a_rigid_body_has_the_mass_and_the_motion_of_its_body(void ** /*state*/) {
    phy_world *world = make_world(nullptr);
    const phy_body_def def = phy_body_def_default(PHY_DYNAMIC);
    phy_collider_def collider = phy_collider_def_default(box(0.5f, 0.5f, 0.5f));
    collider.pose.position.x = 2;
    const phy_body body = add_body(world, &def, &collider);
    step(world, 60);

    const btRigidBody *native = phy_bullet_body(world, body);
    assert_near(native->getMass(), 1000, 0.01f);
    assert_near(native->getLocalInertia().x(), 1000.0f / 6, 0.01f);
    assert_near(native->getLinearVelocity().y(), -GRAVITY, 1e-3f);
    assert_near(native->getCenterOfMassPosition().x(), 2, 1e-5f);
    assert_near(native->getCenterOfMassPosition().y(), position_of(world, body).y, 1e-5f);
    assert_int_equal(static_cast<uint32_t>(native->getUserIndex2()), static_cast<uint32_t>(body.id));
    assert_int_equal(static_cast<uint32_t>(native->getUserIndex3()), body.id >> 32);
    phy_world_destroy(world);
}

void bullets_ray_test_sees_every_shape_at_its_stated_size(void ** /*state*/) {
    const phy_vec3 corners[] = {{-1, 1, -1}, {1, 1, -1}, {0, 1, 1},  {0, -1, 0},
                                {4, 0, 0},   {5, 0, 0},  {4, -1, 0}, {4, 0, 1}};
    const uint32_t indices[] = {0, 1, 2}, sizes[] = {4, 4};
    const float heights[] = {1, 1, 1, 1};
    phy_mesh *meshes[] = {phy_mesh_create_hull(corners, 4), phy_mesh_create_hull_set(corners, sizes, 2),
                          phy_mesh_create_triangles(corners, 3, indices, 1),
                          phy_mesh_create_heightfield(heights, 2, 2, 1)};
    const phy_shape with_top_at_one[] = {phy_shape_sphere(1),
                                         box(2, 1, 3),
                                         phy_shape_capsule(0.75f, 0.25f),
                                         phy_shape_cylinder(2, 1),
                                         phy_shape_mesh(meshes[0]),
                                         phy_shape_mesh(meshes[1]),
                                         phy_shape_mesh(meshes[2]),
                                         phy_shape_mesh(meshes[3])};
    for (const phy_shape &shape : with_top_at_one) {
        phy_world *world = make_world(nullptr);
        add_ground(world);
        add_shape(world, PHY_STATIC, shape, {0, 2, 0});
        assert_near(drop_distance(world, {0.01f, 10, 0.01f}), 7, 0.01f);
        assert_near(drop_distance(world, {20, 10, 0}), 10, 0.01f);
        phy_world_destroy(world);
    }
    for (phy_mesh *mesh : meshes) {
        phy_mesh_release(mesh);
    }
}

void native_objects_follow_edits(void ** /*state*/) {
    phy_world *world = make_world(nullptr);
    const phy_body body = add_shape(world, PHY_STATIC, box(1, 1, 1), {0, 0, 0});
    assert_near(drop_distance(world, {0, 10, 0}), 9, 0.01f);

    const phy_collider_def taller = phy_collider_def_default(box(1, 2, 1));
    const phy_collider collider = phy_collider_create(world, body, &taller);
    assert_near(drop_distance(world, {0, 10, 0}), 8, 0.01f);
    phy_collider_set_shape(world, collider, phy_shape_sphere(3));
    assert_int_equal(phy_bullet_shape(world, collider)->getShapeType(), SPHERE_SHAPE_PROXYTYPE);
    phy_body_teleport(world, body, phy_pose_at(0, 1, 0));
    assert_near(drop_distance(world, {0, 10, 0}), 6, 0.01f);

    phy_body_destroy(world, body);
    assert_int_equal(phy_bullet_world(world)->getNumCollisionObjects(), 0);
    assert_null(phy_bullet_body(world, body));
    assert_int_equal(phy_last_error().status, PHY_ERROR_STALE_HANDLE);
    phy_world_destroy(world);
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(a_rigid_body_has_the_mass_and_the_motion_of_its_body),
        cmocka_unit_test(bullets_ray_test_sees_every_shape_at_its_stated_size),
        cmocka_unit_test(native_objects_follow_edits),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
