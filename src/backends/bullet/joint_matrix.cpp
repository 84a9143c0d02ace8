// The sparse L D L^T factors of a bundle's matrix. Nothing here depends on the instruction set but its speed.
#include "joint_bundle.hpp"

namespace phy_bullet::joints {
namespace {

using Lanes = Entry::Lanes;

// A row whose pivot is below this share of its scale is left out. Where bodies have locks a row may merely repeat them,
// and rounding in the floats that it comes from then leaves up to about 1e-13. Otherwise rows repeat only in loops,
// which give.
float least_pivot(const Bundle &bundle) {
    return bundle.has_locked_bodies ? 1e-10f : 1e-20f;
}

// A coordinate that the locks leave no freedom has this share of its scale, so that its inertia is finite.
constexpr float least_mobility = 1e-10f;

// Macros, since a function that passes 32 bytes by value would have a different ABI with AVX.
#define WIDEN(real) __builtin_convertvector(real, Lanes)
#define NARROW(lanes) __builtin_convertvector(lanes, Real)
#define KERNEL [[gnu::always_inline]] inline

// Each term times the root of its body's inverse mass, so that the matrix is made of their dot products.
KERNEL void weigh_terms(const Bundle &bundle, uint32_t index) {
    const Pattern::Body &shape = bundle.pattern->bodies[index];
    const Body &body = bundle.bodies[index];
    const Vector root = body.freedom.linear * (1 / sqrt(body.mass + body.added_mass));
    for (uint32_t place = 0; place < shape.terms.end - shape.terms.first; ++place) {
        const Screw &term = bundle.terms[bundle.pattern->terms_by_body[shape.terms.first + place]];
        Entry *weighed = bundle.scratch + 6 * place;
        const Vector angular = project(body.root_inverse_inertia, term.angular);
        weighed[0].lanes = WIDEN(angular.x);
        weighed[1].lanes = WIDEN(angular.y);
        weighed[2].lanes = WIDEN(angular.z);
        if (place < shape.pushing_terms) {
            weighed[3].lanes = WIDEN(term.linear.x * root.x);
            weighed[4].lanes = WIDEN(term.linear.y * root.y);
            weighed[5].lanes = WIDEN(term.linear.z * root.z);
        }
    }
}

KERNEL void assemble(Bundle &bundle) {
    const Pattern &pattern = *bundle.pattern;
    Entry *const matrix = bundle.matrix;
    const Entry *const weighed = bundle.scratch;
    const uint32_t *product = pattern.products.data();
    std::fill_n(matrix, pattern.entry_count(), Entry{});
    for (uint32_t index = 0; index < pattern.dynamic_count; ++index) {
        const Pattern::Body &body = pattern.bodies[index];
        const uint32_t *terms = &pattern.terms_by_body[body.terms.first];
        weigh_terms(bundle, index);
        for (uint32_t i = 0; i < body.terms.end - body.terms.first; ++i) {
            const Entry *const own = weighed + 6 * i;
            const Lanes x = own[0].lanes, y = own[1].lanes, z = own[2].lanes;
            const uint32_t row = pattern.terms[terms[i]].row;
            const bool pushes = i < body.pushing_terms;
            for (const Entry *other = weighed; other <= own; other += 6) {
                Lanes sum = x * other[0].lanes + y * other[1].lanes + z * other[2].lanes;
                if (pushes) {
                    sum +=
                        own[3].lanes * other[3].lanes + own[4].lanes * other[4].lanes + own[5].lanes * other[5].lanes;
                }
                if (*product == row && other != own) { // a gear may meet one body twice
                    sum += sum;
                }
                matrix[*product++].lanes += sum;
            }
        }
    }
}

// Eliminates a joint's `Count` columns together, so that each entry further on is changed once. Returns the next
// update.
template <uint32_t Count>
KERNEL const uint32_t *eliminate(const Bundle &bundle, uint32_t first, const uint32_t *update) {
    const uint32_t *starts = &bundle.pattern->column_starts[first];
    const uint32_t below = starts[Count] - starts[Count - 1];
    Entry *const factors = bundle.factors;
    Entry inverses[Count];
    Entry *lower[Count]; // each column, from below the joint's own rows
#pragma GCC unroll 8
    for (uint32_t own = 0; own < Count; ++own) {
        const Row &row = bundle.rows[first + own];
        Entry *const column = factors + starts[own];
        const Lanes pivot = factors[first + own].lanes + WIDEN(1 / row.gain);
        const Lanes inverse = pivot > WIDEN(least_pivot(bundle) * row.scale) ? 1 / pivot : Lanes{};
        factors[first + own].lanes = inverses[own].lanes = inverse;
        lower[own] = column + (Count - 1 - own);
#pragma GCC unroll 8
        for (uint32_t next = own + 1; next < Count; ++next) {
            Entry *const entry = column + (next - own - 1), *const changed = factors + starts[next];
            const Lanes multiplier = entry->lanes * inverse;
            factors[first + next].lanes -= multiplier * entry->lanes;
            entry->lanes = multiplier;
            for (uint32_t place = 0; place < Count - 1 - next; ++place) {
                changed[place].lanes -= multiplier * entry[1 + place].lanes;
            }
        }
    }
    for (uint32_t i = 0; i < below; ++i) {
        Entry values[Count];
#pragma GCC unroll 8
        for (uint32_t own = 0; own < Count; ++own) {
            Lanes value = lower[own][i].lanes;
            for (uint32_t earlier = 0; earlier < own; ++earlier) {
                value -= (lower[earlier] - (Count - own))->lanes * values[earlier].lanes;
            }
            values[own].lanes = value;
            lower[own][i].lanes = value * inverses[own].lanes;
        }
        for (uint32_t j = 0; j <= i; ++j) {
            Lanes sum = values[0].lanes * lower[0][j].lanes;
#pragma GCC unroll 8
            for (uint32_t own = 1; own < Count; ++own) {
                sum += values[own].lanes * lower[own][j].lanes;
            }
            factors[*update++].lanes -= sum;
        }
    }
    return update;
}

template <uint32_t Count = coordinate_count - 1>
KERNEL const uint32_t *eliminate_joint(const Bundle &bundle, Span rows, const uint32_t *update) {
    if constexpr (Count > 1) {
        if (rows.end - rows.first < Count) {
            return eliminate_joint<Count - 1>(bundle, rows, update);
        }
    }
    return eliminate<Count>(bundle, rows.first, update);
}

// Leaves L below the diagonal, and the inverse of D on it.
KERNEL void factor(Bundle &bundle) {
    const uint32_t *update = bundle.pattern->updates.data();
    std::copy_n(bundle.matrix, bundle.pattern->entry_count(), bundle.factors);
    for (const Pattern::Joint &joint : bundle.pattern->joints) {
        update = eliminate_joint(bundle, joint.rows, update);
    }
}

KERNEL void substitute(Bundle &bundle) {
    const Pattern &pattern = *bundle.pattern;
    const uint32_t count = count_of(pattern.rows);
    const uint32_t *starts = pattern.column_starts.data(), *rows = pattern.entry_rows.data();
    const Entry *const factors = bundle.factors;
    Entry *const unknowns = bundle.unknowns;
    for (uint32_t row = 0; row < count; ++row) {
        unknowns[row].lanes = WIDEN(bundle.rows[row].demand / bundle.rows[row].gain);
    }
    for (uint32_t column = 0; column < count; ++column) {
        const Lanes known = unknowns[column].lanes;
        for (uint32_t entry = starts[column], end = starts[column + 1]; entry < end; ++entry) {
            unknowns[rows[entry]].lanes -= factors[entry].lanes * known;
        }
    }
    for (uint32_t column = count; column-- > 0;) {
        Lanes value = unknowns[column].lanes * factors[column].lanes;
        for (uint32_t entry = starts[column + 1]; entry-- > starts[column];) {
            value -= factors[entry].lanes * unknowns[rows[entry]].lanes;
        }
        unknowns[column].lanes = value;
        bundle.rows[column].impulse = NARROW(value);
    }
}

// Takahashi's recurrence: replaces a column of the factors with that of the inverse, given the later ones. `update`
// lists where the inverse has each pair of the rows below the column's joint.
KERNEL void invert_column(const Bundle &bundle, uint32_t column, uint32_t joint_end, const uint32_t *update) {
    const uint32_t *starts = bundle.pattern->column_starts.data();
    const uint32_t count = starts[column + 1] - starts[column], own = joint_end - 1 - column;
    Entry *const inverse = bundle.factors, *const below = inverse + starts[column], *const found = bundle.scratch;
    for (uint32_t i = 0; i < count; ++i) {
        Lanes sum = {};
        for (uint32_t j = 0; j < i; ++j) {
            const Lanes shared = inverse[j < own ? starts[column + 1 + j] + (i - j - 1) : *update++].lanes;
            sum -= below[j].lanes * shared;
            found[j].lanes -= below[i].lanes * shared;
        }
        found[i].lanes = sum - below[i].lanes * inverse[i < own ? column + 1 + i : *update++].lanes;
    }
    for (uint32_t i = 0; i < count; ++i) {
        inverse[column].lanes -= below[i].lanes * found[i].lanes;
        below[i] = found[i];
    }
}

// A diagonal entry of the inverse is 1 / (1 / gain + the mobility that the other rows leave to that one).
KERNEL void invert(Bundle &bundle) {
    const Pattern &pattern = *bundle.pattern;
    const uint32_t *update = pattern.updates.data() + pattern.updates.size();
    for (uint32_t joint = count_of(pattern.joints); joint-- > 0;) {
        const Span rows = pattern.joints[joint].rows;
        const uint32_t below = pattern.column_starts[rows.end] - pattern.column_starts[rows.end - 1];
        update -= below * (below + 1) / 2;
        for (uint32_t column = rows.end; column-- > rows.first;) {
            invert_column(bundle, column, rows.end, update);
            Row &row = bundle.rows[column];
            const Real mobility = NARROW(1 / bundle.factors[column].lanes - WIDEN(1 / row.gain));
            row.impulse = 1 / max(mobility, least_mobility * row.scale);
        }
    }
}

#ifdef PHY_BULLET_AVX2
template <void (*Kernel)(Bundle &)>
[[gnu::target("avx2")]] void run_with_avx2(Bundle &bundle) {
    Kernel(bundle);
}
#endif

template <void (*Kernel)(Bundle &)>
void run(Bundle &bundle) {
#ifdef PHY_BULLET_AVX2
    if (__builtin_cpu_supports("avx2")) {
        run_with_avx2<Kernel>(bundle);
        return;
    }
#endif
    Kernel(bundle);
}

} // namespace

void assemble_matrix(Bundle &bundle) {
    run<assemble>(bundle);
    bundle.factored = false;
}

void factor_matrix(Bundle &bundle) {
    run<factor>(bundle);
    bundle.factored = true;
}

void solve_matrix(Bundle &bundle) {
    run<substitute>(bundle);
}

void measure_inertia(Bundle &bundle) {
    run<factor>(bundle);
    run<invert>(bundle);
    bundle.factored = false;
}

} // namespace phy_bullet::joints
