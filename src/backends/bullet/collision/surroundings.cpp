#include "backends/bullet/collision/surroundings.hpp"
#include "backends/support/scene.h"
#include "backends/support/seams.h"

namespace phy_bullet {
namespace {

// In Bullet's frame for the body, from `start` to where it is now.
phyi_path path_from(const Body &body, const btTransform &start) {
    const btTransform &end = body.getWorldTransform();
    const btVector3 &center = start.getOrigin();
    const btQuaternion turn = end.getRotation() * start.getRotation().inverse();
    return {{center.x(), center.y(), center.z()},
            from_bullet(start * body.origin).rotation,
            from_bullet(body.origin.inverse().getOrigin()),
            from_bullet(end.getOrigin() - center),
            phy_quat_to_rotation_vector({turn.x(), turn.y(), turn.z(), turn.w()})};
}

void take_path(const phy_scene &scene, Body &body, const btTransform &start, const phyi_path &path) {
    const btTransform end = advanced(start, to_bullet(path.travel), to_bullet(path.turn), 1);
    body.setAngularVelocity(to_bullet(phyi_carry_spin(
        phy_scene_body_at(&scene, body.slot), from_bullet(body.getWorldTransform() * body.origin).rotation,
        from_bullet(end * body.origin).rotation, from_bullet(body.getAngularVelocity()))));
    body.proceedToTransform(end);
    body.update_inertia();
}

} // namespace

// A compound's tree is of use only for a body that is where the box was measured: one that does not move.
void Surroundings::add_colliders(const Body &body, const btVector3 &lower, const btVector3 &upper) const {
    const btDbvt *tree = body.compound->getDynamicAabbTree();
    if (tree == nullptr || !body.isStaticObject()) {
        for (const Part &part : body.parts) {
            found_.push_back(part.collider);
        }
        return;
    }
    struct Collector : btDbvt::ICollide {
        using btDbvt::ICollide::Process;
        Collector(const Body &owner, std::vector<uint32_t> &list) : body(owner), found(list) {}
        void Process(const btDbvtNode *leaf) override {
            found.push_back(body.parts[static_cast<size_t>(leaf->dataAsInt)].collider);
        }
        const Body &body;
        std::vector<uint32_t> &found;
    } collector(body, found_);
    btVector3 local_lower, local_upper;
    btTransformAabb(lower, upper, 0, body.getWorldTransform().inverse(), local_lower, local_upper);
    tree->collideTVNoStackAlloc(tree->m_root, btDbvtVolume::FromMM(local_lower, local_upper), stack_, collector);
}

void Surroundings::find(const phy_aabb &box, bool is_static) const {
    struct Finder : btBroadphaseAabbCallback {
        bool process(const btBroadphaseProxy *proxy) override {
            const Body *body = Body::of(static_cast<const btCollisionObject *>(proxy->m_clientObject));
            if (body != nullptr && body->isStaticObject() == is_static && body->hasContactResponse()) {
                self->add_colliders(*body, lower, upper);
            }
            return true;
        }
        const Surroundings *self = nullptr;
        btVector3 lower, upper;
        bool is_static = false;
    } finder;
    finder.self = this;
    finder.lower = to_bullet(box.lower);
    finder.upper = to_bullet(box.upper);
    finder.is_static = is_static;
    found_.clear();
    broad_phase_.aabbTest(finder.lower, finder.upper, finder);
    std::sort(found_.begin(), found_.end());
    found_.erase(std::unique(found_.begin(), found_.end()), found_.end()); // a hull set has many parts
}

phyi_surroundings Surroundings::view(const phy_scene &scene) {
    const auto find = [](const void *index, phy_aabb box, bool is_static, phy_tree_fn visit, void *context) {
        const Surroundings &self = *static_cast<const Surroundings *>(index);
        self.find(box, is_static);
        for (size_t i = 0; i < self.found_.size() && visit(self.found_[i], context); i++) {
        }
    };
    const auto extent_of = [](const void *index, uint32_t slot) {
        const Surroundings &self = *static_cast<const Surroundings *>(index);
        const phy_scene_collider *collider = phy_scene_collider_at(self.scene_, slot);
        return phyi_extent_of(&self.geometry_, collider,
                              from_bullet(self.bodies_[collider->body]->origin.inverse().getOrigin()));
    };
    scene_ = &scene;
    return {&geometry_, &scene, true, this, find, extent_of, nullptr};
}

bool Surroundings::is_ghost(const phy_scene &scene, const Pair &pair, const Contact &contact) {
    const phyi_surroundings around = view(scene);
    const uint32_t tiled = phyi_tile_of_pair(&around, contact.collider_a, contact.collider_b);
    const auto bore_load = [&contact](const Contact &old) {
        return old.collider_a == contact.collider_a && old.collider_b == contact.collider_b &&
               phy_vec3_dot(old.normal, contact.normal) > PHYI_UNTURNED_NORMAL &&
               !to_bullet(old.points[0].force).isZero();
    };
    if (tiled == PHY_NO_SLOT || std::any_of(pair.contacts.begin(), pair.contacts.end(), bore_load)) {
        return false;
    }
    const bool on_b = tiled == contact.collider_b;
    const phyi_tile tile = {
        tiled, on_b ? contact.collider_a : contact.collider_b,
        from_bullet((on_b ? pair.b : pair.a).origin * to_bullet(phy_scene_collider_at(&scene, tiled)->pose))};
    const btVector3 from_b = pair.b.getWorldTransform().getBasis() * to_bullet(contact.normal);
    const phy_vec3 outward = on_b ? contact.normal : from_bullet(-from_b * pair.a.getWorldTransform().getBasis());
    phy_vec3 points[MANIFOLD_CACHE_SIZE];
    for (uint32_t i = 0; i < contact.point_count; i++) {
        points[i] = on_b ? contact.points[i].on_b : contact.points[i].on_a;
    }
    return phyi_is_seam(&around, &tile, outward, points, contact.point_count);
}

void Surroundings::guard_level(const phy_scene &scene, Body &body) {
    const btTransform start = std::exchange(body.guarded, body.getWorldTransform());
    float depth = 0;
    for (const Pair *pair : body.pairs) {
        depth = pair->b.isStaticObject() ? std::max(depth, -pair->distance()) : depth;
    }
    const btMatrix3x3 turn = body.getWorldTransform().getBasis() - start.getBasis();
    const float chord = std::sqrt((turn[0].length2() + turn[1].length2() + turn[2].length2()) / 2);
    const float motion = body.getCenterOfMassPosition().distance(start.getOrigin()) + chord * body.outer_radius;
    if (!phyi_may_tunnel(body.inner_radius, motion, depth) || !body.hasContactResponse()) {
        return;
    }
    const phyi_surroundings around = view(scene);
    phyi_path path = path_from(body, start);
    phy_vec3 velocity = from_bullet(body.getLinearVelocity());
    if (phyi_guard_level(&around, body.slot, !body.joints.empty(), &path, &velocity)) {
        body.setLinearVelocity(to_bullet(velocity));
        take_path(scene, body, start, path);
        body.guarded = body.getWorldTransform();
    }
}

void Surroundings::clamp_motion(const phy_scene &scene, Body &body) {
    const auto path_of = [](uint32_t slot, const void *context) {
        const Body &other = *static_cast<const Surroundings *>(context)->bodies_[slot];
        const bool has_moved = other.is_dynamic() ? other.isActive() : other.is_moving;
        return path_from(other, has_moved ? other.start : other.getWorldTransform());
    };
    const phyi_surroundings around = view(scene);
    phyi_path path = path_from(body, body.start);
    if (body.hasContactResponse() && phyi_clamp_motion(&around, body.slot, path_of, this, &path)) {
        take_path(scene, body, body.start, path);
        body.guarded = body.start;
        guard_level(scene, body);
    }
}

} // namespace phy_bullet
