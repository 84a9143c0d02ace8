// Bullet's solver reads btRigidBody and btPersistentManifold objects, so each batch is copied into some. Every such
// body stands at the origin, which makes a point's position its arm and loses no precision far from the world's.
#include "sequential.hpp"
#include "integrator.hpp"

#include <BulletCollision/NarrowPhaseCollision/btPersistentManifold.h>
#include <BulletDynamics/ConstraintSolver/btSequentialImpulseConstraintSolver.h>
#include <BulletDynamics/Dynamics/btRigidBody.h>

namespace phy_bullet {
namespace {

// kg: Bullet caps rolling friction at that of a unit impulse. In this unit of mass every impulse is smaller, and a
// power of two changes no digit.
constexpr float mass_unit = 1 << 20;

class BulletSolver final : public SequentialSolver {
public:
    BulletSolver(const phy_allocator &allocator, uint32_t iterations)
        : allocator_(allocator), proxies_(allocator), members_(allocator), objects_(allocator), manifolds_(allocator),
          manifold_pointers_(allocator) {
        info_.m_numIterations = static_cast<int>(iterations);
        info_.m_splitImpulsePenetrationThreshold = 0; // all overlap is pushed out without leaving any speed
        info_.m_splitImpulseTurnErp = 1;
        info_.m_warmstartingFactor = 1;
        info_.m_restitutionVelocityThreshold = PHY_BOUNCE_SPEED;
        info_.m_solverMode =
            SOLVER_USE_WARMSTARTING | SOLVER_USE_2_FRICTION_DIRECTIONS | SOLVER_ENABLE_FRICTION_DIRECTION_CACHING;
    }

    void prepare(const SolverBodies &bodies, const Link *links, uint32_t count) override {
        bodies_ = bodies;
        links_ = links;
        for (const uint32_t index : members_) {
            proxies_[index]->setUserIndex(-1);
        }
        members_.clear();
        objects_.clear();
        manifold_pointers_.clear();
        grow(manifolds_, count);
        for (uint32_t i = 0; i < count; i++) {
            fill_manifold(links[i], manifolds_[i]);
            manifold_pointers_.push_back(&manifolds_[i]);
        }
    }

    void solve(float substep) override {
        if (manifold_pointers_.empty()) {
            return;
        }
        info_.m_timeStep = substep;
        for (const uint32_t index : members_) {
            proxies_[index]->setLinearVelocity(to_bullet(bodies_.motions[index].linear));
            proxies_[index]->setAngularVelocity(to_bullet(bodies_.motions[index].angular));
        }
        for_each_point([this](const Link &link, uint32_t i, btManifoldPoint &point) { aim(link, i, point); });
        solver_.solveGroup(objects_.data(), static_cast<int>(objects_.size()), manifold_pointers_.data(),
                           static_cast<int>(manifold_pointers_.size()), nullptr, 0, info_, nullptr, nullptr);
        for (const uint32_t index : members_) {
            if (index < bodies_.dynamic_count) {
                read_back(index);
            }
        }
        for_each_point([](const Link &link, uint32_t /*i*/, btManifoldPoint &point) {
            link.outcome->impulse += point.m_appliedImpulse * mass_unit;
            if (point.m_combinedRestitution > 0) {
                point.m_appliedImpulse = 0; // a bounce is no guide to the next substep
            }
        });
    }

    void finish() override {
        for_each_point([this](const Link &link, uint32_t i, const btManifoldPoint &point) {
            link.patch->normal_impulses[i] = point.m_appliedImpulse * mass_unit;
            link.outcome->separation = std::min(link.outcome->separation, separation(link, i, point));
        });
    }

private:
    template <typename Visit>
    void for_each_point(Visit visit) {
        for (uint32_t link = 0; link < count_of(manifold_pointers_); link++) {
            for (uint32_t i = 0; i < links_[link].patch->point_count; i++) {
                visit(links_[link], i, manifolds_[link].getContactPoint(static_cast<int>(i)));
            }
        }
    }

    // The solver has moved the proxy from the origin by as much as pushes it out of overlap.
    void read_back(uint32_t index) {
        btRigidBody &proxy = *proxies_[index];
        const btQuaternion rotation = proxy.getWorldTransform().getRotation();
        const phy_vec3 turn = phy_vec3{rotation.x(), rotation.y(), rotation.z()} * 2;
        Motion &motion = bodies_.motions[index];
        motion.linear = from_bullet(proxy.getLinearVelocity());
        motion.angular = from_bullet(proxy.getAngularVelocity());
        motion.translation += from_bullet(proxy.getWorldTransform().getOrigin());
        motion.turn += turn;
        bodies_.placements[index].rotation = turned(bodies_.placements[index].rotation, turn);
        proxy.setWorldTransform(btTransform::getIdentity());
    }

    btRigidBody *enlist(uint32_t index) {
        grow(proxies_, index + 1);
        if (!proxies_[index]) {
            proxies_[index] = make<btRigidBody>(allocator_, btScalar{0}, nullptr, nullptr);
            proxies_[index]->setFlags(0); // the gyroscopic term is the integrator's
        }
        btRigidBody &proxy = *proxies_[index];
        if (proxy.getUserIndex() >= 0) {
            return &proxy;
        }
        proxy.setUserIndex(0);
        members_.push_back(index);
        objects_.push_back(&proxy);

        const Response &response = bodies_.responses[index];
        const phy_vec3 free = response.inverse_mass;
        const float inverse_mass = std::max({free.x, free.y, free.z});
        const bool dynamic = index < bodies_.dynamic_count;
        proxy.setMassProps(inverse_mass > 0 ? 1 / (inverse_mass * mass_unit) : 0, {0, 0, 0});
        proxy.setLinearFactor(dynamic && inverse_mass > 0 ? to_bullet(free) / inverse_mass : btVector3(0, 0, 0));
        proxy.setCollisionFlags(inverse_mass > 0 ? 0 : btCollisionObject::CF_KINEMATIC_OBJECT);
        // Bullet offers no setter, and its angular factor does not lock an axis exactly.
        const Symmetric &m = response.inverse_inertia;
        const_cast<btMatrix3x3 &>(proxy.getInvInertiaTensorWorld()) =
            btMatrix3x3(m.xx, m.xy, m.xz, m.xy, m.yy, m.yz, m.xz, m.yz, m.zz) * mass_unit;
        return &proxy;
    }

