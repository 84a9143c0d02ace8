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
// A kernel is compiled into each caller, with that caller's instruction set.
#define KERNEL [[gnu::always_inline]] inline
#define UNROLLED _Pragma("GCC unroll 8")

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

// Adds the products of one term with itself and those before it. `Width` is 3 if it only turns its body, and else 6.
template <uint32_t Width>
KERNEL const uint32_t *add_products(Entry *matrix, const Entry *first, const Entry *own, const uint32_t *product) {
    Entry kept[Width];
    for (uint32_t part = 0; part < Width; ++part) {
        kept[part].lanes = own[part].lanes;
    }
    for (const Entry *other = first; other <= own; other += 6) {
        Lanes sum = kept[0].lanes * other[0].lanes;
        for (uint32_t part = 1; part < Width; ++part) {
            sum += kept[part].lanes * other[part].lanes;
        }
        matrix[*product++].lanes += sum;
    }
    return product;
}

KERNEL void assemble(Bundle &bundle) {
    const Pattern &pattern = *bundle.pattern;
    Entry *const matrix = bundle.matrix;
    const uint32_t *product = pattern.products.data();
    std::fill_n(matrix, pattern.entry_count() + pattern.doubled_rows.size(), Entry{});
    for (uint32_t index = 0; index < pattern.dynamic_count; ++index) {
        const Pattern::Body &body = pattern.bodies[index];
        weigh_terms(bundle, index);
        for (uint32_t term = 0; term < body.pushing_terms; ++term) {
            product = add_products<6>(matrix, bundle.scratch, bundle.scratch + 6 * term, product);
        }
        for (uint32_t term = body.pushing_terms; term < body.terms.end - body.terms.first; ++term) {
            product = add_products<3>(matrix, bundle.scratch, bundle.scratch + 6 * term, product);
        }
    }
    for (uint32_t index = 0; index < count_of(pattern.doubled_rows); ++index) {
        matrix[pattern.doubled_rows[index]].lanes += 2 * matrix[pattern.entry_count() + index].lanes;
    }
}

// The columns of one joint. They have the same rows below the joint's own, so they are worked on together.
template <uint32_t Count>
struct Columns {
    KERNEL Columns(const Bundle &bundle, uint32_t first_column) : first(first_column) {
        const uint32_t *starts = &bundle.pattern->column_starts[first];
        below = starts[Count] - starts[Count - 1];
        rows = bundle.pattern->entry_rows.data() + starts[Count - 1];
        for (uint32_t own = 0; own < Count; ++own) {
            lower[own] = bundle.factors + (starts[own + 1] - below);
        }
    }

    // An entry among the joint's own rows.
    KERNEL Lanes &within(uint32_t row, uint32_t column) const {
        return (lower[column] - (Count - row))->lanes;
    }

    uint32_t first, below;
    const uint32_t *rows; // those below
    Entry *lower[Count];  // and each column's entries in them
};

// Calls `stage` with a joint's columns, whose number it then knows when it is compiled.
template <uint32_t Count = coordinate_count - 1, typename Stage>
KERNEL void on_columns(const Bundle &bundle, Span rows, Stage &stage) {
    if constexpr (Count > 1) {
        if (rows.end - rows.first < Count) {
            on_columns<Count - 1>(bundle, rows, stage);
            return;
        }
    }
    stage(bundle, Columns<Count>(bundle, rows.first));
}

struct Elimination {
    const uint32_t *update;

