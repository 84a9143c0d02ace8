// Position correction: after the velocities are solved, overlaps and joints' errors are removed without adding speed.
#include "backends/bullet/solver/solver.hpp"

namespace phy_bullet {
namespace {

constexpr float push_speed = 0.8f * PHY_PUSH_OUT_SPEED;
constexpr float most_push_turn = 0.4f; // rad in a substep, beyond which the rows' tangents mislead
constexpr float joint_slop = 2e-5f;    // m or rad: a smaller error alone is not worth correcting
// m: a joint may open this far, so that a chain that is drawn straight can sag and carry a load.
constexpr float joint_play = 5e-5f;
// A loop's rows yield by this many times their mobility for each unit of relative error past the least, which keeps a
// chain's zigzag stable.
constexpr float loop_softness = 3, least_loop_error = 0.002f;

} // namespace

// Sets each row's target to the push that its error after the substep calls for, or that its gap has room for. Returns
// whether any error is worth a pass.
bool Solver::set_correction_targets() {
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
    float error = 0;
    for (const Joint *joint : island_->joints) {
        error = std::max(error, joint->relative_error());
    }
    if (!(error > least_loop_error)) {
        return;
    }
    for (BlockRow &row : joint_rows_) {
        const float mobility = row.terms[1].linear.isZero()
                                   ? 1 / row.row->m_jacDiagABInv
                                   : m_tmpSolverBodyPool[row.terms[0].body].m_invMass.length() +
                                         m_tmpSolverBodyPool[row.terms[1].body].m_invMass.length();
        row.compliance += loop_softness * (error - least_loop_error) * mobility;
        set_target(*row.row, row.target, row.compliance);
    }
    block_.load(joint_rows_, m_tmpSolverBodyPool);
}

// Split impulses: a second solve from rest, without friction, whose velocities move the bodies and are then forgotten.
// Bullet's own leaves out joints, and may push a body through what it does not yet overlap.
void Solver::correct_positions() {
    if (!set_correction_targets()) {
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
    for_each_unknown([this](float value, float /*mass*/) {
        solved_.push_back(value);
        return 0.0f;
    });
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

} // namespace phy_bullet
