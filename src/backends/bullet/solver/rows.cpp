// The rows of a solve: what is corrected in them as Bullet builds them, and the function that sweeps a friction cone.
#include "backends/bullet/solver/solver.hpp"

namespace phy_bullet {
namespace {

// Rigid rows yield by this share of the velocity that their impulse would give the whole island. That shares a load
// evenly among joints that repeat each other, and keeps the impulses of impossible demands finite.
constexpr float rigid_yield = 1e-5f;
constexpr float kinematic_yield = 100; // times that, for a kinematic body's contacts
// In products of two blocks, as JointBlock counts. Past it, joints are only swept.
constexpr size_t most_joint_work = 200000;
// In a row's m_overrideNumSolverIterations, which only joint rows use.
constexpr int first_of_cone = -1, second_of_cone = -2;

float delta_rate(const btSolverBody &a, const btSolverBody &b, const btSolverConstraint &row) {
    return row.m_contactNormal1.dot(a.m_deltaLinearVelocity) + row.m_relpos1CrossNormal.dot(a.m_deltaAngularVelocity) +
           row.m_contactNormal2.dot(b.m_deltaLinearVelocity) + row.m_relpos2CrossNormal.dot(b.m_deltaAngularVelocity);
}

float set_impulse(btSolverBody &a, btSolverBody &b, const btSolverConstraint &row, float impulse) {
    const float change = impulse - row.m_appliedImpulse;
    row.m_appliedImpulse = impulse;
    a.m_deltaLinearVelocity += row.m_contactNormal1 * a.m_invMass * change;
    a.m_deltaAngularVelocity += row.m_angularComponentA * change;
    b.m_deltaLinearVelocity += row.m_contactNormal2 * b.m_invMass * change;
    b.m_deltaAngularVelocity += row.m_angularComponentB * change;
    return change;
}

// Bullet's row solver clamps each friction direction by itself, which makes the cone square. This one takes the two
// rows of a point together, and gives them one effective mass, so that sliding friction opposes the sliding.
btScalar solve_row(btSolverBody &a, btSolverBody &b, const btSolverConstraint &row) {
    if (row.m_overrideNumSolverIterations == second_of_cone || row.m_jacDiagABInv == 0) {
        return 0;
    }
    if (row.m_overrideNumSolverIterations != first_of_cone) {
        const float impulse = row.m_appliedImpulse;
        const float wanted = impulse + row.m_rhs - impulse * row.m_cfm - delta_rate(a, b, row) * row.m_jacDiagABInv;
        return set_impulse(a, b, row, btClamped(wanted, row.m_lowerLimit, row.m_upperLimit)) / row.m_jacDiagABInv;
    }
    const btSolverConstraint &next = (&row)[1];
    const float mass = row.m_jacDiagABInv, most = row.m_upperLimit > 1e3f * least_normal_impulse ? row.m_upperLimit : 0;
    if (most == 0 && row.m_appliedImpulse == 0 && next.m_appliedImpulse == 0) {
        return 0;
    }
    const float x = row.m_appliedImpulse + row.m_rhs - delta_rate(a, b, row) * mass;
    const float y = next.m_appliedImpulse + next.m_rhs - delta_rate(a, b, next) * mass;
    const float size = x * x + y * y, share = size > most * most ? most / std::sqrt(size) : 1;
    return (std::fabs(set_impulse(a, b, row, x * share)) + std::fabs(set_impulse(a, b, next, y * share))) / mass;
}

void pair_up(btSolverConstraint &first, btSolverConstraint &second) {
    const float mass = std::min(first.m_jacDiagABInv, second.m_jacDiagABInv);
    for (btSolverConstraint *row : {&first, &second}) {
        row->m_rhs = std::isfinite(row->m_jacDiagABInv) ? row->m_rhs * (mass / row->m_jacDiagABInv) : 0;
        row->m_jacDiagABInv = mass;
    }
    first.m_overrideNumSolverIterations = first_of_cone;
    second.m_overrideNumSolverIterations = second_of_cone;
}

// The share of a velocity that damping leaves. Bullet's own, the share lost in a second, rounds to 1 at a high rate, so
// it is left to the game.
float kept_of(float rate, float native, float h) {
    return (rate > 0 ? std::exp(-rate * h) : 1) * (native > 0 ? std::pow(1 - native, h) : 1);
}

// Bullet's implicit gyroscopic step loses energy, but taken over half the time and doubled it is the midpoint rule. It
// gives up on a small inertia, whose scale does not matter, so it is shown one of size 1.
btVector3 gyroscopic_change(Body &body, float h) {
    const btVector3 inverse = body.getInvInertiaDiagLocal(), &spin = body.getAngularVelocity();
    const float most = inverse[inverse.maxAxis()];
    if (body.joints.empty() || !body.tumbles()) { // without joints it tumbles as it is integrated
        return zero();
    }
    body.setInvInertiaDiagLocal(inverse / most);
    const btVector3 after = spin + 2 * body.computeGyroscopicImpulseImplicit_Body(h / 2);
    body.setInvInertiaDiagLocal(inverse);
    const auto energy = [&](const btVector3 &of) {
        const btVector3 local = of * body.getWorldTransform().getBasis();
        return local.dot(local * (splat(most) / inverse));
    };
    return energy(after) > 0 ? after * std::sqrt(energy(spin) / energy(after)) - spin : zero();
}

} // namespace

void Solver::begin(Island &island) {
    island_ = &island;
    float mass = 0, inertia = 0;
    btVector3 lower = splat(INFINITY), upper = -lower;
    for (size_t i = 0; i < island.objects.size(); i++) {
        const btRigidBody &body = *btRigidBody::upcast(island.objects[i]);
        island.objects[i]->setCompanionId(static_cast<int>(i));
        mass += body.getMass();
        inertia += body.getLocalInertia().length();
        lower.setMin(body.getCenterOfMassPosition());
        upper.setMax(body.getCenterOfMassPosition());
    }
    least_compliance_ = rigid_yield / mass;
    span_squared_ = std::max(lower.distance2(upper) + inertia / mass, 1e-4f);
    joined_.clear();
    for (const Joint *joint : island.joints) {
        std::transform(
            joint->bodies.begin(), joint->bodies.end(), joined_.emplace_back().begin(),
            [](const Body *body) { return body != nullptr && body->is_dynamic() ? body->getCompanionId() : -1; });
    }
    union_find_.reset(static_cast<int>(island.objects.size()) + 1); // the first is the world
    has_loop_ = false;
    for (const std::array<int, 4> &ends : joined_) {
        has_loop_ = has_loop_ || union_find_.find(ends[0] + 1, ends[1] + 1) != 0;
        union_find_.unite(ends[0] + 1, ends[1] + 1);
    }
    block_.analyse(joined_, joined_.empty() ? 0 : island.objects.size(), most_joint_work);
}

void Solver::convertBodies(btCollisionObject **bodies, int count, const btContactSolverInfo &info) {
    btSequentialImpulseConstraintSolver::convertBodies(bodies, count, info);
    for (int i = 0; i < m_tmpSolverBodyPool.size(); i++) {
        btSolverBody &body = m_tmpSolverBodyPool[i];
        if (impact_) {
            body.m_externalForceImpulse = body.m_externalTorqueImpulse = zero();
        } else if (static_cast<size_t>(i) < island_->bodies.size()) {
            Body &own = *island_->bodies[static_cast<size_t>(i)];
            const float h = info.m_timeStep;
            const btVector3 spin = body.m_angularVelocity + gyroscopic_change(own, h);
            body.m_externalForceImpulse +=
                body.m_linearVelocity * (kept_of(own.linear_damping, own.getLinearDamping(), h) - 1);
            body.m_externalTorqueImpulse +=
                spin * kept_of(own.angular_damping, own.getAngularDamping(), h) - body.m_angularVelocity;
        }
    }
}

void Solver::convertContacts(btPersistentManifold **manifolds, int count, const btContactSolverInfo &info) {
    // Bullet's friction rows leave out the torques, so all forces go into the velocities first. And it skips a contact
    // between bodies of over 10^7 kg, or that cannot move, by an inverse mass that it has no other use for here.
    for (int i = 0; i < m_tmpSolverBodyPool.size(); i++) {
        btSolverBody &body = m_tmpSolverBodyPool[i];
        body.m_linearVelocity += std::exchange(body.m_externalForceImpulse, zero());
        body.m_angularVelocity += std::exchange(body.m_externalTorqueImpulse, zero());
        body.m_pushVelocity = std::exchange(body.m_invMass, splat(1));
    }
    const int body_count = m_tmpSolverBodyPool.size();
    btSequentialImpulseConstraintSolver::convertContacts(manifolds, count, info);
    for (int i = 0; i < body_count; i++) {
        m_tmpSolverBodyPool[i].m_invMass = std::exchange(m_tmpSolverBodyPool[i].m_pushVelocity, zero());
    }

    gaps_.clear();
    for (size_t i = 0; i < island_->contacts.size(); i++) {
        set_contact_targets(i, static_cast<int>(gaps_.size()));
    }
    own_contact_rows_ = static_cast<int>(gaps_.size());
    for (int i = own_contact_rows_; i < m_tmpSolverContactConstraintPool.size(); i++) { // the game's own
        btSolverConstraint &row = m_tmpSolverContactConstraintPool[i];
        const auto &point = *static_cast<const btManifoldPoint *>(row.m_originalContactPoint);
        pair_up(m_tmpSolverContactFrictionConstraintPool[row.m_frictionIndex],
                m_tmpSolverContactFrictionConstraintPool[row.m_frictionIndex + 1]);
        row.m_lowerLimit = least_normal_impulse;
        warm_start(row, point.m_appliedImpulse);
        gaps_.push_back(point.getDistance() + PHY_TOUCH_DISTANCE);
    }
    for (int i = 0; i < m_tmpSolverContactRollingFrictionConstraintPool.size(); i++) {
        m_tmpSolverContactRollingFrictionConstraintPool[i].m_overrideNumSolverIterations = 0;
    }
}

float Solver::rate_of(const btSolverConstraint &row, bool solved) const {
    const btSolverBody &a = m_tmpSolverBodyPool[row.m_solverBodyIdA], &b = m_tmpSolverBodyPool[row.m_solverBodyIdB];
    return row.m_contactNormal1.dot(a.m_linearVelocity) + row.m_relpos1CrossNormal.dot(a.m_angularVelocity) +
           row.m_contactNormal2.dot(b.m_linearVelocity) + row.m_relpos2CrossNormal.dot(b.m_angularVelocity) +
           (solved ? delta_rate(a, b, row) : 0);
}

// Bullet's effective mass leaves out a joint row's compliance, and a body's locks.
void Solver::set_target(btSolverConstraint &row, float target, float compliance) {
    const btSolverBody &a = m_tmpSolverBodyPool[row.m_solverBodyIdA], &b = m_tmpSolverBodyPool[row.m_solverBodyIdB];
    const float mobility = row.m_contactNormal1.dot(row.m_contactNormal1 * a.m_invMass) +
                           row.m_relpos1CrossNormal.dot(row.m_angularComponentA) +
                           row.m_contactNormal2.dot(row.m_contactNormal2 * b.m_invMass) +
                           row.m_relpos2CrossNormal.dot(row.m_angularComponentB);
    row.m_jacDiagABInv = 1 / (mobility + compliance);
    row.m_cfm = compliance * row.m_jacDiagABInv;
    row.m_rhs = (target - rate_of(row, false)) * row.m_jacDiagABInv;
    row.m_rhsPenetration = target; // Bullet has no more use for this field
}

void Solver::warm_start(btSolverConstraint &row, float impulse) {
    if (!impact_ && impulse != 0) {
        set_impulse(m_tmpSolverBodyPool[row.m_solverBodyIdA], m_tmpSolverBodyPool[row.m_solverBodyIdB], row,
                    impulse * info_.m_warmstartingFactor);
    }
}

// Bullet's own rolling rows are capped at an impulse of 1 N s on the normal, so these go among the friction rows.
void Solver::add_rolling_resistance(const Contact &contact, int normal_row, btManifoldPoint &point) {
    const btSolverConstraint &normal = m_tmpSolverContactConstraintPool[normal_row];
    btSolverConstraint rows[2] = {};
    for (int i = 0; i < 2; i++) {
        setupTorsionalFrictionConstraint(rows[i], i == 0 ? point.m_lateralFrictionDir1 : point.m_lateralFrictionDir2,
                                         normal.m_solverBodyIdA, normal.m_solverBodyIdB, point,
                                         contact.rolling_resistance, zero(), zero(), nullptr, nullptr, 1);
        rows[i].m_frictionIndex = normal_row;
    }
    pair_up(rows[0], rows[1]);
    if (std::isfinite(rows[0].m_jacDiagABInv)) {
        m_tmpSolverContactFrictionConstraintPool.push_back(rows[0]);
        m_tmpSolverContactFrictionConstraintPool.push_back(rows[1]);
    }
}

void Solver::set_contact_targets(size_t index, int first_row) {
    const Contact &contact = *island_->contacts[index];
    btPersistentManifold &manifold = *island_->manifolds[index];
    // What nothing can push back may crush a body against the level, and then it is the one to give way.
    const bool is_locked = btRigidBody::upcast(manifold.getBody0())->getLinearFactor() != splat(1); // perhaps immovable
    const float compliance = least_compliance_ * (manifold.getBody1()->isKinematicObject() ? kinematic_yield
                                                  : is_locked                              ? 1.0f
                                                                                           : 0.0f);
    const float h = info_.m_timeStep;
    for (int i = 0; i < manifold.getNumContacts(); i++) {
        const Contact::Point &point = contact.points[i];
        btManifoldPoint &native = manifold.getContactPoint(i);
        btSolverConstraint &row = m_tmpSolverContactConstraintPool[first_row + i];
        btSolverConstraint *friction = &m_tmpSolverContactFrictionConstraintPool[row.m_frictionIndex];
        set_target(row, point.distance > contact.slop / 2 ? -point.distance / h : 0, compliance);
        row.m_lowerLimit = least_normal_impulse;
        pair_up(friction[0], friction[1]);
        const btVector3 impulse = to_bullet(point.force) * h;
        warm_start(row, std::max(impulse.dot(native.m_normalWorldOnB), 0.0f));
        warm_start(friction[0], impulse.dot(native.m_lateralFrictionDir1));
        warm_start(friction[1], impulse.dot(native.m_lateralFrictionDir2));
        gaps_.push_back(point.distance + contact.slop);
        if (contact.rolling_resistance > 0 && !impact_) {
            add_rolling_resistance(contact, first_row + i, native);
        }
    }
}

void Solver::apply(const BlockRow &row, float impulse) {
    row.row->m_appliedImpulse = row.row->m_appliedImpulse + impulse;
    for (size_t i = 0; i < row.term_count; i++) {
        btSolverBody &body = m_tmpSolverBodyPool[row.terms[i].body];
        if (body.m_originalBody != nullptr) {
            body.internalApplyImpulse(row.terms[i].linear * body.m_invMass,
                                      body.m_originalBody->getInvInertiaTensorWorld() * row.terms[i].angular, impulse);
        }
    }
}

void Solver::set_joint_targets() {
    joint_rows_.clear();
    for (const Joint *joint : island_->joints) {
        for (const JointRow &row : joint->rows) {
            btSolverConstraint &native = m_tmpSolverNonContactConstraintPool[static_cast<int>(joint_rows_.size())];
            const phy_joint_row &j = row.jacobian, &c = joint->carriers;
            BlockRow &made = joint_rows_.emplace_back();
            made.row = &native;
            made.terms[0] = {native.m_solverBodyIdA, to_bullet(j.linear_a), to_bullet(j.angular_a)};
            made.terms[1] = {native.m_solverBodyIdB, to_bullet(j.linear_b), to_bullet(j.angular_b)};
            made.term_count = 2;
            made.role = BlockRow::joint;
            if (joint->is_gear()) { // Bullet's rows join two bodies, so it is told to skip this one
                made.terms[2] = {0, to_bullet(c.linear_a), to_bullet(c.angular_a)};
                made.terms[3] = {0, to_bullet(c.linear_b), to_bullet(c.angular_b)};
                for (made.term_count = 0; made.term_count < 4; made.term_count++) {
                    made.terms[made.term_count].body =
                        getOrInitSolverBody(*joint->bodies[made.term_count], info_.m_timeStep);
                }
                native.m_overrideNumSolverIterations = 0;
            }
            const bool is_angle = made.terms[1].linear.isZero();
            made.target = row.target;
            made.compliance =
                std::max(row.compliance, is_angle ? least_compliance_ / span_squared_ : least_compliance_);
            set_target(native, made.target, made.compliance);
            made.compliance = std::max(made.compliance, least_block_compliance / native.m_jacDiagABInv);
            const float warm =
                impact_ ? 0 : joint->history.forces[row.id] * info_.m_timeStep * info_.m_warmstartingFactor;
            apply(made, btClamped(warm, native.m_lowerLimit, native.m_upperLimit));
        }
    }
    block_.load(joint_rows_, m_tmpSolverBodyPool);
}

void Solver::set_up(const btContactSolverInfo &settings, float h, bool impact) {
    impact_ = impact;
    info_ = settings;
    info_.m_timeStep = h;
    info_.m_solverMode = SOLVER_USE_WARMSTARTING | SOLVER_USE_2_FRICTION_DIRECTIONS |
                         SOLVER_ENABLE_FRICTION_DIRECTION_CACHING | SOLVER_SIMD;
    info_.m_splitImpulse = 1;
    info_.m_splitImpulsePenetrationThreshold = 0;
    info_.m_splitImpulseTurnErp = 1;
    btContactSolverInfo cold = info_;
    cold.m_warmstartingFactor = 0; // Bullet's leaves out friction and joints, and takes substeps to be equal
    Island &island = *island_;
    for (Joint *joint : island.joints) {
        joint->prepare(h, impact);
    }
    // The game's own manifolds and constraints act only in substeps.
    solveGroupCacheFriendlySetup(
        island.objects.data(), static_cast<int>(island.objects.size()), island.manifolds.data(),
        static_cast<int>(impact ? island.contacts.size() : island.manifolds.size()), island.constraints.data(),
        static_cast<int>(impact ? island.joints.size() : island.constraints.size()), cold, nullptr);
    setConstraintRowSolverGeneric(solve_row);
    set_joint_targets();
}

} // namespace phy_bullet
