// Assembles a bundle's matrix, J M^-1 J^T + diag(1 / gain), factors it by sparse block L D L^T, and solves with it. The
// matrix and the factors are remade only when a solve finds them out of date.
#pragma once

#include "backends/builtin/joints/kernel/bundle.hpp"

namespace phy_builtin::joints {
namespace {

// A row whose pivot is below this share of its scale is left out. Where bodies have locks a row may merely repeat them,
// and rounding in the floats that it comes from then leaves up to about 1e-13. Otherwise rows repeat only in loops,
// which give.
inline constexpr float least_locked_pivot = 1e-10f, least_pivot = 1e-20f;

// A coordinate that the locks leave no freedom has this share of its scale, so that its inertia is finite.
inline constexpr float least_freedom = 1e-10f;

// A pivot under this share of the diagonal entry that it came from has lost too many of a float's digits.
inline constexpr float least_float_pivot = 2e-3f;

#define PHY_UNROLLED _Pragma("GCC unroll 8")

// Adds the products of one term with itself and those before it. `Width` is 3 if it only turns its body, and else 6.
template <uint32_t Width, typename Entry>
PHY_WIDE_INLINE const uint32_t *add_products(Entry *matrix, const Entry *first, const Entry *own,
                                             const uint32_t *product) {
    Entry held[Width];
    for (uint32_t part = 0; part < Width; ++part) {
        held[part] = own[part];
    }
    for (const Entry *other = first; other <= own; other += 6) {
        Entry sum = held[0] * other[0];
        for (uint32_t part = 1; part < Width; ++part) {
            sum += held[part] * other[part];
        }
        matrix[*product++] += sum;
    }
    return product;
}

template <typename Numbers>
PHY_WIDE_INLINE void read_vector(const Numbers &numbers, const Vector &vector, typename Numbers::Entry *entries) {
    entries[0] = numbers.read(vector.x);
    entries[1] = numbers.read(vector.y);
    entries[2] = numbers.read(vector.z);
}

// Each term is multiplied by the root of its body's inverse mass, so that the matrix is made of their dot products.
template <typename Numbers>
void assemble(const Bundle &bundle, const Numbers numbers) {
    const Topology &topology = *bundle.topology;
    const uint32_t *product = topology.products.data();
    std::memset(numbers.matrix, 0, (topology.entry_count() + topology.doubled_rows.size()) * sizeof(Real));
    for (uint32_t index = 0; index < topology.dynamic_count; ++index) {
        const Topology::Body &shape = topology.bodies[index];
        const Body &body = bundle.bodies[index];
        const Vector root = body.freedom.linear * (1 / sqrt(body.damped_mass));
        for (uint32_t place = 0; place < shape.terms.end - shape.terms.first; ++place) {
            const Spatial term = term_of(bundle, topology.terms_by_body[shape.terms.first + place]);
            auto *const own = numbers.scratch + 6 * place;
            read_vector(numbers, project(body.root_inverse_inertia, term.angular), own);
            if (place < shape.pushing_terms) {
                read_vector(numbers, term.linear * root, own + 3);
                product = add_products<6>(numbers.matrix, numbers.scratch, own, product);
            } else {
                product = add_products<3>(numbers.matrix, numbers.scratch, own, product);
            }
        }
    }
    for (uint32_t index = 0; index < count_of(topology.doubled_rows); ++index) {
        numbers.matrix[topology.doubled_rows[index]] += 2 * numbers.matrix[topology.entry_count() + index];
    }
}

// The columns of one joint. They have the same rows below the joint's own, so they are worked on together.
template <uint32_t Count, typename Entry>
struct Columns {
    PHY_WIDE_INLINE Columns(const Topology &topology, Entry *factors, uint32_t first_column) : first(first_column) {
        const uint32_t *starts = &topology.column_starts[first];
        below = starts[Count] - starts[Count - 1];
        rows = topology.entry_rows.data() + starts[Count - 1];
        for (uint32_t own = 0; own < Count; ++own) {
            lower[own] = factors + (starts[own + 1] - below);
        }
    }