    // Bullet's normal points from its second body to its first, so its first is b.
    void fill_manifold(const Link &link, btPersistentManifold &manifold) {
        const Patch &patch = *link.patch;
        btRigidBody *first = enlist(link.b);
        manifold.setBodies(first, enlist(link.a));
        manifold.setContactProcessingThreshold(BT_LARGE_FLOAT);
        manifold.setNumContacts(static_cast<int>(patch.point_count));
        Outcome &outcome = *link.outcome = {{}, 0, patch.normal, absent, 0, patch.triangle, {}};
        for (uint32_t i = 0; i < patch.point_count; i++) {
            const phy_vec3 arm = phy_quat_rotate(bodies_.responses[link.b].start_rotation, patch.points[i].anchor);
            btManifoldPoint &point = manifold.getContactPoint(static_cast<int>(i));
            point = btManifoldPoint(to_bullet(arm), to_bullet(arm + patch.offset), to_bullet(patch.normal), 0);
            point.m_positionWorldOnA = point.m_localPointA;
            point.m_positionWorldOnB = point.m_localPointB;
            point.m_combinedFriction = patch.friction;
            point.m_combinedRollingFriction = point.m_combinedSpinningFriction = patch.rolling_resistance;
            point.m_appliedImpulse = patch.normal_impulses[i] / mass_unit;
            point.m_contactPointFlags = BT_CONTACT_FLAG_LATERAL_FRICTION_INITIALIZED;
            outcome.arm += arm * (1 / static_cast<float>(patch.point_count));
            outcome.separation = std::min(outcome.separation, separation(link, i, point));
            outcome.approach_speed = std::max(outcome.approach_speed, -dot(velocity(link, point), patch.normal));
        }
    }

    // Of b's point relative to a's.
    phy_vec3 relative(const Link &link, const btManifoldPoint &point, phy_vec3 Motion::*linear,
                      phy_vec3 Motion::*angular) const {
        const Motion &a = bodies_.motions[link.a], &b = bodies_.motions[link.b];
        return b.*linear + cross(b.*angular, from_bullet(point.m_localPointA)) - a.*linear -
               cross(a.*angular, from_bullet(point.m_localPointB));
    }

    phy_vec3 velocity(const Link &link, const btManifoldPoint &point) const {
        return relative(link, point, &Motion::linear, &Motion::angular);
    }

    float separation(const Link &link, uint32_t i, const btManifoldPoint &point) const {
        const phy_vec3 moved = relative(link, point, &Motion::translation, &Motion::turn);
        return link.patch->points[i].base + link.patch->slide +
               dot(link.patch->normal, from_bullet(point.m_localPointA) + moved);
    }

    // Sets what a point asks of this substep. Bullet bounces any point that closes, however far apart it is.
    void aim(const Link &link, uint32_t i, btManifoldPoint &point) const {
        const Patch &patch = *link.patch;
        const phy_vec3 motion = velocity(link, point);
        const float gap = separation(link, i, point), closing = -dot(motion, patch.normal);
        const bool bounces = patch.restitution > 0 && closing > PHY_BOUNCE_SPEED && closing * info_.m_timeStep > gap;
        point.m_combinedRestitution = bounces ? patch.restitution : 0;
        point.setDistance(bounces ? 0 : std::max(gap, -push_out_speed * info_.m_timeStep / info_.m_erp2));

        // Friction is limited along each direction apart, so it is isotropic only if the first follows the slip.
        const btVector3 normal = point.m_normalWorldOnB, belt = to_bullet(patch.surface_velocity);
        btVector3 slip = to_bullet(motion) + belt;
        slip -= normal * slip.dot(normal);
        if (slip.length2() > SIMD_EPSILON) {
            point.m_lateralFrictionDir1 = slip.normalized();
            point.m_lateralFrictionDir2 = point.m_lateralFrictionDir1.cross(normal);
        } else {
            btPlaneSpace1(normal, point.m_lateralFrictionDir1, point.m_lateralFrictionDir2);
        }
        point.m_contactMotion1 = -belt.dot(point.m_lateralFrictionDir1);
        point.m_contactMotion2 = -belt.dot(point.m_lateralFrictionDir2);
    }

    const phy_allocator &allocator_;
    btSequentialImpulseConstraintSolver solver_;
    btContactSolverInfo info_;
    SolverBodies bodies_{};
    const Link *links_ = nullptr;
    Array<Owned<btRigidBody>> proxies_; // by a body's index in the solver
    Array<uint32_t> members_;           // those in this batch's contacts
    Array<btCollisionObject *> objects_;
    Array<btPersistentManifold> manifolds_;
    Array<btPersistentManifold *> manifold_pointers_;
};

} // namespace

Owned<SequentialSolver> make_sequential_solver(const phy_allocator &allocator, uint32_t iterations) {
    return make<BulletSolver>(allocator, allocator, iterations);
}

} // namespace phy_bullet
