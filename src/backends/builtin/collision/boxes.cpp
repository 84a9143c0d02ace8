// The separating axis test (SAT) picks a reference face, and the other box's incident face is clipped to it
// (Sutherland-Hodgman). The work is done in the frame of the reference box, where each clipping plane is a coordinate.
#include "backends/builtin/collision/boxes.hpp"
#include "backends/builtin/vectors.hpp"

#include <array>

namespace phy_builtin {
namespace {

// The cosine within which two faces are likely to meet over an area, so that clipping is worth trying.
constexpr float face_to_face = 0.99f;

// m: b's face is the reference only if it is this much better than a's, so that rounding does not choose between them.
constexpr float preference = 1e-5f;

// Two crossed edges win over the face only if they overlap this many times less, since a face gives more points.
constexpr float edge_preference = 1.05f;

// Edges whose squared sine is under this are parallel, and give no axis of their own.
constexpr float parallel_edges = 1e-6f;

using Triple = std::array<float, 3>;

Triple triple(phy_vec3 v) {
    return {v.x, v.y, v.z};
}

constexpr uint32_t after(uint32_t axis) {
    return axis == 2 ? 0 : axis + 1;
}

// Two boxes, in the frame of the first.
struct BoxPair {
    Triple own, other;          // half extents
    Triple center;              // of the other
    std::array<Triple, 3> axes; // of the other

    // The gap along one of the first box's axes.
    float face_gap(uint32_t i) const {
        return std::abs(center[i]) - own[i] -
               (std::abs(axes[0][i]) * other[0] + std::abs(axes[1][i]) * other[1] + std::abs(axes[2][i]) * other[2]);
    }

