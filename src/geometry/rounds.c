#include "geometry/rounds.h"

#include "geometry/contact.h"

/* Cores nearer than this share of the radii give no sure normal. */
static const double LEAST_DISTANCE = 1e-4;

/* The square of the sine below which two axes are parallel. */
static const double PARALLEL = 1e-10;

/* A capsule; a sphere has no length. */
typedef struct rod {
    vec center, axis;
    double half, radius;
} rod;

static bool is_rod(const phy_shape *shape) {
    return shape->type == PHY_SPHERE || shape->type == PHY_CAPSULE;
}

static inline rod rod_of(const phy_shape *shape, const phy_pose *pose) {
    if (shape->type == PHY_SPHERE) {
        return (rod){vec_from(pose->position), {0, 1, 0}, 0, shape->radius};
    }
    return (rod){vec_from(pose->position), frame_from(*pose).y, shape->half_height, shape->radius};
}

/* `on_a` is on a's surface. */
static inline void add_point(phy_manifold *manifold, vec on_a, vec normal, double separation, uint32_t feature) {
    manifold->points[manifold->point_count++] =
        (phy_manifold_point){vec_rounded(vec_along(on_a, normal, separation / 2)), (float)separation, feature, 0};
}

/* How far from its centre a's axis is nearest to b's. */
static double nearest_along(const rod *a, const rod *b) {
    const vec offset = vec_sub(b->center, a->center);
    const double cosine = vec_dot(a->axis, b->axis), sine_square = 1 - cosine * cosine;
    const double along_a = vec_dot(offset, a->axis), along_b = vec_dot(offset, b->axis);
    const double first = sine_square > PARALLEL ? (along_a - cosine * along_b) / sine_square : along_a;
    const double on_b = clamped(clamped(first, -a->half, a->half) * cosine - along_b, -b->half, b->half);
    return clamped(along_a + on_b * cosine, -a->half, a->half);
}

/* Adds each end of the stretch that two capsules share, if they lie side by side there. Returns the least separation
 * that it added. */
static double add_shared_ends(const rod *a, const rod *b, vec normal, double least, double margin,
                              phy_manifold *manifold) {
    const vec level = vec_along(a->axis, normal, -vec_dot(a->axis, normal));
    const vec offset = vec_sub(b->center, a->center), across = vec_cross(normal, level);
    const double square = vec_square(level), reach = a->half * square;
    const double start = vec_dot(offset, level), rate = vec_dot(b->axis, level);
    if (square <= 0.25 || fabs(start) - b->half * fabs(rate) > reach) {
        return INFINITY; /* end-on, or past a's end */
    }
    const double allowed = PHYI_SIDE_BY_SIDE * lesser(a->radius, b->radius);
    double nearest = INFINITY;
    for (uint32_t end = 0; end < 2; end++) {
        const double tip = end == 0 ? -b->half : b->half, beside = start + tip * rate;
        const double on_a = clamped(beside, -reach, reach), on_b = on_a == beside ? tip : (on_a - start) / rate;
        const vec point = vec_along(offset, b->axis, on_b);
        const double aside = vec_dot(point, across);
        if (aside * aside > allowed * allowed * square) {
            continue;
        }
        const vec core = vec_scale(a->axis, on_a / square);
        const double separation = greater(vec_height(point, core, normal) - a->radius - b->radius, least);
        const uint32_t cut = phyi_feature_pair(PHYI_AXIS_END, PHYI_AXIS_END + (on_a > 0));
        if (separation <= margin) {
            add_point(manifold, vec_along(vec_add(a->center, core), normal, a->radius), normal, separation,
                      on_a == beside ? PHYI_AXIS_END + end : cut);
            nearest = lesser(separation, nearest);
        }
    }
    return nearest;
}

static bool collide_rods(const rod *a, const rod *b, double margin, phy_manifold *manifold) {
    const vec core_a = a->half > 0 ? vec_along(a->center, a->axis, nearest_along(a, b)) : a->center;
    const double on_b = clamped(vec_height(core_a, b->center, b->axis), -b->half, b->half);
    const vec between = vec_sub(vec_along(b->center, b->axis, on_b), core_a);
    const double radii = a->radius + b->radius, distance = vec_length(between);
    if (distance - radii > margin) {
        return true;
    }
    if (distance < LEAST_DISTANCE * radii) {
        return false;
    }
    const vec normal = vec_scale(between, 1 / distance);
    const double separation = distance - radii;
    manifold->normal = vec_rounded(normal);
    if (a->half == 0 || b->half == 0 ||
        add_shared_ends(a, b, normal, separation, margin, manifold) >
            separation + PHYI_NEAR_ENOUGH * lesser(a->radius, b->radius)) {
        add_point(manifold, vec_along(core_a, normal, a->radius), normal, separation,
                  b->half > 0 ? PHYI_NEAREST_POINT_FEATURE : 0);
    }
    return true;
}

/* A rod that is wholly over one face, or wholly beyond the margin of one. */
static bool collide_box_and_rod(const phy_shape *box, const phy_pose *pose, const rod *other, double margin,
                                bool box_is_a, phy_manifold *manifold) {
    const rigid_frame place = frame_from(*pose);
    const vec center = frame_local_point(&place, other->center);
    const vec arm = vec_scale(frame_local_direction(&place, other->axis), other->half);
    const vec beyond = vec_sub(vec_abs(center), vec_from(box->half_extents));
    const vec least = vec_sub(beyond, vec_abs(arm)), most = vec_add(beyond, vec_abs(arm));
    if (vec_largest(least) - other->radius > margin) {
        return true;
    }
    if ((most.x > 0) + (most.y > 0) + (most.z > 0) != 1 || vec_largest(least) <= 0) {
        return false;
    }
    const vec face = {most.x > 0 ? copysign(1, center.x) : 0, most.y > 0 ? copysign(1, center.y) : 0,
                      most.z > 0 ? copysign(1, center.z) : 0};
    const vec outward = frame_direction(&place, face);
    manifold->normal = vec_rounded(box_is_a ? outward : vec_negate(outward));
    for (uint32_t end = 0; end < (other->half > 0 ? 2U : 1U); end++) {
        const double side = end == 0 ? -1 : 1;
        const double height = vec_dot(beyond, vec_abs(face)) + side * vec_dot(arm, face);
        const uint32_t name = other->half > 0 ? PHYI_AXIS_END + end : 0;
        if (height - other->radius <= margin) {
            const vec tip = vec_along(other->center, other->axis, side * other->half);
            add_point(manifold, vec_along(tip, outward, -height), outward, height - other->radius,
                      box_is_a ? name : ~name);
        }
    }
    return true;
}

bool phyi_collide_rounds(const phy_shape *a, const phy_pose *pose_a, const phy_shape *b, const phy_pose *pose_b,
                         float margin, phy_manifold *manifold) {
    manifold->point_count = 0;
    manifold->material = NULL;
    if (is_rod(b) && (is_rod(a) || a->type == PHY_BOX)) {
        const rod second = rod_of(b, pose_b);
        if (a->type == PHY_BOX) {
            return collide_box_and_rod(a, pose_a, &second, margin, true, manifold);
        }
        const rod first = rod_of(a, pose_a);
        return collide_rods(&first, &second, margin, manifold);
    }
    if (is_rod(a) && b->type == PHY_BOX) {
        const rod first = rod_of(a, pose_a);
        return collide_box_and_rod(b, pose_b, &first, margin, false, manifold);
    }
    return false;
}
