#include "backends/bullet/collision/convex.hpp"

#include <BulletCollision/CollisionShapes/btTriangleShape.h>
#include <BulletCollision/NarrowPhaseCollision/btGjkEpa2.h>

namespace phy_bullet {
namespace {

constexpr int rim_points = 16;         // stand for a cylinder's cap
constexpr float parallel_sine = 0.05f; // segments that cross at less than this touch along a length

struct Axis {
    btVector3 normal;
    float separation;
};

const btConvexShape &convex_of(const Convex &shape) {
    return *static_cast<const btConvexShape *>(shape.part.shape);
}

const btVector3 &half_extents(const Convex &shape) {
    return static_cast<const btConvexInternalShape *>(shape.part.shape)->getImplicitShapeDimensions();
}

const btVector3 *corners_of(const Convex &triangle) {
    return static_cast<const btTriangleShape *>(triangle.part.shape)->m_vertices1;
}

btVector3 support(const Convex &shape, const btVector3 &direction) {
    if (shape.type == STATIC_PLANE_PROXYTYPE) {
        return shape.pose.getOrigin();
    }
    const btVector3 local = direction * shape.pose.getBasis();
    return shape.pose * convex_of(shape).localGetSupportVertexWithoutMarginNonVirtual(local) + direction * shape.radius;
}

// The distance between two shapes is the greatest separation along any axis, so axes can be compared by it.
Axis axis_along(const Convex &a, const Convex &b, const btVector3 &normal) {
    return {normal, normal.dot(support(a, -normal) - support(b, normal))};
}

Axis better(const Axis &first, const Axis &second, float bias = 0) {
    return second.separation > first.separation + bias ? second : first;
}

// The hull's face with the greatest normal . v - weight * offset.
const phy_hull_face &best_face(const phy_hull &hull, const btVector3 &v, float weight) {
    const phy_hull_face *best = hull.contact_faces;
    float most = -INFINITY;
    for (const phy_hull_face *face = hull.contact_faces; face < hull.contact_faces + hull.face_count; face++) {
        const float score = to_bullet(face->normal).dot(v) - weight * face->offset;
        best = score > most ? face : best;
        most = std::max(most, score);
    }
    return *best;
}

// In the shape's frame. With a weight of 0, the normal of the face or round side that is nearest to the direction v.
// With 1, of the one that the point v is furthest outside.
btVector3 local_face_normal(const Convex &shape, const btVector3 &v, float weight) {
    const btVector3 up(0, v.y() < 0 ? -1.0f : 1.0f, 0), radial(v.x(), 0, v.z());
    switch (shape.type) {
    case BOX_SHAPE_PROXYTYPE: {
        const int axis = (v.absolute() - half_extents(shape) * weight).maxAxis();
        btVector3 normal = zero();
        normal[axis] = v[axis] < 0 ? -1.0f : 1.0f;
        return normal;
    }
    case CONVEX_HULL_SHAPE_PROXYTYPE:
        return to_bullet(best_face(*shape.part.hull, v, weight).normal);
    case TRIANGLE_SHAPE_PROXYTYPE: {
        const btVector3 *p = corners_of(shape), normal = (p[1] - p[0]).cross(p[2] - p[0]).normalized();
        return normal.dot(v - p[0] * weight) < 0 ? -normal : normal;
    }
    case CYLINDER_SHAPE_PROXYTYPE: {
        const btVector3 half = half_extents(shape) * weight;
        return std::fabs(v.y()) - half.y() > radial.length() - half.x() ? up : unit_or(radial, {1, 0, 0});
    }
    case CAPSULE_SHAPE_PROXYTYPE:
        return unit_or(radial + up * weight * std::max(std::fabs(v.y()) - half_extents(shape).y(), 0.0f), {1, 0, 0});
    case SPHERE_SHAPE_PROXYTYPE:
        return unit_or(v, up);
    default:
        return {0, 1, 0};
    }
}

btVector3 face_toward(const Convex &shape, const btVector3 &point) {
    return shape.pose.getBasis() * local_face_normal(shape, shape.pose.invXform(point), 1);
}

btVector3 face_along(const Convex &shape, const btVector3 &direction) {
    return shape.pose.getBasis() * local_face_normal(shape, direction * shape.pose.getBasis(), 0);
}

// A tilted cap's polygon is turned so that a corner is where the rim is lowest.
void add_cap(const btVector3 &half, const btVector3 &direction, float up, btVertexArray &points) {
    const float cosine = std::cos(2 * PHY_PI / rim_points), sine = std::sin(2 * PHY_PI / rim_points);
    const btVector3 lean(direction.x(), 0, direction.z());
    btVector3 spoke = (lean.length2() > 1e-6f ? lean.normalized() : btVector3(1, 0, 0)) * half.x();
    for (int i = 0; i < rim_points; i++) {
        points.push_back(spoke + btVector3(0, up * half.y(), 0));
        spoke = spoke * cosine + btVector3(spoke.z(), 0, -spoke.x()) * (up * sine);
    }
}

// The support face in a direction: a polygon, anticlockwise about the normal that is returned; a segment; or a point.
btVector3 support_face(const Convex &shape, const btVector3 &direction, btVertexArray &points) {
    const btVector3 local = direction * shape.pose.getBasis(), normal = local_face_normal(shape, local, 0);
    points.resizeNoInitialize(0);
    if (shape.type == BOX_SHAPE_PROXYTYPE) {
        const btVector3 &half = half_extents(shape);
        const btVector3 u(normal.z(), normal.x(), normal.y()), v = normal.cross(u);
        for (const btVector3 &corner : {u + v, v - u, -u - v, u - v}) {
            points.push_back((normal + corner) * half);
        }
    } else if (shape.type == CONVEX_HULL_SHAPE_PROXYTYPE) {
        const phy_hull &hull = *shape.part.hull;
        const phy_hull_face &face = best_face(hull, local, 0);
        for (uint32_t i = 0; i < face.corner_count; i++) {
            points.push_back(to_bullet(hull.vertices[hull.contact_corners[face.first_corner + i]]));
        }
    } else if (shape.type == TRIANGLE_SHAPE_PROXYTYPE) {
        const btVector3 *p = corners_of(shape);
        const bool is_front = (p[1] - p[0]).cross(p[2] - p[0]).dot(normal) > 0;
        for (const int corner : {0, is_front ? 1 : 2, is_front ? 2 : 1}) {
            points.push_back(p[corner]);
        }
    } else if (shape.type == CYLINDER_SHAPE_PROXYTYPE && normal.y() != 0) {
        add_cap(half_extents(shape), local, normal.y(), points);
    } else if (shape.type == CYLINDER_SHAPE_PROXYTYPE || shape.type == CAPSULE_SHAPE_PROXYTYPE) {
        const btVector3 &half = half_extents(shape);
        const btVector3 side = shape.radius > 0 ? local * shape.radius : normal * half.x();
        points.push_back(side + btVector3(0, half.y(), 0));
        points.push_back(side - btVector3(0, half.y(), 0));
    } else {
        points.push_back(local * shape.radius);
    }
    for (int i = 0; i < points.size(); i++) {
        points[i] = shape.pose * points[i];
    }
    return shape.pose.getBasis() * normal;
}

// Bullet's GJK, or its EPA, on the shapes' cores with a moved by `shift`. Their tolerances are absolute, so the pair is
// scaled to make the smaller shape's radius `size`, in whose frame they work.
bool run_gjk(const Convex &a, const Convex &b, const btVector3 &shift, bool overlapping, Axis &axis, btVector3 &on_a) {
    const bool swapped = b.part.outer_radius < a.part.outer_radius;
    const float size = overlapping ? 0.5f : 10, scale = size / std::min(a.part.outer_radius, b.part.outer_radius);
    const btUniformScalingShape scaled[] = {{static_cast<btConvexShape *>(a.part.shape), scale},
                                            {static_cast<btConvexShape *>(b.part.shape), scale}};
    const btTransform poses[] = {btTransform(a.pose.getBasis(), (a.pose.getOrigin() + shift) * scale),
                                 btTransform(b.pose.getBasis(), b.pose.getOrigin() * scale)};
    const int first = swapped ? 1 : 0, second = 1 - first;
    const btMatrix3x3 &basis = poses[first].getBasis();
    const float sign = swapped ? -1.0f : 1.0f;
    const btVector3 guess = axis.normal * basis * sign;
    btGjkEpaSolver2::sResults result;
    const bool found = overlapping ? btGjkEpaSolver2::Penetration(&scaled[first], poses[first], &scaled[second],
                                                                  poses[second], guess, result, false)
                                   : btGjkEpaSolver2::Distance(&scaled[first], poses[first], &scaled[second],
                                                               poses[second], guess, result);
    if (!found || !(result.normal.length2() > 0.5f)) {
        return false;
    }
    on_a = result.witnesses[first] / scale - shift;
    axis = better(axis, axis_along(a, b, basis * result.normal.normalized() * sign));
    return true;
}

// Improves an axis to the best one, and gives the point of a's core that is nearest to b. GJK's normal is poor where
// the cores touch, so there they are first drawn apart by `clearance`.
btVector3 search_axis(const Convex &a, const Convex &b, float clearance, Axis &axis) {
    const auto core_gap = [&] { return axis.separation + a.radius + b.radius; };
    btVector3 on_a = support(a, -axis.normal) + axis.normal * a.radius;
    if (core_gap() < -clearance) {
        if (run_gjk(a, b, zero(), false, axis, on_a) && core_gap() > clearance) {
            return on_a;
        }
        if (core_gap() < -clearance) {
            run_gjk(a, b, zero(), true, axis, on_a);
        }
    }
    run_gjk(a, b, axis.normal * std::max(clearance - core_gap(), 0.0f), false, axis, on_a);
    return on_a;
}

// The best axis in the XY plane, by sampling the circle and then halving the step.
Axis search_plane(const Convex &a, const Convex &b) {
    constexpr int samples = 16, halvings = 8;
    Axis best = {zero(), -INFINITY};
    const auto consider = [&](float angle) {
        best = better(best, axis_along(a, b, {std::cos(angle), std::sin(angle), 0}));
    };
    float step = 2 * PHY_PI / samples;
    for (int i = 0; i < samples; i++) {
        consider(step * static_cast<float>(i));
    }
    for (int i = 0; i < halvings; i++) {
        const float angle = std::atan2(best.normal.y(), best.normal.x());
        step /= 2;
        consider(angle - step);
        consider(angle + step);
    }
    return best;
}

} // namespace

Convex::Convex(const Part &source, const btTransform &placed)
    : part(source), pose(placed), type(source.shape->getShapeType()),
      radius(type == SPHERE_SHAPE_PROXYTYPE || type == CAPSULE_SHAPE_PROXYTYPE ? half_extents(*this).x() : 0) {}

void ConvexCollider::clip_side(const btVector3 &outward, const btVector3 &through) {
    const auto is_outside = [&](int i) { return outward.dot(clipped_[i] - through) > 0; };
    int inside = 0;
    while (inside < clipped_.size() && !is_outside(inside)) {
        inside++;
    }
    if (inside < clipped_.size()) {
        spare_.resizeNoInitialize(0);
        btPolyhedralContactClipping::clipFace(clipped_, spare_, outward, -outward.dot(through));
        clipped_.copyFromArray(spare_);
    }
}

// Clips one support face, the incident one, to the sides of the other. Returns the least distance of the points.
float ConvexCollider::clip(const Convex &a, const Convex &b, float graze, Manifold &manifold) {
    const btVector3 n = manifold.normal;
    const btVector3 normal_a = support_face(a, -n, face_a_), normal_b = support_face(b, n, face_b_);
    const bool is_plane = b.type == STATIC_PLANE_PROXYTYPE;
    const float fit_a = face_a_.size() > 2 ? -normal_a.dot(n) : 0, fit_b = face_b_.size() > 2 ? normal_b.dot(n) : 0;
    const bool on_b = is_plane || fit_a <= fit_b + 1e-5f;
    const btVertexArray &reference = on_b ? face_b_ : face_a_, &incident = on_b ? face_a_ : face_b_;
    const btVector3 out = on_b ? n : -n;
    btVector3 plane = on_b ? normal_b : normal_a;
    manifold.points.clear();
    manifold.grazes = false;
    clipped_.copyFromArray(incident);
    if (std::max(fit_a, fit_b) > 0.3f) {
        for (int i = 0, last = reference.size() - 1; i < reference.size(); last = i++) {
            const btVector3 outward = unit_or((reference[i] - reference[last]).cross(out), zero());
            float least = INFINITY, most = -INFINITY;
            for (int k = 0; k < incident.size(); k++) {
                const float beyond = outward.dot(incident[k] - reference[i]);
                least = std::min(least, beyond);
                most = std::max(most, beyond);
            }
            manifold.grazes = manifold.grazes || (least > -graze && most > least + 4 * graze);
            if (most > 0) {
                clip_side(outward, reference[i]);
            }
        }
    } else if (face_a_.size() == 2 && face_b_.size() == 2) {
        const btVector3 along = unit_or(reference[1] - reference[0], zero());
        const btVector3 other = unit_or(incident[1] - incident[0], zero());
        if (std::fabs(along.dot(other)) < 1 - parallel_sine * parallel_sine / 2 ||
            std::fabs(along.dot(n)) > parallel_sine) {
            return INFINITY;
        }
        clip_side(along, reference[1]);
        clip_side(-along, reference[0]);
        plane = out - along * along.dot(out);
    } else if (!is_plane) {
        return INFINITY;
    }
    float least = INFINITY;
    for (int i = 0; i < clipped_.size(); i++) {
        const btVector3 &p = clipped_[i];
        const float distance = plane.dot(p - reference[0]) / plane.dot(out);
        manifold.points.push_back(on_b ? ContactPoint{p, p - n * distance, distance}
                                       : ContactPoint{p + n * distance, p, distance});
        least = std::min(least, distance);
    }
    return least;
}

bool ConvexCollider::collide_along(const Convex &a, const Convex &b, const btVector3 &normal, float graze,
                                   Manifold &manifold) {
    manifold.normal = normal;
    manifold.separation = clip(a, b, graze, manifold);
    manifold.grazes = false;
    return !manifold.points.empty();
}

bool ConvexCollider::collide(const Convex &a, const Convex &b, const btVector3 &hint, float reach,
                             const Tolerances &tolerances, Manifold &manifold) {
    const float graze = tolerances.graze, equal = graze / 4; // axes whose separations are this near are as good
    const Axis face_b = axis_along(a, b, face_toward(b, a.center()));
    const bool is_plane = b.type == STATIC_PLANE_PROXYTYPE;
    const bool are_balls = a.type == SPHERE_SHAPE_PROXYTYPE && b.type == SPHERE_SHAPE_PROXYTYPE;
    Axis axis = face_b;
    if (!is_plane && !are_balls && axis.separation <= reach) {
        axis = better(axis, axis_along(a, b, -face_toward(a, b.center())), equal);
    }
    if (axis.separation > reach) {
        return false;
    }

    // Most pairs meet at a face. That is certain once some point is no further away than the face's separation.
    manifold.normal = axis.normal;
    float least = clip(a, b, graze, manifold);
    btVector3 witness = support(a, -axis.normal) + axis.normal * a.radius;
    if (!is_plane && !are_balls && !(least < axis.separation + equal && axis.separation > -graze)) {
        axis = hint.isZero() ? axis : better(axis, axis_along(a, b, hint));
        witness = search_axis(a, b, 2 * graze, axis);
        if (tolerances.planar && axis.separation < -graze && std::fabs(axis.normal.z()) > 0.9f) {
            axis = search_plane(a, b);
        }
        const Axis face = better(
            axis_along(a, b, face_along(b, axis.normal)),
            a.type == SPHERE_SHAPE_PROXYTYPE ? face_b : axis_along(a, b, -face_along(a, -axis.normal)), equal / 2);
        const bool is_near = face.normal.dot(axis.normal) > 0.9f;
        axis = is_near ? better(face, axis, equal) : axis;
        if (axis.separation > reach) {
            return false;
        }
        manifold.normal = axis.normal;
        least = clip(a, b, graze, manifold);
    }
    if (!(least < axis.separation + equal)) {
        const btVector3 on_a = witness - axis.normal * a.radius;
        manifold.points.push_back({on_a, on_a - axis.normal * axis.separation, axis.separation});
    }
    manifold.separation = axis.separation;
    // A triangle has no side faces: a shape that keeps to one side of its plane only grazes its edges.
    const bool skims =
        b.type == TRIANGLE_SHAPE_PROXYTYPE && face_b.separation > -graze && face_b.normal.dot(axis.normal) < 0.9f;
    manifold.grazes = (manifold.grazes || skims) && axis.separation > -graze;
    return true;
}

} // namespace phy_bullet
