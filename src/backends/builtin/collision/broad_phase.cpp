#include "backends/builtin/world.hpp"

namespace phy_builtin {
namespace {

// A leaf is padded by this share of its collider's reach, up to a limit, and by some steps of its motion. More padding
// means fewer moves in the tree and more pairs to look at.
constexpr float padding_share = 0.1f;
constexpr float most_padding = 0.1f; // m
constexpr float padded_steps = 3;

bool contains(phy_aabb outer, phy_aabb inner) {
    return outer.lower.x <= inner.lower.x && outer.lower.y <= inner.lower.y && outer.lower.z <= inner.lower.z &&
           inner.upper.x <= outer.upper.x && inner.upper.y <= outer.upper.y && inner.upper.z <= outer.upper.z;
}

phy_aabb pad(Collider &collider, const Body &body) {
    const float padding = body.type == PHY_STATIC ? 0 : std::min(padding_share * collider.reach, most_padding);
    const phy_vec3 ahead = limit_length(body.travel * padded_steps, longest_look_ahead);
    collider.padded = sweep(phy_aabb_expand(collider.bounds, padding), ahead);
    collider.escaped = false;
    return collider.padded;
}

} // namespace

BroadPhase::BroadPhase(const phy_backend_host &host)
    : geometry_(*host.geometry), static_{{geometry_.tree_create(&host.allocator), geometry_.tree_destroy}},
      movable_{{geometry_.tree_create(&host.allocator), geometry_.tree_destroy}}, searchers_(host.allocator),
      found_(host.allocator) {
    if (!static_.nodes || !movable_.nodes) {
        throw std::bad_alloc();
    }
}

void BroadPhase::find(phy_aabb box, bool with_static) {
    const auto note = [](uint32_t slot, void *found) {
        static_cast<Array<uint32_t> *>(found)->push_back(slot);
        return true;
    };
    found_.clear();
    geometry_.tree_query(movable_.nodes.get(), box, note, &found_);
    if (with_static) {
        geometry_.tree_query(static_.nodes.get(), box, note, &found_);
    }
}

void BroadPhase::insert(Collider &collider, uint32_t slot, const Body &body) {
    collider.in_static_tree = body.type == PHY_STATIC;
    Tree &home = tree_of(collider);
    if (!geometry_.tree_reserve(home.nodes.get(), ++home.leaf_count)) {
        throw std::bad_alloc();
    }
    const size_t leaves = size_t{static_.leaf_count} + movable_.leaf_count;
    if (leaves > found_.capacity()) { // so that nothing is thrown through the tree's query
        found_.reserve(with_headroom(leaves));
    }
    collider.leaf = geometry_.tree_insert(home.nodes.get(), pad(collider, body), slot);
    request_search(collider, slot);
}

void BroadPhase::remove(Collider &collider) {
    Tree &home = tree_of(collider);
    geometry_.tree_remove(home.nodes.get(), std::exchange(collider.leaf, none));
    home.leaf_count--;
}

void BroadPhase::move(Collider &collider, uint32_t slot, const Body &body) {
    geometry_.tree_move(tree_of(collider).nodes.get(), collider.leaf, pad(collider, body));
    enlist(collider, slot);
}

void BroadPhase::request_search(Collider &collider, uint32_t slot) {
    collider.knows_pairs = false;
    enlist(collider, slot);
}

void BroadPhase::enlist(Collider &collider, uint32_t slot) {
    if (!collider.searches) {
        searchers_.push_back(slot);
        collider.searches = true;
    }
}

void measure_bounds(World &world, const phy_scene &scene, uint32_t slot) {
    const phy_scene_collider &record = collider_at(scene, slot);
    Collider &collider = world.colliders[slot];
    const Body &body = world.bodies[collider.body];
    collider.pose =
        phy_pose_multiply({{}, body.rotation}, {record.pose.position - body.local_center, record.pose.rotation});
    collider.slack = contact_margin / 2 + collider.swing(body.spin);
    const phy_pose pose = {to_vector(body.center + collider.pose.position), collider.pose.rotation};
    const bool limited = body.type == PHY_DYNAMIC && !body.ccd;
    const phy_aabb box = phy_aabb_expand(world.geometry.bounds(&record.shape, pose), collider.slack);
    collider.bounds = sweep(box, limited ? limit_length(body.travel, longest_look_ahead) : body.travel);
    collider.escaped = !contains(collider.padded, collider.bounds);
}

void refresh_bounds(World &world, const phy_scene &scene, uint32_t body) {
    for_each_collider(scene, body, [&](uint32_t slot) { measure_bounds(world, scene, slot); });
    move_escaped(world, scene, body);
}

void move_escaped(World &world, const phy_scene &scene, uint32_t body) {
    for_each_collider(scene, body, [&](uint32_t slot) {
        if (world.colliders[slot].escaped) {
            world.broad_phase.move(world.colliders[slot], slot, world.bodies[body]);
        }
    });
}

void search_pairs(World &world, const phy_scene &scene) {
    Array<uint32_t> &searchers = world.broad_phase.searchers();
    for (const uint32_t slot : searchers) {
        const Collider &collider = world.colliders[slot];
        if (collider.leaf == none) {
            continue;
        }
        const Body &body = world.bodies[collider.body];
        world.broad_phase.query(collider.padded, body.type == PHY_DYNAMIC && body.moving, [&](uint32_t other_slot) {
            const Collider &other = world.colliders[other_slot];
            const bool other_finds_it =
                other.searches && other_slot < slot && !other.in_static_tree && !collider.in_static_tree;
            const bool known = collider.knows_pairs && other.knows_pairs && overlap(collider.searched, other.searched);
            if (!other_finds_it && !known && (body.moving || world.bodies[other.body].moving) &&
                phy_scene_collides(&scene, slot, other_slot)) {
                const bool first = comes_first(scene, slot, other_slot);
                world.contacts.propose(first ? slot : other_slot, first ? other_slot : slot, none);
            }
        });
        if (world.contacts.proposed_count() > most_pairs + most_pairs_per_collider * scene.collider_slots) {
            throw TooManyPairs{collider.body};
        }
    }
    for (const uint32_t slot : searchers) {
        Collider &collider = world.colliders[slot];
        collider.searches = false;
        collider.knows_pairs = true;
        collider.searched = collider.padded;
    }
    searchers.clear();
}

} // namespace phy_builtin
