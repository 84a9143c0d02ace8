#include "backends/mujoco/collision/shapes.h"

bool pmj_shape_is_concave(const phy_geometry_services *geometry, const phy_shape *shape) {
    return shape->type == PHY_MESH && geometry->mesh_type(shape->mesh) >= PHY_MESH_TRIANGLES;
}

static int convert_manifolds(const phy_manifold *found, uint32_t count, vec origin, pmj_shape_manifold *manifolds) {
    for (uint32_t i = 0; i < count; i++) {
        const vec normal = vec_from(found[i].normal);
        manifolds[i].point_count = (int)found[i].point_count;
        manifolds[i].triangle = found[i].points[0].triangle;
        manifolds[i].material = found[i].material;
        for (uint32_t k = 0; k < found[i].point_count; k++) {
            const phy_manifold_point *point = &found[i].points[k];
            manifolds[i].points[k] = (pmj_shape_contact){vec_add(origin, vec_from(point->position)),
                                                         vec_scale(normal, 1 / vec_length(normal)), point->separation};
        }
    }
    return (int)count;
}

int pmj_collide(const phy_geometry_services *geometry, pmj_geoms *geoms, const phy_shape *const pair[2],
                const pmj_frame frames[2], vec origin, double margin, pmj_shape_manifold manifolds[PHY_MAX_MANIFOLDS]) {
    const int by_mujoco = pmj_collide_primitives(geoms, pair, frames, margin, manifolds);
    if (by_mujoco >= 0) {
        return by_mujoco;
    }
    phy_manifold found[PHY_MAX_MANIFOLDS];
    const uint32_t count = geometry->collide(pair[0], frame_rounded(frames[0], origin), pair[1],
                                             frame_rounded(frames[1], origin), (float)margin, found, PHY_MAX_MANIFOLDS);
    return convert_manifolds(found, count, origin, manifolds);
}

int pmj_collide_in_plane(const phy_geometry_services *geometry, const phy_shape *const pair[2],
                         const pmj_frame frames[2], vec origin, double margin,
                         pmj_shape_manifold manifolds[PHY_MAX_MANIFOLDS]) {
    phy_manifold found[PHY_MAX_MANIFOLDS];
    const uint32_t count =
        geometry->collide_in_plane(pair[0], frame_rounded(frames[0], origin), pair[1], frame_rounded(frames[1], origin),
                                   (float)margin, found, PHY_MAX_MANIFOLDS);
    return convert_manifolds(found, count, origin, manifolds);
}
