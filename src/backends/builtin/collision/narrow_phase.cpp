// A contact that is still apart acts as a plane that the body may not cross. The plane between the nearest features is
// the wrong one for a body that will only pass by: it would stop a box at the seam between two floor tiles and deflect
// a near miss. So a manifold that is about to take its first load is found again where the shapes will really meet.
#include "backends/builtin/collision/narrow_phase.hpp"
#include "backends/builtin/collision/boxes.hpp"
#include "backends/support/continuous.h"

namespace phy_builtin {
namespace {

// A probe presses the shapes this far together, or this share of the thinner one. A ledge lower than that is no wall.
constexpr float probe_depth = 0.004f; // m
constexpr float probe_share = 0.2f;

// On a round shape the normal turns as the probe presses in, so it is kept shallow.
constexpr float round_probe_share = 0.01f;

// Each probe is a step of Newton's method on the distance, which converges at once unless the shapes graze.
constexpr int most_probes = 4;

// A manifold is probed if it would close in this many steps, since forces add to the travel, and by more than a tremor.
constexpr float horizon = 1.25f;
constexpr float least_closing = 1e-4f; // m

// m: beyond this much travel a sweep is cheaper than contacts with so wide a margin.
constexpr float sweep_travel = 0.25f;

// The cosines within which a manifold is taken for one that bore a load, and for one that is already kept.
constexpr float same_as_bearing = 0.95f, same_as_kept = 0.995f;

float least_separation(const phy_manifold &manifold) {
    float least = absent;
    for (uint32_t i = 0; i < manifold.point_count; i++) {
        least = std::min(least, manifold.points[i].separation);
    }
    return least;
}

// What a lever's turn adds to the relative velocity of a point, times the step.
phy_vec3 lever_travel(const Lever &lever, phy_vec3 point, phy_vec3 shift) {
    return lever.side == Lever::a ? cross(point - lever.center, lever.spin) : cross(lever.spin, point - shift);
}

// A change in a lever's travel, as one in b's against a.
phy_vec3 as_relative(const Lever &lever, phy_vec3 change) {
    return lever.side == Lever::a ? -change : change;
}

class Search {
public:
    Search(const ShapePair &shapes, SweptManifolds &found)
        : e_(shapes), results_(found), distance_(length(shapes.travel) + shapes.lever.swing),
          depth_(std::min(probe_depth, (shapes.smooth ? round_probe_share : probe_share) * shapes.thickness)) {}

    void run() {
        const bool flat = e_.a.shape.type == PHY_PLANE;
        const bool sweeps = distance_ > sweep_travel && !flat;
        collide(0, sweeps ? 0 : distance_);
        float time = absent;
        for (uint32_t i = 0; i < found_count_; i++) {
            const phy_manifold &manifold = found_[i];
            if (!flat && is_unverified(manifold) && closes_in_step(manifold)) {
                time = std::min(time, time_to_press(manifold));
            } else {
                keep(manifold);
            }
        }
        if (sweeps && time == absent && !(e_.convex && found_count_ > 0)) {
            time = sweep();
        }
        if (time != absent) {
            probe(time);
        }
    }

private:
    void collide(float time, float look_ahead) {
        time_ = time;
        pose_ = pose_at(e_, time);
        const float margin = contact_margin + e_.swing + look_ahead;
        const phy_shape &a = e_.a.shape, &b = e_.b.shape;
        if (time != 0) { // a probe looks for another way out than the one that the hint would keep to
            e_.hint = {};
        }
        const BoxContact boxes =
            a.type == PHY_BOX && b.type == PHY_BOX
                ? collide_boxes(a.half_extents, pose_.a, b.half_extents, pose_.b, margin, found_[0])
                : BoxContact::unknown;
        if (boxes == BoxContact::unknown) {
            found_count_ = e_.geometry.collide_again(&a, &pose_.a, &b, &pose_.b, margin, &e_.hint, found_,
                                                     e_.convex ? 1 : max_manifolds);
        } else {
            found_count_ = boxes == BoxContact::on_face ? 1 : 0;
            e_.hint = {};
        }
    }

    // How much of a gap along this normal the step's travel closes, at the fastest point.
    float closing(const phy_manifold &manifold) const {
        if (e_.lever.side == Lever::neither) {
            return -dot(manifold.normal, e_.travel);
        }
        const phy_vec3 orbit = phy_quat_rotate(phy_quat_from_rotation_vector(e_.lever.spin * time_), e_.lever.orbit);
        const phy_vec3 travel = e_.travel + as_relative(e_.lever, orbit - e_.lever.orbit);
        float most = -absent;
        for (uint32_t i = 0; i < manifold.point_count; i++) {
            const phy_vec3 turning = lever_travel(e_.lever, manifold.points[i].position, pose_.shift);
            most = std::max(most, -dot(manifold.normal, travel + turning));
        }
        return most;
    }

