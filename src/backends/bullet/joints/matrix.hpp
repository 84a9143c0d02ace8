// A bundle's matrix, J M^-1 J^T + 1 / gain, and its sparse L D L^T factors.
#pragma once

#include "bundle.hpp"

namespace phy_bullet::joints {
namespace {

// A row whose pivot is below this share of its scale is left out. Where bodies have locks a row may merely repeat them,
// and rounding in the floats that it comes from then leaves up to about 1e-13. Otherwise rows repeat only in loops,
// which give.
inline constexpr float least_locked_pivot = 1e-10f, least_pivot = 1e-20f;

// A coordinate that the locks leave no freedom has this share of its scale, so that its inertia is finite.
inline constexpr float least_freedom = 1e-10f;

#define PHY_UNROLLED _Pragma("GCC unroll 8")

using HalfReal = float __attribute__((vector_size(sizeof(Real) / 2)));

PHY_WIDE_INLINE HalfReal half_of(const Real &real, uint32_t half) {
    HalfReal part;
    std::memcpy(&part, reinterpret_cast<const char *>(&real) + half * sizeof part, sizeof part);
    return part;
}

PHY_WIDE_INLINE void set_half(Real &real, uint32_t half, HalfReal part) {
    std::memcpy(reinterpret_cast<char *>(&real) + half * sizeof part, &part, sizeof part);
}

// GCC splits its own conversion into quarters.
PHY_WIDE_INLINE Entry widen(HalfReal part) {
#if PHY_LANES == 16
    return _mm512_maskz_cvtps_pd(0xff, part);
#elif PHY_LANES == 8
    return _mm256_cvtps_pd(part);
#else
    return __builtin_convertvector(part, Entry);
#endif
}

PHY_WIDE_INLINE HalfReal narrow(Entry entry) {
    return __builtin_convertvector(entry, HalfReal);
}

// Visits each half that has one of these lanes, and returns the lanes of those halves.
template <typename Visit>
PHY_WIDE_INLINE Mask for_each_half(Mask wanted, Visit visit) {
    Real visited = {};
    for (uint32_t half = 0; half < 2; ++half) {
        if (((bits_of(wanted) >> half * half_lanes) & ((1u << half_lanes) - 1)) != 0) {
            visit(half);
            set_half(visited, half, HalfReal{} + 1);
        }
    }
    return visited > 0;
}

// Each term times the root of its body's inverse mass, so that the matrix is made of their dot products.
inline void weigh_terms(const Bundle &bundle, uint32_t index) {
    const Pattern::Body &shape = bundle.pattern->bodies[index];
    const Body &body = bundle.bodies[index];
    const Vector root = body.freedom.linear * (1 / sqrt(body.whole_mass));
    Screw *const weighed = bundle.weighed_terms;
    for (uint32_t place = 0; place < shape.terms.end - shape.terms.first; ++place) {
        const Screw &term = bundle.terms[bundle.pattern->terms_by_body[shape.terms.first + place]];
        weighed[place].angular = project(body.root_inverse_inertia, term.angular);
        if (place < shape.pushing_terms) {
            weighed[place].linear = term.linear * root;
        }
    }
}

PHY_WIDE_INLINE void widen(const Vector &vector, uint32_t half, Entry *entries) {
    entries[0] = widen(half_of(vector.x, half));
    entries[1] = widen(half_of(vector.y, half));
    entries[2] = widen(half_of(vector.z, half));
}

// Adds the products of one term with itself and those before it. `Width` is 3 if it only turns its body, and else 6.
template <uint32_t Width>
PHY_WIDE_INLINE const uint32_t *add_products(Entry *matrix, const Entry *first, const Entry *own,
                                             const uint32_t *product) {
    Entry kept[Width];
    for (uint32_t part = 0; part < Width; ++part) {
        kept[part] = own[part];
    }
    for (const Entry *other = first; other <= own; other += 6) {
        Entry sum = kept[0] * other[0];
        for (uint32_t part = 1; part < Width; ++part) {
            sum += kept[part] * other[part];
        }
        matrix[*product++] += sum;
    }
    return product;
}

// Returns the place in the pattern's products where the next body's begin.
inline const uint32_t *add_body(const Bundle &bundle, const Pattern::Body &body, uint32_t half,
                                const uint32_t *product) {
    Entry *const matrix = bundle.halves[half].matrix, *const first = bundle.scratch;
    for (uint32_t term = 0; term < body.terms.end - body.terms.first; ++term) {
        Entry *const own = first + 6 * term;
        widen(bundle.weighed_terms[term].angular, half, own);
        if (term < body.pushing_terms) {
            widen(bundle.weighed_terms[term].linear, half, own + 3);
            product = add_products<6>(matrix, first, own, product);
        } else {
            product = add_products<3>(matrix, first, own, product);
        }
    }
    return product;
}

inline void assemble_matrix(Bundle &bundle, Mask wanted) {
    const Pattern &pattern = *bundle.pattern;
    bundle.stale |= for_each_half(wanted, [&](uint32_t half) {
        std::memset(bundle.halves[half].matrix, 0,
                    (pattern.entry_count() + pattern.doubled_rows.size()) * sizeof(Entry));
    });
    const uint32_t *product = pattern.products.data();
    for (uint32_t index = 0; index < pattern.dynamic_count; ++index) {
        const uint32_t *const first = product;
        weigh_terms(bundle, index);
        for_each_half(wanted, [&](uint32_t half) { product = add_body(bundle, pattern.bodies[index], half, first); });
    }
    for_each_half(wanted, [&](uint32_t half) {
        Entry *const matrix = bundle.halves[half].matrix;
        for (uint32_t index = 0; index < count_of(pattern.doubled_rows); ++index) {
            matrix[pattern.doubled_rows[index]] += 2 * matrix[pattern.entry_count() + index];
        }
    });
}

// Without the gain's part.
inline Real diagonal_of(const Bundle &bundle, uint32_t row) {
    Real diagonal = {};
    for_each_half(bundle.used,
                  [&](uint32_t half) { set_half(diagonal, half, narrow(bundle.halves[half].matrix[row])); });
    return diagonal;
}

// The columns of one joint. They have the same rows below the joint's own, so they are worked on together.
template <uint32_t Count>
struct Columns {
    PHY_WIDE_INLINE Columns(const Bundle &bundle, uint32_t of_half, uint32_t first_column)
        : half(of_half), first(first_column), factors(bundle.halves[half].factors) {
        const uint32_t *starts = &bundle.pattern->column_starts[first];
        below = starts[Count] - starts[Count - 1];
        rows = bundle.pattern->entry_rows.data() + starts[Count - 1];
        for (uint32_t own = 0; own < Count; ++own) {
            lower[own] = factors + (starts[own + 1] - below);
        }
    }

