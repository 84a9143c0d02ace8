#include "world.hpp"

namespace phy_bullet {
namespace {

// A leaf is padded by this share of its collider's reach, up to a limit, and by some steps of its motion. More padding
// means fewer moves in the tree and more pairs to look at.
constexpr float padding_share = 0.1f;
constexpr float most_padding = 0.1f; // m
constexpr float padded_steps = 3;

// Bullet's tree never rebalances, so leaves that arrive in order make it deep. It is rebuilt whenever it has taken this
// many and half of its size, which is a constant cost for each.
constexpr int least_insertions_to_rebuild = 64;

// Bullet builds groups of this many leaves from the bottom up, in cubic time.
constexpr int bottom_up_leaves = 4;

bool contains(phy_aabb outer, phy_aabb inner) {
    return outer.lower.x <= inner.lower.x && outer.lower.y <= inner.lower.y && outer.lower.z <= inner.lower.z &&
           inner.upper.x <= outer.upper.x && inner.upper.y <= outer.upper.y && inner.upper.z <= outer.upper.z;
}

btDbvtVolume pad(Collider &collider, const Body &body) {
    const float padding = body.type == PHY_STATIC ? 0 : std::min(padding_share * collider.reach, most_padding);
    const phy_vec3 ahead = limit_length(body.travel * padded_steps, longest_look_ahead);
    collider.padded = sweep(phy_aabb_expand(collider.bounds, padding), ahead);
    collider.escaped = false;
    return to_volume(collider.padded);
}

} // namespace

// Bullet multiplies a box's three sides, which must not overflow even for a plane.
btDbvtVolume to_volume(phy_aabb box) {
    const auto limit = [](phy_vec3 v) {
        constexpr float farthest = 1e11f;
        return btVector3(std::clamp(v.x, -farthest, farthest), std::clamp(v.y, -farthest, farthest),
                         std::clamp(v.z, -farthest, farthest));
    };
    return btDbvtVolume::FromMM(limit(box.lower), limit(box.upper));
}

void BroadPhase::insert(Collider &collider, uint32_t slot, const Body &body) {
    collider.in_static_tree = body.type == PHY_STATIC;
    Tree &home = tree_of(collider);
    collider.leaf = home.tree.insert(pad(collider, body), nullptr);
    collider.leaf->dataAsInt = static_cast<int>(slot);
    if (++home.insertions > std::max(least_insertions_to_rebuild, home.tree.m_leaves / 2)) {
        home.tree.optimizeTopDown(bottom_up_leaves);
        home.insertions = 0;
    }
    request_search(collider, slot);
}

void BroadPhase::remove(Collider &collider) {
    tree_of(collider).tree.remove(collider.leaf);
    collider.leaf = nullptr;
}

void BroadPhase::move(Collider &collider, uint32_t slot, const Body &body) {
    btDbvtVolume volume = pad(collider, body);
    tree_of(collider).tree.update(collider.leaf, volume);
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
    const phy_scene_collider &record = scene.colliders[slot];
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
        if (collider.leaf == nullptr) {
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
                world.contacts.offer(first ? slot : other_slot, first ? other_slot : slot, none);
            }
        });
        if (world.contacts.offer_count() > most_pairs + most_pairs_per_collider * scene.collider_slots) {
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

} // namespace phy_bullet
