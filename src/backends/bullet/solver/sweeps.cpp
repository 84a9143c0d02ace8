// Bullet's sweeps of the rows, and what makes them converge sooner.
#include "backends/bullet/solver/solver.hpp"

namespace phy_bullet {
namespace {

// An island may take more than the set number of sweeps while its rows times its sweeps stay under this.
constexpr int sweep_budget = 60000, most_sweeps = 200;
constexpr int joint_row_cost = 4; // in rows, of its part in the block

constexpr float tearing_speed =
    0.3f; // m/s: past the budget, an island with joints is swept on while it is this far out

// The pushing rows are solved as a block after this many sweeps, and then at doubling intervals.
constexpr int first_direct_sweep = 4;
// In a larger island that waits until it has settled. In a tumbling heap the rows that push change too fast.
constexpr int small_island_rows = 600;
constexpr size_t most_contact_work = 20000; // in products of two blocks, as JointBlock counts
// There a contact row weighs in proportion to its load, so that lightly loaded ones stay within their bounds. Doubling
// its impulse costs this share of the residual.
constexpr float step_damping = 1e-4f;
constexpr float sticking_share = 0.99f; // of its cone, within which friction counts as sticking

} // namespace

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
// bend a tall stack or to stop a heavy body on a light one. This is subspace minimisation.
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
        pushing_rows_.push_back({&row,
                                 {{{row.m_solverBodyIdA, row.m_contactNormal1, row.m_relpos1CrossNormal},
                                   {row.m_solverBodyIdB, row.m_contactNormal2, row.m_relpos2CrossNormal}}},
                                 2,
                                 target,
                                 std::max(row.m_cfm / row.m_jacDiagABInv + step_damping * residual / load,
                                          least_block_compliance / row.m_jacDiagABInv),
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
                                       sticking_share * row.m_friction * impulse) {
            const auto &point = *static_cast<const btManifoldPoint *>(row.m_originalContactPoint);
            add(friction[0], point.m_contactMotion1, BlockRow::first_friction);
            add(friction[1], point.m_contactMotion2, BlockRow::second_friction);
        }
    }

    pushing_block_.load(pushing_rows_, m_tmpSolverBodyPool);
    pushing_block_.solve(pushing_rows_, m_tmpSolverBodyPool);
    return true;
}

// Bullet's sweeps, as the steps of nonsmooth nonlinear conjugate gradients (Silcowitz-Hansen, Niebe and Erleben, 2010).
bool Solver::iterate() {
    const int rows = m_tmpSolverNonContactConstraintPool.size() + m_tmpSolverContactConstraintPool.size() +
                     m_tmpSolverContactFrictionConstraintPool.size();
    const int affordable = sweep_budget / (rows + joint_row_cost * static_cast<int>(joint_rows_.size()) + 1);
    int most = std::max({m_maxOverrideNumSolverIterations, info_.m_numIterations, std::min(affordable, most_sweeps)});
    float last_size = 0, residual = 0;
    const float enough = info_.m_leastSquaresResidualThreshold;
    int next_direct = first_direct_sweep;
    for (int done = 1; rows > 0 && (residual = sweep()) > enough && done < most; done++) {
        const bool is_tearing = !joint_rows_.empty() && residual > tearing_speed * tearing_speed;
        most += is_tearing && done + 1 == most && most < most_sweeps ? 1 : 0;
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

} // namespace phy_bullet
