#include "backends/bullet/instance.hpp"

#include <map>

namespace phy_bullet {

Instance::Instance(const phy_backend_setup &setup, const phy_bullet_options &options)
    : host(*setup.host), options_(options), dt_(static_cast<float>(setup.dt)),
      factory_(*setup.host->geometry, options.stock), anchor_(PHY_NO_SLOT, phy_scene_body{}) {
    anchor_.forceActivationState(ISLAND_SLEEPING);
}

// An option of 0 leaves the mode's own value.
void Instance::configure_solver() {
    btContactSolverInfo &info = dynamics().getSolverInfo();
    const auto set = [](btScalar &setting, float option) { setting = option > 0 ? option : setting; };
    info.m_numIterations = static_cast<int>(options_.iterations);
    set(info.m_erp, options_.joint_erp);
    set(info.m_erp2, options_.contact_erp);
    set(info.m_warmstartingFactor, options_.warm_starting);
    set(info.m_leastSquaresResidualThreshold, options_.residual * options_.residual);
}

void Instance::empty_world() {
    struct Remover : btOverlapCallback {
        bool processOverlap(btBroadphasePair & /*pair*/) override {
            return true;
        }
    } remover;
    btDiscreteDynamicsWorld &world = dynamics();
    world.getPairCache()->setInternalGhostPairCallback(nullptr); // it is the game's, and may be gone
    world.getPairCache()->processAllOverlappingPairs(&remover, world.getDispatcher());
    for (int i = 0; i < world.getNumConstraints(); i++) {
        btTypedConstraint *held = world.getConstraint(i);
        held->getRigidBodyA().removeConstraintRef(held);
        held->getRigidBodyB().removeConstraintRef(held);
    }
    for (int i = world.getNumCollisionObjects(); i-- > 0;) {
        world.btCollisionWorld::removeCollisionObject(world.getCollisionObjectArray()[i]);
    }
}

// The game's own constraints on a body leave the world with it.
void Instance::drop_body(uint32_t slot) {
    btDiscreteDynamicsWorld &world = dynamics();
    Body &body = *bodies_[slot];
    for (int i = world.getNumConstraints(); i-- > 0 && world.getNumConstraints() > joint_count_;) {
        btTypedConstraint *held = world.getConstraint(i);
        if (&held->getRigidBodyA() == &body || &held->getRigidBodyB() == &body) {
            world.removeConstraint(held);
        }
    }
    remove_body(body);
    bodies_[slot].reset();
    body_count_--;
}

void Instance::edit_body(const phy_scene &scene, uint32_t slot, uint32_t what) {
    const phy_scene_body &record = *phy_scene_body_at(&scene, slot);
    if ((what & PHY_CHANGE_ADDED) != 0) {
        bodies_[slot] = std::make_unique<Body>(slot, record);
        body_count_++;
        what = ~uint32_t{PHY_CHANGE_REMOVED};
    }
    Body &body = *bodies_[slot];
    if ((what & PHY_CHANGE_MASS) != 0 && record.type != PHY_STATIC) {
        body.set_mass(record);
        what |= PHY_CHANGE_SHAPE | PHY_CHANGE_POSE | PHY_CHANGE_VELOCITY;
    }
    if ((what & PHY_CHANGE_LOCKS) != 0) {
        body.set_locks(record);
    }
    if ((what & (PHY_CHANGE_SHAPE | PHY_CHANGE_MATERIAL)) != 0) {
        if (btBroadphaseProxy *proxy = body.getBroadphaseHandle()) { // algorithms refer to the old compound
            dynamics().getPairCache()->cleanProxyFromPairs(proxy, dynamics().getDispatcher());
        }
        body.set_colliders(scene, shapes_, options_.stock);
    }
    if ((what & PHY_CHANGE_POSE) != 0) {
        body.set_pose(record.state.pose);
    }
    if (body.is_dynamic() && ((what & (PHY_CHANGE_VELOCITY | PHY_CHANGE_LOCKS)) != 0 || !record.awake)) {
        body.set_velocity(record.state);
    }
    if (body.is_dynamic() && (what & PHY_CHANGE_SETTINGS) != 0) {
        const int flags = body.getFlags() & ~BT_DISABLE_WORLD_GRAVITY;
        body.setFlags(record.gravity_scale == 1 ? flags : flags | BT_DISABLE_WORLD_GRAVITY);
        body.setGravity(to_bullet(scene.gravity) * record.gravity_scale);
    }
    if ((what & (PHY_CHANGE_AWAKE | PHY_CHANGE_SETTINGS)) != 0) {
        body.set_awake(scene, record.awake);
        body.setDeactivationTime(0);
    }
    update_body(scene, body, what);
}

void Instance::commit(const phy_scene &scene, const phy_changes &changes) {
    shapes_.resize(std::max<size_t>(shapes_.size(), scene.collider_slots));
    holders_.resize(shapes_.size(), PHY_NO_SLOT);
    bodies_.resize(std::max<size_t>(bodies_.size(), scene.body_slots));
    for (const phy_change *change = changes.joints; change < changes.joints + changes.joint_count; change++) {
        if ((change->what & PHY_CHANGE_REMOVED) != 0) {
            remove_joint(change->slot);
            joint_count_--;
        }
    }

    std::map<uint32_t, uint32_t> edits; // by body
    for (const phy_change *change = changes.bodies; change < changes.bodies + changes.body_count; change++) {
        if ((change->what & PHY_CHANGE_REMOVED) != 0) {
            drop_body(change->slot);
        }
        edits[change->slot] = change->what;
    }
    std::vector<std::shared_ptr<Shape>> retired; // until no compound has them
    for (const phy_change *change = changes.colliders; change < changes.colliders + changes.collider_count; change++) {
        const uint32_t slot = change->slot;
        if ((change->what & (PHY_CHANGE_REMOVED | PHY_CHANGE_SHAPE)) != 0) {
            retired.push_back(std::move(shapes_[slot]));
            edits[holders_[slot]] |= PHY_CHANGE_SHAPE;
        }
        if (change->what != PHY_CHANGE_REMOVED) {
            const phy_scene_collider &record = *phy_scene_collider_at(&scene, slot);
            shapes_[slot] = shapes_[slot] ? shapes_[slot] : factory_.make(record.shape);
            holders_[slot] = record.body;
            edits[record.body] |= change->what == PHY_CHANGE_MATERIAL ? PHY_CHANGE_MATERIAL : PHY_CHANGE_SHAPE;
        }
    }
    if (changes.settings) {
        dynamics().setGravity(to_bullet(scene.gravity));
        for (const std::unique_ptr<Body> &body : bodies_) {
            if (body && body->is_dynamic()) {
                edits[body->slot] |= PHY_CHANGE_SETTINGS;
            }
        }
    }
    for (const auto &[slot, what] : edits) {
        if (bodies_[slot] || (what & PHY_CHANGE_ADDED) != 0) {
            edit_body(scene, slot, what & ~uint32_t{PHY_CHANGE_REMOVED});
        }
    }

    for (const phy_change *change = changes.joints; change < changes.joints + changes.joint_count; change++) {
        if (change->what != PHY_CHANGE_REMOVED) {
            update_joint(scene, change->slot, change->what);
            joint_count_ += (change->what & PHY_CHANGE_ADDED) != 0 ? 1 : 0;
        }
    }
}

void Instance::step(const phy_scene &scene, const phy_step_input &input, phy_step_output &output) {
    moved_.clear();
    contacts_.clear();
    reactions_.clear();
    profile_ = {};
    simulate(scene, input);
    profile_.pairs = static_cast<uint32_t>(dynamics().getPairCache()->getNumOverlappingPairs());
    output = {moved_.data(),
              contacts_.data(),
              reactions_.data(),
              static_cast<uint32_t>(moved_.size()),
              static_cast<uint32_t>(contacts_.size()),
              static_cast<uint32_t>(reactions_.size()),
              profile_};
}

void *Instance::native(uint32_t kind, uint32_t slot) {
    is_exposed_ = true;
    switch (kind) {
    case PHY_BULLET_NATIVE_WORLD:
        return slot == PHY_NO_SLOT ? &dynamics() : nullptr;
    case PHY_BULLET_NATIVE_BODY:
        return slot < bodies_.size() ? static_cast<btRigidBody *>(bodies_[slot].get()) : nullptr;
    case PHY_BULLET_NATIVE_SHAPE:
        return slot < shapes_.size() && shapes_[slot] ? shapes_[slot]->whole.get() : nullptr;
    case PHY_BULLET_NATIVE_CONSTRAINT:
        return constraint(slot);
    default:
        return nullptr;
    }
}

} // namespace phy_bullet