    bool is_unverified(const phy_manifold &manifold) const {
        for (uint32_t i = 0; least_separation(manifold) < least_closing && i < e_.bearing; i++) {
            if (dot(e_.bearing_normals[i], manifold.normal) > same_as_bearing) {
                return false;
            }
        }
        return least_separation(manifold) > -depth_ / 2;
    }

    // From a time on. A flat face's probe must reach its full depth soon, or it shows nothing new.
    bool closes_in_step(const phy_manifold &manifold, float time = 0) const {
        return closing(manifold) * (horizon - time) > std::max(least_separation(manifold), 0.0f) &&
               closing(manifold) > (e_.smooth ? least_closing : depth_ / 2);
    }

    // As a share of the step.
    float time_to_press(const phy_manifold &manifold) const {
        return (least_separation(manifold) + depth_) / closing(manifold);
    }

    float sweep() const {
        const auto spin_of = [this](Lever::Side side) { return e_.lever.side == side ? e_.lever.spin : phy_vec3{}; };
        const phy_motion still = {e_.pose_a, e_.lever.center, {}, spin_of(Lever::a)};
        const phy_motion moving = {e_.pose_b, {}, pose_at(e_, 1).shift, spin_of(Lever::b)};
        phy_impact impact;
        return e_.geometry.time_of_impact(&e_.a.shape, &still, &e_.b.shape, &moving, depth_, &impact) ? impact.time
                                                                                                      : absent;
    }

    bool is_kept(const phy_manifold &manifold, uint32_t kept_count) const {
        for (uint32_t i = 0; i < kept_count; i++) {
            const phy_manifold &kept = results_.items[i].manifold;
            if (dot(kept.normal, manifold.normal) > same_as_kept &&
                std::abs(results_.items[i].least_separation() - least_separation(manifold)) < contact_margin) {
                return true;
            }
        }
        return false;
    }

    void probe(float time) {
        const uint32_t kept_count = results_.count;
        for (int probes = 1;; probes++) {
            time = e_.smooth ? std::min(time, horizon) : time;
            collide(time, std::clamp(distance_ * (horizon - time), 0.0f, sweep_travel));
            float nearest = absent, advance = absent;
            for (uint32_t i = 0; i < found_count_; i++) {
                if (is_kept(found_[i], kept_count)) {
                    found_[i--] = found_[--found_count_];
                    continue;
                }
                const float separation = least_separation(found_[i]);
                nearest = std::min(nearest, separation);
                if (closes_in_step(found_[i], time)) {
                    advance = std::min(advance, time_to_press(found_[i]));
                }
            }
            if (nearest < -depth_ / 2 || advance == absent || probes == most_probes) {
                break;
            }
            time += advance;
        }
        for (uint32_t i = 0; i < found_count_; i++) {
            keep(found_[i]);
        }
    }

    // Leaves out a manifold that cannot come within the margin in this step.
    void keep(const phy_manifold &manifold) {
        if (results_.count == max_manifolds) {
            return;
        }
        SweptManifold &touch = results_.items[results_.count];
        touch = swept_manifold(e_, manifold, time_);
        if (touch.least_separation() - std::max(closing(manifold), 0.0f) - e_.swing <= e_.margin) {
            results_.count++;
        }
    }

    const ShapePair &e_;
    SweptManifolds &results_;
    float distance_, depth_;
    float time_ = 0; // for which found_ was found
    PairPose pose_;
    phy_manifold found_[max_manifolds];
    uint32_t found_count_ = 0;
};

} // namespace

PairPose pose_at(const ShapePair &shapes, float time) {
    const Lever &lever = shapes.lever;
    PairPose pose = {shapes.pose_a, shapes.pose_b, shapes.travel * time};
    if (lever.side != Lever::neither && time != 0) {
        const phy_vec3 turn = lever.spin * time;
        pose.shift += as_relative(lever, phyi_orbit_bend(lever.orbit, turn)) * time;
        phy_pose &turned = lever.side == Lever::a ? pose.a : pose.b;
        turned = phy_pose_multiply({lever.center, phy_quat_from_rotation_vector(turn)},
                                   {turned.position - lever.center, turned.rotation});
    }
    pose.b.position += pose.shift;
    return pose;
}

SweptManifold swept_manifold(const ShapePair &shapes, const phy_manifold &manifold, float time) {
    SweptManifold swept = {manifold, time, pose_at(shapes, time), {}};
    for (uint32_t i = 0; i < manifold.point_count && time != 0; i++) {
        const phy_vec3 turning = lever_travel(shapes.lever, manifold.points[i].position, swept.pose.shift);
        swept.closed[i] = std::max(-dot(manifold.normal, swept.pose.shift + turning * time), 0.0f);
    }
    return swept;
}

void find_speculative_manifolds(const ShapePair &shapes, SweptManifolds &found) {
    Search(shapes, found).run();
}

} // namespace phy_builtin
