#include "world.hpp"

namespace phy_bullet {
namespace {

constexpr uint32_t pairs_per_task = 128;

// Solids that do not overlap have fewer than the first number of contacts each, on average. Beyond that, a contact is
// left out if both bodies have the second number already, or if it is deep and either has the third. A raft under a
// thousand crates keeps them all, since each crate has few.
constexpr size_t usual_contacts = 8;
constexpr uint32_t most_contacts = 20, most_deep_contacts = 10;

bool still_collide(const phy_scene &scene, const Pair &pair) {
    const auto active = [&scene](uint32_t slot) { return slot < scene.collider_slots && scene.colliders[slot].active; };
    return active(pair.a) && active(pair.b) && phy_scene_collides(&scene, pair.a, pair.b) &&
           comes_first(scene, pair.a, pair.b);
}

void drop_contact(Contacts &contacts, Pair &pair) {
    if (pair.contact != none) {
        contacts.release(pair.contact);
    }
    pair.contact = none;
    pair.point_counts = 0;
}

// Gives a pair a contact exactly while its bounds overlap. False when the pair is over.
bool review(World &world, const phy_scene &scene, Pair &pair) {
    const bool doubtful = !pair.checked || world.colliders[pair.a].edited || world.colliders[pair.b].edited;
    if (doubtful && !still_collide(scene, pair)) {
        return false;
    }
    const Collider &a = world.colliders[pair.a], &b = world.colliders[pair.b];
    const Body &body_a = world.bodies[a.body], &body_b = world.bodies[b.body];
    if (!body_a.moving && !body_b.moving) {
        return false;
    }
    pair.anchored = body_a.type != PHY_DYNAMIC && !body_a.moving;
    pair.meets_sleeper = body_a.sleeps() || body_b.sleeps();
    pair.checked = true;
    pair.body_a = a.body;
    pair.body_b = b.body;
    if (!phy_aabb_overlaps(a.bounds, b.bounds)) {
        drop_contact(world.contacts, pair);
        return phy_aabb_overlaps(a.padded, b.padded);
    }
    const bool is_new = pair.contact == none;
    if (is_new) {
        pair.contact = world.contacts.acquire(pair.a, pair.b);
    }
    if ((is_new || doubtful) && !(a.convex && b.convex)) {
        world.contacts.make_room_for_patches(pair.contact);
    }
    return true;
}

} // namespace

// A contact that was parked is of use only to a pair that has none, and has yet to be updated.
void Contacts::merge_duplicate(Pair &kept, const Pair &offer) {
    if (offer.contact == none) {
        return;
    }
    if (kept.contact == none && !kept.updated) {
        kept = offer;
    } else {
        release(offer.contact);
    }
}

void Contacts::merge_offers() {
    if (offers_.empty()) {
        return;
    }
    const auto by_key = [](const Pair &a, const Pair &b) { return a.key() < b.key(); };
    if (!std::is_sorted(offers_.begin(), offers_.end(), by_key)) {
        std::sort(offers_.begin(), offers_.end(), by_key);
    }
    merged_.clear();
    if (merged_.capacity() < pairs.size() + offers_.size()) {
        merged_.reserve(with_headroom(pairs.size() + offers_.size()));
        pairs.reserve(merged_.capacity());
    }
    auto known = pairs.begin();
    for (const Pair &offer : offers_) {
        for (; known != pairs.end() && known->key() <= offer.key(); ++known) {
            merged_.push_back(*known);
        }
        if (!merged_.empty() && merged_.back().key() == offer.key()) {
            merge_duplicate(merged_.back(), offer);
        } else {
            merged_.push_back(offer);
        }
    }
    merged_.insert(merged_.end(), known, pairs.end());
    pairs.swap(merged_);
    offers_.clear();
}

uint32_t Contacts::acquire(uint32_t a, uint32_t b) {
    uint32_t index = free_contact_;
    if (index == none) {
        index = count_of(pool_);
        grow(pool_, index + 1);
    } else {
        free_contact_ = pool_[index].next;
    }
    Contact &contact = pool_[index];
    contact.state = {{}, phy_quat_identity(), 0, 0, a, b, 0, 0};
    contact.next = contact.more = none;
    return index;
}

void Contacts::make_room_for_patches(uint32_t contact) {
    uint32_t &more = pool_[contact].more;
    if (more != none) {
        return;
    }
    if (free_block_ == none) {
        grow(blocks_, blocks_.size() + 1);
        more = count_of(blocks_) - 1;
    } else {
        more = free_block_;
        free_block_ = blocks_[more].next_free;
    }
}

void Contacts::release(uint32_t contact) {
    Contact &released = pool_[contact];
    if (released.more != none) {
        blocks_[released.more].next_free = free_block_;
        free_block_ = released.more;
    }
    released.next = free_contact_;
    free_contact_ = contact;
}

void Contacts::release_all() {
    for (Array<Pair> *list : {&pairs, &offers_}) {
        for (Pair &pair : *list) {
            pair = {pair.a, pair.b};
        }
    }
    pool_.clear();
    blocks_.clear();
    free_contact_ = free_block_ = none;
}

void thin_out_crowds(World &world) {
    Array<Pair> &pairs = world.contacts.pairs;
    const auto touches = [](const Pair &pair) { return pair.point_counts != 0; };
    const size_t usual = usual_contacts * world.awake.size();
    if (pairs.size() <= usual || static_cast<size_t>(std::count_if(pairs.begin(), pairs.end(), touches)) <= usual) {
        return;
    }
    for (const uint32_t slot : world.awake) {
        world.bodies[slot].crowding = 0;
    }
    for (Pair &pair : pairs) {
        Body &a = world.bodies[pair.body_a], &b = world.bodies[pair.body_b];
        if (!touches(pair) || a.type != PHY_DYNAMIC) {
            continue;
        }
        Contact &contact = world.contacts[pair.contact];
        const Patch &patch = contact.first;
        const float separation =
            patch.points[0].base + patch.slide + dot(phy_quat_rotate(b.rotation, patch.points[0].anchor), patch.normal);
        const auto [fewer, more] = std::minmax(a.crowding, b.crowding);
        if (fewer >= most_contacts || (more >= most_deep_contacts && separation < -contact_margin)) {
            pair.point_counts = contact.state.patch_count = 0;
            contact.state.tolerance = 0;
        } else {
            a.crowding++;
            b.crowding++;
        }
    }
}

void update_contacts(World &world, const phy_scene &scene) {
    Array<Pair> &pairs = world.contacts.pairs;
    size_t kept = 0;
    for (Pair &pair : pairs) {
        if (pair.updated || review(world, scene, pair)) {
            pairs[kept++] = pair;
        } else {
            drop_contact(world.contacts, pair);
        }
    }
    pairs.resize(kept);

    world.tasks.split(0, count_of(pairs), pairs_per_task, [&](uint32_t first, uint32_t last) {
        for (uint32_t i = first; i < last; i++) {
            Pair &pair = pairs[i];
            if (!pair.updated && pair.contact != none) {
                update_patches(world, scene, pair);
            }
            pair.updated = true;
        }
    });
}

} // namespace phy_bullet
