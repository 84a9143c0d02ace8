// Saving and restoring what the scene does not hold. Pairs, manifolds and islands are visited in the order of the
// slots, so the broad phase's history changes no result and is not saved.
#include "backends/bullet/world.hpp"
#include "backends/support/bytes.hpp"
#include "backends/support/one_way.h"

#include <cstring>

namespace phy_bullet {
namespace {

// Of a dynamic or kinematic body. The basis would not come back bit for bit from the scene's quaternion.
struct SavedBody {
    phy_vec3 basis[3], origin, linear_velocity, angular_velocity, lower, upper;
    float sleep_timer;
    BodyHistory history;
    uint32_t is_awake, pair_count;
};

// Followed by its contacts.
struct SavedPair {
    uint32_t other, contact_count;
    decltype(Pair::found_at) found_at;
};

void require(bool holds) {
    if (!holds) {
        throw Failure{PHY_ERROR_FORMAT, PHY_NO_SLOT, "the solver's saved state does not fit the saved scene"};
    }
}

// Records are made of floats and of small integers, so no word of them has the bits of an infinity or a NaN.
template <typename Record>
Record next(phyi::Reader &reader) {
    std::array<float, sizeof(Record) / sizeof(float)> words;
    require(reader.read(words) &&
            std::all_of(words.begin(), words.end(), [](float word) { return std::isfinite(word); }));
    Record record;
    std::memcpy(&record, words.data(), sizeof record);
    return record;
}

bool fits(const phy_scene &scene, const Pair &pair, const Contact &contact) {
    const auto is_of = [&scene](uint32_t collider, const Body &body) {
        return collider < scene.collider_slots && phy_scene_collider_at(&scene, collider)->active &&
               phy_scene_collider_at(&scene, collider)->body == body.slot;
    };
    return is_of(contact.collider_a, pair.a) && is_of(contact.collider_b, pair.b) && contact.state <= Contact::parted &&
           contact.one_way <= PHYI_ONE_WAY_PASSING && contact.point_count >= 1 &&
           contact.point_count <= MANIFOLD_CACHE_SIZE;
}

} // namespace

size_t World::save(unsigned char *bytes) const {
    size_t size = 0;
    const auto write = [&](const auto &record) {
        if (bytes != nullptr) {
            std::memcpy(bytes + size, &record, sizeof record);
        }
        size += sizeof record;
    };
    for (const std::unique_ptr<Body> &body : bodies_) {
        if (!body || body->isStaticObject()) {
            continue;
        }
        const auto is_saved = [&body](const Pair *pair) { return &pair->a == body.get() && !pair->contacts.empty(); };
        const btMatrix3x3 &basis = body->getWorldTransform().getBasis();
        const btBroadphaseProxy &proxy = *body->getBroadphaseHandle();
        write(SavedBody{{from_bullet(basis[0]), from_bullet(basis[1]), from_bullet(basis[2])},
                        from_bullet(body->getCenterOfMassPosition()),
                        from_bullet(body->getLinearVelocity()),
                        from_bullet(body->getAngularVelocity()),
                        from_bullet(proxy.m_aabbMin),
                        from_bullet(proxy.m_aabbMax),
                        body->getDeactivationTime(),
                        body->history,
                        body->isActive() ? 1u : 0u,
                        static_cast<uint32_t>(std::count_if(body->pairs.begin(), body->pairs.end(), is_saved))});
        for (const Pair *pair : body->pairs) {
            if (is_saved(pair)) {
                write(SavedPair{pair->b.slot, static_cast<uint32_t>(pair->contacts.size()), pair->found_at});
                std::for_each(pair->contacts.begin(), pair->contacts.end(), write);
            }
        }
    }
    for (const std::unique_ptr<Joint> &joint : joints_) {
        if (joint) {
            write(joint->history);
        }
    }
    return size;
}

void World::restore(const phy_scene &scene, const unsigned char *bytes, size_t size) {
    phyi::Reader reader(bytes, size);
    awake_.clear();
    moving_.clear();
    for (const std::unique_ptr<Body> &body : bodies_) {
        if (!body || body->isStaticObject()) {
            continue;
        }
        const auto saved = next<SavedBody>(reader);
        require(phyi_rest_is_sound(&saved.history.rest));
        body->stop();
        body->setWorldTransform(
            btTransform(btMatrix3x3(to_bullet(saved.basis[0]), to_bullet(saved.basis[1]), to_bullet(saved.basis[2])),
                        to_bullet(saved.origin)));
        body->setCenterOfMassTransform(body->getWorldTransform());
        broad_phase.setAabb(body->getBroadphaseHandle(), to_bullet(saved.lower), to_bullet(saved.upper), &dispatcher);
        if (body->is_dynamic()) {
            body->set_velocity({{}, saved.linear_velocity, saved.angular_velocity});
            body->set_awake(scene, saved.is_awake != 0);
            body->setDeactivationTime(saved.sleep_timer);
            body->history = saved.history;
            awake_.push_back(body->slot);
        }
        for (Pair *pair : body->pairs) {
            if (&pair->a == body.get()) {
                pair->contacts.clear();
                pair->found_at = {};
            }
        }
        for (uint32_t i = 0; i < saved.pair_count; i++) {
            const auto entry = next<SavedPair>(reader);
            require(entry.other < bodies_.size() && bodies_[entry.other] && entry.other != body->slot);
            const btBroadphasePair *found =
                pair_cache.addOverlappingPair(body->getBroadphaseHandle(), bodies_[entry.other]->getBroadphaseHandle());
            require(found != nullptr);
            Pair &pair = *static_cast<Pair *>(found->m_algorithm);
            require(&pair.a == body.get());
            pair.found_at = entry.found_at;
            for (uint32_t k = 0; k < entry.contact_count; k++) {
                require(fits(scene, pair, pair.contacts.emplace_back(next<Contact>(reader))));
            }
        }
    }
    for (const std::unique_ptr<Joint> &joint : joints_) {
        if (joint) {
            joint->history = next<Joint::History>(reader);
        }
    }
    require(reader.left() == 0);
    check_crowding();
    for (const uint32_t slot : awake_) {
        for (Pair *pair : bodies_[slot]->pairs) {
            if (pair->a.slot == slot) {
                pair->refresh();
            }
        }
    }
}

} // namespace phy_bullet
