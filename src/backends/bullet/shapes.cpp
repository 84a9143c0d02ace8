#include "shapes.hpp"
#include "vectors.hpp"

#include <btBulletCollisionCommon.h>

namespace phy_bullet {
namespace {

// A margin rounds a box's or a cylinder's edges and swells a hull, so they get none.
Owned<btCollisionShape> without_margin(Owned<btCollisionShape> shape) {
    shape->setMargin(0);
    return shape;
}

Owned<btCollisionShape> make_hull(const phy_allocator &allocator, const phy_hull &hull) {
    Owned<btConvexHullShape> shape = make<btConvexHullShape>(
        allocator, &hull.vertices->x, static_cast<int>(hull.vertex_count), static_cast<int>(sizeof(phy_vec3)));
    shape->setMargin(0);
    shape->recalcLocalAabb();
    return shape;
}

class HullSet final : public btCompoundShape {
public:
    HullSet(const phy_allocator &allocator, const phy_hull *hulls, uint32_t count) : hulls_(allocator) {
        for (uint32_t i = 0; i < count; i++) {
            hulls_.push_back(make_hull(allocator, hulls[i]));
            addChildShape(btTransform::getIdentity(), hulls_.back().get());
        }
    }

private:
    Array<Owned<btCollisionShape>> hulls_;
};

// A base, so that the triangles are there before the shape that is built on them.
struct Triangles {
    Triangles(const phy_geometry_services &geometry, const phy_shape &shape) {
        const auto add = [](const phy_triangle *triangle, void *context) {
            const phy_vec3 *corners = triangle->corners;
            static_cast<btTriangleMesh *>(context)->addTriangle(to_bullet(corners[0]), to_bullet(corners[1]),
                                                                to_bullet(corners[2]));
            return true;
        };
        geometry.mesh_triangles(shape.mesh, geometry.bounds(&shape, phy_pose_identity()), add, &triangles);
    }

    btTriangleMesh triangles;
};

// Its tree is not quantised, since that kind holds only two million triangles.
class Surface final : private Triangles, public btBvhTriangleMeshShape {
public:
    Surface(const phy_geometry_services &geometry, const phy_shape &shape)
        : Triangles(geometry, shape), btBvhTriangleMeshShape(&triangles, false, triangles.getNumTriangles() > 0) {}

    bool is_empty() const {
        return triangles.getNumTriangles() == 0;
    }
};

Owned<btCollisionShape> make_mesh(const phy_backend_host &host, const phy_shape &shape) {
    uint32_t count = 0;
    const phy_hull *hulls = host.geometry->mesh_hulls(shape.mesh, &count);
    if (count == 1) {
        return make_hull(host.allocator, *hulls);
    }
    if (count == 0) {
        Owned<Surface> surface = make<Surface>(host.allocator, *host.geometry, shape);
        if (!surface->is_empty()) {
            return surface;
        }
    }
    return make<HullSet>(host.allocator, host.allocator, hulls, count);
}

} // namespace

Owned<btCollisionShape> make_shape(const phy_backend_host &host, const phy_shape &shape) {
    const phy_allocator &allocator = host.allocator;
    switch (shape.type) {
    case PHY_SPHERE:
        return make<btSphereShape>(allocator, shape.radius);
    case PHY_BOX:
        return without_margin(make<btBoxShape>(allocator, to_bullet(shape.half_extents)));
    case PHY_CAPSULE:
        return make<btCapsuleShape>(allocator, shape.radius, 2 * shape.half_height);
    case PHY_CYLINDER:
        return without_margin(
            make<btCylinderShape>(allocator, btVector3(shape.radius, shape.half_height, shape.radius)));
    case PHY_PLANE:
        return make<btStaticPlaneShape>(allocator, btVector3(0, 1, 0), btScalar{0});
    case PHY_MESH:
        break;
    }
    return make_mesh(host, shape);
}

} // namespace phy_bullet