    // An entry among the joint's own rows.
    PHY_WIDE_INLINE Entry &within(uint32_t row, uint32_t column) const {
        return *(lower[column] - (Count - row));
    }

    uint32_t half, first, below;
    Entry *factors;
    const uint32_t *rows; // those below
    Entry *lower[Count];  // and each column's entries in them
};

// Calls `stage` with a joint's columns, whose number it then knows when it is compiled.
template <uint32_t Count = coordinate_count - 1, typename Stage>
PHY_WIDE_INLINE void on_columns(const Bundle &bundle, uint32_t half, Span rows, Stage &stage) {
    if constexpr (Count > 1) {
        if (rows.end - rows.first < Count) {
            on_columns<Count - 1>(bundle, half, rows, stage);
            return;
        }
    }
    stage(bundle, Columns<Count>(bundle, half, rows.first));
}

struct Elimination {
    const uint32_t *update;
    HalfReal least_share;

    template <uint32_t Count>
    PHY_WIDE_INLINE void operator()(const Bundle &bundle, const Columns<Count> &columns) {
        Entry *const diagonal = columns.factors + columns.first;
        Entry inverses[Count];
        PHY_UNROLLED for (uint32_t own = 0; own < Count; ++own) {
            const Row &row = bundle.rows[columns.first + own];
            const Entry pivot = diagonal[own] + widen(1 / half_of(row.gain, columns.half));
            const Entry inverse = pivot > widen(least_share * half_of(row.scale, columns.half)) ? 1 / pivot : Entry{};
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
                Entry value = columns.lower[own][i];
                for (uint32_t earlier = 0; earlier < own; ++earlier) {
                    value -= columns.within(own, earlier) * values[earlier];
                }
                values[own] = value;
                columns.lower[own][i] = value * inverses[own];
            }
            for (uint32_t j = 0; j <= i; ++j) {
                Entry sum = values[0] * columns.lower[0][j];
                PHY_UNROLLED for (uint32_t own = 1; own < Count; ++own) {
                    sum += values[own] * columns.lower[own][j];
                }
                columns.factors[*update++] -= sum;
            }
        }
    }
};

// Leaves L below the diagonal, and the inverse of D on it.
inline void factor(const Bundle &bundle, uint32_t half) {
    const Real least_share = select(bundle.locked, splat(least_locked_pivot), splat(least_pivot));
    Elimination elimination = {bundle.pattern->updates.data(), half_of(least_share, half)};
    std::memcpy(bundle.halves[half].factors, bundle.halves[half].matrix, bundle.pattern->entry_count() * sizeof(Entry));
    for (const Pattern::Joint &joint : bundle.pattern->joints) {
        on_columns(bundle, half, joint.rows, elimination);
    }
}

// Divides the unknowns by L D.
struct Forward {
    template <uint32_t Count>
    PHY_WIDE_INLINE void operator()(const Bundle &bundle, const Columns<Count> &columns) const {
        Entry *const unknowns = bundle.unknowns;
        Entry values[Count];
        PHY_UNROLLED for (uint32_t own = 0; own < Count; ++own) {
            Entry value = unknowns[columns.first + own];
            for (uint32_t earlier = 0; earlier < own; ++earlier) {
                value -= columns.within(own, earlier) * values[earlier];
            }
            values[own] = value;
            unknowns[columns.first + own] = value * columns.factors[columns.first + own];
        }
        for (uint32_t i = 0; i < columns.below; ++i) {
            Entry sum = values[0] * columns.lower[0][i];
            PHY_UNROLLED for (uint32_t own = 1; own < Count; ++own) {
                sum += values[own] * columns.lower[own][i];
            }
            unknowns[columns.rows[i]] -= sum;
        }
    }
};

// Divides them by the transpose of L.
struct Backward {
    template <uint32_t Count>
    PHY_WIDE_INLINE void operator()(const Bundle &bundle, const Columns<Count> &columns) const {
        Entry *const unknowns = bundle.unknowns;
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
            set_half(bundle.rows[columns.first + own].impulse, columns.half, narrow(values[own]));
        }
    }
};

