#include "world.hpp"

namespace phy_bullet {
namespace {

constexpr uint32_t pairs_per_task = 64, new_pairs_per_task = 16;

// Solids that do not overlap have fewer than the first number of contacts each, on average. Beyond that, a contact is
// left out if both bodies have the second number already, or if it is deep and either has the third. A raft under a
// thousand crates keeps them all, since each crate has few.
constexpr size_t usual_contacts = 8;
constexpr uint32_t most_contacts = 20, most_deep_contacts = 10;

// Contacts lie in the order in which they began, so the processor cannot guess the next one.
constexpr uint32_t prefetch_distance = 6;

void prefetch(const Contact &contact) {
    for (size_t offset = 0; offset < sizeof contact; offset += 64) {
        __builtin_prefetch(reinterpret_cast<const char *>(&contact) + offset, 1);
    }
}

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

// A pair has a contact exactly while its bounds overlap. Safe for several pairs at once.
Errand review(World &world, const phy_scene &scene, Pair &pair) {
    const bool doubtful = !pair.checked || world.colliders[pair.a].edited || world.colliders[pair.b].edited;
    if (doubtful && !still_collide(scene, pair)) {
        return Errand::end_pair;
    }
    const Collider &a = world.colliders[pair.a], &b = world.colliders[pair.b];
    const Body &body_a = world.bodies[a.body], &body_b = world.bodies[b.body];
    if (!body_a.moving && !body_b.moving) {
        return Errand::end_pair;
    }
    pair.checked = pair.updated = true;
    pair.anchored = body_a.type != PHY_DYNAMIC && !body_a.moving;
    pair.meets_sleeper = body_a.sleeps() || body_b.sleeps();
    pair.body_a = a.body;
    pair.body_b = b.body;
    if (!phy_aabb_overlaps(a.bounds, b.bounds)) {
        if (!phy_aabb_overlaps(a.padded, b.padded)) {
            return Errand::end_pair;
        }
        return pair.contact == none ? Errand::nothing : Errand::drop_contact;
    }
    if (pair.contact == none || doubtful) {
        return Errand::equip;
    }
    update_patches(world, scene, pair);
    return Errand::nothing;
}

void review_pairs(World &world, const phy_scene &scene, uint32_t first, uint32_t last) {
    Array<Pair> &pairs = world.contacts.pairs;
    for (uint32_t i = first; i < last; i++) {
        if (i + prefetch_distance < last && pairs[i + prefetch_distance].contact != none) {
            prefetch(world.contacts[pairs[i + prefetch_distance].contact]);
        }
        pairs[i].errand = pairs[i].updated ? Errand::nothing : review(world, scene, pairs[i]);
    }
}

// Lists the pairs that it has equipped.
void run_errands(World &world) {
    Contacts &contacts = world.contacts;
    contacts.equipped.clear();
    if (contacts.pairs.size() > contacts.contact_capacity() * 2) { // a scene that has just been loaded
        const auto lacks = [](const Pair &pair) { return pair.errand == Errand::equip && pair.contact == none; };
        contacts.expect(static_cast<size_t>(std::count_if(contacts.pairs.begin(), contacts.pairs.end(), lacks)));
    }
    uint32_t kept = 0;
    for (Pair &pair : contacts.pairs) {
        if (pair.errand == Errand::equip) {
            pair.contact = pair.contact == none ? contacts.acquire(pair.a, pair.b) : pair.contact;
            if (!world.colliders[pair.a].convex || !world.colliders[pair.b].convex) {
                contacts.make_room_for_patches(pair.contact);
            }
            contacts.equipped.push_back(kept);
        } else if (pair.errand != Errand::nothing) {
            drop_contact(contacts, pair);
        }
        if (pair.errand != Errand::end_pair && &contacts.pairs[kept++] != &pair) {
            contacts.pairs[kept - 1] = pair;
        }
    }
    contacts.pairs.resize(kept);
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
        equipped.reserve(merged_.capacity());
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

void Contacts::expect(size_t count) {
    if (free_contact_ == none && pool_.size() + count > pool_.capacity()) {
        pool_.reserve(with_headroom(pool_.size() + count));
    }
}

void Contacts::trim() {
    discard(equipped, merged_);
    pairs.shrink_to_fit();
    offers_.shrink_to_fit();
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
    Contacts &contacts = world.contacts;
    world.tasks.split(0, count_of(contacts.pairs), pairs_per_task,
                      [&](uint32_t first, uint32_t last) { review_pairs(world, scene, first, last); });
    run_errands(world);
    world.tasks.split(0, count_of(contacts.equipped), new_pairs_per_task, [&](uint32_t first, uint32_t last) {
        for (uint32_t i = first; i < last; i++) {
            update_patches(world, scene, contacts.pairs[contacts.equipped[i]]);
        }
    });
}

} // namespace phy_bullet