    // An entry among the joint's own rows.
    PHY_WIDE_INLINE Entry &within(uint32_t row, uint32_t column) const {
        return *(lower[column] - (Count - row));
    }

    // Divides numbers for the joint's own rows by its part of L.
    PHY_WIDE_INLINE void divide(Entry (&values)[Count]) const {
        PHY_UNROLLED for (uint32_t own = 1; own < Count; ++own) {
            for (uint32_t earlier = 0; earlier < own; ++earlier) {
                values[own] -= within(own, earlier) * values[earlier];
            }
        }
    }

    // The dot product of such numbers with one of the rows below.
    PHY_WIDE_INLINE Entry times_row(const Entry (&values)[Count], uint32_t row) const {
        Entry sum = values[0] * lower[0][row];
        PHY_UNROLLED for (uint32_t own = 1; own < Count; ++own) {
            sum += values[own] * lower[own][row];
        }
        return sum;
    }

    uint32_t first, below;
    const uint32_t *rows; // those below
    Entry *lower[Count];  // and each column's entries in them
};

// Calls `stage` with a joint's columns, whose number it then knows when it is compiled.
template <uint32_t Count = coordinate_count - 1, typename Stage>
PHY_WIDE_INLINE void on_columns(const Bundle &bundle, Span rows, Stage &stage) {
    if constexpr (Count > 1) {
        if (rows.end - rows.first < Count) {
            on_columns<Count - 1>(bundle, rows, stage);
            return;
        }
    }
    stage(bundle, Columns<Count, typename Stage::Entry>(*bundle.topology, stage.numbers.factors, rows.first));
}

template <typename Numbers>
struct Elimination {
    using Entry = typename Numbers::Entry;

    Numbers numbers;
    const uint32_t *update;
    Real least_share;

    template <uint32_t Count>
    PHY_WIDE_INLINE void operator()(const Bundle &bundle, const Columns<Count, Entry> &columns) {
        Entry *const diagonal = numbers.factors + columns.first;
        Entry inverses[Count];
        PHY_UNROLLED for (uint32_t own = 0; own < Count; ++own) {
            const Row &row = bundle.rows[columns.first + own];
            const Entry pivot = diagonal[own] + numbers.read(1 / row.gain);
            const Entry inverse = pivot > numbers.read(least_share * row.scale) ? 1 / pivot : Entry{};
            diagonal[own] = inverses[own] = inverse;
            PHY_UNROLLED for (uint32_t next = own + 1; next < Count; ++next) {
                const Entry multiplier = columns.within(next, own) * inverse;
                diagonal[next] -= multiplier * columns.within(next, own);
                columns.within(next, own) = multiplier;
                for (uint32_t later = next + 1; later < Count; ++later) {
                    columns.within(later, next) -= multiplier * columns.within(later, own);
                }
            }
        }
        for (uint32_t i = 0; i < columns.below; ++i) {
            Entry values[Count];
            PHY_UNROLLED for (uint32_t own = 0; own < Count; ++own) {
                values[own] = columns.lower[own][i];
            }
            columns.divide(values);
            PHY_UNROLLED for (uint32_t own = 0; own < Count; ++own) {
                columns.lower[own][i] = values[own] * inverses[own];
            }
            for (uint32_t j = 0; j <= i; ++j) {
                numbers.factors[*update++] -= columns.times_row(values, j);
            }
        }
    }
};

// Leaves L below the diagonal, and the inverse of D on it.
template <typename Numbers>
void factor(const Bundle &bundle, const Numbers &numbers) {
    const Real least_share = select(bundle.locked, splat(least_locked_pivot), splat(least_pivot));
    Elimination<Numbers> elimination = {numbers, bundle.topology->updates.data(), least_share};
    std::memcpy(numbers.factors, numbers.matrix, bundle.topology->entry_count() * sizeof(Real));
    for (const Topology::Joint &joint : bundle.topology->joints) {
        on_columns(bundle, joint.rows, elimination);
    }
}

// Forward substitution: divides the unknowns by L D.
template <typename Numbers>
struct Forward {
    using Entry = typename Numbers::Entry;

