// Whole contact manifolds between two convex shapes, apart or in overlap.
//
// Bullet's own algorithms add one point a step, and none before the shapes touch. Here Bullet's GJK and EPA find the
// normal, and its face clipping finds all the points at once.
#pragma once

#include "backends/bullet/shapes.hpp"

#include <BulletCollision/NarrowPhaseCollision/btPolyhedralContactClipping.h>

namespace phy_bullet {

// A convex part, a triangle or a plane, in the frame in which a pair is tested.
struct Convex {
    Convex(const Part &source, const btTransform &placed);

    btVector3 center() const {
        return pose * part.center;
    }

    const Part &part;
    btTransform pose;
    int type;
    float radius; // of a sphere or a capsule, around the core that GJK sees
};

struct ContactPoint {
    btVector3 on_a, on_b;
    float distance; // along the normal; negative in overlap
};

struct Manifold {
    btVector3 normal = zero(); // from b to a, as in Bullet
    float separation = 0;
    // The shapes only brush past each other at an edge, as a box does the next tile of a floor.
    bool grazes = false;
    std::vector<ContactPoint> points;
};

struct Tolerances {
    float graze; // m: an overlap across an edge that is no deeper is not a collision
    bool planar; // neither body can move along Z
};

// Keeps the deepest point, and up to three more that span the widest area.
template <typename Point>
void keep_widest_four(std::vector<Point> &points, const btVector3 &normal, float tolerance) {
    const auto move_best_to = [&](size_t place, float least, auto score) {
        const auto best = std::max_element(points.begin() + static_cast<ptrdiff_t>(place), points.end(),
                                           [&](const Point &p, const Point &q) { return score(p) < score(q); });
        if (best == points.end() || !(score(*best) > least)) {
            points.resize(place);
            return false;
        }
        std::swap(points[place], *best);
        return true;
    };
    const auto area = [&](size_t from, size_t to, const Point &p) {
        return (points[to].on_a - points[from].on_a).cross(p.on_a - points[from].on_a).dot(normal);
    };
    // Among points that are equally deep, one at the rim comes first.
    const btVector3 aside = btVector3(0.6f, 0.64f, 0.48f) * 1e-3f;
    if (!move_best_to(0, -INFINITY, [&](const Point &p) { return aside.dot(p.on_a) - p.distance; }) ||
        !move_best_to(1, tolerance * tolerance, [&](const Point &p) { return p.on_a.distance2(points[0].on_a); })) {
        return;
    }
    const float least_area = tolerance * points[0].on_a.distance(points[1].on_a);
    if (!move_best_to(2, least_area, [&](const Point &p) { return std::fabs(area(0, 1, p)); })) {
        return;
    }
    const float outward = area(0, 1, points[2]) > 0 ? -1.0f : 1.0f;
    if (move_best_to(3, least_area, [&](const Point &p) {
            return std::max({outward * area(0, 1, p), outward * area(1, 2, p), outward * area(2, 0, p)});
        })) {
        points.resize(4);
    }
}

class ConvexCollider {
public:
    // False if the shapes are more than `reach` apart. `hint` is an earlier normal, or zero. Only b may be a triangle
    // or a plane.
    bool collide(const Convex &a, const Convex &b, const btVector3 &hint, float reach, const Tolerances &tolerances,
                 Manifold &manifold);

    // The points of a against the side of b that faces `normal`, however deep they are behind it.
    bool collide_along(const Convex &a, const Convex &b, const btVector3 &normal, float graze, Manifold &manifold);

private:
    float clip(const Convex &a, const Convex &b, float graze, Manifold &manifold);
    void clip_side(const btVector3 &outward, const btVector3 &through);

    btVertexArray face_a_, face_b_, clipped_, spare_;
};

} // namespace phy_bullet
