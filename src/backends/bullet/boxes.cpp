// The detector reports nothing for boxes that are apart, but a contact is needed before they meet. So the box whose
// face looks most squarely at the other is lengthened through that face by the margin, which leaves the outline of
// their contact as it is.
#include "boxes.hpp"
#include "vectors.hpp"

#include <BulletCollision/CollisionDispatch/btBoxBoxDetector.h>
#include <BulletCollision/CollisionShapes/btBoxShape.h>

#include <algorithm>

namespace phy_bullet {
namespace {

// The cosine within which the detector's normal must be that of the lengthened face.
constexpr float same_face = 0.9999f;

// The cosine within which two faces are likely to meet over an area, so that the detector is worth trying.
constexpr float face_to_face = 0.99f;

// m: b's face is taken only if it is this much better than a's, so that rounding does not choose between them.
constexpr float preference = 1e-5f;

struct Box {
    btVector3 half;
    btTransform pose;
};

struct Face {
    int axis;
    float separation;
    float alignment; // the cosine between it and the other box's nearest axis
};

// The axis of `own` along which the other box is farthest from it.
Face farthest_face(const Box &own, const Box &other) {
    const btMatrix3x3 &basis = own.pose.getBasis();
    const btVector3 offset = (other.pose.getOrigin() - own.pose.getOrigin()) * basis;
    const btMatrix3x3 cosines = basis.transposeTimes(other.pose.getBasis()).absolute();
    const btVector3 gaps = offset.absolute() - own.half - cosines * other.half;
    const int axis = gaps.maxAxis();
    return {axis, gaps[axis], cosines[axis][cosines[axis].maxAxis()]};
}

// Takes points on the surface of the detector's second box.
class Points final : public btDiscreteCollisionDetectorInterface::Result {
public:
    Points(btVector3 outward, float margin, phy_manifold &manifold)
        : outward_(outward), margin_(margin), manifold_(manifold) {}

    void setShapeIdentifiersA(int /*part*/, int /*index*/) override {}
    void setShapeIdentifiersB(int /*part*/, int /*index*/) override {}

    void addContactPoint(const btVector3 &normal, const btVector3 &point, btScalar distance) override {
        if (-normal.dot(outward_) > same_face && manifold_.point_count < PHY_MANIFOLD_POINTS) {
            const float separation = distance + margin_;
            manifold_.normal = from_bullet(-normal);
            manifold_.points[manifold_.point_count++] = {from_bullet(point + normal * (separation / 2)), separation, 0,
                                                         0};
        }
    }

private:
    btVector3 outward_;
    float margin_;
    phy_manifold &manifold_;
};

// The manifold's normal points from `own` to the other.
void meet_face(Box own, int axis, const Box &other, float margin, phy_manifold &manifold) {
    btVector3 outward = own.pose.getBasis().getColumn(axis);
    outward *= outward.dot(other.pose.getOrigin() - own.pose.getOrigin()) < 0 ? -1.0f : 1.0f;
    own.half[axis] += margin / 2;
    btDiscreteCollisionDetectorInterface::ClosestPointInput input;
    input.m_transformA = btTransform(own.pose.getBasis(), own.pose.getOrigin() + outward * (margin / 2));
    input.m_transformB = other.pose;
    const btBoxShape first(own.half), second(other.half);
    Points points(outward, margin, manifold);
    btBoxBoxDetector(&first, &second).getClosestPoints(input, points, nullptr);
}

} // namespace

BoxContact collide_boxes(phy_vec3 half_a, phy_pose pose_a, phy_vec3 half_b, phy_pose pose_b, float margin,
                         phy_manifold &manifold) {
    const Box a = {to_bullet(half_a), to_bullet(pose_a)}, b = {to_bullet(half_b), to_bullet(pose_b)};
    const Face of_a = farthest_face(a, b), of_b = farthest_face(b, a);
    if (std::max(of_a.separation, of_b.separation) > margin) {
        return BoxContact::apart;
    }
    if ((of_b.separation > of_a.separation ? of_b : of_a).alignment < face_to_face) {
        return BoxContact::unknown;
    }
    manifold.normal = {};
    manifold.point_count = 0;
    manifold.material = nullptr;
    if (of_b.separation > of_a.separation + preference) {
        meet_face(b, of_b.axis, a, margin, manifold);
        manifold.normal = -manifold.normal;
    } else {
        meet_face(a, of_a.axis, b, margin, manifold);
    }
    // One point may be that of two crossed edges, which the lengthening has moved.
    return manifold.point_count > 1 ? BoxContact::on_face : BoxContact::unknown;
}

} // namespace phy_bullet