    BoxPair swapped() const {
        BoxPair pair = {other, own, {}, {}};
        for (uint32_t j = 0; j < 3; j++) {
            pair.center[j] = -(center[0] * axes[j][0] + center[1] * axes[j][1] + center[2] * axes[j][2]);
            pair.axes[j] = {axes[0][j], axes[1][j], axes[2][j]};
        }
        return pair;
    }
};

struct Face {
    uint32_t axis;
    float gap;
};

Face farthest_face(const BoxPair &pair) {
    Face best = {0, pair.face_gap(0)};
    for (uint32_t axis = 1; axis < 3; axis++) {
        const float gap = pair.face_gap(axis);
        best = gap > best.gap ? Face{axis, gap} : best;
    }
    return best;
}

// The other box's axis that is nearest to one of the first's.
uint32_t incident_axis(const BoxPair &pair, uint32_t axis) {
    const Triple cosines = {std::abs(pair.axes[0][axis]), std::abs(pair.axes[1][axis]), std::abs(pair.axes[2][axis])};
    return static_cast<uint32_t>(std::max_element(cosines.begin(), cosines.end()) - cosines.begin());
}

// Whether a pair of crossed edges overlaps by less than `depth`.
bool has_shallower_edges(const BoxPair &pair, float depth) {
    bool found = false;
    for (uint32_t i = 0; i < 3; i++) {
        const uint32_t i1 = after(i), i2 = after(i1);
        for (uint32_t j = 0; j < 3; j++) {
            const uint32_t j1 = after(j), j2 = after(j1);
            const Triple &edge = pair.axes[j];
            const float sine_squared = edge[i1] * edge[i1] + edge[i2] * edge[i2];
            const float overlap = pair.own[i1] * std::abs(edge[i2]) + pair.own[i2] * std::abs(edge[i1]) +
                                  pair.other[j1] * std::abs(pair.axes[j2][i]) +
                                  pair.other[j2] * std::abs(pair.axes[j1][i]) -
                                  std::abs(pair.center[i2] * edge[i1] - pair.center[i1] * edge[i2]);
            found |= sine_squared > parallel_edges && overlap * std::abs(overlap) < depth * depth * sine_squared;
        }
    }
    return found;
}

// Whether the face is still the axis of least overlap once the boxes have closed by the margin along it. If not, they
// only graze at a side or an edge.
bool stays_on_face(BoxPair pair, Face face, float margin) {
    pair.own[face.axis] += margin / 2;
    pair.center[face.axis] -= std::copysign(margin / 2, pair.center[face.axis]);
    const float depth = margin - face.gap;
    return pair.face_gap(after(face.axis)) <= -depth && pair.face_gap(after(after(face.axis))) <= -depth &&
           !has_shallower_edges(pair, depth / edge_preference);
}

// Its points have x and y across the reference face, and z for the height above it.
struct Polygon {
    phy_vec3 points[8]; // each of the face's four sides adds at most one
    uint32_t count;
};

// Keeps the part where sign * coordinate <= limit.
template <float phy_vec3::*coordinate>
void clip(const Polygon &from, float sign, float limit, Polygon &to) {
    to.count = 0;
    for (uint32_t i = 0, before = from.count - 1; i < from.count; before = i++) {
        const phy_vec3 start = from.points[before], end = from.points[i];
        const float start_beyond = sign * start.*coordinate - limit, end_beyond = sign * end.*coordinate - limit;
        if (start_beyond * end_beyond < 0 && to.count < std::size(to.points)) {
            to.points[to.count++] = start + (end - start) * (start_beyond / (start_beyond - end_beyond));
        }
        if (end_beyond <= 0 && to.count < std::size(to.points)) {
            to.points[to.count++] = end;
        }
    }
}

// The part of the incident face that lies over the reference face.
Polygon clip_incident_face(const BoxPair &pair, uint32_t axis, uint32_t incident) {
    const uint32_t x = after(axis), y = after(x);
    const float up = std::copysign(1.0f, pair.center[axis]);
    const auto on_face = [&](const Triple &v, float scale) { return phy_vec3{v[x], v[y], up * v[axis]} * scale; };
    const auto half_edge = [&](uint32_t j) { return on_face(pair.axes[j], pair.other[j]); };
    const phy_vec3 across = half_edge(incident), first = half_edge(after(incident)),
                   second = half_edge(after(after(incident)));
    const phy_vec3 middle =
        on_face(pair.center, 1) - phy_vec3{0, 0, pair.own[axis]} + (across.z < 0 ? across : -across);
    Polygon polygon = {
        {middle - first - second, middle - first + second, middle + first + second, middle + first - second}, 4};
    Polygon spare;
    clip<&phy_vec3::x>(polygon, 1, pair.own[x], spare);
    clip<&phy_vec3::x>(spare, -1, pair.own[x], polygon);
    clip<&phy_vec3::y>(polygon, 1, pair.own[y], spare);
    clip<&phy_vec3::y>(spare, -1, pair.own[y], polygon);
    return polygon;
}

// Moves the point that scores highest, of those from `place` on, to that place.
template <typename Score>
void pick(Polygon &polygon, uint32_t place, Score score) {
    phy_vec3 *const first = polygon.points + place;
    const auto scores_lower = [&](phy_vec3 p, phy_vec3 q) { return score(p) < score(q); };
    std::iter_swap(first, std::max_element(first, polygon.points + polygon.count, scores_lower));
}

// Leaves the deepest point, the one farthest from it, and the farthest on each side of the line between those two.
void reduce_to_four(Polygon &polygon) {
    pick(polygon, 0, [](phy_vec3 p) { return -p.z; });
    const phy_vec3 deepest = polygon.points[0];
    pick(polygon, 1, [=](phy_vec3 p) { return dot(p - deepest, p - deepest); });
    const phy_vec3 diagonal = polygon.points[1] - deepest;
    pick(polygon, 2, [=](phy_vec3 p) { return cross(diagonal, p - deepest).z; });
    pick(polygon, 3, [=](phy_vec3 p) { return -cross(diagonal, p - deepest).z; });
    polygon.count = PHY_MANIFOLD_POINTS;
}

// The manifold's normal points out of the reference face.
BoxContact meet_face(const BoxPair &pair, phy_pose pose, Face face, float margin, phy_manifold &manifold) {
    const uint32_t incident = incident_axis(pair, face.axis);
    if (std::abs(pair.axes[incident][face.axis]) < face_to_face || !stays_on_face(pair, face, margin)) {
        return BoxContact::unknown;
    }
    Polygon polygon = clip_incident_face(pair, face.axis, incident);
    const auto is_far = [margin](phy_vec3 point) { return point.z > margin; };
    polygon.count =
        static_cast<uint32_t>(std::remove_if(polygon.points, polygon.points + polygon.count, is_far) - polygon.points);
    if (polygon.count < 2) {
        return BoxContact::unknown;
    }
    if (polygon.count > PHY_MANIFOLD_POINTS) {
        reduce_to_four(polygon);
    }
    const std::array<phy_vec3, 3> axes = axes_of(pose.rotation);
    const phy_vec3 x = axes[after(face.axis)], y = axes[after(after(face.axis))];
    manifold.normal = axes[face.axis] * std::copysign(1.0f, pair.center[face.axis]);
    manifold.point_count = polygon.count;
    manifold.material = nullptr;
    for (uint32_t i = 0; i < polygon.count; i++) {
        const phy_vec3 point = polygon.points[i];
        const float height = pair.own[face.axis] + point.z / 2;
        manifold.points[i] = {pose.position + x * point.x + y * point.y + manifold.normal * height, point.z, 0, 0};
    }
    return BoxContact::on_face;
}

} // namespace

BoxContact collide_boxes(phy_vec3 half_a, phy_pose pose_a, phy_vec3 half_b, phy_pose pose_b, float margin,
                         phy_manifold &manifold) {
    const std::array<phy_vec3, 3> axes = axes_of(phy_quat_multiply(phy_quat_inverse(pose_a.rotation), pose_b.rotation));
    const BoxPair from_a = {triple(half_a),
                            triple(half_b),
                            triple(phy_quat_unrotate(pose_a.rotation, pose_b.position - pose_a.position)),
                            {triple(axes[0]), triple(axes[1]), triple(axes[2])}};
    const BoxPair from_b = from_a.swapped();
    const Face of_a = farthest_face(from_a), of_b = farthest_face(from_b);
    if (std::max(of_a.gap, of_b.gap) > margin) {
        return BoxContact::apart;
    }
    if (of_b.gap <= of_a.gap + preference) {
        return meet_face(from_a, pose_a, of_a, margin, manifold);
    }
    const BoxContact contact = meet_face(from_b, pose_b, of_b, margin, manifold);
    if (contact == BoxContact::on_face) {
        manifold.normal = -manifold.normal;
    }
    return contact;
}

} // namespace phy_builtin
