// Two of the library's bodies whose bounds overlap, and Bullet's cache of such pairs.
#pragma once

#include "backends/bullet/body.hpp"

#include <BulletCollision/BroadphaseCollision/btCollisionAlgorithm.h>

namespace phy_bullet {

// A contact manifold between two colliders: up to four points with one normal and one material. It lasts from step to
// step, and fills a btPersistentManifold for each solve. Snapshots save it as it is.
struct Contact {
    enum State : uint32_t {
        solid,
        passing, // through a one-way collider, or one that the game has turned off
        parted   // earlier in this step; kept so that Bullet's manifold shows its impulses
    };
    struct Point {
        phy_vec3 on_a, on_b; // in each body's frame
        phy_vec3 force;      // on a, in the last substep: the warm start
        phy_vec3 impulse;    // on a, in this step
        float distance;
        float closing_speed; // before the solver acts
        uint32_t triangle;
    };

    uint32_t collider_a, collider_b;
    State state;
    uint32_t one_way; // a phyi_one_way_state
    uint32_t point_count;
    phy_vec3 normal;         // from b to a, in b's frame
    phy_vec3 belt_a, belt_b; // surface velocities, in each body's frame
    float friction, restitution, rolling_resistance;
    float slop; // m: an overlap this shallow is left alone
    Point points[MANIFOLD_CACHE_SIZE];
};

// It is the pair's collision algorithm, so Bullet frees it with the pair. The narrow phase fills it.
class Pair final : public btCollisionAlgorithm {
public:
    Pair(Body &first, Body &second, btDispatcher &dispatcher);
    ~Pair() override;

    void processCollision(const btCollisionObjectWrapper * /*a*/, const btCollisionObjectWrapper * /*b*/,
                          const btDispatcherInfo & /*info*/, btManifoldResult * /*result*/) override {}
    btScalar calculateTimeOfImpact(btCollisionObject * /*a*/, btCollisionObject * /*b*/,
                                   const btDispatcherInfo & /*info*/, btManifoldResult * /*result*/) override {
        return 1;
    }
    void getAllContactManifolds(btManifoldArray &found) override;

    Body &other(const Body &body) const {
        return &body == &a ? b : a;
    }
    bool bounds_overlap() const;
    // The least distance of any point that can push; infinite if there is none.
    float distance() const;
    void clear();
    // Brings the distances, the closing speeds and Bullet's manifolds up to date with the bodies.
    void refresh();

    Body &a, &b;                                   // a is dynamic, and has the lower slot if both are
    std::vector<Contact> contacts;                 // ordered by colliders
    std::vector<btPersistentManifold *> manifolds; // one for each contact
    // The smaller body in the larger one's frame when the contacts were found, if they may be used again near there.
    struct {
        btTransformFloatData pose;
        uint32_t is_set;
    } found_at{};
    bool is_slow = false;     // its bodies hardly move against each other
    bool is_left_out = false; // of this step, in a crowd
    uint32_t visit = 0;       // the step in which it was last seen

private:
    void fill(Contact &contact, btPersistentManifold &manifold) const;
};

// Gives each pair of the library's bodies a Pair, and finds a body's pairs without a search of them all.
class PairCache final : public btHashedOverlappingPairCache {
public:
    explicit PairCache(btDispatcher &dispatcher) : dispatcher_(dispatcher) {}

    btBroadphasePair *addOverlappingPair(btBroadphaseProxy *first, btBroadphaseProxy *second) override;
    void cleanProxyFromPairs(btBroadphaseProxy *proxy, btDispatcher *dispatcher) override;
    void removeOverlappingPairsContainingProxy(btBroadphaseProxy *proxy, btDispatcher *dispatcher) override;

    static bool is_ours(const btBroadphasePair &pair);

    int most_pairs = 0;
    uint32_t crowded_body = PHY_NO_SLOT; // one whose pair was past that limit

private:
    btDispatcher &dispatcher_;
    bool has_foreign_pairs_ = false; // with an object of the game's own
};

} // namespace phy_bullet
