#include "backends/bullet/solver/solver.hpp"

namespace phy_bullet {
namespace {

// Rigid rows yield by this share of the velocity that their impulse would give the whole island. That shares a load
// evenly among joints that repeat each other, and keeps the impulses of impossible demands finite.
constexpr float rigid_yield = 1e-5f;
// An island may take more than the set number of sweeps while rows times sweeps stay under this.
constexpr int sweep_budget = 60000, most_sweeps = 200;
// What a factorisation may cost, as JointBlock counts it.
constexpr size_t most_joint_work = 200000, most_contact_work = 20000;
// In a block, a contact row weighs in proportion to its load, so that lightly loaded ones stay within their bounds.
// Doubling its impulse costs this share of the residual.
constexpr float step_damping = 1e-4f;
// A larger island is solved as a block only once it has settled. In a tumbling heap the rows that push change too fast.
constexpr int small_island_rows = 600;

// The share of friction that is carried on from a solve that did not converge. All of it would set tall stacks swaying.
constexpr float unconverged_friction = 0.85f;
constexpr int joint_row_cost = 4; // in rows, of its part in the block
constexpr int first_direct_sweep = 4;
constexpr float kinematic_yield = 100; // times a joint's
// m: a joint may open this far, so that a chain that is drawn straight can sag and carry a load.
constexpr float joint_play = 5e-5f;
constexpr float loop_softness = 3, least_strain = 0.002f;
constexpr float push_speed = 0.8f * PHY_PUSH_OUT_SPEED;
constexpr float most_push_turn = 0.4f; // rad in a substep, beyond which the rows' tangents mislead
constexpr float joint_slop = 2e-5f;    // m or rad: a smaller error alone is not worth correcting
// Bullet skips friction where the normal impulse is 0, and would leave what it had applied.
constexpr float least_normal_impulse = 1e-20f;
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
    if (row.m_overrideNumSolverIterations == second_of_cone) {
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
        aim_contacts(i, static_cast<int>(gaps_.size()));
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
void Solver::aim(btSolverConstraint &row, float target, float compliance) {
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

void Solver::aim_contacts(size_t index, int first_row) {
    const Contact &contact = *island_->contacts[index];
    btPersistentManifold &manifold = *island_->manifolds[index];
    // What nothing can push back may crush a body against the level, and then it is the one to give way.
    const bool yields = manifold.getBody1()->isKinematicObject() ||
                        btRigidBody::upcast(manifold.getBody0())->getLinearFactor() != splat(1);
    const float h = info_.m_timeStep;
    for (int i = 0; i < manifold.getNumContacts(); i++) {
        const Contact::Point &point = contact.points[i];
        btManifoldPoint &native = manifold.getContactPoint(i);
        btSolverConstraint &row = m_tmpSolverContactConstraintPool[first_row + i];
        btSolverConstraint *friction = &m_tmpSolverContactFrictionConstraintPool[row.m_frictionIndex];
        aim(row, point.distance > contact.slop / 2 ? -point.distance / h : 0,
            yields ? kinematic_yield * least_compliance_ : 0);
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

void Solver::aim_joints() {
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
            aim(native, made.target, made.compliance);
            made.compliance = std::max(made.compliance, 1e-11f / native.m_jacDiagABInv); // what a double can factor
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
    aim_joints();
}

// Returns the greatest change of a row's rate, squared.
float Solver::sweep() {
    block_.solve(joint_rows_, m_tmpSolverBodyPool);
    float residual = 0;
    for (const BlockRow &gear : joint_rows_) {
        if (gear.term_count == 2) {
            continue;
        }
        float error = gear.target - gear.compliance * gear.row->m_appliedImpulse, mobility = 0;
        for (const BlockRow::Term &term : gear.terms) {
            const btSolverBody &body = m_tmpSolverBodyPool[term.body];
            if (body.m_originalBody != nullptr) {
                error -= term.linear.dot(body.m_linearVelocity + body.m_deltaLinearVelocity) +
                         term.angular.dot(body.m_angularVelocity + body.m_deltaAngularVelocity);
                mobility += term.linear.dot(term.linear * body.m_invMass) +
                            term.angular.dot(body.m_originalBody->getInvInertiaTensorWorld() * term.angular);
            }
        }
        apply(gear, error / (2 * mobility + gear.compliance)); // two of its terms may be one body's
        residual = std::max(residual, error * error);
    }
    const size_t ours = island_->joints.size();
    const auto others = static_cast<int>(impact_ ? 0 : island_->constraints.size() - ours);
    return std::max(residual, solveSingleIteration(0, nullptr, 0, nullptr, 0, island_->constraints.data() + ours,
                                                   others, info_, nullptr));
}

// Solves the joints and the contacts that push, with the friction that sticks, as one block. Sweeps alone are slow to
// bend a tall stack or to stop a heavy body on a light one. This is subspace minimisation (Silcowitz et al., 2010).
bool Solver::solve_pushing_rows(float residual) {
    touching_ = joined_;
    const auto count = static_cast<int>(island_->objects.size());
    for (int i = 0; i < own_contact_rows_; i++) {
        const btSolverConstraint &row = m_tmpSolverContactConstraintPool[i];
        const std::array<int, 4> ends = {row.m_solverBodyIdA, row.m_solverBodyIdB < count ? row.m_solverBodyIdB : -1,
                                         -1, -1};
        if (row.m_appliedImpulse > row.m_lowerLimit && (touching_.empty() || touching_.back() != ends)) {
            touching_.push_back(ends);
        }
    }
    if (touching_.size() == joined_.size() ||
        !pushing_block_.analyse(touching_, island_->objects.size(), most_contact_work)) {
        return false;
    }
    pushing_rows_ = joint_rows_;

    float load = 0;
    const auto add = [&](btSolverConstraint &row, float target, BlockRow::Role role) {
        pushing_rows_.push_back(
            {&row,
             {{{row.m_solverBodyIdA, row.m_contactNormal1, row.m_relpos1CrossNormal},
               {row.m_solverBodyIdB, row.m_contactNormal2, row.m_relpos2CrossNormal}}},
             2,
             target,
             std::max(row.m_cfm / row.m_jacDiagABInv + step_damping * residual / load, 1e-11f / row.m_jacDiagABInv),
             role});
    };
    for (int i = 0; i < own_contact_rows_; i++) {
        btSolverConstraint &row = m_tmpSolverContactConstraintPool[i];
        const float impulse = row.m_appliedImpulse;
        if (!(impulse > row.m_lowerLimit)) {
            continue;
        }
        load = impulse;
        add(row, row.m_rhsPenetration - impulse * row.m_cfm / row.m_jacDiagABInv, BlockRow::normal);

        btSolverConstraint *friction = m_tmpSolverContactFrictionConstraintPool.size() > 0
                                           ? &m_tmpSolverContactFrictionConstraintPool[row.m_frictionIndex]
                                           : nullptr;
        if (friction != nullptr && btVector3(friction[0].m_appliedImpulse, friction[1].m_appliedImpulse, 0).length() <
                                       0.99f * row.m_friction * impulse) {
            const auto &point = *static_cast<const btManifoldPoint *>(row.m_originalContactPoint);
            add(friction[0], point.m_contactMotion1, BlockRow::first_friction);
            add(friction[1], point.m_contactMotion2, BlockRow::second_friction);
        }
    }

    pushing_block_.load(pushing_rows_, m_tmpSolverBodyPool);
    pushing_block_.solve(pushing_rows_, m_tmpSolverBodyPool);
    return true;
}

// Calls visit(value, weight) for each impulse, with its row's mobility, and then with 0 for each velocity.
template <typename Visit>
void Solver::for_each_unknown(Visit visit) {
    for (btConstraintArray *pool :
         {&m_tmpSolverNonContactConstraintPool, &m_tmpSolverContactConstraintPool,
          &m_tmpSolverContactFrictionConstraintPool, &m_tmpSolverContactRollingFrictionConstraintPool}) {
        for (int i = 0; i < pool->size(); i++) {
            btSolverConstraint &row = (*pool)[i];
            row.m_appliedImpulse = visit(row.m_appliedImpulse, row.m_jacDiagABInv);
        }
    }
    for (int i = 0; i < m_tmpSolverBodyPool.size(); i++) {
        for (btVector3 *velocity :
             {&m_tmpSolverBodyPool[i].m_deltaLinearVelocity, &m_tmpSolverBodyPool[i].m_deltaAngularVelocity}) {
            for (int k = 0; k < 3; k++) {
                (*velocity)[k] = visit((*velocity)[k], 0);
            }
        }
    }
}

// Bullet's sweeps, as the steps of nonsmooth nonlinear conjugate gradients (Silcowitz-Hansen, Niebe and Erleben, 2010).
bool Solver::iterate() {
    const int rows = m_tmpSolverNonContactConstraintPool.size() + m_tmpSolverContactConstraintPool.size() +
                     m_tmpSolverContactFrictionConstraintPool.size();
    const int most =
        std::max(m_maxOverrideNumSolverIterations,
                 std::max(info_.m_numIterations,
                          std::min(sweep_budget / (rows + joint_row_cost * static_cast<int>(joint_rows_.size()) + 1),
                                   most_sweeps)));
    float last_size = 0, residual = 0;
    const float enough = info_.m_leastSquaresResidualThreshold;
    int next_direct = first_direct_sweep;
    for (int done = 1; rows > 0 && (residual = sweep()) > enough && done < most; done++) {
        const bool is_direct = done == next_direct && done + 3 <= most &&
                               (rows <= small_island_rows || island_->is_settled) &&
                               solve_pushing_rows(std::sqrt(residual));
        next_direct += is_direct ? first_direct_sweep + done : 0;
        if (done == 1 || is_direct) {
            last_size = 0;
            previous_.clear();
            for_each_unknown([this](float value, float /*mass*/) { return previous_.emplace_back(value); });
            search_.assign(previous_.size(), 0);
            continue;
        }
        float size = 0;
        float *previous = previous_.data(), *search = search_.data();
        for_each_unknown([&](float value, float mass) {
            const float step = value - *previous++;
            size += mass > 0 ? step * step / mass : 0;
            return value;
        });
        const bool restarts = !(size < last_size) || done + 1 == most;
        const float share = restarts ? 0 : size / last_size;
        last_size = size;
        previous = previous_.data();
        for_each_unknown([&](float value, float /*mass*/) {
            const float further = share * *search;
            *search++ = further + (value - *previous);
            return *previous++ = value + further;
        });
    }
    return residual <= enough;
}

void Solver::solve(const btContactSolverInfo &settings, float h) {
    set_up(settings, h, false);
    has_converged_ = iterate();
}

// Poisson's rule: first the impulses that stop the bodies, then at least (1 + e) times those. Unlike a target speed for
// each point, that adds no energy however many bodies share the blow.
void Solver::solve_impact(const btContactSolverInfo &settings, float h, float window, float bounce_window) {
    set_up(settings, h, true);
    int at = 0;
    for (size_t i = 0; i < island_->contacts.size(); i++) {
        const Contact &contact = *island_->contacts[i];
        const float within = is_bouncy(*island_->manifolds[i]) ? bounce_window : window;
        const Contact::Point *const end = contact.points + contact.point_count;
        const bool is_struck = std::any_of(
            contact.points, end, [&](const Contact::Point &point) { return is_arriving(contact, point, within); });
        for (const Contact::Point *point = contact.points; point < end; point++) {
            btSolverConstraint &row = m_tmpSolverContactConstraintPool[at++];
            // A face that lands all but flat lands flat.
            const bool takes_part =
                is_struck && point->distance <= std::max(point->closing_speed, 0.0f) * within + 4 * contact.slop;
            aim(row, takes_part ? 0 : -BT_LARGE_FLOAT / 1e9f, row.m_cfm / row.m_jacDiagABInv);
        }
    }
    iterate();
    bool bounces = false;
    for (int i = 0; i < at; i++) {
        btSolverConstraint &row = m_tmpSolverContactConstraintPool[i];
        const float restitution =
            static_cast<const btManifoldPoint *>(row.m_originalContactPoint)->m_combinedRestitution;
        if (restitution > 0) {
            row.m_lowerLimit = (1 + restitution) * row.m_appliedImpulse;
            bounces = true;
        }
    }
    if (bounces) {
        iterate();
    }
    write_back(true);
}

std::pair<btVector3, btVector3> Solver::velocity_of(const Body &body) const {
    const btSolverBody &solved = m_tmpSolverBodyPool[body.getCompanionId()];
    return {solved.m_linearVelocity + solved.m_deltaLinearVelocity,
            solved.m_angularVelocity + solved.m_deltaAngularVelocity};
}

void Solver::discard() {
    for (int i = 0; i < m_tmpSolverBodyPool.size(); i++) {
        if (btRigidBody *body = m_tmpSolverBodyPool[i].m_originalBody) {
            body->setCompanionId(-1);
        }
    }
    for (btConstraintArray *pool :
         {&m_tmpSolverNonContactConstraintPool, &m_tmpSolverContactConstraintPool,
          &m_tmpSolverContactFrictionConstraintPool, &m_tmpSolverContactRollingFrictionConstraintPool}) {
        pool->resizeNoInitialize(0);
    }
}

// Sets each row's target to the push that its error after the substep calls for, or that its gap has room for. Returns
// whether any error is worth a pass.
bool Solver::aim_corrections() {
    const float h = info_.m_timeStep;
    bool is_needed = false;
    for (int i = 0; i < m_tmpSolverContactConstraintPool.size(); i++) {
        btSolverConstraint &row = m_tmpSolverContactConstraintPool[i];
        const float distance = static_cast<const btManifoldPoint *>(row.m_originalContactPoint)->getDistance();
        const float slop = gaps_[static_cast<size_t>(i)] - distance, gap = distance + slop + h * rate_of(row, true);
        row.m_rhsPenetration = gap < 0 ? std::min(-info_.m_erp2 * gap / h, push_speed) : -gap / h;
        row.m_rhs = row.m_rhsPenetration * row.m_jacDiagABInv;
        is_needed = is_needed || gap < -slop / 2;
    }
    auto block = joint_rows_.begin();
    for (const Joint *joint : island_->joints) {
        for (const JointRow &row : joint->rows) {
            btSolverConstraint &native = *block->row;
            float gap = row.jacobian.value + (joint->is_gear() ? 0 : h * (rate_of(native, true) - row.curvature));
            gap -= block->terms[1].linear.isZero() ? 0 : btClamped(gap, -joint_play, joint_play);
            const bool is_error = row.kind == JointRow::lock || (row.kind == JointRow::limit && gap < 0);
            block->target = -(is_error ? info_.m_erp : 1) * gap / h;
            native.m_rhs = block->target * native.m_jacDiagABInv;
            native.m_lowerLimit = row.kind == JointRow::lock ? -INFINITY : 0;
            native.m_upperLimit = row.kind == JointRow::force ? 0 : INFINITY;
            is_needed = is_needed || (is_error && std::fabs(gap) > joint_slop);
            ++block;
        }
    }
    for (auto i = static_cast<int>(joint_rows_.size()); i < m_tmpSolverNonContactConstraintPool.size(); i++) {
        m_tmpSolverNonContactConstraintPool[i].m_rhs = 0; // the game's own rows correct themselves
    }
    return is_needed;
}

// A loop may be unable to close, and then exact corrections would throw it from side to side. They are softened in
// proportion to the error, as by Levenberg and Marquardt, so it comes to rest at a compromise.
void Solver::soften_loops() {
    float strain = 0;
    for (const Joint *joint : island_->joints) {
        strain = std::max(strain, joint->strain());
    }
    if (!(strain > least_strain)) {
        return;
    }
    for (BlockRow &row : joint_rows_) {
        const float mobility = row.terms[1].linear.isZero()
                                   ? 1 / row.row->m_jacDiagABInv
                                   : m_tmpSolverBodyPool[row.terms[0].body].m_invMass.length() +
                                         m_tmpSolverBodyPool[row.terms[1].body].m_invMass.length();
        row.compliance += loop_softness * (strain - least_strain) * mobility;
        aim(*row.row, row.target, row.compliance);
    }
    block_.load(joint_rows_, m_tmpSolverBodyPool);
}

// Split impulses: a second solve from rest, without friction, whose velocities move the bodies and are then forgotten.
// Bullet's own leaves out joints, and may push a body through what it does not yet overlap.
void Solver::correct_positions() {
    if (!aim_corrections()) {
        return;
    }
    JointBlock::Bodies &pool = m_tmpSolverBodyPool;
    const auto trade_velocities = [&pool] {
        for (int i = 0; i < pool.size(); i++) {
            std::swap(pool[i].m_linearVelocity, pool[i].m_pushVelocity);
            std::swap(pool[i].m_angularVelocity, pool[i].m_turnVelocity);
        }
    };
    const int friction_rows = m_tmpSolverContactFrictionConstraintPool.size();
    m_tmpSolverContactFrictionConstraintPool.resizeNoInitialize(0);
    m_tmpSolverContactRollingFrictionConstraintPool.resizeNoInitialize(0);
    solved_.clear();
    for_each_unknown([this](float value, float /*mass*/) { return solved_.emplace_back(value) * 0; });
    trade_velocities();
    if (has_loop_) {
        soften_loops();
    }
    block_.allow_factorisations();
    iterate();
    trade_velocities();

    float turn = 0;
    for (int i = 0; i < pool.size(); i++) {
        turn = std::max(turn, pool[i].m_deltaAngularVelocity.length() * info_.m_timeStep);
    }
    const float share = turn > most_push_turn ? most_push_turn / turn : 1;
    for (int i = 0; i < pool.size(); i++) {
        pool[i].m_pushVelocity = pool[i].m_deltaLinearVelocity * share;
        pool[i].m_turnVelocity = pool[i].m_deltaAngularVelocity * share;
        const Body *body = pool[i].m_originalBody != nullptr ? Body::of(pool[i].m_originalBody) : nullptr;
        if (body != nullptr && body->joints.empty()) { // a wedge would squeeze it out at any speed
            pool[i].m_pushVelocity = capped(pool[i].m_pushVelocity, push_speed);
            pool[i].m_turnVelocity = capped(pool[i].m_turnVelocity, push_speed / body->outer_radius);
        }
    }
    const float *solved = solved_.data();
    for_each_unknown([&solved](float /*value*/, float /*mass*/) { return *solved++; });
    m_tmpSolverContactFrictionConstraintPool.resizeNoInitialize(friction_rows);
}

void Solver::keep(bool brief) {
    if (!brief) {
        correct_positions();
    }
    write_back(brief);
}

void Solver::write_back(bool brief) {
    const float h = info_.m_timeStep;
    int at = 0;
    for (Contact *contact : island_->contacts) {
        for (Contact::Point *point = contact->points; point < contact->points + contact->point_count; point++) {
            btSolverConstraint &row = m_tmpSolverContactConstraintPool[at++];
            const btSolverConstraint *friction = &m_tmpSolverContactFrictionConstraintPool[row.m_frictionIndex];
            row.m_appliedImpulse =
                row.m_appliedImpulse > 1e3f * least_normal_impulse ? float{row.m_appliedImpulse} : 0.0f;
            const btVector3 impulse = row.m_contactNormal1 * row.m_appliedImpulse +
                                      friction[0].m_contactNormal1 * friction[0].m_appliedImpulse +
                                      friction[1].m_contactNormal1 * friction[1].m_appliedImpulse;
            point->impulse = phy_vec3_add(point->impulse, from_bullet(impulse));
            const btVector3 normal = row.m_contactNormal1 * row.m_appliedImpulse;
            point->force =
                brief ? point->force : from_bullet(normal.lerp(impulse, has_converged_ ? 1 : unconverged_friction) / h);
            point->distance += impact_ ? 0 : h * rate_of(row, true);
        }
    }
    auto block = joint_rows_.begin();
    for (Joint *joint : island_->joints) {
        for (const JointRow &row : joint->rows) {
            joint->take(row, (block++)->row->m_appliedImpulse, brief ? 0 : h);
        }
    }
    solveGroupCacheFriendlyFinish(island_->objects.data(), static_cast<int>(island_->objects.size()), info_);
    for (Joint *joint : island_->joints) {
        joint->finish(impact_ ? 0 : h);
    }
}

} // namespace phy_bullet
