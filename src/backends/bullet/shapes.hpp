// A collider's shape as Bullet's.
#pragma once

#include "backends/bullet/vectors.hpp"

#include <physics/backend.h>

#include <btBulletCollisionCommon.h>

#include <memory>
#include <unordered_map>
#include <vector>

namespace phy_bullet {

// A child of a body's compound: a primitive, one hull, or a whole plane, triangle mesh or heightfield.
struct Part {
    btCollisionShape *shape = nullptr;
    btTransform pose = btTransform::getIdentity();
    const phy_hull *hull = nullptr;
    const phy_mesh_def *mesh = nullptr; // of a triangle mesh or heightfield
    uint32_t collider = 0;
    btVector3 center = zero(); // in the shape's frame
    // Of balls about the centre that fit inside it and around it. Both are infinite for a concave shape.
    float inner_radius = INFINITY, outer_radius = INFINITY;

    // The library's number for a triangle that Bullet visits.
    uint32_t triangle(int part_id, int index) const;
};

struct Shape {
    phy_mesh_def mesh{};
    btTriangleIndexVertexArray triangles; // refers to the mesh's own arrays
    std::vector<std::unique_ptr<btConvexHullShape>> hulls;
    std::unique_ptr<btCollisionShape> whole;
    std::vector<Part> parts; // in the collider's frame
};

// Makes shapes. The colliders that have one mesh share its shape, which must not outlast this object.
class ShapeFactory {
public:
    // Without `margins`, edges are sharp and hulls have their stated size.
    ShapeFactory(const phy_geometry_services &geometry, bool margins) : geometry_(geometry), margins_(margins) {}

    std::shared_ptr<Shape> make(const phy_shape &shape);

private:
    void build_primitive(const phy_shape &shape, Shape &made) const;
    void build_hulls(const phy_shape &shape, Shape &made) const;

    const phy_geometry_services &geometry_;
    bool margins_;
    std::unordered_map<const phy_mesh *, std::weak_ptr<Shape>> shared_;
};

} // namespace phy_bullet
