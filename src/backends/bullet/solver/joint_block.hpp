// Solves an island's joint rows at once, or those and its pushing contacts, as one block of the Gauss-Seidel sweep. Row
// by row, a chain that carries a heavy load would take thousands of sweeps.
//
// With the Jacobian J scaled by the root of the inverse mass, the rows' compliances C and their residuals r, the change
// of velocity u solves (I + J^T C^-1 J) u = J^T C^-1 r. That matrix has a 6 by 6 block for each body and each pair of
// joined bodies, so its Cholesky factor is sparse, and rows that repeat each other do no harm.
#pragma once

#include <BulletDynamics/ConstraintSolver/btSolverConstraint.h>

#include <array>
#include <vector>

namespace phy_bullet {

// The least compliance, as a share of a row's mobility, that a double can factor.
constexpr float least_block_compliance = 1e-11f;

// One of Bullet's rows, with what that leaves out: a gear's third and fourth bodies, and the exact right-hand side.
struct BlockRow {
    struct Term {
        int body;
        btVector3 linear, angular;
    };

    btSolverConstraint *row;
    std::array<Term, 4> terms;
    size_t term_count;
    float target, compliance;
    // A contact's compliance only damps the step. A sticking point's two friction rows follow its normal row.
    enum Role {
        joint,
        normal,
        first_friction,
        second_friction
    } role;
};

class JointBlock {
public:
    using Bodies = btAlignedObjectArray<btSolverBody>;

    // Orders the bodies for a new island. It declines one whose factorisation would take more than `most_work` products
    // of two blocks.
    bool analyse(const std::vector<std::array<int, 4>> &joints, size_t body_count, size_t most_work);
    // Starts a solve. Bodies past `body_count` in Bullet's pool cannot move.
    void load(const std::vector<BlockRow> &rows, const Bodies &bodies);
    // Renews the solve's budget for changes in which rows are held at a bound.
    void allow_factorisations();
    // Takes the rows that are not held at a bound to their solution, or as near as their bounds allow.
    void solve(const std::vector<BlockRow> &rows, Bodies &bodies);

private:
    using Vector = std::array<double, 6>;
    using Matrix = std::array<Vector, 6>;
    struct ScaledRow {
        std::array<Vector, 4> jacobians;
        std::array<size_t, 4> nodes;
        size_t count;
        double weight, residual, change, room;
        bool is_free, is_factored;
    };

    Matrix &block(size_t row, size_t column);
    void factor();
    void substitute();
    double room_of(const std::vector<BlockRow> &rows, size_t r) const;
    double advance(const std::vector<BlockRow> &rows, Bodies &bodies);

    std::vector<int> order_;                   // the body of each node, in the order of elimination
    std::vector<size_t> node_of_;              // by body
    std::vector<std::vector<int>> neighbours_; // by body, while ordering
    std::vector<size_t> first_, later_;        // node k's column has blocks at the nodes later_[first_[k]...]
    std::vector<Matrix> diagonal_, below_, roots_;
    std::vector<Vector> solution_;
    std::vector<ScaledRow> scaled_;
    size_t work_ = 0; // block products in a factorisation
    size_t factorisations_left_ = 0;
};

} // namespace phy_bullet
