/* The closed forms. A sphere is treated as a capsule of no length. Two capsules touch at the closest points of their
 * segments, and a capsule touches the face of a box as it would a plane. */
#include "geometry/collision/closed_form.h"

#include "geometry/collision/manifold.h"

/* Segments that are nearer than this fraction of the sum of the radii give no reliable normal. */
static const double MIN_DISTANCE = 1e-4;

/* The square of the sine below which two axes are parallel. */
static const double PARALLEL_SINE_SQUARED = 1e-10;

/* `half` is the segment's half length, which is 0 for a sphere. */
typedef struct capsule {
    vec center, axis;
    double half, radius;
} capsule;

static bool is_sphere_or_capsule(const phy_shape *shape) {
    return shape->type == PHY_SPHERE || shape->type == PHY_CAPSULE;
}

static inline capsule capsule_of(const phy_shape *shape, const phy_pose *pose) {
    if (shape->type == PHY_SPHERE) {
        return (capsule){vec_from(pose->position), {0, 1, 0}, 0, shape->radius};
    }
    return (capsule){vec_from(pose->position), frame_from(*pose).y, shape->half_height, shape->radius};
}

/* `on_a` is on a's surface. */
static inline void add_point(phy_manifold *manifold, vec on_a, vec normal, double separation, uint32_t feature) {
    manifold->points[manifold->point_count++] =
        (phy_manifold_point){vec_rounded(vec_along(on_a, normal, separation / 2)), (float)separation, feature, 0};
}

/* The closest point of a's segment to b's, as a distance from a's centre. It solves for the two lines, clamps to a,
 * projects onto b and clamps, then projects back onto a and clamps. */
static double closest_segment_parameter(const capsule *a, const capsule *b) {
    const vec offset = vec_sub(b->center, a->center);
    const double cosine = vec_dot(a->axis, b->axis), sine_square = 1 - cosine * cosine;
    const double along_a = vec_dot(offset, a->axis), along_b = vec_dot(offset, b->axis);
    const double first = sine_square > PARALLEL_SINE_SQUARED ? (along_a - cosine * along_b) / sine_square : along_a;
    const double on_b = clamped(clamped(first, -a->half, a->half) * cosine - along_b, -b->half, b->half);
    return clamped(along_a + on_b * cosine, -a->half, a->half);
}

/* Nearly parallel capsules get a point at each end of the interval where they overlap. Returns the least separation
 * that it added, or infinity. */
static double clip_parallel_capsules(const capsule *a, const capsule *b, vec normal, double min_separation,
                                     double margin, phy_manifold *manifold) {
    const vec tangent = vec_along(a->axis, normal, -vec_dot(a->axis, normal));
    const vec offset = vec_sub(b->center, a->center), across = vec_cross(normal, tangent);
    const double square = vec_square(tangent), reach = a->half * square;
    const double start = vec_dot(offset, tangent), rate = vec_dot(b->axis, tangent);
    if (square <= 0.25 || fabs(start) - b->half * fabs(rate) > reach) {
        return INFINITY; /* a points along the normal, or b is past its end */
    }
    const double allowed = PHYI_PARALLEL_EDGE_DISTANCE * lesser(a->radius, b->radius);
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
        const double separation = greater(vec_height(point, core, normal) - a->radius - b->radius, min_separation);
        const uint32_t clipped_id = phyi_feature_pair(PHYI_AXIS_END, PHYI_AXIS_END + (on_a > 0));
        if (separation <= margin) {
            add_point(manifold, vec_along(vec_add(a->center, core), normal, a->radius), normal, separation,
                      on_a == beside ? PHYI_AXIS_END + end : clipped_id);
            nearest = lesser(separation, nearest);
        }
    }
    return nearest;
}

