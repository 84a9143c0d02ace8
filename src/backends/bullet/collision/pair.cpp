#include "backends/bullet/collision/pair.hpp"

namespace phy_bullet {
namespace {

Body *body_of(const btBroadphaseProxy *proxy) {
    return Body::of(static_cast<const btCollisionObject *>(proxy->m_clientObject));
}

bool comes_first(const Body &first, const Body &second) {
    return first.is_dynamic() && (!second.is_dynamic() || first.slot < second.slot);
}

std::vector<Pair *>::iterator place_of(Body &body, const Body &other) {
    return std::lower_bound(body.pairs.begin(), body.pairs.end(), other.slot,
                            [&body](const Pair *pair, uint32_t slot) { return pair->other(body).slot < slot; });
}

} // namespace

Pair::Pair(Body &first, Body &second, btDispatcher &dispatcher)
    : a(comes_first(first, second) ? first : second), b(&a == &first ? second : first) {
    m_dispatcher = &dispatcher;
    a.pairs.insert(place_of(a, b), this);
    b.pairs.insert(place_of(b, a), this);
}

Pair::~Pair() {
    clear();
    a.pairs.erase(place_of(a, b));
    b.pairs.erase(place_of(b, a));
}

void Pair::getAllContactManifolds(btManifoldArray &found) {
    for (btPersistentManifold *manifold : manifolds) {
        found.push_back(manifold);
    }
}

bool Pair::bounds_overlap() const {
    const btBroadphaseProxy &first = *a.getBroadphaseHandle(), &second = *b.getBroadphaseHandle();
    return TestAabbAgainstAabb2(first.m_aabbMin, first.m_aabbMax, second.m_aabbMin, second.m_aabbMax);
}

float Pair::distance() const {
    float least = INFINITY;
    for (const Contact &contact : contacts) {
        for (uint32_t i = 0; i < contact.point_count && contact.state == Contact::solid; i++) {
            least = std::min(least, contact.points[i].distance);
        }
    }
    return least;
}

void Pair::clear() {
    contacts.clear();
    found_at = {};
    refresh();
}

void Pair::fill(Contact &contact, btPersistentManifold &manifold) const {
    const btTransform &at_a = a.getWorldTransform(), &at_b = b.getWorldTransform();
    const btVector3 normal = at_b.getBasis() * to_bullet(contact.normal);
    const btVector3 belt = at_b.getBasis() * to_bullet(contact.belt_b) - at_a.getBasis() * to_bullet(contact.belt_a);
    btVector3 first, second;
    btPlaneSpace1(normal, first, second);
    const bool has_native_friction = a.getFriction() != a.given_friction || b.getFriction() != b.given_friction;
    const bool has_native_restitution =
        a.getRestitution() != a.given_restitution || b.getRestitution() != b.given_restitution;
    manifold.setNumContacts(contact.state == Contact::passing ? 0 : static_cast<int>(contact.point_count));
    for (int i = 0; i < manifold.getNumContacts(); i++) {
        Contact::Point &point = contact.points[i];
        btManifoldPoint &native = manifold.getContactPoint(i);
        native.m_localPointA = to_bullet(point.on_a);
        native.m_localPointB = to_bullet(point.on_b);
        const btVector3 arm_a = at_a.getBasis() * native.m_localPointA, arm_b = at_b.getBasis() * native.m_localPointB;
        point.distance = normal.dot(at_a.getOrigin() - at_b.getOrigin() - arm_b + arm_a);
        point.closing_speed = normal.dot(b.getVelocityInLocalPoint(arm_b) - a.getVelocityInLocalPoint(arm_a));
        native.m_positionWorldOnA = at_a.getOrigin() + arm_a;
        native.m_positionWorldOnB = at_b.getOrigin() + arm_b;
        native.m_normalWorldOnB = normal;
        native.m_distance1 = point.distance;
        native.m_combinedFriction = has_native_friction ? a.getFriction() * b.getFriction() : contact.friction;
        native.m_combinedRestitution =
            has_native_restitution ? a.getRestitution() * b.getRestitution() : contact.restitution;
        native.m_combinedRollingFriction = native.m_combinedSpinningFriction = 0;
        native.m_partId0 = native.m_partId1 = native.m_index0 = -1;
        native.m_index1 = static_cast<int>(point.triangle);
        native.m_contactPointFlags = BT_CONTACT_FLAG_LATERAL_FRICTION_INITIALIZED;
        native.m_lateralFrictionDir1 = first;
        native.m_lateralFrictionDir2 = second;
        native.m_contactMotion1 = belt.dot(first);
        native.m_contactMotion2 = belt.dot(second);
        const btVector3 impulse = to_bullet(point.impulse);
        native.m_appliedImpulse = impulse.dot(normal);
        native.m_appliedImpulseLateral1 = impulse.dot(first);
        native.m_appliedImpulseLateral2 = impulse.dot(second);
    }
}

void Pair::refresh() {
    for (; manifolds.size() > contacts.size(); manifolds.pop_back()) {
        manifolds.back()->setNumContacts(0); // the game's gContactEndedCallback never heard of a start
        m_dispatcher->releaseManifold(manifolds.back());
    }
    manifolds.reserve(contacts.size());
    while (manifolds.size() < contacts.size()) {
        manifolds.push_back(m_dispatcher->getNewManifold(&a, &b));
        manifolds.back()->setContactProcessingThreshold(INFINITY);
    }
    for (size_t i = 0; i < contacts.size(); i++) {
        fill(contacts[i], *manifolds[i]);
    }
}

bool PairCache::is_ours(const btBroadphasePair &pair) {
    return body_of(pair.m_pProxy0) != nullptr && body_of(pair.m_pProxy1) != nullptr;
}

btBroadphasePair *PairCache::addOverlappingPair(btBroadphaseProxy *first, btBroadphaseProxy *second) {
    Body *a = body_of(first), *b = body_of(second);
    if (a == nullptr || b == nullptr) {
        has_foreign_pairs_ = true;
        return btHashedOverlappingPairCache::addOverlappingPair(first, second);
    }
    const bool may_meet = (a->group > 0 && b->group > 0) || phy_wide_filters_meet(a->filter, b->filter);
    if (!may_meet || !(a->is_dynamic() || b->is_dynamic())) {
        return nullptr;
    }
    if (getNumOverlappingPairs() >= most_pairs) { // Bullet does not survive running out of memory
        crowded_body = a->slot;
        return nullptr;
    }
    btBroadphasePair *pair = btHashedOverlappingPairCache::addOverlappingPair(first, second);
    if (pair != nullptr && pair->m_algorithm == nullptr) {
        pair->m_algorithm = new (btAlignedAlloc(sizeof(Pair), 16)) Pair(*a, *b, dispatcher_);
    }
    return pair;
}

void PairCache::cleanProxyFromPairs(btBroadphaseProxy *proxy, btDispatcher *dispatcher) {
    if (Body *body = body_of(proxy)) {
        for (Pair *pair : body->pairs) {
            pair->found_at = {};
        }
    }
    for (int i = 0; i < getNumOverlappingPairs() && has_foreign_pairs_; i++) {
        btBroadphasePair &pair = getOverlappingPairArray()[i];
        if ((pair.m_pProxy0 == proxy || pair.m_pProxy1 == proxy) && !is_ours(pair)) {
            cleanOverlappingPair(pair, dispatcher);
        }
    }
}

void PairCache::removeOverlappingPairsContainingProxy(btBroadphaseProxy *proxy, btDispatcher *dispatcher) {
    for (Body *body = body_of(proxy); body != nullptr && !body->pairs.empty();) {
        removeOverlappingPair(proxy, body->pairs.back()->other(*body).getBroadphaseHandle(), dispatcher);
    }
    if (has_foreign_pairs_) {
        btHashedOverlappingPairCache::removeOverlappingPairsContainingProxy(proxy, dispatcher);
    }
}

} // namespace phy_bullet
