#include "bullet_oracle.h"

#include <btBulletCollisionCommon.h>

#include <memory>
#include <vector>

namespace {

btVector3 to_bullet(phy_vec3 v) {
    return {v.x, v.y, v.z};
}

phy_vec3 from_bullet(const btVector3 &v) {
    return {v.x(), v.y(), v.z()};
}

struct Object {
    phy_collider collider;
    btTriangleMesh triangles;
    std::unique_ptr<btCollisionShape> shape;
    btCollisionObject object;
};

std::unique_ptr<btCollisionShape> make_mesh(const phy_mesh *mesh, btTriangleMesh &triangles) {
    const phy_mesh_def def = phy_mesh_definition(mesh);
    if (def.type == PHY_MESH_HULL) {
        return std::make_unique<btConvexHullShape>(&def.vertices->x, static_cast<int>(def.vertex_count),
                                                   static_cast<int>(sizeof(phy_vec3)));
    }
    for (size_t i = 0; i < def.triangle_count; i++) {
        phy_vec3 corners[3];
        phy_mesh_triangle(mesh, i, corners);
        triangles.addTriangle(to_bullet(corners[0]), to_bullet(corners[1]), to_bullet(corners[2]));
    }
    return std::make_unique<btBvhTriangleMeshShape>(&triangles, true);
}

std::unique_ptr<btCollisionShape> make_shape(const phy_shape &shape, btTriangleMesh &triangles) {
    switch (shape.type) {
    case PHY_SPHERE:
        return std::make_unique<btSphereShape>(shape.radius);
    case PHY_CAPSULE:
        return std::make_unique<btCapsuleShape>(shape.radius, 2 * shape.half_height);
    case PHY_BOX:
        return std::make_unique<btBoxShape>(to_bullet(shape.half_extents));
    case PHY_CYLINDER:
        return std::make_unique<btCylinderShape>(btVector3(shape.radius, shape.half_height, shape.radius));
    default:
        return make_mesh(shape.mesh, triangles);
    }
}

} // namespace

struct bullet_oracle {
    std::vector<std::unique_ptr<Object>> objects; // first, so that they outlast the world
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher{&configuration};
    btDbvtBroadphase broad_phase;
    btCollisionWorld world{&dispatcher, &broad_phase, &configuration};
};

bullet_oracle *bullet_oracle_create(const phy_world *world) {
    auto oracle = std::make_unique<bullet_oracle>();
    std::vector<phy_collider> colliders(phy_world_colliders(world, nullptr, 0));
    phy_world_colliders(world, colliders.data(), colliders.size());
    for (const phy_collider collider : colliders) {
        Object &copy = *oracle->objects.emplace_back(std::make_unique<Object>());
        const phy_shape shape = phy_collider_definition(world, collider).shape;
        const phy_pose pose = phy_collider_world_pose(world, collider);
        copy.collider = collider;
        copy.shape = make_shape(shape, copy.triangles);
        if (shape.type != PHY_SPHERE && shape.type != PHY_CAPSULE) { // whose margin is their radius
            copy.shape->setMargin(0);
        }
        copy.object.setCollisionShape(copy.shape.get());
        copy.object.setWorldTransform(btTransform({pose.rotation.x, pose.rotation.y, pose.rotation.z, pose.rotation.w},
                                                  to_bullet(pose.position)));
        copy.object.setUserPointer(&copy);
        oracle->world.addCollisionObject(&copy.object);
    }
    return oracle.release();
}

void bullet_oracle_destroy(bullet_oracle *oracle) {
    delete oracle;
}

bool bullet_oracle_ray(const bullet_oracle *oracle, phy_vec3 from, phy_vec3 to, phy_hit *hit) {
    btCollisionWorld::ClosestRayResultCallback result(to_bullet(from), to_bullet(to));
    oracle->world.rayTest(to_bullet(from), to_bullet(to), result);
    if (result.hasHit()) {
        hit->collider = static_cast<const Object *>(result.m_collisionObject->getUserPointer())->collider;
        hit->point = from_bullet(result.m_hitPointWorld);
        hit->normal = from_bullet(result.m_hitNormalWorld);
        hit->distance = result.m_closestHitFraction * phy_vec3_distance(from, to);
    }
    return result.hasHit();
}
