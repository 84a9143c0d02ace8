// Waking, islands and sleep. Bullet's own islands come from its pairs, which depend on the broad phase's history, and
// its sleep time is one setting for the whole process. These come from contacts, in the order of the slots.
#include "backends/bullet/world.hpp"
#include "backends/support/crowds.h"

namespace phy_bullet {
namespace {

constexpr size_t end_of_list = SIZE_MAX;

btRigidBody *rigid(const btCollisionObject *object) {
    return const_cast<btRigidBody *>(btRigidBody::upcast(object));
}

bool is_member(const btRigidBody *body) {
    return body != nullptr && !body->isStaticOrKinematicObject() && body->getInvMass() > 0 && body->isActive() &&
           body->isInWorld();
}

template <typename Item>
void append_those_of(int island, const std::vector<std::pair<int, Item>> &sorted, std::vector<Item> &list) {
    auto at = std::partition_point(sorted.begin(), sorted.end(),
                                   [island](const auto &entry) { return entry.first < island; });
    for (; at != sorted.end() && at->first == island; ++at) {
        list.push_back(at->second);
    }
}

} // namespace

void World::list_awake() {
    for (size_t slot = 0; slot < bodies_.size() && is_exposed_; slot++) { // Bullet does not tell of activate()
        Body *body = bodies_[slot].get();
        if (body != nullptr && body->is_dynamic() && body->isActive()) {
            awake_.push_back(body->slot);
        } else if (body != nullptr && body->is_dynamic()) {
            body->stop();
            if (phy_scene_body_at(scene_, body->slot)->awake) {
                moved_.push_back(body->report(*phy_scene_body_at(scene_, body->slot)));
            }
        }
    }
    std::sort(awake_.begin(), awake_.end());
    awake_.erase(std::unique(awake_.begin(), awake_.end()), awake_.end());
    for (const phy_body_load *load = input_->loads; load < input_->loads + input_->load_count; load++) {
        bodies_[load->body]->applyCentralForce(to_bullet(load->force));
        bodies_[load->body]->applyTorque(to_bullet(load->torque));
        if (load->wakes) {
            bodies_[load->body]->setDeactivationTime(0);
        }
    }
    members_.clear();
    for (const uint32_t slot : awake_) {
        if (is_member(bodies_[slot].get())) {
            members_.push_back(bodies_[slot].get());
            bodies_[slot]->applyGravity();
            cover(*bodies_[slot], dt_, false);
        }
    }
    for (int i = 0; i < m_nonStaticRigidBodies.size(); i++) {
        if (is_member(m_nonStaticRigidBodies[i])) {
            members_.push_back(m_nonStaticRigidBodies[i]);
        }
    }
}

// The game's own objects collide by Bullet's own algorithms, with each other and with the library's.
void World::collide_foreign() {
    foreign_manifolds_.clear();
    foreign_constraints_.clear();
    foreign_links_.clear();
    if (getNumCollisionObjects() > body_count_) {
        for (int i = 0; i < getNumCollisionObjects(); i++) {
            if (Body::of(m_collisionObjects[i]) == nullptr) {
                updateSingleAabb(m_collisionObjects[i]);
            }
        }
        for (int i = 0; i < pair_cache.getNumOverlappingPairs(); i++) {
            if (!PairCache::is_ours(pair_cache.getOverlappingPairArray()[i])) {
                dispatcher.getNearCallback()(pair_cache.getOverlappingPairArray()[i], dispatcher, getDispatchInfo());
            }
        }
        for (int i = 0; i < dispatcher.getNumManifolds(); i++) {
            btPersistentManifold *manifold = dispatcher.getManifoldByIndexInternal(i);
            const btCollisionObject *a = manifold->getBody0(), *b = manifold->getBody1();
            if ((Body::of(a) == nullptr || Body::of(b) == nullptr) && manifold->getNumContacts() > 0 &&
                dispatcher.needsResponse(a, b)) {
                foreign_manifolds_.emplace_back(static_cast<int>(foreign_links_.size()), manifold);
                foreign_links_.emplace_back(rigid(a) != nullptr ? rigid(a) : &anchor_,
                                            rigid(b) != nullptr ? rigid(b) : &anchor_);
            }
        }
    }
    for (int i = 0; i < getNumConstraints() && getNumConstraints() > joint_count_; i++) {
        btTypedConstraint *held = m_constraints[i];
        if (held->getConstraintType() != MAX_CONSTRAINT_TYPE && held->isEnabled()) {
            foreign_constraints_.emplace_back(static_cast<int>(foreign_links_.size()), held);
            foreign_links_.emplace_back(&held->getRigidBodyA(), &held->getRigidBodyB());
        }
    }
}

void World::wake(btCollisionObject &object) {
    if (object.isStaticOrKinematicObject() || object.isActive()) {
        return;
    }
    object.activate();
    if (is_member(rigid(&object))) {
        members_.push_back(rigid(&object));
        members_.back()->applyGravity();
    }
}

void World::spread_from(Body &body) {
    body.start = body.guarded = body.getWorldTransform();
    if (body.is_dynamic()) {
        cover(body, dt_, true); // it may just have woken
        body.update_inertia();
    }
    for (Pair *pair : body.pairs) {
        if (pair->visit == visit_) {
            continue;
        }
        pair->visit = pair->bounds_overlap() ? visit_ : 0;
        for (Contact &contact : pair->contacts) {
            std::for_each_n(contact.points, contact.point_count, [](Contact::Point &point) { point.impulse = {}; });
        }
        // Bodies that are heaped into one another push apart a few at a time.
        Body &a = pair->a, &b = pair->b;
        pair->is_left_out =
            pair->visit == visit_ && std::min(a.deep_neighbours, b.deep_neighbours) >= PHYI_MAX_DEEP_NEIGHBOURS;
        narrow_phase_.update(*scene_, *pair, dt_);
        if (b.is_dynamic() && pair->distance() < -PHYI_DEEP_OVERLAP) {
            pair->is_left_out = std::max(a.deep_neighbours, b.deep_neighbours) >= PHYI_MAX_DEEP_NEIGHBOURS;
            if (pair->is_left_out) {
                pair->clear();
            } else {
                a.deep_neighbours++;
                b.deep_neighbours++;
            }
        }
        if (pair->distance() < INFINITY) {
            wake(pair->other(body));
        }
    }
    for (const Joint *joint : body.joints) {
        for (Body *end : joint->bodies) {
            if (end != nullptr) {
                wake(*end);
            }
        }
    }
}

void World::calculateSimulationIslands() {
    const auto foreign = std::stable_partition(members_.begin(), members_.end(), Body::of);
    std::sort(members_.begin(), foreign,
              [](btRigidBody *a, btRigidBody *b) { return Body::of(a)->slot < Body::of(b)->slot; });
    awake_.clear();
    std::transform(members_.begin(), foreign, std::back_inserter(awake_),
                   [](btRigidBody *body) { return Body::of(body)->slot; });
    union_find_.reset(static_cast<int>(members_.size()));
    for (size_t i = 0; i < members_.size(); i++) {
        members_[i]->setIslandTag(static_cast<int>(i));
    }
    const auto link = [this](const btRigidBody *a, const btRigidBody *b) {
        if (is_member(a) && is_member(b)) {
            union_find_.unite(a->getIslandTag(), b->getIslandTag());
        }
    };
    for (const uint32_t slot : awake_) {
        const Body *body = bodies_[slot].get();
        for (const Pair *pair : body->pairs) {
            if (&pair->a == body && pair->distance() < INFINITY) {
                link(body, &pair->b);
            }
        }
        for (const Joint *joint : body->joints) {
            std::for_each(joint->bodies.begin(), joint->bodies.end(), [&](const Body *end) { link(body, end); });
        }
    }
    for (const auto &[a, b] : foreign_links_) {
        link(a, b);
    }

    firsts_.assign(members_.size(), end_of_list);
    next_.resize(members_.size());
    for (size_t i = members_.size(); i-- > 0;) {
        const int root = union_find_.find(static_cast<int>(i));
        members_[i]->setIslandTag(root);
        next_[i] = std::exchange(firsts_[static_cast<size_t>(root)], i);
    }
    std::sort(firsts_.begin(), firsts_.end());
    firsts_.erase(std::find(firsts_.begin(), firsts_.end(), end_of_list), firsts_.end());
    const auto sort_by_island = [this](auto &entries) {
        for (auto &entry : entries) {
            const auto &[a, b] = foreign_links_[static_cast<size_t>(entry.first)];
            const bool is_whole = (is_member(a) || a->getInvMass() == 0) && (is_member(b) || b->getInvMass() == 0);
            entry.first = !is_whole ? -1 : is_member(a) ? a->getIslandTag() : is_member(b) ? b->getIslandTag() : -1;
        }
        std::stable_sort(entries.begin(), entries.end(),
                         [](const auto &p, const auto &q) { return p.first < q.first; });
    };
    sort_by_island(foreign_manifolds_);
    sort_by_island(foreign_constraints_);
}

// Fills island_, but for its contacts, which change between substeps.
void World::gather(size_t first) {
    island_.objects.clear();
    island_.bodies.clear();
    island_.joints.clear();
    for (size_t i = first; i != end_of_list; i = next_[i]) {
        island_.objects.push_back(members_[i]);
        Body *body = Body::of(members_[i]);
        if (body == nullptr) {
            continue;
        }
        island_.bodies.push_back(body);
        for (Joint *joint : body->joints) {
            const auto is_held = [](const Body *end) {
                return end != nullptr && end->is_dynamic() && !end->isActive();
            };
            if (*std::find_if(joint->bodies.begin(), joint->bodies.end(), is_member) == body &&
                std::none_of(joint->bodies.begin(), joint->bodies.end(), is_held)) {
                island_.joints.push_back(joint);
            }
        }
    }
    island_.constraints.assign(island_.joints.begin(), island_.joints.end());
    append_those_of(members_[first]->getIslandTag(), foreign_constraints_, island_.constraints);
    island_.foreign_manifolds.clear();
    append_those_of(members_[first]->getIslandTag(), foreign_manifolds_, island_.foreign_manifolds);
}

// By the rule that all backends share. Bullet's own timer only tells of activate(), which zeroes it.
bool World::is_at_rest(Body &body) const {
    const btTransform &now = body.getWorldTransform();
    const btMatrix3x3 turn = now.getBasis() * body.start.getBasis().transpose();
    const phyi_step_motion motion = {
        from_bullet(now.getOrigin() - body.start.getOrigin()),
        from_bullet(btVector3(turn[2][1] - turn[1][2], turn[0][2] - turn[2][0], turn[1][0] - turn[0][1]) / 2),
        from_bullet(body.getLinearVelocity()), from_bullet(body.getAngularVelocity()), body.outer_radius};
    body.history.rest = body.getDeactivationTime() > 0 ? body.history.rest : phyi_rest{};
    body.setDeactivationTime(dt_);
    phyi_rest_update(&body.history.rest, &scene_->sleep_thresholds, phy_scene_body_at(scene_, body.slot), &motion, dt_);
    const auto is_driven = [](const Pair *pair) {
        return pair->distance() < PHY_PART_DISTANCE &&
               (pair->b.is_moving ||
                std::any_of(pair->contacts.begin(), pair->contacts.end(), [](const Contact &contact) {
                    return !to_bullet(contact.belt_a).isZero() || !to_bullet(contact.belt_b).isZero();
                }));
    };
    const auto is_at_work = [this](const Joint *joint) {
        const btVector3 spin = joint->bodies[1]->getAngularVelocity() - joint->bodies[0]->getAngularVelocity();
        return phyi_drive_is_at_work(phy_scene_joint_at(scene_, joint->slot), from_bullet(spin)) ||
               std::any_of(joint->bodies.begin(), joint->bodies.end(),
                           [](const Body *end) { return end != nullptr && end->is_moving; });
    };
    return body.history.rest.at_rest != 0 && body.getActivationState() != DISABLE_DEACTIVATION &&
           std::none_of(body.pairs.begin(), body.pairs.end(), is_driven) &&
           std::none_of(body.joints.begin(), body.joints.end(), is_at_work);
}

void World::updateActivationState(btScalar seconds) {
    btDiscreteDynamicsWorld::updateActivationState(seconds); // the game's own bodies, by Bullet's rule
    for (const size_t first : firsts_) {
        bool is_resting = true;
        for (size_t i = first; i != end_of_list; i = next_[i]) {
            Body *body = Body::of(members_[i]);
            is_resting = (body != nullptr ? is_at_rest(*body) : members_[i]->wantsSleeping()) && is_resting;
        }
        for (size_t i = first; i != end_of_list && is_resting; i = next_[i]) {
            members_[i]->setActivationState(ISLAND_SLEEPING);
            const Body *body = Body::of(members_[i]);
            for (size_t k = 0; body != nullptr && k < body->joints.size(); k++) {
                body->joints[k]->history.rotor_rate = 0;
            }
            members_[i]->setLinearVelocity(zero());
            members_[i]->setAngularVelocity(zero());
        }
    }
}

} // namespace phy_bullet
