/* Calls mjCOLLISIONFUNC directly for one pair of primitives, with no compiled model. */
#include "backends/mujoco/engine/primitives.h"

#include "backends/mujoco/engine/version.h"

/* A manifold's corner is dropped if that loses less than this fraction of its area. Two boxes that are almost
 * aligned meet in an octagon, whose extra corners only slow the solver. */
static const double negligible_area = 0.03;

static mjtGeom geom_type(const phy_shape *shape) {
    static const mjtGeom types[] = {
        [PHY_SPHERE] = mjGEOM_SPHERE,     [PHY_BOX] = mjGEOM_BOX,     [PHY_CAPSULE] = mjGEOM_CAPSULE,
        [PHY_CYLINDER] = mjGEOM_CYLINDER, [PHY_PLANE] = mjGEOM_PLANE, [PHY_MESH] = mjGEOM_MESH};
    return types[shape->type];
}

/* Whether to use MuJoCo's function for a pair, given in the order of mjtGeom. These are avoided:
 *
 * - mjc_Convex, for hulls and most pairs with a cylinder. With a margin it gives all of a pair's points the same
 *   distance, which would leave a landing body balanced on an edge.
 * - mjc_CapsuleBox, which loses a thin capsule whose axis has entered the box.
 * - mjc_PlaneCylinder, which can mistake rounding for a tilt, and then finds an upright cylinder a whole radius
 *   deep.
 * - mjc_BoxBox before MuJoCo 3.12, which can miss a deep overlap, or find one that is not there. */
static bool has_closed_form(mjtGeom first, mjtGeom second) {
    if (second == mjGEOM_MESH || (first == mjGEOM_CAPSULE && second == mjGEOM_BOX) ||
        (first == mjGEOM_BOX && !PMJ_HAS_EXACT_BOXES)) {
        return false;
    }
    const bool has_cylinder = first == mjGEOM_CYLINDER || second == mjGEOM_CYLINDER;
    return !has_cylinder || first == mjGEOM_SPHERE;
}

/* MuJoCo's capsules, cylinders and planes have Z where ours have Y. */
pmj_geom pmj_geom_of(const phy_shape *shape, pmj_frame frame) {
    const pmj_quat z_to_y = {sqrt(0.5), {-sqrt(0.5), 0, 0}};
    if (shape->type == PHY_BOX) {
        return (pmj_geom){mjGEOM_BOX, frame, vec_from(shape->half_extents)};
    }
    const vec endless = {0, 0, 1};
    return (pmj_geom){geom_type(shape),
                      {frame.position, quat_multiply(frame.rotation, z_to_y)},
                      shape->type == PHY_PLANE ? endless : (vec){shape->radius, shape->half_height, 0}};
}

static void set_geom(pmj_geoms *geoms, int index, const phy_shape *shape, pmj_frame frame) {
    const pmj_geom geom = pmj_geom_of(shape, frame);
    double rotation[4];
    quat_store(rotation, geom.frame.rotation);
    mju_quat2Mat(geoms->rotations[index], rotation);
    vec_store(geoms->positions[index], geom.frame.position);
    vec_store(geoms->sizes[index], geom.size);
}

static double triangle_area(vec a, vec b, vec c) {
    return vec_length(vec_area(a, b, c)) / 2;
}

/* The points must be in order around a convex polygon. */
static void drop_shallow_corners(pmj_shape_manifold *manifold) {
    pmj_shape_contact *points = manifold->points;
    double area = 0;
    for (int i = 2; i < manifold->point_count; i++) {
        area += triangle_area(points[0].position, points[i - 1].position, points[i].position);
    }
    while (manifold->point_count > 4) {
        const int count = manifold->point_count;
        int flattest = -1;
        double least = negligible_area * area;
        for (int i = 0; i < count; i++) {
            const double corner = triangle_area(points[(i + count - 1) % count].position, points[i].position,
                                                points[(i + 1) % count].position);
            if (corner < least) {
                least = corner;
                flattest = i;
            }
        }
        if (flattest < 0) {
            return;
        }
        for (int i = flattest + 1; i < count; i++) {
            points[i - 1] = points[i];
        }
        manifold->point_count--;
    }
}

int pmj_collide_primitives(pmj_geoms *geoms, const phy_shape *const pair[2], const pmj_frame frames[2], double margin,
                           pmj_shape_manifold *manifold) {
    const int first = geom_type(pair[0]) > geom_type(pair[1]);
    if (!has_closed_form(geom_type(pair[first]), geom_type(pair[!first]))) {
        return -1;
    }
    geoms->m.geom_size = geoms->sizes[0];
    geoms->d.geom_xpos = geoms->positions[0];
    geoms->d.geom_xmat = geoms->rotations[0];
    set_geom(geoms, 0, pair[first], frames[first]);
    set_geom(geoms, 1, pair[!first], frames[!first]);
    mjPreContact found[mjMAXCONPAIR];
    const mjfCollision collide = mjCOLLISIONFUNC[geom_type(pair[first])][geom_type(pair[!first])];
    const int count = collide(&geoms->m, &geoms->d, found, 0, 1, margin);
    manifold->point_count = count < PMJ_MANIFOLD_POINTS ? count : PMJ_MANIFOLD_POINTS;
    manifold->triangle = 0;
    manifold->material = NULL;
    for (int i = 0; i < manifold->point_count; i++) {
        manifold->points[i] = (pmj_shape_contact){vec_load(found[i].pos),
                                                  vec_scale(vec_load(found[i].normal), first ? -1 : 1), found[i].dist};
    }
    if (count > 4) {
        drop_shallow_corners(manifold);
    }
    return count > 0;
}
