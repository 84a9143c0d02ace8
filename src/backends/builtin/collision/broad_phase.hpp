// Colliders' bounds, in two dynamic trees, and the search for pairs that may touch.
//
// A leaf's box is padded and depends on history. A collider's `bounds` follow from the present state alone, and only
// they decide anything, so the trees need not be saved.
#pragma once

#include "backends/builtin/bodies.hpp"

namespace phy_builtin {

// m: colliders this near have contact points, which covers what gravity and the solver add to a step's motion.
constexpr float contact_margin = 0.02f;

// m: the most that a body without `ccd` looks ahead in a step. An explosion would otherwise pair everything.
constexpr float longest_look_ahead = 1.0f;

inline bool is_smooth(const phy_shape &shape) {
    return shape.type == PHY_SPHERE || shape.type == PHY_CAPSULE;
}

struct Collider {
    phy_aabb bounds{}; // around the shape, its motion in this step and half the contact margin
    phy_aabb padded{}; // its leaf's box
    phy_pose pose{};   // in world axes, from its body's centre of mass
    float slack = 0;   // half the contact margin, and the most that turning advances its surface in this step
    phy_vec3 half{};   // of a box around the shape, at its pose
    float radius = 0;  // of a ball around the shape, at its pose
    uint32_t body = none;
    bool in_static_tree = false;
    bool edited = false;   // since the last step
    bool searches = false; // waits in the list of those that look for new pairs
    bool escaped = false;  // its bounds have left its leaf

    uint32_t leaf = none;
    phy_aabb searched{};      // the leaf's box when it last looked for pairs
    bool knows_pairs = false; // it has only escaped since then, so the pairs that it found are still listed

    float reach = 0;        // from its body's centre of mass to its farthest point
    float swing_radius = 0; // the most that its surface advances for a radian of its body's turn
    float thickness = 0;    // the radius of a ball inside it; infinite for a plane or a concave mesh
    bool round = false;     // a sphere, capsule or cylinder, whose contact points move as it rolls
    bool convex = false;    // or a plane: it meets another such in one manifold at most

    // The most that its surface advances in a turn by this rotation vector.
    float swing(phy_vec3 turn) const {
        return std::min(length(turn), 2.0f) * swing_radius;
    }
};

// With one branch in place of six, since the answer is hard to guess.
inline bool overlap(const phy_aabb &a, const phy_aabb &b) {
    const phy_vec3 first = a.lower - b.upper, second = b.lower - a.upper;
    return std::max({first.x, first.y, first.z, second.x, second.y, second.z}) <= 0;
}

class BroadPhase {
public:
    explicit BroadPhase(const phy_backend_host &host);

    void insert(Collider &collider, uint32_t slot, const Body &body);
    void remove(Collider &collider);

    // Gives a collider that has escaped a new leaf box.
    void move(Collider &collider, uint32_t slot, const Body &body);

    // Has a collider look for all its pairs in the next search.
    void request_search(Collider &collider, uint32_t slot);

    Array<uint32_t> &searchers() {
        return searchers_;
    }

    // Calls visit(slot) for each collider whose leaf meets the box.
    template <typename Visit>
    void query(phy_aabb box, bool with_static, Visit visit) {
        find(box, with_static);
        for (const uint32_t slot : found_) {
            visit(slot);
        }
    }

private:
    struct Tree {
        std::unique_ptr<phy_tree, void (*)(phy_tree *)> nodes;
        uint32_t leaf_count = 0;
    };

    void find(phy_aabb box, bool with_static);

    Tree &tree_of(const Collider &collider) {
        return collider.in_static_tree ? static_ : movable_;
    }

    void enlist(Collider &collider, uint32_t slot);

    const phy_geometry_services &geometry_;
    Tree static_, movable_;
    Array<uint32_t> searchers_;
    Array<uint32_t> found_;
};

// Sets a collider's bounds, and whether it has escaped. Safe for several colliders at once.
void measure_bounds(World &world, const phy_scene &scene, uint32_t slot);

// Brings the leaves of a body's colliders up to date with their bounds.
void move_escaped(World &world, const phy_scene &scene, uint32_t body);

// Both of those, for each of a body's colliders.
void refresh_bounds(World &world, const phy_scene &scene, uint32_t body);

// Offers the contacts every new pair of the colliders that asked for a search.
void search_pairs(World &world, const phy_scene &scene);

// Calls visit(slot) for each active collider of a body.
template <typename Visit>
void for_each_collider(const phy_scene &scene, uint32_t body, Visit visit) {
    for (uint32_t slot = body_at(scene, body).first_collider; slot != none; slot = collider_at(scene, slot).next) {
        if (collider_at(scene, slot).active) {
            visit(slot);
        }
    }
}

// A box together with where a translation takes it.
inline phy_aabb sweep(phy_aabb box, phy_vec3 translation) {
    return phy_aabb_union(box, {box.lower + translation, box.upper + translation});
}

} // namespace phy_builtin
