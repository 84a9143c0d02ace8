#include "backends/bullet/solver/joint_block.hpp"

#include <BulletDynamics/Dynamics/btRigidBody.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <queue>

namespace phy_bullet {
namespace {

// In products of two blocks, each about 0.1 microseconds: for one factorisation, and for all those of one solve.
constexpr size_t repeat_work = 6000;
constexpr size_t most_factorisations = 24;
constexpr size_t no_node = SIZE_MAX;

using Vector = std::array<double, 6>;
using Matrix = std::array<Vector, 6>;

double dot(const Vector &a, const Vector &b) {
    return (a[0] * b[0] + a[2] * b[2] + a[4] * b[4]) + (a[1] * b[1] + a[3] * b[3] + a[5] * b[5]);
}

void add(Vector &sum, const Vector &v, double factor) {
    for (size_t i = 0; i < 6; i++) {
        sum[i] += factor * v[i];
    }
}

Vector widen(const btVector3 &linear, const btVector3 &angular) {
    return {linear.x(), linear.y(), linear.z(), angular.x(), angular.y(), angular.z()};
}

btVector3 narrow(const double *v) {
    return {static_cast<float>(v[0]), static_cast<float>(v[1]), static_cast<float>(v[2])};
}

// Replaces a symmetric matrix with U, where U^T U is the matrix. A direction in which it is singular gets a row of 0.
void cholesky(Matrix &m, double least_share) {
    const Vector sizes = {m[0][0], m[1][1], m[2][2], m[3][3], m[4][4], m[5][5]};
    for (size_t k = 0; k < 6; k++) {
        const double scale = m[k][k] > least_share * sizes[k] ? 1 / std::sqrt(m[k][k]) : 0;
        for (size_t j = 0; j < 6; j++) {
            m[k][j] *= j < k ? 0 : scale;
        }
        for (size_t i = k + 1; i < 6; i++) {
            add(m[i], m[k], -m[k][i]);
        }
    }
}

double reciprocal(double pivot) {
    return pivot > 0 ? 1 / pivot : 0;
}

} // namespace

// The minimum degree ordering: a tree is eliminated from its leaves, with no fill.
bool JointBlock::analyse(const std::vector<std::array<int, 4>> &joints, size_t body_count, size_t most_work) {
    order_.clear();
    first_.assign(1, 0);
    later_.clear();
    work_ = 0;
    node_of_.assign(body_count, no_node);
    neighbours_.resize(std::max(neighbours_.size(), body_count));
    const auto around = [this](int body) -> std::vector<int> & { return neighbours_[static_cast<size_t>(body)]; };
    const auto connect = [&](const auto &clique) { // each body counts as its own neighbour
        for (const int body : clique) {
            for (const int other : clique) {
                if (body >= 0 && other >= 0 && !std::binary_search(around(body).begin(), around(body).end(), other)) {
                    around(body).insert(std::lower_bound(around(body).begin(), around(body).end(), other), other);
                }
            }
        }
    };
    std::for_each_n(neighbours_.begin(), body_count, [](std::vector<int> &list) { list.clear(); });
    std::for_each(joints.begin(), joints.end(), connect);
    using Entry = std::pair<size_t, int>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
    size_t left = 0;
    for (int body = 0; body < static_cast<int>(body_count); body++) {
        queue.emplace(around(body).size(), body);
        left += around(body).empty() ? 0u : 1u;
    }
    std::vector<int> clique;
    while (!queue.empty()) {
        const auto [degree, body] = queue.top();
        queue.pop();
        if (degree == 0 || degree != around(body).size()) {
            continue;
        }
        if (work_ + left-- * degree * degree / 2 > most_work) { // the rest have no fewer neighbours
            order_.clear();
            return false;
        }
        clique.swap(around(body));
        around(body).clear();
        clique.erase(std::find(clique.begin(), clique.end(), body));
        connect(clique);
        for (const int other : clique) {
            around(other).erase(std::lower_bound(around(other).begin(), around(other).end(), body));
            queue.emplace(around(other).size(), other);
            later_.push_back(static_cast<size_t>(other));
        }
        node_of_[static_cast<size_t>(body)] = order_.size();
        order_.push_back(body);
        first_.push_back(later_.size());
        work_ += degree * (degree + 1) / 2;
    }

    std::transform(later_.begin(), later_.end(), later_.begin(), [this](size_t body) { return node_of_[body]; });
    for (size_t k = 0; k < order_.size(); k++) {
        std::sort(later_.data() + first_[k], later_.data() + first_[k + 1]);
    }
    return true;
}

void JointBlock::load(const std::vector<BlockRow> &rows, const Bodies &bodies) {
    if (order_.empty()) {
        return;
    }
    roots_.assign(order_.size(), {});
    for (size_t k = 0; k < order_.size(); k++) {
        const btSolverBody &body = bodies[order_[k]];
        for (int i = 0; i < 3; i++) {
            const auto at = static_cast<size_t>(i);
            roots_[k][at][at] = body.m_invMass[i];
            roots_[k][3 + at] = widen({0, 0, 0}, body.m_originalBody->getInvInertiaTensorWorld()[i]);
        }
        cholesky(roots_[k], 1e-7);
    }
    scaled_.resize(rows.size());
    for (size_t r = 0; r < rows.size(); r++) {
        ScaledRow &scaled = scaled_[r];
        scaled.count = 0;
        scaled.weight = 1.0 / rows[r].compliance;
        scaled.is_factored = false;
        for (size_t t = 0; t < rows[r].term_count; t++) {
            const BlockRow::Term &term = rows[r].terms[t];
            if (static_cast<size_t>(term.body) < node_of_.size()) {
                const size_t node = node_of_[static_cast<size_t>(term.body)];
                const Vector jacobian = widen(term.linear, term.angular);
                for (size_t i = 0; i < 6; i++) {
                    scaled.jacobians[scaled.count][i] = dot(roots_[node][i], jacobian);
                }
                scaled.nodes[scaled.count++] = node;
            }
        }
    }
    allow_factorisations();
}

void JointBlock::allow_factorisations() {
    factorisations_left_ = std::clamp<size_t>(repeat_work / (work_ + scaled_.size() + 1), 3, most_factorisations);
}

// Of the upper triangle.
JointBlock::Matrix &JointBlock::block(size_t row, size_t column) {
    if (row == column) {
        return diagonal_[row];
    }
    const size_t *found = std::lower_bound(later_.data() + first_[row], later_.data() + first_[row + 1], column);
    return below_[static_cast<size_t>(found - later_.data())];
}

void JointBlock::factor() {
    Matrix identity{};
    for (size_t i = 0; i < 6; i++) {
        identity[i][i] = 1;
    }
    diagonal_.assign(order_.size(), identity);
    below_.assign(later_.size(), {});
    for (ScaledRow &row : scaled_) {
        row.is_factored = row.is_free;

        for (size_t p = 0; p < row.count && row.is_free; p++) {
            for (size_t q = 0; q < row.count; q++) {
                if (row.nodes[p] <= row.nodes[q]) {
                    Matrix &sum = block(row.nodes[p], row.nodes[q]);
                    for (size_t i = 0; i < 6; i++) {
                        add(sum[i], row.jacobians[q], row.weight * row.jacobians[p][i]);
                    }
                }
            }
        }
    }
    for (size_t k = 0; k < order_.size(); k++) {
        Matrix &pivot = diagonal_[k];
        cholesky(pivot, 0);
        for (size_t i = 0; i < 6; i++) {
            pivot[i][i] = reciprocal(pivot[i][i]);
        }
        for (size_t p = first_[k]; p < first_[k + 1]; p++) {
            for (size_t i = 0; i < 6; i++) {
                Vector line = below_[p][i];
                for (size_t j = 0; j < i; j++) {
                    add(line, below_[p][j], -pivot[j][i]);
                }
                add(below_[p][i] = {}, line, pivot[i][i]);
            }
        }
        for (size_t p = first_[k]; p < first_[k + 1]; p++) {
            for (size_t q = p; q < first_[k + 1]; q++) {
                Matrix &rest = block(later_[p], later_[q]);
                for (size_t i = 0; i < 6; i++) {
                    Vector line = rest[i];
                    for (size_t j = 0; j < 6; j++) {
                        add(line, below_[q][j], -below_[p][j][i]);
                    }
                    rest[i] = line;
                }
            }
        }
    }
}

// The factor's diagonal holds reciprocals.
void JointBlock::substitute() {
    for (size_t k = 0; k < order_.size(); k++) {
        Vector &x = solution_[k];
        for (size_t i = 0; i < 6; i++) {
            for (size_t j = 0; j < i; j++) {
                x[i] -= diagonal_[k][j][i] * x[j];
            }
            x[i] *= diagonal_[k][i][i];
            for (size_t p = first_[k]; p < first_[k + 1]; p++) {
                add(solution_[later_[p]], below_[p][i], -x[i]);
            }
        }
    }
    for (size_t k = order_.size(); k-- > 0;) {
        Vector &x = solution_[k];
        for (size_t i = 6; i-- > 0;) {
            for (size_t p = first_[k]; p < first_[k + 1]; p++) {
                x[i] -= dot(below_[p][i], solution_[later_[p]]);
            }
            for (size_t j = i + 1; j < 6; j++) {
                x[i] -= diagonal_[k][i][j] * x[j];
            }
            x[i] *= diagonal_[k][i][i];
        }
    }
}

// The share of its change that takes a row to a bound, or friction to its cone.
double JointBlock::room_of(const std::vector<BlockRow> &rows, size_t r) const {
    const btSolverConstraint &native = *rows[r].row;
    if (!scaled_[r].is_factored || scaled_[r].change == 0 || native.m_lowerLimit == -INFINITY) {
        return INFINITY;
    }
    if (rows[r].role < BlockRow::first_friction) {
        const double bound = scaled_[r].change > 0 ? native.m_upperLimit : native.m_lowerLimit;
        return std::max((bound - native.m_appliedImpulse) / scaled_[r].change, 0.0);
    }
    const size_t normal = r - (rows[r].role == BlockRow::first_friction ? 1 : 2);
    const auto slack = [&](double share) {
        const auto impulse = [&](size_t i) {
            return rows[normal + i].row->m_appliedImpulse + share * scaled_[normal + i].change;
        };
        return native.m_friction * impulse(0) - std::sqrt(impulse(1) * impulse(1) + impulse(2) * impulse(2));
    };
    const double now = std::max(slack(0), 0.0), then = slack(1);
    return then < 0 ? now / (now - then) : INFINITY;
}

// Goes toward the solution until a row meets a bound, where that row is then held. Returns the share of the way.
double JointBlock::advance(const std::vector<BlockRow> &rows, Bodies &bodies) {
    solution_.assign(order_.size(), {});
    for (const ScaledRow &row : scaled_) {
        for (size_t p = 0; p < row.count && row.is_factored; p++) {
            add(solution_[row.nodes[p]], row.jacobians[p], row.residual * row.weight);
        }
    }
    substitute();
    double share = 1;
    for (size_t r = 0; r < rows.size(); r++) {
        ScaledRow &row = scaled_[r];
        double rest = row.residual;
        for (size_t p = 0; p < row.count && row.is_factored; p++) {
            rest -= dot(row.jacobians[p], solution_[row.nodes[p]]);
        }
        row.change = row.is_factored ? rest * row.weight : 0;
    }
    for (size_t r = 0; r < rows.size(); r++) {
        share = std::min(share, scaled_[r].room = room_of(rows, r));
    }
    for (size_t r = 0; r < rows.size(); r++) {
        ScaledRow &row = scaled_[r];
        row.is_free = row.is_factored && row.room > (rows[r].role == BlockRow::joint ? share * 1.001 : 1);
        row.residual *= 1 - share;
        rows[r].row->m_appliedImpulse = static_cast<float>(rows[r].row->m_appliedImpulse + share * row.change);
    }
    for (size_t k = 0; k < order_.size(); k++) {
        Vector change{};
        for (size_t i = 0; i < 6; i++) {
            add(change, roots_[k][i], share * solution_[k][i]);
        }
        bodies[order_[k]].m_deltaLinearVelocity += narrow(&change[0]);
        bodies[order_[k]].m_deltaAngularVelocity += narrow(&change[3]);
    }
    return share;
}

void JointBlock::solve(const std::vector<BlockRow> &rows, Bodies &bodies) {
    if (order_.empty() || rows.empty()) {
        return;
    }
    for (size_t r = 0; r < rows.size(); r++) {
        const btSolverConstraint &native = *rows[r].row;
        const float impulse = native.m_appliedImpulse;
        const bool is_joint = rows[r].role == BlockRow::joint;
        double residual = rows[r].target - (is_joint ? static_cast<double>(rows[r].compliance) * impulse : 0);
        for (size_t t = 0; t < rows[r].term_count; t++) {
            const BlockRow::Term &term = rows[r].terms[t];
            const btSolverBody &body = bodies[term.body];
            Vector velocity = widen(body.m_linearVelocity, body.m_angularVelocity);
            add(velocity, widen(body.m_deltaLinearVelocity, body.m_deltaAngularVelocity), 1);
            residual -= dot(widen(term.linear, term.angular), velocity);
        }
        scaled_[r].residual = residual;
        scaled_[r].is_free =
            !is_joint || ((impulse > native.m_lowerLimit || residual > 0) &&
                          (impulse < native.m_upperLimit || residual < 0) && native.m_lowerLimit < native.m_upperLimit);
    }
    for (double share = 0; share < 1;) {
        const bool is_stale = std::any_of(scaled_.begin(), scaled_.end(),
                                          [](const ScaledRow &row) { return row.is_free != row.is_factored; });
        const bool is_any_factored =
            std::any_of(scaled_.begin(), scaled_.end(), [](const ScaledRow &row) { return row.is_factored; });
        const bool refactors = is_stale && factorisations_left_ > 0;
        if (refactors) {
            factorisations_left_--;
            factor();
        } else if (!is_any_factored) {
            return;
        }
        share = advance(rows, bodies);
        if (factorisations_left_ == 0 || std::isnan(share)) {
            return;
        }
    }
}

} // namespace phy_bullet