    Numbers numbers;

    template <uint32_t Count>
    PHY_WIDE_INLINE void operator()(const Bundle & /*bundle*/, const Columns<Count, Entry> &columns) const {
        Entry *const unknowns = numbers.unknowns;
        Entry values[Count];
        PHY_UNROLLED for (uint32_t own = 0; own < Count; ++own) {
            values[own] = unknowns[columns.first + own];
        }
        columns.divide(values);
        PHY_UNROLLED for (uint32_t own = 0; own < Count; ++own) {
            unknowns[columns.first + own] = values[own] * numbers.factors[columns.first + own];
        }
        for (uint32_t i = 0; i < columns.below; ++i) {
            unknowns[columns.rows[i]] -= columns.times_row(values, i);
        }
    }
};

// Back substitution: divides them by the transpose of L.
template <typename Numbers>
struct Backward {
    using Entry = typename Numbers::Entry;

    Numbers numbers;

    template <uint32_t Count>
    PHY_WIDE_INLINE void operator()(const Bundle & /*bundle*/, const Columns<Count, Entry> &columns) const {
        Entry *const unknowns = numbers.unknowns;
        Entry values[Count];
        PHY_UNROLLED for (uint32_t own = 0; own < Count; ++own) {
            values[own] = unknowns[columns.first + own];
        }
        for (uint32_t i = columns.below; i-- > 0;) {
            const Entry known = unknowns[columns.rows[i]];
            PHY_UNROLLED for (uint32_t own = 0; own < Count; ++own) {
                values[own] -= columns.lower[own][i] * known;
            }
        }
        PHY_UNROLLED for (uint32_t done = 0; done < Count; ++done) {
            const uint32_t own = Count - 1 - done;
            for (uint32_t earlier = 0; earlier < own; ++earlier) {
                values[earlier] -= columns.within(own, earlier) * values[own];
            }
            unknowns[columns.first + own] = values[own];
        }
    }
};

// From each row's demand to its unknown.
template <typename Numbers>
void substitute(const Bundle &bundle, const Numbers &numbers) {
    const Array<Topology::Joint> &joints = bundle.topology->joints;
    const Forward<Numbers> forward = {numbers};
    const Backward<Numbers> backward = {numbers};
    for (uint32_t row = 0; row < bundle.rows.count; ++row) {
        numbers.unknowns[row] = numbers.read(bundle.rows[row].demand / bundle.rows[row].gain);
    }
    for (const Topology::Joint &joint : joints) {
        on_columns(bundle, joint.rows, forward);
    }
    for (auto joint = joints.rbegin(); joint != joints.rend(); ++joint) {
        on_columns(bundle, joint->rows, backward);
    }
}

// Takahashi's recurrence: replaces a column of the factors with that of the inverse, given the later ones. `update`
// lists where the inverse has each pair of the rows below the column's joint.
inline void invert_column(const Bundle &bundle, const DoubleMatrix &numbers, uint32_t column, uint32_t joint_end,
                          const uint32_t *update) {
    using Entry = DoubleMatrix::Entry;
    const uint32_t *starts = bundle.topology->column_starts.data();
    const uint32_t count = starts[column + 1] - starts[column], own = joint_end - 1 - column;
    Entry *const inverse = numbers.factors, *const below = inverse + starts[column], *const found = numbers.scratch;
    for (uint32_t i = 0; i < count; ++i) {
        Entry sum = {};
        for (uint32_t j = 0; j < i; ++j) {
            const Entry shared = inverse[j < own ? starts[column + 1 + j] + (i - j - 1) : *update++];
            sum -= below[j] * shared;
            found[j] -= below[i] * shared;
        }
        found[i] = sum - below[i] * inverse[i < own ? column + 1 + i : *update++];
    }
    for (uint32_t i = 0; i < count; ++i) {
        inverse[column] -= below[i] * found[i];
        below[i] = found[i];
    }
}

inline void invert(const Bundle &bundle, const DoubleMatrix &numbers) {
    const Topology &topology = *bundle.topology;
    const uint32_t *update = topology.updates.data() + topology.updates.size();
    for (uint32_t joint = count_of(topology.joints); joint-- > 0;) {
        const Span rows = topology.joints[joint].rows;
        const uint32_t below = topology.column_starts[rows.end] - topology.column_starts[rows.end - 1];
        update -= below * (below + 1) / 2;
        for (uint32_t column = rows.end; column-- > rows.first;) {
            invert_column(bundle, numbers, column, rows.end, update);
        }
    }
}

inline void assemble_floats(Bundle &bundle) {
    assemble(bundle, bundle.floats);
    bundle.stale |= bundle.outdated;
    bundle.outdated &= bundle.precise;
}

// Any of these lanes whose factors turn out to need doubles is marked so, and left for them.
inline void solve_in_floats(Bundle &bundle, Mask wanted) {
    const FloatMatrix &numbers = bundle.floats;
    if (any(wanted & bundle.outdated)) {
        assemble_floats(bundle);
    }
    if (any(wanted & bundle.stale)) {
        factor(bundle, numbers);
        Mask sound = ~bundle.precise;
        for (uint32_t row = 0; row < bundle.rows.count; ++row) {
            const Real inverse_share = numbers.matrix[row] * numbers.factors[row];
            sound &= (numbers.factors[row] > 0) & (inverse_share < 1 / least_float_pivot);
        }
        bundle.stale = (bundle.stale & bundle.precise) | (~sound & ~bundle.precise);
        bundle.precise |= wanted & ~sound;
        bundle.outdated |= wanted & ~sound;
    }
    substitute(bundle, numbers);
    for (uint32_t row = 0; row < bundle.rows.count; ++row) {
        bundle.rows[row].impulse = numbers.unknowns[row];
    }
}

inline void solve_in_doubles(Bundle &bundle, const DoubleMatrix &numbers, Mask wanted) {
    const Mask own = numbers.own_lanes() & bundle.precise;
    bundle.stale |= bundle.outdated;
    if (numbers.has_any(wanted & bundle.outdated)) {
        assemble(bundle, numbers);
        bundle.outdated &= ~own;
    }
    if (numbers.has_any(wanted & bundle.stale)) {
        factor(bundle, numbers);
        bundle.stale &= ~own;
    }
    substitute(bundle, numbers);
    for (uint32_t row = 0; row < bundle.rows.count; ++row) {
        bundle.rows[row].impulse = select(own, DoubleMatrix::narrow(numbers.unknowns[row]), bundle.rows[row].impulse);
    }
}

// From each row's demand to its impulse. In other lanes that is left with no meaning.
inline void solve_matrix(Bundle &bundle, Mask wanted) {
    if (any(wanted & ~bundle.precise)) {
        solve_in_floats(bundle, wanted & ~bundle.precise);
    }
    for (const DoubleMatrix &numbers : bundle.doubles) {
        if (numbers.has_any(wanted & bundle.precise)) {
            solve_in_doubles(bundle, numbers, wanted & bundle.precise);
        }
    }
}

// Leaves in each row's impulse the inertia that it meets, given the others' gains. A diagonal entry of the inverse is
// 1 / (1 / gain + the inverse mass that the other rows leave to that one).
inline void measure_inertia(Bundle &bundle) {
    for (const DoubleMatrix &numbers : bundle.doubles) {
        if (!numbers.has_any(bundle.used)) {
            continue;
        }
        const Mask own = numbers.own_lanes();
        assemble(bundle, numbers);
        factor(bundle, numbers);
        invert(bundle, numbers);
        for (uint32_t index = 0; index < bundle.rows.count; ++index) {
            Row &row = bundle.rows[index];
            const Real inverse_mass = DoubleMatrix::narrow(1 / numbers.factors[index] - numbers.read(1 / row.gain));
            row.impulse = select(own, 1 / max(inverse_mass, least_freedom * row.scale), row.impulse);
        }
    }
    bundle.stale = bundle.used;
}

} // namespace
} // namespace phy_builtin::joints