inline void substitute(const Bundle &bundle, uint32_t half) {
    const Array<Pattern::Joint> &joints = bundle.pattern->joints;
    const Forward forward;
    const Backward backward;
    for (uint32_t row = 0; row < count_of(bundle.pattern->rows); ++row) {
        bundle.unknowns[row] = widen(half_of(bundle.rows[row].demand, half) / half_of(bundle.rows[row].gain, half));
    }
    for (const Pattern::Joint &joint : joints) {
        on_columns(bundle, half, joint.rows, forward);
    }
    for (auto joint = joints.rbegin(); joint != joints.rend(); ++joint) {
        on_columns(bundle, half, joint->rows, backward);
    }
}

// Takahashi's recurrence: replaces a column of the factors with that of the inverse, given the later ones. `update`
// lists where the inverse has each pair of the rows below the column's joint.
inline void invert_column(const Bundle &bundle, Entry *inverse, uint32_t column, uint32_t joint_end,
                          const uint32_t *update) {
    const uint32_t *starts = bundle.pattern->column_starts.data();
    const uint32_t count = starts[column + 1] - starts[column], own = joint_end - 1 - column;
    Entry *const below = inverse + starts[column], *const found = bundle.scratch;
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

// Leaves each row's mobility in its impulse.
// A diagonal entry of the inverse is 1 / (1 / gain + the mobility that the other rows leave to that one).
inline void invert(const Bundle &bundle, uint32_t half) {
    Entry *const inverse = bundle.halves[half].factors;
    const Pattern &pattern = *bundle.pattern;
    const uint32_t *update = pattern.updates.data() + pattern.updates.size();
    for (uint32_t joint = count_of(pattern.joints); joint-- > 0;) {
        const Span rows = pattern.joints[joint].rows;
        const uint32_t below = pattern.column_starts[rows.end] - pattern.column_starts[rows.end - 1];
        update -= below * (below + 1) / 2;
        for (uint32_t column = rows.end; column-- > rows.first;) {
            invert_column(bundle, inverse, column, rows.end, update);
            Row &row = bundle.rows[column];
            set_half(row.impulse, half, narrow(1 / inverse[column] - widen(1 / half_of(row.gain, half))));
        }
    }
}

// From each row's demand to its impulse. In other lanes that is left with no meaning.
inline void solve_matrix(Bundle &bundle, Mask wanted) {
    bundle.stale &= ~for_each_half(wanted & bundle.stale, [&](uint32_t half) { factor(bundle, half); });
    for_each_half(wanted, [&](uint32_t half) { substitute(bundle, half); });
}

// Leaves in each row's impulse the inertia that it meets, given the others' gains.
inline void measure_inertia(Bundle &bundle) {
    bundle.stale |= for_each_half(bundle.used, [&](uint32_t half) {
        factor(bundle, half);
        invert(bundle, half);
    });
    for (Row &row : bundle.rows) {
        row.impulse = 1 / max(row.impulse, least_freedom * row.scale);
    }
}

} // namespace
} // namespace phy_bullet::joints
