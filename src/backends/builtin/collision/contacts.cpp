#include "backends/builtin/world.hpp"

namespace phy_builtin {
namespace {

constexpr uint32_t pairs_per_task = 64, new_pairs_per_task = 16;

// Times the radius.
constexpr float much_larger = 2;

bool still_collide(const phy_scene &scene, const Pair &pair) {
    const auto active = [&scene](uint32_t slot) {
        return slot < scene.collider_slots && collider_at(scene, slot).active;
    };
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

// A mid phase, since axis-aligned bounds are loose around a ball or a turned box. It tests the smaller shape's bounding
// sphere against the larger one's or, if that is much larger, against its oriented box.
bool may_meet(const World &world, const Pair &pair) {
    const phyi_proxy &a = world.broad_phase[pair.a], &b = world.broad_phase[pair.b];
    const Body &body_a = world.bodies[a.body], &body_b = world.bodies[b.body];
    const phy_pose &pose_a = world.colliders[pair.a].pose, &pose_b = world.colliders[pair.b].pose;
    const phy_vec3 offset = to_vector(body_b.center - body_a.center) + (pose_b.position - pose_a.position);
    const bool a_is_larger = a.extent.outer_radius > b.extent.outer_radius;
    const phyi_extent &larger = a_is_larger ? a.extent : b.extent;
    const float smaller = std::min(a.extent.outer_radius, b.extent.outer_radius);
    const float reach = smaller + a.slack + b.slack + length(body_b.travel - body_a.travel);
    if (larger.outer_radius < much_larger * smaller) {
        return dot(offset, offset) <= (reach + larger.outer_radius) * (reach + larger.outer_radius);
    }
    const phy_vec3 local = phy_quat_unrotate((a_is_larger ? pose_a : pose_b).rotation, offset);
    const phy_vec3 beyond = {std::max(std::abs(local.x) - larger.half.x, 0.0f),
                             std::max(std::abs(local.y) - larger.half.y, 0.0f),
                             std::max(std::abs(local.z) - larger.half.z, 0.0f)};
    return dot(beyond, beyond) <= reach * reach;
}

// A pair has a contact exactly while its bounds overlap and its shapes may meet. Safe for several pairs at once.
PairAction update_pair(World &world, const phy_scene &scene, Pair &pair) {
    const bool unverified = !pair.checked || world.colliders[pair.a].edited || world.colliders[pair.b].edited;
    if (unverified) {
        if (!still_collide(scene, pair)) {
            return PairAction::end_pair;
        }
        pair.controlled =
            (collider_at(scene, pair.a).contact_control | collider_at(scene, pair.b).contact_control) != 0;
    }
    const phyi_proxy &a = world.broad_phase[pair.a], &b = world.broad_phase[pair.b];
    const Body &body_a = world.bodies[a.body], &body_b = world.bodies[b.body];
    if (!body_a.moving && !body_b.moving) {
        return PairAction::end_pair;
    }
    pair.checked = true;
    pair.anchored = body_a.type != PHY_DYNAMIC && !body_a.moving;
    pair.meets_sleeper = body_a.sleeps() || body_b.sleeps();
    pair.body_a = a.body;
    pair.body_b = b.body;
    if (!phyi_boxes_overlap(&a.bounds, &b.bounds) || !may_meet(world, pair)) {
        if (!phyi_boxes_overlap(&a.fat, &b.fat)) {
            return PairAction::end_pair;
        }
        return pair.contact == none ? PairAction::nothing : PairAction::drop_contact;
    }
    if (pair.contact == none || unverified) {
        return PairAction::attach_contact;
    }
    update_manifolds(world, scene, pair);
    return PairAction::nothing;
}

void update_pairs(World &world, const phy_scene &scene, uint32_t first, uint32_t last) {
    Array<Pair> &pairs = world.contacts.pairs;
    bool changed = false;
    for (uint32_t i = first; i < last; i++) {
        if (i + prefetch_distance < last && pairs[i + prefetch_distance].contact != none) {
            prefetch(world.contacts[pairs[i + prefetch_distance].contact]);
        }
        // Most pairs stay as they were, and writing one would take its cache line from the thread that next reads it.
        Pair pair = pairs[i];
        pair.action = world.contacts.updated && pair.checked ? PairAction::nothing : update_pair(world, scene, pair);
        if (std::memcmp(&pair, &pairs[i], sizeof pair) != 0) {
            pairs[i] = pair;
            changed = true;
        }
    }
    if (changed) {
        world.islands_stale = true;
    }
}

// Lists the pairs that it has new_contacts, and as touching both those and the ones that have manifolds.
void apply_pair_actions(World &world) {
    Contacts &contacts = world.contacts;
    contacts.new_contacts.clear();
    if (contacts.pairs.size() > contacts.contact_capacity() * 2) { // a scene that has just been loaded
        const auto lacks = [](const Pair &pair) {
            return pair.action == PairAction::attach_contact && pair.contact == none;
        };
        contacts.expect(static_cast<size_t>(std::count_if(contacts.pairs.begin(), contacts.pairs.end(), lacks)));
    }
    contacts.touching.resize(contacts.pairs.size());
    uint32_t kept = 0, touching = 0;
    for (Pair &pair : contacts.pairs) {
        contacts.touching[touching] = kept;
        if (pair.action == PairAction::attach_contact) {
            pair.action = PairAction::nothing; // so that a update_pair that asks again is seen as a change
            pair.contact = pair.contact == none ? contacts.acquire(pair.a, pair.b) : pair.contact;
            if (!world.broad_phase[pair.a].extent.convex || !world.broad_phase[pair.b].extent.convex) {
                contacts.make_room_for_manifolds(pair.contact);
            }
            contacts.new_contacts.push_back(kept);
            touching++;
        } else if (pair.action != PairAction::nothing) {
            drop_contact(contacts, pair);
        } else {
            touching += pair.point_counts != 0 ? 1 : 0;
        }
        if (pair.action != PairAction::end_pair && &contacts.pairs[kept++] != &pair) {
            contacts.pairs[kept - 1] = pair;
        }
    }
    contacts.pairs.resize(kept);
    contacts.touching.resize(touching);
}

} // namespace

// A contact that was parked is of use only to a pair that has none, and has yet to be updated.
void Contacts::merge_duplicate(Pair &kept, const Pair &proposal) {
    if (proposal.contact == none) {
        return;
    }
    if (kept.contact == none && !(updated && kept.checked)) {
        kept = proposal;
    } else {
        release(proposal.contact);
    }
}

void Contacts::merge_proposed() {
    if (proposed_.empty()) {
        return;
    }
    const auto by_key = [](const Pair &a, const Pair &b) { return a.key() < b.key(); };
    if (!std::is_sorted(proposed_.begin(), proposed_.end(), by_key)) {
        std::sort(proposed_.begin(), proposed_.end(), by_key);
    }
    merged_.clear();
    if (merged_.capacity() < pairs.size() + proposed_.size()) {
        merged_.reserve(with_headroom(pairs.size() + proposed_.size()));
        pairs.reserve(merged_.capacity());
        new_contacts.reserve(merged_.capacity());
        touching.reserve(merged_.capacity());
    }
    auto known = pairs.begin();
    for (const Pair &proposal : proposed_) {
        for (; known != pairs.end() && known->key() <= proposal.key(); ++known) {
            merged_.push_back(*known);
        }
        if (!merged_.empty() && merged_.back().key() == proposal.key()) {
            merge_duplicate(merged_.back(), proposal);
        } else {
            merged_.push_back(proposal);
        }
    }
    merged_.insert(merged_.end(), known, pairs.end());
    pairs.swap(merged_);
    proposed_.clear();
}

void Contacts::prune_touching() {
    const auto is_apart = [this](uint32_t pair) { return pairs[pair].point_counts == 0; };
    touching.erase(std::remove_if(touching.begin(), touching.end(), is_apart), touching.end());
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
    contact.state = {{}, phy_quat_identity(), 0, 0, a, b, 0, 0, 0};
    contact.next = contact.more = none;
    contact.hint = {};
    return index;
}

void Contacts::make_room_for_manifolds(uint32_t contact) {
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
    discard(new_contacts, touching, merged_);
    pairs.shrink_to_fit();
    proposed_.shrink_to_fit();
}

void Contacts::release_all() {
    for (Array<Pair> *list : {&pairs, &proposed_}) {
        for (Pair &pair : *list) {
            pair = {pair.a, pair.b};
        }
    }
    pool_.clear();
    blocks_.clear();
    free_contact_ = free_block_ = none;
}

void thin_out_crowds(World &world) {
    if (!phyi_is_crowd(world.contacts.touching.size(), world.awake.size())) {
        return;
    }
    grow(world.crowding, world.bodies.size());
    for (const uint32_t slot : world.awake) {
        world.crowding[slot] = {};
    }
    for (const uint32_t index : world.contacts.touching) {
        Pair &pair = world.contacts.pairs[index];
        const Body &a = world.bodies[pair.body_a], &b = world.bodies[pair.body_b];
        if (a.type != PHY_DYNAMIC) {
            continue;
        }
        Contact &contact = world.contacts[pair.contact];
        const Manifold &manifold = contact.first;
        const float separation = manifold.points[0].base + manifold.slide +
                                 dot(phy_quat_rotate(b.rotation, manifold.points[0].anchor), manifold.normal);
        if (!phyi_crowd_admits(&world.crowding[pair.body_a], pair.body_a, &world.crowding[pair.body_b], pair.body_b,
                               separation)) {
            pair.point_counts = contact.state.manifold_count = 0;
            contact.state.tolerance = 0;
        }
    }
    world.contacts.prune_touching();
    world.islands_stale = true;
}

void update_contacts(World &world, const phy_scene &scene) {
    Contacts &contacts = world.contacts;
    world.tasks.split(0, count_of(contacts.pairs), pairs_per_task,
                      [&](uint32_t first, uint32_t last) { update_pairs(world, scene, first, last); });
    contacts.updated = true;
    if (!world.islands_stale) {
        return;
    }
    apply_pair_actions(world);
    world.tasks.split(0, count_of(contacts.new_contacts), new_pairs_per_task, [&](uint32_t first, uint32_t last) {
        for (uint32_t i = first; i < last; i++) {
            Pair &pair = contacts.pairs[contacts.new_contacts[i]];
            forget_what_changed(world, scene, pair);
            update_manifolds(world, scene, pair);
        }
    });
    contacts.prune_touching();
}

} // namespace phy_builtin
