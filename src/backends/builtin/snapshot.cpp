// The layout: for each dynamic body in the order of slots, a SavedBody and its parked contacts; the count of the other
// contacts, and those in the order of their keys; then the joints. A contact is a ContactState, its hint if it has one,
// and its manifolds.
#include "backends/builtin/snapshot.hpp"
#include "backends/builtin/commit.hpp"
#include "backends/builtin/world.hpp"

#include <array>

namespace phy_builtin {
namespace {

struct SavedBody {
    Position center;
    phyi_rest rest;
    SubstepMemory substeps;
    uint8_t padding[5];
    uint32_t next_sleeper;
    uint32_t parked_count : 31;
    uint32_t awake : 1; // an edit may have woken it since the store last heard
};

constexpr size_t saved_manifold_size = offsetof(Manifold, normal);

bool is_dynamic(const Body &body) {
    return body.present && body.type == PHY_DYNAMIC;
}

void save_contact(World &world, uint32_t index, bool edited, Writer &writer) {
    Contact &contact = world.contacts[index];
    ContactState state = contact.state;
    state.tolerance = edited ? 0 : state.tolerance;
    state.hinted = edited || is_zero(contact.hint.normal) ? 0 : 1;
    writer.write(state);
    if (state.hinted != 0) {
        writer.write(contact.hint);
    }
    for (uint32_t i = 0; i < state.manifold_count; i++) {
        writer.write(
            reinterpret_cast<const std::array<char, saved_manifold_size> &>(world.contacts.manifold(contact, i)));
    }
}

void save_body(World &world, uint32_t slot, Writer &writer) {
    const Body &body = world.bodies[slot];
    uint32_t parked_count = 0;
    for (uint32_t parked = body.first_sleeping_contact; parked != none; parked = world.contacts[parked].next) {
        parked_count++;
    }
    writer.write(SavedBody{body.center,
                           world.rests[slot],
                           body.substeps,
                           {},
                           body.next_sleeper,
                           parked_count & INT32_MAX,
                           body.moving ? 1u : 0u});
    for (uint32_t parked = body.first_sleeping_contact; parked != none; parked = world.contacts[parked].next) {
        save_contact(world, parked, false, writer);
    }
}

// Wrong impulses and positions can do no more than make the next step diverge.
bool is_sound(const Manifold &manifold) {
    return manifold.point_count >= 1 && manifold.point_count <= max_points &&
           std::abs(dot(manifold.local_normal, manifold.local_normal) - 1) < 0.01f;
}

// Returns the new contact, or none. Whether its colliders still meet is asked when it next joins the pairs.
uint32_t restore_contact(World &world, Reader &reader) {
    ContactState state;
    if (!reader.read(state) || state.manifold_count > max_manifolds || !(state.tolerance < contact_margin) ||
        state.one_way > PHYI_ONE_WAY_PASSING) {
        return none;
    }
    const uint32_t index = world.contacts.acquire(state.a, state.b);
    if (state.manifold_count > 1) {
        world.contacts.make_room_for_manifolds(index);
    }
    Contact &contact = world.contacts[index];
    contact.state = state;
    if (state.hinted != 0 && !reader.read(contact.hint)) {
        return none;
    }
    for (uint32_t i = 0; i < state.manifold_count; i++) {
        Manifold &manifold = world.contacts.manifold(contact, i);
        if (!reader.read(reinterpret_cast<std::array<char, saved_manifold_size> &>(manifold)) || !is_sound(manifold)) {
            return none;
        }
    }
    return index;
}

// The saved centre may differ from the store's only by the store's rounding.
bool agrees(Position saved, const Body &body) {
    const float scale = length(to_vector(body.center)) + length(body.local_center);
    const phy_vec3 error = to_vector(saved - body.center);
    return length(error) <= 1e-5f * (scale + 1);
}

bool restore_dynamic_body(World &world, const phy_scene &scene, uint32_t slot, Reader &reader) {
    Body &body = world.bodies[slot];
    SavedBody saved;
    if (!reader.read(saved) || !agrees(saved.center, body) || !phyi_rest_is_sound(&saved.rest) ||
        saved.substeps.count > PHY_BUILTIN_MAX_SUBSTEPS) {
        return false;
    }
    const bool awake = saved.awake != 0, in_ring = saved.next_sleeper != none;
    const bool ring_is_sound =
        !in_ring || (saved.next_sleeper < scene.body_slots && is_dynamic(world.bodies[saved.next_sleeper]));
    if (awake ? in_ring || saved.parked_count > 0 : body_at(scene, slot).awake || !ring_is_sound) {
        return false;
    }
    body.center = saved.center;
    world.rests[slot] = saved.rest;
    body.substeps = saved.substeps;
    body.next_sleeper = saved.next_sleeper;
    body.newly_moving = awake && (body.newly_moving || !body.moving);
    body.moving = awake;
    if (awake && !std::exchange(body.listed, true)) {
        world.awake.push_back(slot);
    }
    body.first_sleeping_contact = none;
    for (uint32_t i = 0, last = none; i < saved.parked_count; i++) {
        const uint32_t contact = restore_contact(world, reader);
        if (contact == none) {
            return false;
        }
        (last == none ? body.first_sleeping_contact : world.contacts[last].next) = contact;
        last = contact;
    }
    return true;
}

bool restore_bodies(World &world, const phy_scene &scene, Reader &reader) {
    for (uint32_t slot = 0; slot < scene.body_slots; slot++) {
        Body &body = world.bodies[slot];
        if (!body.present) {
            continue;
        }
        const Body before = body;
        read_body(world, scene, slot);
        if (body.type == PHY_DYNAMIC && !restore_dynamic_body(world, scene, slot, reader)) {
            return false;
        }
        const phy_quat p = before.rotation, q = body.rotation;
        const bool same_place =
            is_zero(to_vector(before.center - body.center)) && p.x == q.x && p.y == q.y && p.z == q.z && p.w == q.w;
        if (!body.moving && (before.moving || !same_place)) { // the next step measures those that move
            refresh_bounds(world, scene, slot);
        }
    }
    return true;
}

bool restore_contacts(World &world, Reader &reader) {
    uint32_t count = 0;
    if (!reader.read(count)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t contact = restore_contact(world, reader);
        if (contact == none) {
            return false;
        }
        world.contacts.propose(world.contacts[contact].state.a, world.contacts[contact].state.b, contact);
    }
    world.contacts.merge_proposed();
    return true;
}

} // namespace

size_t snapshot_size(const World &world, const phy_scene &scene) {
    return scene.body_slots * sizeof(SavedBody) + sizeof(uint32_t) +
           world.contacts.contact_capacity() * (sizeof(ContactState) + sizeof(phy_contact_hint)) +
           world.contacts.manifold_capacity() * saved_manifold_size + world.joints->saved_size(scene);
}

size_t save_snapshot(World &world, const phy_scene &scene, void *bytes) {
    Writer writer(bytes);
    for (uint32_t slot = 0; slot < count_of(world.bodies); slot++) {
        if (is_dynamic(world.bodies[slot])) {
            save_body(world, slot, writer);
        }
    }
    const Array<Pair> &pairs = world.contacts.pairs;
    const auto has_contact = [](const Pair &pair) { return pair.contact != none; };
    writer.write(static_cast<uint32_t>(std::count_if(pairs.begin(), pairs.end(), has_contact)));
    const auto edited = [&world](uint32_t slot) {
        return !world.edited.empty() && slot < world.colliders.size() && world.colliders[slot].edited;
    };
    for (const Pair &pair : pairs) {
        if (has_contact(pair)) {
            save_contact(world, pair.contact, edited(pair.a) || edited(pair.b), writer);
        }
    }
    world.joints->save(scene, writer);
    return writer.size();
}

bool restore_snapshot(World &world, const phy_scene &scene, const phy_changes &changes, const void *bytes,
                      size_t size) {
    commit(world, scene, changes);
    clear_edits(world);
    world.contacts.release_all();
    Reader reader(bytes, size);
    return restore_bodies(world, scene, reader) && restore_contacts(world, reader) &&
           world.joints->restore(scene, reader) && reader.left() == 0;
}

} // namespace phy_builtin
