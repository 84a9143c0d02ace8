#include "backends/bullet/solver/solver.hpp"

namespace phy_bullet {
namespace {

// The share of friction that is carried on from a solve that did not converge. All of it would set tall stacks swaying.
constexpr float unconverged_friction = 0.85f;
constexpr float idle_speed = 1e-3f;   // m/s
constexpr float out_of_reach = -1e9f; // m/s: the target of a row that is not to push

} // namespace

void Solver::solve(const btContactSolverInfo &settings, float h) {
    set_up(settings, h, false);
    has_converged_ = iterate();
}

// Poisson's rule: first the impulses that stop the bodies, then (1 + e) times those. Unlike a target speed for
// each point, that adds no energy however many bodies share the blow. A bouncy point that this leaves closing is the
// next impact.
void Solver::solve_impact(const btContactSolverInfo &settings, float h, float window, float bounce_window) {
    set_up(settings, h, true);
    int at = 0;
    for (size_t i = 0; i < island_->contacts.size(); i++) {
        const Contact &contact = *island_->contacts[i];
        const bool is_elastic = is_bouncy(*island_->manifolds[i]);
        const float within = is_elastic ? bounce_window : window;
        const Contact::Point *const end = contact.points + contact.point_count;
        // One that bounces and is idle waits for the blow to reach it, as in Newton's cradle.
        const bool is_struck = std::any_of(contact.points, end, [&](const Contact::Point &point) {
            const bool is_idle = is_elastic && point.closing_speed < idle_speed && to_bullet(point.force).isZero();
            return is_arriving(contact, point, within) && !is_idle;
        });
        for (const Contact::Point *point = contact.points; point < end; point++) {
            btSolverConstraint &row = m_tmpSolverContactConstraintPool[at++];
            // A face that lands all but flat lands flat.
            const bool takes_part =
                is_struck && point->distance <= std::max(point->closing_speed, 0.0f) * within + 4 * contact.slop;
            set_target(row, takes_part ? 0 : out_of_reach, row.m_cfm / row.m_jacDiagABInv);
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
            set_target(row, out_of_reach, row.m_cfm / row.m_jacDiagABInv);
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
