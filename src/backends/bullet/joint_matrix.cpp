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

// Leaves L below the diagonal, and the inverse of D on it.
KERNEL void factor(Bundle &bundle) {
    const Pattern &pattern = *bundle.pattern;
    Entry *const factors = bundle.factors;
    const uint32_t *update = pattern.updates.data();
    std::copy_n(bundle.matrix, pattern.entry_count(), factors);
    for (uint32_t column = 0; column < count_of(pattern.rows); ++column) {
        const Row &row = bundle.rows[column];
        const Lanes pivot = factors[column].lanes + WIDEN(1 / row.gain);
        const Mask kept = NARROW(pivot) > least_pivot(bundle) * row.scale;
        const Lanes inverse = WIDEN(select(kept, splat(1), Real{})) / (pivot + WIDEN(select(kept, Real{}, row.scale)));
        factors[column].lanes = inverse;
        Entry *const end = factors + pattern.column_starts[column + 1];
        for (Entry *entry = factors + pattern.column_starts[column]; entry < end; ++entry) {
            const Lanes multiplier = entry->lanes * inverse;
            for (const Entry *other = entry; other < end; ++other) {
                factors[*update++].lanes -= multiplier * other->lanes;
            }
            entry->lanes = multiplier;
        }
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

// Takahashi's recurrence: replaces the factors with the same entries of the inverse, from the last column to the first.
KERNEL void invert(Bundle &bundle) {
    const Pattern &pattern = *bundle.pattern;
    Entry *const inverse = bundle.factors, *const found = bundle.scratch;
    const uint32_t *updates_end = pattern.updates.data() + pattern.updates.size();
    for (uint32_t column = count_of(pattern.rows); column-- > 0;) {
        Entry *const below = inverse + pattern.column_starts[column];
        const uint32_t count = pattern.column_starts[column + 1] - pattern.column_starts[column];
        const uint32_t *update = updates_end -= count * (count + 1) / 2;
        std::fill_n(found, count, Entry{});
        for (uint32_t i = 0; i < count; ++i) {
            Lanes sum = found[i].lanes - below[i].lanes * inverse[*update++].lanes;
            for (uint32_t j = i + 1; j < count; ++j) {
                const Lanes shared = inverse[*update++].lanes;
                sum -= below[j].lanes * shared;
                found[j].lanes -= below[i].lanes * shared;
            }
            inverse[column].lanes -= below[i].lanes * sum;
            below[i].lanes = sum;
        }
        // That diagonal entry is 1 / (1 / gain + the mobility that the other rows leave to this one).
        Row &row = bundle.rows[column];
        const Real mobility = NARROW(1 / inverse[column].lanes - WIDEN(1 / row.gain));
        row.impulse = 1 / max(mobility, least_pivot(bundle) * row.scale);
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
