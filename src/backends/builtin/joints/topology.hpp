// The structure that alike mechanisms share: their bodies, rows and constraints, and the sparsity pattern of the
// factors of their matrix.
//
// A mechanism is a set of joints that is solved as one linear system, J M^-1 J^T plus a diagonal of compliances.
#pragma once

#include "backends/builtin/joints/layout.hpp"
#include "backends/support/arrays.hpp"

namespace phy_builtin::joints {

constexpr uint32_t none = UINT32_MAX;

// A number for each end of a joint: two for each pair of frames.
struct Ends {
    uint32_t count;
    std::array<uint32_t, 2 * PHY_MAX_TENDON_TERMS> items;

    uint32_t *begin() {
        return items.data();
    }

    uint32_t *end() {
        return items.data() + count;
    }

    const uint32_t *begin() const {
        return items.data();
    }

    const uint32_t *end() const {
        return items.data() + count;
    }

    uint32_t operator[](uint32_t index) const {
        return items[index];
    }
};

// One joint of a mechanism. It has no padding, so it is compared as bytes.
struct Member {
    Layout layout;
    uint16_t closes_loop; // it is the joint of a loop that stays open if the loop cannot close
    uint16_t in_loop;     // other locks or hard limits also join its bodies, perhaps through the world
    Ends bodies;          // dynamic bodies by order of appearance, and otherwise `none`
};

// A run of indices.
struct Span {
    uint32_t first, end;
};

struct Topology {
    struct Body {
        uint32_t member, end; // where to find it
        Span terms;           // in terms_by_body; those that only turn it come last
        uint32_t pushing_terms;
    };

    struct FramePair {
        uint32_t body_a, body_b;
        bool is_pulley;
    };

    struct Joint {
        Layout layout;
        uint32_t member;
        uint32_t first_pair;
        Span rows;
    };

    struct Row {
        uint32_t coordinate;
        bool in_loop, closes_loop;
        bool is_tendon;
        bool wraps; // an angle that counts no turns
        Span terms, constraints;
    };

    struct Armature {
        uint32_t row, constraint;
    };

    // One body's block of a row of J. They come in twos: body a's, then body b's.
    struct Term {
        uint32_t row, pair, body;
        bool only_turns;
    };

    explicit Topology(const phy_allocator &allocator)
        : bodies(allocator), pairs(allocator), joints(allocator), rows(allocator), terms(allocator),
          terms_by_body(allocator), constraints(allocator), armatures(allocator), locked_rows(allocator),
          bounded_rows(allocator), column_starts(allocator), entry_rows(allocator), products(allocator),
          updates(allocator), doubled_rows(allocator) {}

    Array<Body> bodies; // the dynamic ones first. The others appear once for each end that they are at
    uint32_t dynamic_count = 0;
    Array<FramePair> pairs;
    Array<Joint> joints; // in the order of elimination
    Array<Row> rows;
    Array<Term> terms;
    Array<uint32_t> terms_by_body;
    Array<ConstraintKind> constraints;
    Array<Armature> armatures;
    bool has_drives_or_friction = false;
    bool has_loop = false;                     // of locks and hard limits
    Array<uint32_t> locked_rows, bounded_rows; // those with a lock alone, and the others

    // The matrix is stored as its diagonal, and then the entries below that, column by column.
    Array<uint32_t> column_starts; // of the entries below the diagonal; one more than there are rows
    Array<uint32_t> entry_rows;
    Array<uint32_t> products; // for each body and each pair i >= j of its terms, the entry that they add to
    Array<uint32_t> updates;  // for each joint and each pair of the rows below its own, the entry that it changes
    uint32_t scratch_count = 0;

    // A coupling may meet one body several times, and the product of two such terms counts double. Each such product is
    // put after the matrix's entries, and this has its row.
    Array<uint32_t> doubled_rows;

    uint64_t cost = 0;   // multiplications to factor it
    uint64_t serial = 0; // tells topologies apart

    uint32_t entry_count() const {
        return count_of(entry_rows);
    }
};

struct Residual;

struct Mechanism {
    const Topology *topology;
    const uint32_t *slots; // of its members
    uint32_t layer;
    bool is_part;       // of a set of joints that was split
    Residual *residual; // in this step
};

// False, leaving the topology unfit for use, if it would cost more than `budget`.
bool build_topology(const Array<Member> &members, uint64_t budget, Topology &topology);

} // namespace phy_builtin::joints
