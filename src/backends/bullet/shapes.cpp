#include "backends/bullet/shapes.hpp"

#include <BulletCollision/CollisionShapes/btHeightfieldTerrainShape.h>

namespace phy_bullet {
namespace {

// A quantised tree has 21 bits for a triangle's index.
constexpr size_t most_quantised_triangles = size_t{1} << 21;

// A heightfield is solid below, so its bounds reach down by its width.
class Heightfield final : public btHeightfieldTerrainShape {
public:
    using btHeightfieldTerrainShape::btHeightfieldTerrainShape;

    void getAabb(const btTransform &transform, btVector3 &lower, btVector3 &upper) const override {
        btHeightfieldTerrainShape::getAabb(transform, lower, upper);
        const btVector3 down = transform.getBasis().getColumn(1) * -(m_width * m_localScaling.x());
        lower.setMin(lower + down);
        upper.setMax(upper + down);
    }
};

// Bullet centres a heightfield on its origin.
void build_heightfield(Shape &made) {
    const phy_mesh_def &mesh = made.mesh;
    const auto [lowest, highest] = std::minmax_element(mesh.heights, mesh.heights + mesh.columns * mesh.rows);
    made.whole = std::make_unique<Heightfield>(static_cast<int>(mesh.columns), static_cast<int>(mesh.rows),
                                               mesh.heights, *lowest, *highest, 1, false);
    made.whole->setLocalScaling({mesh.column_spacing, 1, mesh.row_spacing});
    Part part{made.whole.get()};
    part.mesh = &mesh;
    part.pose.setOrigin(0.5f * btVector3(static_cast<float>(mesh.columns - 1) * mesh.column_spacing, *lowest + *highest,
                                         static_cast<float>(mesh.rows - 1) * mesh.row_spacing));
    made.parts = {part};
}

void build_triangles(Shape &made) {
    const phy_mesh_def &mesh = made.mesh;
    btIndexedMesh arrays;
    arrays.m_numTriangles = static_cast<int>(mesh.triangle_count);
    arrays.m_triangleIndexBase = reinterpret_cast<const unsigned char *>(mesh.indices);
    arrays.m_triangleIndexStride = 3 * sizeof *mesh.indices;
    arrays.m_numVertices = static_cast<int>(mesh.vertex_count);
    arrays.m_vertexBase = reinterpret_cast<const unsigned char *>(mesh.vertices);
    arrays.m_vertexStride = sizeof *mesh.vertices;
    made.triangles.addIndexedMesh(arrays);
    made.whole =
        std::make_unique<btBvhTriangleMeshShape>(&made.triangles, mesh.triangle_count < most_quantised_triangles);
    made.parts = {Part{made.whole.get()}};
    made.parts[0].mesh = &mesh;
}

} // namespace

uint32_t Part::triangle(int part_id, int index) const {
    const bool is_grid = mesh->type == PHY_MESH_HEIGHTFIELD; // the index is then the row
    const auto number = static_cast<size_t>(index);
    const size_t triangle = is_grid ? 2 * (mesh->columns - 1) * number + static_cast<size_t>(part_id) : number;
    return triangle < mesh->triangle_count ? static_cast<uint32_t>(triangle) : 0;
}

void ShapeFactory::build_primitive(const phy_shape &shape, Shape &made) const {
    Part part;
    switch (shape.type) {
    case PHY_SPHERE:
        made.whole = std::make_unique<btSphereShape>(shape.radius);
        part.outer_radius = shape.radius;
        break;
    case PHY_BOX:
        made.whole = std::make_unique<btBoxShape>(to_bullet(shape.half_extents));
        part.outer_radius = phy_vec3_length(shape.half_extents);
        break;
    case PHY_CAPSULE:
        made.whole = std::make_unique<btCapsuleShape>(shape.radius, 2 * shape.half_height);
        part.outer_radius = shape.radius + shape.half_height;
        break;
    case PHY_CYLINDER:
        made.whole = std::make_unique<btCylinderShape>(btVector3(shape.radius, shape.half_height, shape.radius));
        part.outer_radius = std::hypot(shape.radius, shape.half_height);
        break;
    default:
        made.whole = std::make_unique<btStaticPlaneShape>(btVector3(0, 1, 0), btScalar{0});
    }
    if (!margins_ && (shape.type == PHY_BOX || shape.type == PHY_CYLINDER)) {
        made.whole->setMargin(0);
    }
    part.shape = made.whole.get();
    part.inner_radius = shape.type == PHY_PLANE ? INFINITY : geometry_.inner_radius(&shape);
    made.parts = {part};
}

void ShapeFactory::build_hulls(const phy_shape &shape, Shape &made) const {
    uint32_t count = 0;
    const phy_hull *hulls = geometry_.mesh_hulls(shape.mesh, &count);
    auto set = std::make_unique<btCompoundShape>(false);
    for (const phy_hull *hull = hulls; hull < hulls + count; hull++) {
        auto &convex = made.hulls.emplace_back(std::make_unique<btConvexHullShape>(
            &hull->vertices->x, static_cast<int>(hull->vertex_count), static_cast<int>(sizeof(phy_vec3))));
        if (!margins_) {
            convex->setMargin(0);
            convex->recalcLocalAabb();
        }
        Part part{convex.get()};
        part.hull = hull;
        part.center = to_bullet(hull->center);
        part.outer_radius = 0;
        for (const phy_vec3 *vertex = hull->vertices; vertex < hull->vertices + hull->vertex_count; vertex++) {
            part.outer_radius = std::max(part.outer_radius, phy_vec3_distance(*vertex, hull->center));
        }
        for (const phy_hull_face *face = hull->faces; face < hull->faces + hull->face_count; face++) {
            part.inner_radius = std::min(part.inner_radius, face->offset - phy_vec3_dot(face->normal, hull->center));
        }
        made.parts.push_back(part);
        set->addChildShape(part.pose, part.shape);
    }
    if (count == 1) {
        made.whole = std::move(made.hulls[0]);
    } else {
        made.whole = std::move(set);
    }
}

std::shared_ptr<Shape> ShapeFactory::make(const phy_shape &shape) {
    if (shape.type != PHY_MESH) {
        auto made = std::make_shared<Shape>();
        build_primitive(shape, *made);
        return made;
    }
    if (std::shared_ptr<Shape> known = shared_[shape.mesh].lock()) {
        return known;
    }
    std::shared_ptr<Shape> made(new Shape, [this, mesh = shape.mesh](Shape *unused) {
        shared_.erase(mesh);
        delete unused;
    });
    made->mesh = *geometry_.mesh_definition(shape.mesh);
    if (made->mesh.type == PHY_MESH_HEIGHTFIELD) {
        build_heightfield(*made);
    } else if (made->mesh.type == PHY_MESH_TRIANGLES) {
        build_triangles(*made);
    } else {
        build_hulls(shape, *made);
    }
    shared_[shape.mesh] = made;
    return made;
}

} // namespace phy_bullet
