// Pairs of colliders that may touch, and the contacts that they keep from step to step.
#pragma once

#include "backends/builtin/bodies.hpp"
#include "backends/builtin/solver/kernel.hpp"
#include "backends/support/one_way.h"

namespace phy_builtin {

constexpr uint32_t max_manifolds = PHY_MAX_MANIFOLDS;

// The sum of a manifold's normal impulses in the last substep.
inline float load_on(const Manifold &manifold) {
    const float *impulses = manifold.normal_impulses;
    return impulses[0] + impulses[1] + impulses[2] + impulses[3];
}

// The part of a contact that is saved, with its manifolds.
struct ContactState {
    Position relative_position; // of b's centre of mass in a's frame, when the manifolds were found
    phy_quat relative_rotation;
    uint64_t signature; // of the colliders and their bodies' masses; impulses mean nothing once it changes
    float tolerance;    // m: how far b may move from there before they are found again
    uint32_t a, b;      // colliders
    uint16_t manifold_count;
    uint8_t one_way; // a phyi_one_way_state
    uint8_t hinted;  // in a snapshot only: 1 if the contact's hint follows
};

// Kept for two colliders that may meet in the step.
struct Contact {
    ContactState state;
    uint32_t next; // in a sleeper's parked contacts, or among the free ones
    uint32_t more; // its block of further manifolds, or none
    Manifold first;
    phy_contact_hint hint;
};

// Contacts lie in the order in which they began, so the processor cannot guess the next one.
constexpr uint32_t prefetch_distance = 6;

inline void prefetch(const Contact &contact) {
    for (size_t offset = 0; offset < sizeof contact; offset += 64) {
        __builtin_prefetch(reinterpret_cast<const char *>(&contact) + offset, 1);
    }
}

// What a pair needs that only one thread at a time can do.
enum class PairAction : uint8_t {
    nothing,
    attach_contact, // with a contact that has room for its manifolds
    drop_contact,
    end_pair
};

// Two colliders whose leaves overlap, of which at least one moves. Collider b's body is dynamic.
struct Pair {
    uint32_t a, b;
    uint32_t contact = none;
    uint32_t body_a = none, body_b = none;
    uint32_t point_counts = 0; // four bits for each manifold
    bool checked = false;      // against the filters
    bool anchored = false;     // body a is static, or kinematic and still
    bool meets_sleeper = false;
    bool belt = false;       // a surface is moving
    bool controlled = false; // a collider has opted in to contact control
    PairAction action = PairAction::nothing;
    uint8_t padding[2] = {};

    uint64_t key() const {
        return static_cast<uint64_t>(b) << 32 | a;
    }
};

// The separation and anchor of a manifold's nearest point, given body b's rotation.
// It has no branch, since which of a resting face's points is nearest cannot be predicted. A point that the manifold
// does not have is far away.
inline std::pair<float, phy_vec3> nearest_anchor(const Manifold &manifold, phy_quat rotation) {
    const phy_vec3 normal = phy_quat_unrotate(rotation, manifold.normal);
    float separations[max_points];
    for (uint32_t i = 0; i < max_points; i++) {
        separations[i] = manifold.points[i].base + dot(manifold.points[i].anchor, normal);
    }
    const uint32_t low = separations[1] < separations[0], high = 2u + (separations[3] < separations[2]);
    const uint32_t nearest = low + (high - low) * (separations[high] < separations[low]);
    return {separations[nearest] + manifold.slide, manifold.points[nearest].anchor};
}

// Whether `a` is collider a of its pair with `b`.
inline bool comes_first(const phy_scene &scene, uint32_t a, uint32_t b) {
    const auto dynamic = [&scene](uint32_t slot) {
        return body_at(scene, collider_at(scene, slot).body).type == PHY_DYNAMIC;
    };
    return dynamic(b) && (!dynamic(a) || a < b);
}

// Pairs stay in the order of their keys, so that no result depends on when they were found.
class Contacts {
public:
    explicit Contacts(const phy_allocator &allocator)
        : pairs(allocator), new_contacts(allocator), touching(allocator), proposed_(allocator), merged_(allocator),
          pool_(allocator), blocks_(allocator) {}

    Array<Pair> pairs;
    Array<uint32_t> new_contacts; // pairs that wait for their first manifolds
    Array<uint32_t> touching;     // within a step: the pairs that have manifolds, in order
    bool updated = false;         // in this step, and with it every pair that is `checked`

    // Proposes a pair, perhaps with a contact that was kept for it. It may be known already.
    void propose(uint32_t a, uint32_t b, uint32_t contact) {
        proposed_.push_back({a, b, contact});
    }

    void merge_proposed();

    // Takes the pairs that have no manifolds out of `touching`.
    void prune_touching();

    uint32_t acquire(uint32_t a, uint32_t b);
    void make_room_for_manifolds(uint32_t contact);
    void release(uint32_t contact);

    // Makes room for this many more contacts at once.
    void expect(size_t count);

    // Gives back the room for pairs that there no longer are.
    void trim();

    // Keeps the pairs, but no contact, not even a parked one.
    void release_all();

    Contact &operator[](uint32_t contact) {
        return pool_[contact];
    }

    Manifold &manifold(Contact &contact, uint32_t index) {
        return index == 0 ? contact.first : blocks_[contact.more].manifolds[index - 1];
    }

    // Bounds on what is in use.
    size_t contact_capacity() const {
        return pool_.size();
    }

    size_t manifold_capacity() const {
        return pool_.size() + blocks_.size() * (max_manifolds - 1);
    }

private:
    struct Block {
        Manifold manifolds[max_manifolds - 1];
        uint32_t next_free;
    };

    void merge_duplicate(Pair &kept, const Pair &proposal);

    Array<Pair> proposed_, merged_;
    Array<Contact> pool_;
    Array<Block> blocks_;
    uint32_t free_contact_ = none, free_block_ = none;
};

// Brings every pair that has not been updated in this step up to date, and drops those that are over.
void update_contacts(World &world, const phy_scene &scene);

// Has the game's callbacks decide on the touching pairs that they control. The scene must have a `control`.
void control_contacts(World &world, const phy_scene &scene);

// Where bodies are heaped into one another, leaves each only some of its contacts for this step.
void thin_out_crowds(World &world);

// Drops what a pair's contact keeps that no longer holds, after an edit or a time out of the list of pairs.
void forget_what_changed(World &world, const phy_scene &scene, const Pair &pair);

// Manifold::pull, from its normal and restitution.
float pull_on(const World &world, const phy_scene &scene, const Pair &pair, const Manifold &manifold);

// Finds or reuses the manifolds of a pair that has a contact. Safe for several pairs at once.
void update_manifolds(World &world, const phy_scene &scene, Pair &pair);

} // namespace phy_builtin
