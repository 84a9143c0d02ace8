#include "backends/bullet/collision/narrow_phase.hpp"
#include "backends/support/contact_control.h"
#include "backends/support/one_way.h"

#include <BulletCollision/CollisionShapes/btTriangleShape.h>

#include <numeric>

namespace phy_bullet {
namespace {

constexpr int most_advances = 8;
constexpr float same_normal = 0.9995f;    // a cosine: 2 degrees
constexpr size_t most_mesh_contacts = 12; // between one part and one mesh
constexpr float least_rise = 1e-3f;       // a sine: a neighbour that rises less above a contact does so by rounding

// The depth to which shapes may brush past each other, in metres: a millimetre, or less for thin ones.
float graze_of(float inner_radius_a, float inner_radius_b) {
    return std::min({0.001f, 0.05f * inner_radius_a, 0.05f * inner_radius_b});
}

template <typename Point>
bool is_nearer(const Point &first, const Point &second) {
    return first.distance < second.distance;
}

bool by_colliders(const Contact &first, const Contact &second) {
    return std::tie(first.collider_a, first.collider_b) < std::tie(second.collider_a, second.collider_b);
}

// The parts of a body that may meet a ball that is swept along `travel`, in order.
void find_parts(const Body &body, const btTransform &pose, const btVector3 &center, float radius,
                const btVector3 &travel, btNodeStack &stack, std::vector<uint32_t> &found) {
    const btDbvt *tree = body.compound->getDynamicAabbTree();
    if (tree == nullptr || !std::isfinite(radius)) {
        found.resize(body.parts.size());
        std::iota(found.begin(), found.end(), 0);
        return;
    }
    struct Collector : btDbvt::ICollide {
        using btDbvt::ICollide::Process;
        void Process(const btDbvtNode *leaf) override {
            parts->push_back(static_cast<uint32_t>(leaf->dataAsInt));
        }
        std::vector<uint32_t> *parts = nullptr;
    } collector;
    collector.parts = &found;
    found.clear();
    btDbvtVolume volume = btDbvtVolume::FromCR(pose.invXform(center), radius);
    volume.SignedExpand(travel * pose.getBasis());
    tree->collideTVNoStackAlloc(tree->m_root, volume, stack, collector);
    std::sort(found.begin(), found.end());
}

// The velocity of a's point at `point` against b's, with a's centre of mass at the origin.
btVector3 relative_velocity(const Pair &pair, const btVector3 &center_b, const btVector3 &point) {
    return pair.a.getVelocityInLocalPoint(point) - pair.b.getVelocityInLocalPoint(point - center_b);
}

// The part of a spin that moves a shape's outline.
btVector3 visible_spin(const Convex &shape, const btVector3 &spin) {
    const bool has_axle = shape.type == CAPSULE_SHAPE_PROXYTYPE || shape.type == CYLINDER_SHAPE_PROXYTYPE;
    const btVector3 axle = has_axle ? shape.pose.getBasis().getColumn(1) : zero();
    return shape.type == SPHERE_SHAPE_PROXYTYPE ? zero() : spin - axle * axle.dot(spin);
}

} // namespace

// Flat shapes that have hardly moved against each other keep their points. Round ones would roll off them.
bool NarrowPhase::may_reuse(Pair &pair) const {
    const bool a_is_smaller = pair.a.outer_radius <= pair.b.outer_radius;
    const btTransform &smaller = a_is_smaller ? pose_a_ : pose_b_, &larger = a_is_smaller ? pose_b_ : pose_a_;
    const float radius = std::min(pair.a.outer_radius, pair.b.outer_radius);
    const float tolerance = graze_of(pair.a.inner_radius, pair.b.inner_radius);
    const float speed = relative_velocity(pair, pose_b_.getOrigin(), smaller.getOrigin()).length() +
                        radius * pair.a.getAngularVelocity().distance(pair.b.getAngularVelocity());
    pair.is_slow = speed * seconds_ + pair.a.extra_reach + pair.b.extra_reach <= tolerance;
    if (pair.a.rolls || pair.b.rolls || !pair.is_slow) {
        pair.found_at = {};
        return false;
    }
    const btTransform now = larger.inverseTimes(smaller);
    btTransform then;
    then.deSerializeFloat(pair.found_at.pose);
    const btMatrix3x3 turn = now.getBasis() - then.getBasis();
    const float angle = std::sqrt((turn[0].length2() + turn[1].length2() + turn[2].length2()) / 2);
    if (pair.found_at.is_set != 0 && now.getOrigin().distance(then.getOrigin()) + angle * radius < tolerance) {
        return true;
    }
    now.serializeFloat(pair.found_at.pose);
    pair.found_at.is_set = 1;
    return false;
}

// The smaller part's centre moves almost in a line through the larger one's frame, while the part turns about it.
NarrowPhase::Motion NarrowPhase::motion_of(const Convex &a, const Convex &b) const {
    const bool a_is_smaller = a.part.outer_radius <= b.part.outer_radius;
    const Convex &smaller = a_is_smaller ? a : b, &larger = a_is_smaller ? b : a;
    const btVector3 &spin = (a_is_smaller ? pair_->b : pair_->a).getAngularVelocity(),
                    frame_spin = visible_spin(larger, spin);
    const btVector3 unseen =
        (spin - frame_spin).cross(smaller.center() - larger.center()) * (a_is_smaller ? 1.0f : -1.0f);
    const btVector3 travel = (relative_velocity(*pair_, pose_b_.getOrigin(), smaller.center()) + unseen) * seconds_;
    const float turn =
        visible_spin(smaller, (a_is_smaller ? pair_->a : pair_->b).getAngularVelocity() - frame_spin).length() *
        seconds_;
    return {travel, margin_ + std::min(turn, 1.0f) * (smaller.part.outer_radius - smaller.radius) +
                        std::min(frame_spin.length() * seconds_, 1.0f) * travel.length() / 2};
}

// Leaves in manifold_ the contact that the shapes will have where they meet, by conservative advancement (Mirtich,
// 1996). The nearest points of shapes that are still apart would give the wrong normal, and stop near misses.
bool NarrowPhase::sweep(Convex a, const Convex &b, const Tolerances &tolerances) {
    const float graze = tolerances.graze, slop = graze / 4, reach = motion_.travel.length() + motion_.margin;
    if (!collider_.collide(a, b, hint_, reach, tolerances, manifold_)) {
        return false;
    }
    float closing = -manifold_.normal.dot(motion_.travel);
    const bool touches = manifold_.separation < slop && !manifold_.grazes;
    if (touches || closing < slop || closing < manifold_.separation) {
        return !manifold_.grazes && manifold_.separation < std::max(closing, 0.0f) + motion_.margin;
    }
    const btVector3 start = a.pose.getOrigin();
    const float first_closing = closing, turning = motion_.margin - margin_;
    float time = 0, gap = manifold_.separation;
    ahead_.normal = manifold_.normal;
    for (int i = 0; i < most_advances && time < 1 && closing > slop && gap > -graze; i++) {
        time = std::min(time + (gap + 1.25f * graze) / closing, 1.0f);
        a.pose.setOrigin(start + motion_.travel * time);
        if (!collider_.collide(a, b, btVector3(ahead_.normal), reach, tolerances, ahead_)) {
            return false;
        }
        gap = ahead_.separation;
        closing = -ahead_.normal.dot(motion_.travel);
    }
    if (closing * time < -slop) {
        // They miss, by no less than where the tangents to the gap cross. If turning could close that, the pair stays
        // in contact at a distance that leaves this path free, so that shorter substeps will look again.
        const float miss =
            (first_closing * (gap + closing * time) - closing * manifold_.separation) / (first_closing - closing);
        const float shift = manifold_.separation < turning ? 0 : first_closing - manifold_.separation + slop;
        for (ContactPoint &point : manifold_.points) {
            point.on_a += manifold_.normal * shift;
            point.distance += shift;
        }
        return !manifold_.grazes && turning > graze && miss < turning;
    }
    if (ahead_.grazes || gap > motion_.margin + closing * (1 - time)) {
        return false;
    }
    if (manifold_.grazes || ahead_.normal.dot(manifold_.normal) < 0.99999f) {
        std::swap(manifold_, ahead_);
        for (ContactPoint &point : manifold_.points) {
            point.on_a -= motion_.travel * time;
            point.distance += closing * time;
        }
    }
    return true;
}

template <typename Point>
Contact &NarrowPhase::add_contact(const Convex &a, const Convex &b, const btVector3 &normal, std::vector<Point> &points,
                                  const phy_material *material_b) {
    const phy_scene_collider &first = *phy_scene_collider_at(scene_, a.part.collider);
    const phy_scene_collider &second = *phy_scene_collider_at(scene_, b.part.collider);
    material_b = material_b != nullptr ? material_b : &second.material;
    Contact &contact = found_.emplace_back();
    contact.collider_a = a.part.collider;
    contact.collider_b = b.part.collider;
    contact.normal = from_bullet(normal * pose_b_.getBasis());
    contact.belt_a = from_bullet(a.part.pose.getBasis() * to_bullet(first.material.surface_velocity));
    contact.belt_b = from_bullet(b.part.pose.getBasis() * to_bullet(material_b->surface_velocity));
    contact.friction = phy_pair_friction(&first.material, material_b);
    contact.restitution = phy_pair_restitution(&first.material, material_b);
    contact.rolling_resistance = phy_pair_rolling_resistance(&first.material, &first.shape, material_b, &second.shape);
    contact.slop = graze_of(a.part.inner_radius, b.part.inner_radius) / 4;
    if (points.size() > MANIFOLD_CACHE_SIZE) { // those that can touch come before those that are wide apart
        std::stable_sort(points.begin(), points.end(), is_nearer<Point>);
        const float furthest = std::max(points[0].distance, 0.0f) + motion_.margin;
        points.erase(std::find_if(points.begin() + MANIFOLD_CACHE_SIZE, points.end(),
                                  [furthest](const Point &p) { return p.distance > furthest; }),
                     points.end());
    }
    keep_widest_four(points, normal, contact.slop);
    float least = INFINITY;
    for (const Point &point : points) {
        Contact::Point &kept = contact.points[contact.point_count++];
        kept.on_a = from_bullet(pose_a_.invXform(point.on_a));
        kept.on_b = from_bullet(pose_b_.invXform(point.on_b));
        kept.distance = point.distance;
        least = std::min(least, point.distance);
    }

    if (phyi_is_one_way(&first, &second)) {
        const auto old = std::lower_bound(pair_->contacts.begin(), pair_->contacts.end(), contact, by_colliders);
        const bool is_known = old != pair_->contacts.end() && !by_colliders(contact, *old);
        phyi_one_way rule =
            phyi_one_way_begin(&first, from_bullet(a.pose).rotation, &second, from_bullet(b.pose).rotation,
                               is_known ? static_cast<phyi_one_way_state>(old->one_way) : PHYI_ONE_WAY_APART);
        contact.state = phyi_one_way_blocks(&rule, from_bullet(-normal), least) ? Contact::solid : Contact::passing;
        contact.one_way = phyi_one_way_end(&rule);
    }
    return contact;
}

// Leaves the contact in manifold_.
void NarrowPhase::collide_with_plane(const Convex &a, const btVector3 &point, const btVector3 &normal, float graze) {
    btStaticPlaneShape ground({0, 1, 0}, 0);
    const Part plane{&ground};
    collider_.collide_along(a, Convex(plane, btTransform(shortestArcQuat({0, 1, 0}, normal), point)), normal, graze,
                            manifold_);
}

void NarrowPhase::collide_triangle(const Convex &a, const Convex &mesh, const btVector3 *corners, uint32_t index) {
    const btVector3 center = mesh.pose * ((corners[0] + corners[1] + corners[2]) / 3);
    const btVector3 p[] = {mesh.pose * corners[0] - center, mesh.pose * corners[1] - center,
                           mesh.pose * corners[2] - center};
    btVector3 face = (p[1] - p[0]).cross(p[2] - p[0]);
    btTriangleShape shape(p[0], p[1], p[2]);
    Part part{&shape};
    part.outer_radius = std::sqrt(std::max({p[0].length2(), p[1].length2(), p[2].length2()}));
    const float apart = a.part.outer_radius + part.outer_radius + motion_.travel.length() + motion_.margin;
    const phy_mesh_def &def = *mesh.part.mesh;
    const bool is_solid_below = def.type == PHY_MESH_HEIGHTFIELD;
    if (!(face.length() > 1e-6f * part.outer_radius * part.outer_radius) || !(face.length2() > 1e-30f)) {
        return;
    }
    face.normalize();
    shape.setMargin(0);
    const Convex triangle(part, btTransform(btMatrix3x3::getIdentity(), center));
    const Tolerances tolerances = {graze_of(a.part.inner_radius, INFINITY), false};
    const btVector3 up = mesh.pose.getBasis().getColumn(1), offset = a.center() - center;
    bool is_buried = is_solid_below && face.dot(offset) < 0; // Bullet winds a heightfield's triangles upward
    for (int i = 0; i < 3 && is_buried; i++) {
        is_buried = (p[(i + 1) % 3] - p[i]).cross(offset - p[i]).dot(up) >= 0;
    }
    triangles_.push_back({{center + p[0], center + p[1], center + p[2]}, face, index});
    if (is_buried) { // as deep under the triangle's plane as under a plane
        collide_with_plane(a, center, face, tolerances.graze);
    } else if (offset.length2() > apart * apart || !sweep(a, triangle, tolerances) ||
               (is_solid_below && manifold_.normal.dot(face) < -0.1f)) {
        return;
    }
    const phy_material *material = def.material_count > 0 ? &def.materials[def.triangle_materials[index]] : nullptr;
    const bool on_face = std::fabs(manifold_.normal.dot(face)) > 0.999999f;
    for (const ContactPoint &point : manifold_.points) {
        mesh_points_.push_back({point, manifold_.normal, index, material, on_face});
    }
}

// Whether the triangle passes through a point, and goes on from there into the side that a normal faces.
bool NarrowPhase::Triangle::rises_above(const btVector3 &point, const btVector3 &normal, float graze) const {
    if (std::fabs(face.dot(point - corners[0])) > graze) {
        return false;
    }
    bool rises = false;
    for (int i = 0; i < 3; i++) {
        const btVector3 edge = corners[(i + 1) % 3] - corners[i], reach = corners[i] - point;
        if (edge.cross(face).dot(reach) < -graze * edge.length()) {
            return false;
        }
        rises = rises || normal.dot(reach) > std::max(graze, least_rise * reach.length());
    }
    return rises;
}

// Each triangle is swept alone, so a part that follows a hollow seems to run into the edges of those ahead. Such an
// edge cannot be met from where a neighbour lies. The part will meet the triangle's face, so it gets a contact with
// that. An edge that the part has already sunk into is no illusion, and stays.
void NarrowPhase::replace_inner_edges(const Convex &a, float graze) {
    cluster_.clear();
    for (auto first = mesh_points_.cbegin(), last = first; first != mesh_points_.cend(); first = last) {
        last = std::find_if(first, mesh_points_.cend(),
                            [&](const MeshPoint &point) { return point.triangle != first->triangle; });
        const float least = std::min_element(first, last, is_nearer<MeshPoint>)->distance;
        btVector3 middle = zero();
        float count = 0;
        for (auto point = first; point != last; ++point) {
            if (point->distance < least + graze / 4) {
                middle += (point->on_b - middle) / ++count;
            }
        }
        const auto hides = [&](const Triangle &other) {
            return other.index != first->triangle && other.rises_above(middle, first->normal, graze);
        };
        if (first->on_face || least < -graze || std::none_of(triangles_.begin(), triangles_.end(), hides)) {
            cluster_.insert(cluster_.end(), first, last);
            continue;
        }
        const Triangle &own = *std::find_if(triangles_.begin(), triangles_.end(),
                                            [&](const Triangle &other) { return other.index == first->triangle; });
        const btVector3 face = own.face.dot(a.center() - middle) < 0 ? -own.face : own.face;
        collide_with_plane(a, middle, face, graze);
        for (const ContactPoint &point : manifold_.points) {
            if (manifold_.separation > -graze && point.distance < manifold_.separation + graze) {
                cluster_.push_back({point, face, own.index, first->material, true});
            }
        }
    }
    mesh_points_.swap(cluster_);
}

// Makes one contact of the points that have one normal and one material, nearest first.
void NarrowPhase::merge_mesh_points(const Convex &a, const Convex &mesh) {
    // A seam between triangles cannot be met by a shape that a face holds off its plane.
    const float graze = graze_of(a.part.inner_radius, INFINITY);
    cluster_.clear();
    for (const MeshPoint &point : mesh_points_) {
        if (point.on_face && (cluster_.empty() || cluster_.back().normal.dot(point.normal) < 0.999999f)) {
            cluster_.push_back(point);
        }
    }
    const auto is_seam = [&](const MeshPoint &point) {
        return !point.on_face && std::any_of(cluster_.begin(), cluster_.end(), [&](const MeshPoint &face) {
            return std::fabs(face.normal.dot(point.on_b - face.on_b)) < graze / 4 &&
                   face.distance < point.distance + graze;
        });
    };
    mesh_points_.erase(std::remove_if(mesh_points_.begin(), mesh_points_.end(), is_seam), mesh_points_.end());
    replace_inner_edges(a, graze);

    for (size_t count = 0; count < most_mesh_contacts && !mesh_points_.empty(); count++) {
        const MeshPoint first = *std::min_element(mesh_points_.begin(), mesh_points_.end(), is_nearer<MeshPoint>);
        const auto joins = [&](const MeshPoint &point) { // four points can stand only for a patch that is flat
            return point.material == first.material && !(point.normal.dot(first.normal) < same_normal) &&
                   !(std::fabs(first.normal.dot(point.on_b - first.on_b)) > graze);
        };
        cluster_.clear();
        std::copy_if(mesh_points_.begin(), mesh_points_.end(), std::back_inserter(cluster_), joins);
        mesh_points_.erase(std::remove_if(mesh_points_.begin(), mesh_points_.end(), joins), mesh_points_.end());
        for (MeshPoint &point : cluster_) {
            point.on_b += first.normal * (first.normal.dot(point.on_a - point.on_b) - point.distance);
        }
        Contact &contact = add_contact(a, mesh, first.normal, cluster_, first.material);
        for (uint32_t i = 0; i < contact.point_count; i++) {
            contact.points[i].triangle = cluster_[i].triangle;
        }
    }
}

void NarrowPhase::collide_mesh(const Convex &a, const Convex &mesh) {
    const auto visit = [&](const btVector3 *corners, int part_id, int index) {
        collide_triangle(a, mesh, corners, mesh.part.triangle(part_id, index));
    };
    struct Visitor : btTriangleCallback {
        explicit Visitor(decltype(visit) &function) : call(function) {}
        void processTriangle(btVector3 *corners, int part_id, int index) override {
            if (TestTriangleAgainstAabb2(corners, lower, upper)) {
                call(corners, part_id, index);
            }
        }
        decltype(visit) &call;
        btVector3 lower, upper;
    } visitor(visit);
    btVector3 &lower = visitor.lower, &upper = visitor.upper;
    a.part.shape->getAabb(mesh.pose.inverseTimes(a.pose), lower, upper);
    const btVector3 travel = motion_.travel * mesh.pose.getBasis();
    lower.setMin(lower + travel);
    upper.setMax(upper + travel);
    lower -= splat(motion_.margin);
    upper += splat(motion_.margin);
    if (mesh.type == TERRAIN_SHAPE_PROXYTYPE) {
        upper.setY(BT_LARGE_FLOAT);
    }
    mesh_points_.clear();
    triangles_.clear();
    static_cast<const btConcaveShape *>(mesh.part.shape)->processAllTriangles(&visitor, lower, upper);
    merge_mesh_points(a, mesh);
}

void NarrowPhase::collide_parts(const Part &part_a, const Part &part_b) {
    const phy_scene_collider &second = *phy_scene_collider_at(scene_, part_b.collider);
    if (!phy_collider_meets(phy_scene_collider_at(scene_, part_a.collider), second.filter, second.group)) {
        return;
    }
    Convex a(part_a, pose_a_ * part_a.pose);
    const Convex b(part_b, pose_b_ * part_b.pose);
    if (a.center() == b.center()) { // a crowd that is born at one point parts in all directions, not along one line
        const auto seed = static_cast<float>(part_a.collider * 7 + part_b.collider * 131);
        a.pose.getOrigin() += btVector3(std::sin(seed), std::sin(seed * 1.7f), std::cos(seed * 2.3f)) *
                              graze_of(part_a.inner_radius, INFINITY);
    }
    motion_ = motion_of(a, b);
    if (part_b.mesh != nullptr) {
        hint_ = zero();
        collide_mesh(a, b);
        return;
    }
    const float apart = part_a.outer_radius + part_b.outer_radius + motion_.travel.length() + motion_.margin;
    if (a.center().distance2(b.center()) > apart * apart) {
        return;
    }
    const auto old = std::find_if(pair_->contacts.begin(), pair_->contacts.end(), [&](const Contact &contact) {
        return contact.collider_a == part_a.collider && contact.collider_b == part_b.collider;
    });
    hint_ = old == pair_->contacts.end() ? zero() : pose_b_.getBasis() * to_bullet(old->normal);
    const bool planar =
        pair_->a.getLinearFactor().z() == 0 && (!pair_->b.is_dynamic() || pair_->b.getLinearFactor().z() == 0);
    if (sweep(a, b, {graze_of(part_a.inner_radius, part_b.inner_radius), planar})) {
        add_contact(a, b, manifold_.normal, manifold_.points, nullptr);
    }
}

// Each old point hands its force and its impulse to the nearest new one of the same colliders and about that normal.
void NarrowPhase::inherit() {
    const size_t count = found_.size();
    for (const Contact &old : pair_->contacts) {
        const auto [first, last] =
            std::equal_range(found_.begin(), found_.begin() + static_cast<ptrdiff_t>(count), old, by_colliders);
        bool has_lost_impulse = false;
        for (const Contact::Point *point = old.points; point < old.points + old.point_count; point++) {
            Contact::Point *heir = nullptr;
            float least = INFINITY;
            for (auto contact = first; contact != last; ++contact) {
                const bool is_alike =
                    contact->state == Contact::solid && phy_vec3_dot(contact->normal, old.normal) > 0.9f;
                for (uint32_t i = 0; i < contact->point_count && is_alike; i++) {
                    const float distance = phy_vec3_distance(contact->points[i].on_a, point->on_a);
                    heir = distance < least ? &contact->points[i] : heir;
                    least = std::min(least, distance);
                }
            }
            if (heir != nullptr) {
                heir->force = phy_vec3_add(heir->force, point->force);
                heir->impulse = phy_vec3_add(heir->impulse, point->impulse);
            }
            has_lost_impulse = has_lost_impulse || (heir == nullptr && !to_bullet(point->impulse).isZero());
        }
        if (has_lost_impulse) {
            found_.push_back(old);
            found_.back().state = Contact::parted;
            for (Contact::Point &point : found_.back().points) {
                point.force = {};
            }
        }
    }
    if (found_.size() > count) {
        std::stable_sort(found_.begin(), found_.end(), by_colliders);
    }
}

// The hook for contact control, for the contacts of one pair of colliders. Returns whether it has changed them.
bool NarrowPhase::control(Contact *first, const Contact *last) const {
    const btTransform &at_b = pair_->b.getWorldTransform();
    phy_contact_report nearest = {first->collider_a, first->collider_b, {}, {}, INFINITY, 0, 0, 0};
    for (const Contact *contact = first; contact != last; contact++) {
        for (uint32_t i = 0; i < contact->point_count && contact->state == Contact::solid; i++) {
            const Contact::Point &point = contact->points[i];
            const btVector3 normal = pose_b_.getBasis() * to_bullet(contact->normal);
            const float distance = normal.dot(pose_a_ * to_bullet(point.on_a) - pose_b_ * to_bullet(point.on_b));
            if (distance < nearest.separation) {
                nearest.point = from_bullet(at_b * to_bullet(point.on_b));
                nearest.normal = from_bullet(-normal);
                nearest.separation = distance;
                nearest.triangle = point.triangle;
            }
        }
    }
    const phy_contact_verdict verdict =
        nearest.separation < INFINITY ? scene_->control->decide(scene_, &nearest) : phy_contact_verdict{};
    for (Contact *contact = first; contact != last && verdict.changes != 0; contact++) {
        phyi_verdict_apply(&verdict, &contact->friction, &contact->restitution);
        if ((verdict.changes & PHY_VERDICT_SURFACE_VELOCITY) != 0) {
            contact->belt_a = {};
            contact->belt_b = from_bullet(to_bullet(verdict.surface_velocity) * at_b.getBasis());
        }
        if (phyi_verdict_disables(verdict)) {
            contact->state = Contact::passing;
            std::for_each_n(contact->points, contact->point_count, [](Contact::Point &point) { point.force = {}; });
        }
    }
    return verdict.changes != 0;
}

void NarrowPhase::control_contacts() const {
    Contact *const end = pair_->contacts.data() + pair_->contacts.size();
    for (Contact *first = pair_->contacts.data(), *last = nullptr; first != end; first = last) {
        last = std::find_if(first + 1, end, [first](const Contact &other) { return by_colliders(*first, other); });
        if (phy_scene_is_controlled(scene_, first->collider_a, first->collider_b) && control(first, last)) {
            pair_->found_at = {}; // so that the next search starts from the materials again
        }
    }
}

void NarrowPhase::update(const phy_scene &scene, Pair &pair, float seconds) {
    const Body &a = pair.a, &b = pair.b;
    const bool may_be_excluded =
        phy_scene_body_at(&scene, a.slot)->excluded_count > 0 && phy_scene_body_at(&scene, b.slot)->excluded_count > 0;
    if (pair.is_left_out || !pair.bounds_overlap() || (may_be_excluded && scene.excluded(&scene, a.slot, b.slot)) ||
        !a.checkCollideWith(&b) || !a.hasContactResponse() || !b.hasContactResponse()) {
        pair.clear();
        return;
    }
    scene_ = &scene;
    pair_ = &pair;
    seconds_ = seconds;
    pose_a_ = btTransform(a.getWorldTransform().getBasis());
    pose_b_ = btTransform(b.getWorldTransform().getBasis(), b.getCenterOfMassPosition() - a.getCenterOfMassPosition());
    if (!may_reuse(pair)) {
        const float acceleration = std::max(a.acceleration().length(), b.acceleration().length());
        margin_ = contact_margin + acceleration * seconds * seconds + a.extra_reach + b.extra_reach;
        const float spin = a.getAngularVelocity().distance(b.getAngularVelocity()) * seconds;
        const auto find = [&](const Body &body, const btTransform &pose, const btVector3 &center, float radius,
                              float sign, std::vector<uint32_t> &found) {
            find_parts(body, pose, center, radius * (1 + spin) + margin_,
                       relative_velocity(pair, pose_b_.getOrigin(), center) * (sign * seconds), stack_, found);
        };
        found_.clear();
        find(a, pose_a_, pose_b_.getOrigin(), b.outer_radius, -1, near_a_);
        for (const uint32_t index_a : near_a_) {
            const Part &part = a.parts[index_a];
            find(b, pose_b_, pose_a_ * (part.pose * part.center), part.outer_radius, 1, near_b_);
            for (const uint32_t index_b : near_b_) {
                collide_parts(part, b.parts[index_b]);
            }
        }
        const auto is_ghost = [&](const Contact &contact) { return surroundings_.is_ghost(scene, pair, contact); };
        found_.erase(std::remove_if(found_.begin(), found_.end(), is_ghost), found_.end());
        if (!std::is_sorted(found_.begin(), found_.end(), by_colliders)) {
            std::stable_sort(found_.begin(), found_.end(), by_colliders);
        }
        inherit();
        pair.contacts = found_;
        pair.found_at = found_.empty() ? decltype(pair.found_at){} : pair.found_at;
    }
    if (scene.control != nullptr) {
        control_contacts();
    }
    pair.refresh();
}

} // namespace phy_bullet
