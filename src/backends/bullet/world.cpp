#include "backends/bullet/world.hpp"
#include "backends/support/stopwatch.h"

namespace phy_bullet {
namespace {

constexpr float default_residual = 1e-4f; // m/s
constexpr int most_pairs = 1 << 21, more_pairs_per_body = 32;

// Bullet's default pools take some megabytes, which it touches when a world is made.
btDefaultCollisionConstructionInfo small_pools() {
    btDefaultCollisionConstructionInfo info;
    info.m_defaultMaxPersistentManifoldPoolSize = info.m_defaultMaxCollisionAlgorithmPoolSize = 64;
    return info;
}

} // namespace

Pipeline::Pipeline() : configuration(small_pools()) {
    dispatcher.setDispatcherFlags(0); // no breaking threshold from the shapes' sizes, which is slow to find
}

World::World(const phy_backend_setup &setup, const phy_bullet_options &options)
    : Instance(setup, options), btDiscreteDynamicsWorld(&dispatcher, &broad_phase, &solver, &configuration) {
    btContactSolverInfo &info = getSolverInfo();
    info.m_warmstartingFactor = 1;
    info.m_erp = 0.5f;
    info.m_erp2 = 0.4f;
    info.m_leastSquaresResidualThreshold = default_residual * default_residual;
    configure_solver();
}

World::~World() {
    empty_world();
}

// Sets a body's box in the broad phase around its path over some time, or lets the box grow to hold that.
void World::cover(Body &body, float seconds, bool grow) {
    if (body.parts.empty()) {
        return;
    }
    btVector3 lower, upper;
    if (body.parts.size() == 1) {
        body.parts[0].shape->getAabb(body.getWorldTransform() * body.parts[0].pose, lower, upper);
    } else {
        body.getAabb(lower, upper);
    }
    const btVector3 travel = body.getLinearVelocity() * seconds;
    const float turning = std::min(body.outline_speed(body.getAngularVelocity()) * seconds, body.outer_radius);
    const btVector3 pad = splat(turning + body.extra_reach + body.acceleration().length() * seconds * seconds +
                                (seconds > 0 || !grow ? contact_margin / 2 : 0));
    lower.setMin(lower + travel);
    upper.setMax(upper + travel);
    lower -= pad;
    upper += pad;
    btBroadphaseProxy *proxy = body.getBroadphaseHandle();
    if (grow) {
        lower.setMin(proxy->m_aabbMin);
        upper.setMax(proxy->m_aabbMax);
    }
    if (lower.distance2(proxy->m_aabbMin) + upper.distance2(proxy->m_aabbMax) != 0) {
        broad_phase.setAabb(proxy, lower, upper, &dispatcher);
    }
}

void World::check_crowding() const {
    if (pair_cache.crowded_body != PHY_NO_SLOT) {
        throw Failure{PHY_ERROR_OUT_OF_MEMORY, pair_cache.crowded_body,
                      "too many bodies overlap; the limit is 2,097,152 pairs, and 32 more for each body"};
    }
}

void World::remove_joint(uint32_t slot) {
    Joint *joint = joints_[slot].get();
    for (Body *body : joint->bodies) {
        if (body != nullptr) {
            body->joints.erase(std::remove(body->joints.begin(), body->joints.end(), joint), body->joints.end());
        }
    }
    removeConstraint(joint);
    joints_[slot].reset();
}

void World::remove_body(Body &body) {
    moving_.erase(std::remove(moving_.begin(), moving_.end(), &body), moving_.end());
    stir_neighbours(body);
    removeCollisionObject(&body);
}

void World::update_body(const phy_scene &scene, Body &body, uint32_t what) {
    body.linear_damping = phy_scene_body_at(&scene, body.slot)->linear_damping;
    body.angular_damping = phy_scene_body_at(&scene, body.slot)->angular_damping;
    if ((what & PHY_CHANGE_AWAKE) != 0) {
        decided_.push_back(body.slot);
    }
    if ((what & (PHY_CHANGE_POSE | PHY_CHANGE_SHAPE | PHY_CHANGE_FILTER)) != 0) {
        stir_neighbours(body);
        disturbed_.push_back(body.slot);
    }
    for (size_t i = 0; i < body.pairs.size() && (what & PHY_CHANGE_SHAPE) != 0; i++) {
        body.pairs[i]->clear(); // its contacts may be of colliders that are gone
    }
    for (size_t i = 0; i < body.joints.size() && (what & (PHY_CHANGE_ASSIGNED | PHY_CHANGE_POSE)) != 0; i++) {
        body.joints[i]->history.rotor_turns = 0;
    }
    if (body.is_dynamic() && body.isActive()) {
        awake_.push_back(body.slot);
    }
}

// The library's bodies are left out of m_nonStaticRigidBodies, all of which Bullet visits several times in a step.
void World::place(Body &body) {
    if (!body.isInWorld()) {
        body.setFlags(body.getFlags() & BT_DISABLE_WORLD_GRAVITY); // no gyroscopic term of Bullet's
        const int group = body.is_dynamic() ? btBroadphaseProxy::DefaultFilter : btBroadphaseProxy::StaticFilter;
        addCollisionObject(&body, group, body.is_dynamic() ? ~0 : ~group);
    }
    cover(body, 0, false);
    btBroadphaseProxy *proxy = body.getBroadphaseHandle(); // new filters may let in pairs that the cache had refused
    broad_phase.setAabbForceUpdate(proxy, proxy->m_aabbMin, proxy->m_aabbMax, &dispatcher);
}

void World::update_joint(const phy_scene &scene, uint32_t slot, uint32_t what) {
    if ((what & PHY_CHANGE_ADDED) == 0) {
        return; // it reads its record in each step
    }
    const phy_scene_joint &record = *phy_scene_joint_at(&scene, slot);
    std::array<Body *, 4> ends = {&body_or_anchor(record.body_a), &body_or_anchor(record.body_b)};
    if (record.type == PHY_GEAR) {
        ends[2] = &body_or_anchor(phy_scene_joint_at(&scene, record.joint_a)->body_a);
        ends[3] = &body_or_anchor(phy_scene_joint_at(&scene, record.joint_b)->body_a);
    }
    joints_.resize(std::max<size_t>(joints_.size(), scene.joint_slots));
    joints_[slot] = std::make_unique<Joint>(slot, ends);
    addConstraint(joints_[slot].get());
    for (Body *body : ends) {
        if (body != nullptr && !body->isStaticObject()) {
            const auto place = std::partition_point(body->joints.begin(), body->joints.end(),
                                                    [slot](const Joint *joint) { return joint->slot < slot; });
            if (place == body->joints.end() || (*place)->slot != slot) {
                body->joints.insert(place, joints_[slot].get());
            }
        }
    }
}

void World::stir_neighbours(const Body &body) {
    for (const Pair *pair : body.pairs) {
        if (pair->distance() < PHY_PART_DISTANCE) {
            stirred_.push_back(pair->other(body).slot);
        }
    }
}

// A sleeper wakes if it touches what was edited, before or after, unless this commit has brought it or put it to sleep.
void World::commit(const phy_scene &scene, const phy_changes &changes) {
    disturbed_.clear();
    stirred_.clear();
    decided_.clear();
    Instance::commit(scene, changes);
    // Bullet's tree becomes a list if it is given a row of bodies in order, so they go in from coarse to fine.
    pair_cache.most_pairs = most_pairs + more_pairs_per_body * body_count_;
    for (size_t stride = size_t{1} << 31; stride > 0; stride /= 2) {
        for (size_t i = stride - 1; i < disturbed_.size(); i += 2 * stride) {
            place(*bodies_[disturbed_[i]]);
        }
    }
    for (const uint32_t slot : disturbed_) {
        for (Pair *pair : bodies_[slot]->pairs) {
            if (!pair->a.isActive() || (pair->b.is_dynamic() && !pair->b.isActive()) || !pair->bounds_overlap()) {
                pair->is_left_out = false;
                narrow_phase_.update(scene, *pair, 0);
            }
        }
        stir_neighbours(*bodies_[slot]);
    }
    for (const uint32_t slot : stirred_) {
        Body *body = bodies_[slot].get();
        if (body != nullptr && body->is_dynamic() && !std::binary_search(decided_.begin(), decided_.end(), slot)) {
            body->activate();
            awake_.push_back(slot);
        }
    }
    check_crowding();
}

void World::setGravity(const btVector3 &gravity) {
    btDiscreteDynamicsWorld::setGravity(gravity);
    for (const std::unique_ptr<Body> &body : bodies_) {
        if (body && body->is_dynamic() && (body->getFlags() & BT_DISABLE_WORLD_GRAVITY) == 0) {
            body->setGravity(gravity);
        }
    }
}

void World::simulate(const phy_scene &scene, const phy_step_input &input) {
    scene_ = &scene;
    input_ = &input;
    visit_++;
    btDiscreteDynamicsWorld::stepSimulation(dt_, 0);
    scene_ = nullptr;
    check_crowding();
    for (uint32_t i = 0; i < input.load_count; i++) { // a sleeper may have one too
        bodies_[input.loads[i].body]->clearForces();
    }
    for (const uint32_t slot : awake_) {
        bodies_[slot]->clearForces();
        bodies_[slot]->deep_neighbours = 0;
        moved_.push_back(bodies_[slot]->report(*phy_scene_body_at(&scene, slot)));
    }
}

// Only the library steps this world.
int World::stepSimulation(btScalar /*seconds*/, int /*most_substeps*/, btScalar /*substep*/) {
    return 0;
}

// The core plans the motion of its kinematic bodies, where Bullet would infer it from their poses.
void World::saveKinematicState(btScalar seconds) {
    for (Body *body : moving_) {
        body->stop();
    }
    moving_.clear();
    for (const phy_kinematic_move *move = input_->moves; move < input_->moves + input_->move_count; move++) {
        Body &body = *bodies_[move->body];
        body.set_velocity(phy_scene_body_at(scene_, move->body)->state);
        body.forceActivationState(DISABLE_DEACTIVATION);
        body.is_moving = true;
        moving_.push_back(&body);
    }
    for (int i = 0; i < m_nonStaticRigidBodies.size(); i++) {
        if (m_nonStaticRigidBodies[i]->isKinematicObject() && m_nonStaticRigidBodies[i]->isActive()) {
            m_nonStaticRigidBodies[i]->saveKinematicState(seconds);
        }
    }
}

// Contacts are found outward from what is awake, and wake whatever they reach.
void World::performDiscreteCollisionDetection() {
    if (scene_ == nullptr) { // the game has called it
        collide_foreign();
        return;
    }
    phyi_stopwatch watch = phyi_stopwatch_start(&host);
    list_awake();
    for (Body *body : moving_) {
        cover(*body, dt_, false);
    }
    profile_.broad_phase_seconds = phyi_stopwatch_lap(&watch);
    collide_foreign();
    for (Body *body : moving_) {
        spread_from(*body);
    }
    for (size_t done = 0, known = SIZE_MAX; known != members_.size();) {
        for (; done < members_.size(); done++) {
            if (Body *body = Body::of(members_[done])) {
                spread_from(*body);
            }
        }
        known = members_.size();
        for (const auto &[a, b] : foreign_links_) {
            if ((a->isActive() && !a->isStaticObject()) || (b->isActive() && !b->isStaticObject())) {
                wake(*a);
                wake(*b);
            }
        }
    }
    profile_.narrow_phase_seconds = phyi_stopwatch_lap(&watch);
    computeOverlappingPairs(); // which only drops old pairs: new ones came as the boxes were set
    profile_.broad_phase_seconds += phyi_stopwatch_lap(&watch);
}

// Each island is also integrated here, between its substeps.
void World::solveConstraints(btContactSolverInfo & /*settings*/) {
    phyi_stopwatch watch = phyi_stopwatch_start(&host);
    for (const size_t first : firsts_) {
        gather(first);
        advance_island();
    }
    profile_.solver_seconds = phyi_stopwatch_lap(&watch);
}

void World::integrateTransforms(btScalar /*seconds*/) {
    for (size_t i = 0; i < moving_.size(); i++) {
        moving_[i]->set_pose(input_->moves[i].end);
    }
    for (const uint32_t slot : awake_) {
        if (phy_scene_body_at(scene_, slot)->ccd) {
            surroundings_.clamp_motion(*scene_, *bodies_[slot]);
        }
    }
    for (const uint32_t slot : awake_) { // for the game's own queries
        cover(*bodies_[slot], 0, true);
    }
}

} // namespace phy_bullet