    template <uint32_t Count>
    KERNEL void operator()(const Bundle &bundle, const Columns<Count> &columns) {
        Entry *const diagonal = bundle.factors + columns.first;
        Entry inverses[Count];
        UNROLLED for (uint32_t own = 0; own < Count; ++own) {
            const Row &row = bundle.rows[columns.first + own];
            const Lanes pivot = diagonal[own].lanes + WIDEN(1 / row.gain);
            const Lanes inverse = pivot > WIDEN(least_pivot(bundle) * row.scale) ? 1 / pivot : Lanes{};
            diagonal[own].lanes = inverses[own].lanes = inverse;
            UNROLLED for (uint32_t next = own + 1; next < Count; ++next) {
                const Lanes multiplier = columns.within(next, own) * inverse;
                diagonal[next].lanes -= multiplier * columns.within(next, own);
                columns.within(next, own) = multiplier;
                for (uint32_t later = next + 1; later < Count; ++later) {
                    columns.within(later, next) -= multiplier * columns.within(later, own);
                }
            }
        }
        for (uint32_t i = 0; i < columns.below; ++i) {
            Entry values[Count];
            UNROLLED for (uint32_t own = 0; own < Count; ++own) {
                Lanes value = columns.lower[own][i].lanes;
                for (uint32_t earlier = 0; earlier < own; ++earlier) {
                    value -= columns.within(own, earlier) * values[earlier].lanes;
                }
                values[own].lanes = value;
                columns.lower[own][i].lanes = value * inverses[own].lanes;
            }
            for (uint32_t j = 0; j <= i; ++j) {
                Lanes sum = values[0].lanes * columns.lower[0][j].lanes;
                UNROLLED for (uint32_t own = 1; own < Count; ++own) {
                    sum += values[own].lanes * columns.lower[own][j].lanes;
                }
                bundle.factors[*update++].lanes -= sum;
            }
        }
    }
};

// Leaves L below the diagonal, and the inverse of D on it.
KERNEL void factor(Bundle &bundle) {
    Elimination elimination = {bundle.pattern->updates.data()};
    std::copy_n(bundle.matrix, bundle.pattern->entry_count(), bundle.factors);
    for (const Pattern::Joint &joint : bundle.pattern->joints) {
        on_columns(bundle, joint.rows, elimination);
    }
}

// Divides the unknowns by L D.
struct Forward {
    template <uint32_t Count>
    KERNEL void operator()(const Bundle &bundle, const Columns<Count> &columns) const {
        Entry *const unknowns = bundle.unknowns;
        Entry values[Count];
        UNROLLED for (uint32_t own = 0; own < Count; ++own) {
            Lanes value = unknowns[columns.first + own].lanes;
            for (uint32_t earlier = 0; earlier < own; ++earlier) {
                value -= columns.within(own, earlier) * values[earlier].lanes;
            }
            values[own].lanes = value;
            unknowns[columns.first + own].lanes = value * bundle.factors[columns.first + own].lanes;
        }
        for (uint32_t i = 0; i < columns.below; ++i) {
            Lanes sum = values[0].lanes * columns.lower[0][i].lanes;
            UNROLLED for (uint32_t own = 1; own < Count; ++own) {
                sum += values[own].lanes * columns.lower[own][i].lanes;
            }
            unknowns[columns.rows[i]].lanes -= sum;
        }
    }
};

// Divides them by the transpose of L.
struct Backward {
    template <uint32_t Count>
    KERNEL void operator()(const Bundle &bundle, const Columns<Count> &columns) const {
        Entry *const unknowns = bundle.unknowns;
        Entry values[Count];
        UNROLLED for (uint32_t own = 0; own < Count; ++own) {
            values[own].lanes = unknowns[columns.first + own].lanes;
        }
        for (uint32_t i = columns.below; i-- > 0;) {
            const Lanes known = unknowns[columns.rows[i]].lanes;
            UNROLLED for (uint32_t own = 0; own < Count; ++own) {
                values[own].lanes -= columns.lower[own][i].lanes * known;
            }
        }
        UNROLLED for (uint32_t done = 0; done < Count; ++done) {
            const uint32_t own = Count - 1 - done;
            for (uint32_t earlier = 0; earlier < own; ++earlier) {
                values[earlier].lanes -= columns.within(own, earlier) * values[own].lanes;
            }
            unknowns[columns.first + own].lanes = values[own].lanes;
            bundle.rows[columns.first + own].impulse = NARROW(values[own].lanes);
        }
    }
};

KERNEL void substitute(Bundle &bundle) {
    const Array<Pattern::Joint> &joints = bundle.pattern->joints;
    const Forward forward;
    const Backward backward;
    for (uint32_t row = 0; row < count_of(bundle.pattern->rows); ++row) {
        bundle.unknowns[row].lanes = WIDEN(bundle.rows[row].demand / bundle.rows[row].gain);
    }
    for (const Pattern::Joint &joint : joints) {
        on_columns(bundle, joint.rows, forward);
    }
    for (auto joint = joints.rbegin(); joint != joints.rend(); ++joint) {
        on_columns(bundle, joint->rows, backward);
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