static bool collide_capsules(const capsule *a, const capsule *b, double margin, phy_manifold *manifold) {
    const vec core_a = a->half > 0 ? vec_along(a->center, a->axis, closest_segment_parameter(a, b)) : a->center;
    const double on_b = clamped(vec_height(core_a, b->center, b->axis), -b->half, b->half);
    const vec between = vec_sub(vec_along(b->center, b->axis, on_b), core_a);
    const double radii = a->radius + b->radius, distance = vec_length(between);
    if (distance - radii > margin) {
        return true;
    }
    if (distance < MIN_DISTANCE * radii) {
        return false;
    }
    const vec normal = vec_scale(between, 1 / distance);
    const double separation = distance - radii;
    manifold->normal = vec_rounded(normal);
    if (a->half == 0 || b->half == 0 ||
        clip_parallel_capsules(a, b, normal, separation, margin, manifold) >
            separation + PHYI_CLOSEST_POINT_TOLERANCE * lesser(a->radius, b->radius)) {
        add_point(manifold, vec_along(core_a, normal, a->radius), normal, separation,
                  b->half > 0 ? PHYI_CLOSEST_POINT_FEATURE : 0);
    }
    return true;
}

/* Handles a capsule whose segment is wholly in the Voronoi region of one face, and one that a face's axis separates
 * from the box by more than the margin. Returns false for any other. */
static bool collide_box_and_capsule(const phy_shape *box, const phy_pose *pose, const capsule *other, double margin,
                                    bool box_is_a, phy_manifold *manifold) {
    const rigid_frame frame = frame_from(*pose);
    const vec center = frame_local_point(&frame, other->center);
    const vec half_axis = vec_scale(frame_local_direction(&frame, other->axis), other->half);
    const vec beyond = vec_sub(vec_abs(center), vec_from(box->half_extents));
    const vec least = vec_sub(beyond, vec_abs(half_axis)), most = vec_add(beyond, vec_abs(half_axis));
    if (vec_largest(least) - other->radius > margin) {
        return true;
    }
    if ((most.x > 0) + (most.y > 0) + (most.z > 0) != 1 || vec_largest(least) <= 0) {
        return false;
    }
    const vec face = {most.x > 0 ? copysign(1, center.x) : 0, most.y > 0 ? copysign(1, center.y) : 0,
                      most.z > 0 ? copysign(1, center.z) : 0};
    const vec outward = frame_direction(&frame, face);
    manifold->normal = vec_rounded(box_is_a ? outward : vec_negate(outward));
    for (uint32_t end = 0; end < (other->half > 0 ? 2U : 1U); end++) {
        const double end_sign = end == 0 ? -1 : 1;
        const double height = vec_dot(beyond, vec_abs(face)) + end_sign * vec_dot(half_axis, face);
        const uint32_t id = other->half > 0 ? PHYI_AXIS_END + end : 0;
        if (height - other->radius <= margin) {
            const vec tip = vec_along(other->center, other->axis, end_sign * other->half);
            add_point(manifold, vec_along(tip, outward, -height), outward, height - other->radius, box_is_a ? id : ~id);
        }
    }
    return true;
}

bool phyi_collide_closed_form(const phy_shape *a, const phy_pose *pose_a, const phy_shape *b, const phy_pose *pose_b,
                              float margin, phy_manifold *manifold) {
    manifold->point_count = 0;
    manifold->material = NULL;
    if (is_sphere_or_capsule(b) && (is_sphere_or_capsule(a) || a->type == PHY_BOX)) {
        const capsule second = capsule_of(b, pose_b);
        if (a->type == PHY_BOX) {
            return collide_box_and_capsule(a, pose_a, &second, margin, true, manifold);
        }
        const capsule first = capsule_of(a, pose_a);
        return collide_capsules(&first, &second, margin, manifold);
    }
    if (is_sphere_or_capsule(a) && b->type == PHY_BOX) {
        const capsule first = capsule_of(a, pose_a);
        return collide_box_and_capsule(b, pose_b, &first, margin, false, manifold);
    }
    return false;
}
