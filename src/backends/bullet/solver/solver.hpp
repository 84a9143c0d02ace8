// Bullet's sequential impulse solver, with its rows corrected.
//
// Bullet turns manifolds and constraints into rows, sweeps them by projected Gauss-Seidel and writes the results back.
// This subclass sets the rows' targets and warm starts, makes the friction cone round, speeds up the sweeps, and
// corrects positions in a pass that adds no velocity.
#pragma once

#include "backends/bullet/collision/pair.hpp"
#include "backends/bullet/solver/joint.hpp"
#include "backends/bullet/solver/joint_block.hpp"

#include <BulletCollision/CollisionDispatch/btUnionFind.h>

namespace phy_bullet {

// Bullet skips friction where the normal impulse is 0, and would leave what it had applied. So it never is.
constexpr float least_normal_impulse = 1e-20f;

// Awake bodies that touch or are joined, and what acts between them. In each list the game's own objects come last.
struct Island {
    std::vector<btCollisionObject *> objects;
    std::vector<Body *> bodies;
    std::vector<btPersistentManifold *> manifolds;
    std::vector<Contact *> contacts;
    std::vector<btTypedConstraint *> constraints;
    std::vector<Joint *> joints;
    std::vector<btPersistentManifold *> foreign_manifolds;
    bool is_settled = false; // its touching bodies hardly move against each other
};

inline bool is_bouncy(const btPersistentManifold &manifold) {
    return manifold.getContactPoint(0).m_combinedRestitution > 0;
}

// Whether a point takes part in an impact: it touches, or will within `window` seconds.
inline bool is_arriving(const Contact &contact, const Contact::Point &point, float window) {
    return point.distance <= std::max(contact.slop / 2, point.closing_speed * window);
}

class Solver final : public btSequentialImpulseConstraintSolver {
public:
    void begin(Island &island);

    // Solves a substep. Then `velocity_of` tells the result, which changes nothing until it is kept.
    void solve(const btContactSolverInfo &settings, float h);
    std::pair<btVector3, btVector3> velocity_of(const Body &body) const;

    void discard();
    // A substep that is `brief` tells too little to correct positions by, or to warm start the next.
    void keep(bool brief);

    // Changes the velocities at once, for points that arrive within `window`, or `bounce_window` if they are bouncy.
    void solve_impact(const btContactSolverInfo &settings, float h, float window, float bounce_window);

private:
    // rows.cpp
    void convertBodies(btCollisionObject **bodies, int count, const btContactSolverInfo &info) override;
    void convertContacts(btPersistentManifold **manifolds, int count, const btContactSolverInfo &info) override;

    void set_up(const btContactSolverInfo &settings, float h, bool impact);
    float rate_of(const btSolverConstraint &row, bool solved) const;
    void set_target(btSolverConstraint &row, float target, float compliance);
    void warm_start(btSolverConstraint &row, float impulse);
    void set_contact_targets(size_t index, int first_row);
    void add_rolling_resistance(const Contact &contact, int normal_row, btManifoldPoint &point);
    void set_joint_targets();
    void apply(const BlockRow &row, float impulse);

    // sweeps.cpp
    float sweep();
    bool solve_pushing_rows(float residual);
    template <typename Visit>
    void for_each_unknown(Visit visit);
    bool iterate();

    // correction.cpp
    bool set_correction_targets();
    void soften_loops();
    void correct_positions();

    void write_back(bool brief);

    Island *island_ = nullptr;
    btContactSolverInfo info_;
    btUnionFind union_find_;
    bool has_loop_ = false; // of joints
    bool impact_ = false, has_converged_ = false;
    float least_compliance_ = 0, span_squared_ = 0; // of the island: 1/kg, and m^2
    JointBlock block_, pushing_block_;
    std::vector<BlockRow> joint_rows_, pushing_rows_;
    std::vector<std::array<int, 4>> joined_, touching_;
    int own_contact_rows_ = 0;
    std::vector<float> gaps_;              // of each contact row, less its slop
    std::vector<float> previous_, search_; // for the conjugate gradients
    std::vector<float> solved_;            // kept while positions are corrected
};

// Calls visit(value, mass) for each impulse, with its row's effective mass, and then with 0 for each velocity.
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

} // namespace phy_bullet
