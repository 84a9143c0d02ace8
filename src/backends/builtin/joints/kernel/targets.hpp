// Sets the gain, target velocity and bounds of each constraint (see Constraint in bundle.hpp) from its drive, friction,
// armature, limit or lock. Gains are set once in a step, and targets before each solve.
#pragma once

#include "backends/builtin/joints/kernel/ldlt.hpp"

namespace phy_builtin::joints {
namespace {

// Gains over the row's load. A lock is as rigid as the matrix can hold. A limit and friction give a little, in
// that order, so that it is settled which of them yields where they and a lock contradict each other.
inline constexpr float lock_gain = 1e13f;
inline constexpr float limit_gain = 1e7f;
inline constexpr float friction_gain = 1e5f;

// A row's load is the mass along it. But a light link must hold what hangs from it, so that is at least this share of
// what it would be between the mechanism's heaviest bodies. It sets how rigid the row is, and is given to no body.
inline constexpr float least_load_share = 0.01f;

// The rows of a loop may repeat or contradict each other, and a straight bridge would need an infinite tension. So
// every joint of a loop is a stiff spring, which shares the load out evenly. It takes back this share of its stretch in
// a substep of the world's, up to a stretch (m or rad) beyond which it is moved back instead.
inline constexpr float loop_gain = 2e4f;
inline constexpr float loop_recovery = 0.1f;
inline constexpr float loop_stretch = 0.002f;

// A loop is jammed where its spring pulls with this share of the most that it can, and so gains next to nothing.
inline constexpr float jammed_share = 0.5f;

// A gap closes at this rate (1/s), and at least at these speeds (m/s and rad/s): 100 m closes in a quarter of a second.
inline constexpr float closing_rate = 40;
inline constexpr float closing_speed = 6;
inline constexpr float closing_turn_speed = 12;

// Shares of a row's scale: the least inverse mass that it is taken to have, and the gain of a row that is only being
// probed.
inline constexpr float least_inverse_mass = 1e-6f;
inline constexpr float probe_gain = 1e-6f;

// Visits each constraint as (the topology's row, the row, the kind, the constraint's index).
template <typename Visit>
void for_each_constraint(Bundle &bundle, Visit visit) {
    const Topology &topology = *bundle.topology;
    for (uint32_t index = 0; index < count_of(topology.rows); ++index) {
        const Topology::Row &shape = topology.rows[index];
        for (uint32_t constraint = shape.constraints.first; constraint < shape.constraints.end; ++constraint) {
            visit(shape, bundle.rows[index], topology.constraints[constraint], constraint);
        }
    }
}

// Visits each armature as (its row, the constraint's index).
template <typename Visit>
void for_each_armature(Bundle &bundle, Visit visit) {
    for (const Topology::Armature &armature : bundle.topology->armatures) {
        visit(bundle.rows[armature.row], armature.constraint);
    }
}

// The greatest mass in a mechanism, and the greatest finite inertia about a joint.
struct Heaviest {
    Real mass, inertia;
};

inline Heaviest find_heaviest(Bundle &bundle) {
    Heaviest most = {};
    const auto add = [&](uint32_t index, const Vector &lever) {
        if (index < bundle.dynamic_bodies.count) {
            const Body &body = bundle.bodies[index];
            const Real own = min(body.inertia.x, min(body.inertia.y, body.inertia.z));
            most.mass = max(most.mass, body.mass);
            most.inertia =
                max(most.inertia, select(own < immovable_inertia, max(own, body.mass * dot(lever, lever)), Real{}));
        }
    };
    for (uint32_t index = 0; index < bundle.pairs.count; ++index) {
        add(bundle.topology->pairs[index].body_a, bundle.pairs[index].lever_a);
        add(bundle.topology->pairs[index].body_b, bundle.pairs[index].lever_b);
    }
    for (const Topology::Armature &armature : bundle.topology->armatures) {
        Real &greatest = bundle.topology->terms[bundle.topology->rows[armature.row].terms.first].only_turns
                             ? most.inertia
                             : most.mass;
        greatest = max(greatest, bundle.constraints[armature.constraint].gain);
    }
    return most;
}

inline void measure_inverse_masses(Bundle &bundle) {
    const Topology &topology = *bundle.topology;
    const Heaviest heaviest = find_heaviest(bundle);
    const Real least_moving = 1 / heaviest.mass, least_turning = 1 / max(heaviest.inertia, 1e-30f);
    assemble_floats(bundle);
    for (uint32_t row = 0; row < count_of(topology.rows); ++row) {
        bundle.rows[row].scale = splat(1e-15f);
        bundle.rows[row].load = Real{};
    }
    for (uint32_t index = 0; index < topology.dynamic_count; ++index) {
        const Body &body = bundle.bodies[index];
        const Basis &root = body.root_inverse_inertia;
        const Real turning = dot(root.x, root.x) + dot(root.y, root.y) + dot(root.z, root.z);
        const Real moving = max(max(body.inverse_mass.x, body.inverse_mass.y), body.inverse_mass.z);
        for (uint32_t place = topology.bodies[index].terms.first; place < topology.bodies[index].terms.end; ++place) {
            const Topology::Term &shape = topology.terms[topology.terms_by_body[place]];
            const Spatial term = term_of(bundle, topology.terms_by_body[place]);
            const Real angular = dot(term.angular, term.angular), linear = dot(term.linear, term.linear);
            bundle.rows[shape.row].scale += turning * angular + moving * linear;
            bundle.rows[shape.row].load += least_turning * angular + least_moving * linear;
        }
    }
    for (uint32_t index = 0; index < count_of(topology.rows); ++index) {
        Row &row = bundle.rows[index];
        row.inverse_mass = max(bundle.floats.matrix[index], least_inverse_mass * row.scale);
        row.load = max(1 / row.inverse_mass, select(row.load > 0, least_load_share / row.load, Real{}));
    }
}

inline Real error_of(const Row &row) {
    return row.value - clamp(row.value, row.lower, row.upper);
}

// How the solve takes back stretch.
struct Recovery {
    float share;   // in a substep
    float stretch; // the most that counts
};

// A loop's spring is the same however many substeps the island takes. The loops of a split mechanism close by it alone,
// since moving one part to close its gaps would tear the others open.
inline Recovery recovery_of(const Bundle &bundle, const Topology::Row &shape) {
    return {bundle.topology->has_loop ? loop_recovery / bundle.refinement : 0,
            bundle.is_part && shape.in_loop ? INFINITY : loop_stretch};
}

inline Real rigid_gain(const Row &row, ConstraintKind kind) {
    return kind == ConstraintKind::lock ? lock_gain / row.inverse_mass : limit_gain * row.load;
}

inline Real rigid_gain(const Bundle &bundle, const Topology::Row &shape, const Row &row, ConstraintKind kind) {
    return shape.in_loop ? loop_gain / bundle.refinement * row.load : rigid_gain(row, kind);
}

// Sets the rows' gains as if only locks and armature acted.
inline void hold_locks_alone(Bundle &bundle) {
    for (Row &row : bundle.rows) {
        row.gain = probe_gain / row.scale;
    }
    for_each_constraint(bundle, [&](const Topology::Row &shape, Row &row, ConstraintKind kind, uint32_t index) {
        if (kind == ConstraintKind::lock) {
            row.gain = rigid_gain(bundle, shape, row, kind);
        } else if (kind == ConstraintKind::armature) {
            row.gain += bundle.constraints[index].gain;
        }
    });
    bundle.stale = bundle.used;
}

// The inertia of a coordinate is what it meets with every lock held and all else free.
inline void scale_acceleration_drives(Bundle &bundle) {
    hold_locks_alone(bundle);
    measure_inertia(bundle);
    for_each_armature(bundle, [&](Row &row, uint32_t index) { row.impulse += bundle.constraints[index].gain; });
    for_each_constraint(bundle, [&](const Topology::Row &, Row &row, ConstraintKind kind, uint32_t constraint) {
        if (kind == ConstraintKind::drive) {
            Spring &spring = bundle.springs[constraint];
            const Real inertia = select(spring.by_acceleration, row.impulse, splat(1));
            spring.stiffness *= inertia;
            spring.damping *= inertia;
        }
    });
}

// Springs follow Houbolt's method (1950), written as a filter: the force is the mean of the last substep's and of
// backward Euler's. The lag of the one cancels the lead of the other, so a spring of frequency w has a damping ratio of
// only (w h)^3 / 2, and yet one that is too stiff for the substep settles at once.
inline Real next_force(const Spring &spring, Real error) {
    return 0.5f * (spring.force + spring.stiffness * error);
}

inline Real spring_gain(const Spring &spring, Real damping, float substep) {
    return substep * (damping + 0.5f * substep * spring.stiffness);
}

// Too stiff for a substep to follow, so that it takes energy.
inline Mask is_stiff(const Spring &spring, const Row &row, float substep) {
    return substep * substep * spring.stiffness * row.inverse_mass > 1;
}

inline Real drive_error(const Spring &spring, const Topology::Row &shape, const Row &row) {
    return shape.wraps ? wrap(spring.position - row.value) : spring.position - row.value;
}

// A new target or stiffness should act at once, so the filter starts as if the spring had been that way for a while.
// One that is stiff for the substep keeps its lag, without which it would overshoot.
inline void start_drive(Spring &spring, const Topology::Row &shape, const Row &row, float substep) {
    const Real steady = spring.stiffness * (drive_error(spring, shape, row) + substep * row.rate);
    spring.force += (steady - spring.force) / (1 + substep * substep * spring.stiffness * row.inverse_mass);
}

// The nearer of a row's limits.
struct NearerLimit {
    Mask lower;
    Real side;      // 1 if it pushes the value up, and otherwise -1
    Real clearance; // negative past it
};

inline NearerLimit nearer_limit(const Row &row, Real motion) {
    const Real above = row.value - row.lower, below = row.upper - row.value;
    const Mask lower = above + motion < below - motion;
    return {lower, select(lower, splat(1), splat(-1)), select(lower, above, below)};
}

inline void push_only(Constraint &constraint, const NearerLimit &limit) {
    constraint.least = select(limit.lower, Real{}, -infinite);
    constraint.most = select(limit.lower, infinite, Real{});
}

inline void set_drive_target(Constraint &constraint, const Spring &spring, const Topology::Row &shape, const Row &row,
                             float substep) {
    constraint.offset = substep * (next_force(spring, drive_error(spring, shape, row)) +
                                   spring.damping * spring.velocity + spring.effort);
}

// It damps only once the limit is passed. With equal limits it pulls both ways.
inline void set_soft_limit_target(Constraint &constraint, const Spring &spring, const Row &row, float substep) {
    const NearerLimit limit = nearer_limit(row, substep * row.rate);
    const Mask both_ways = row.lower == row.upper;
    push_only(constraint, limit);
    constraint.least = select(both_ways, -infinite, constraint.least);
    constraint.most = select(both_ways, infinite, constraint.most);
    constraint.gain = spring_gain(spring, select(both_ways | (limit.clearance < 0), spring.damping, Real{}), substep);
    constraint.offset = substep * next_force(spring, -limit.side * limit.clearance);
}

// The rate may use up the clearance within the substep, and no more.
inline void set_hard_limit_target(Constraint &constraint, const Row &row, Recovery recovery, float substep) {
    const NearerLimit limit = nearer_limit(row, substep * row.rate);
    const Real allowance =
        select(limit.clearance > 0, limit.clearance, recovery.share * max(limit.clearance, -recovery.stretch));
    push_only(constraint, limit);
    constraint.target -= limit.side * allowance * (1 / substep);
}

// Only a gap that the step began with, as after a teleport, is closed gradually.
inline Real tolerated_error(const Topology::Row &shape, const Row &row, float dt) {
    const Real size = abs(error_of(row));
    const float speed = is_angle(shape.coordinate) ? closing_turn_speed : closing_speed;
    return max(min(size * (1 / (1 + closing_rate * dt)), size - speed * dt), shape.in_loop ? loop_stretch : 0);
}

// Moving the bodies cannot close a jammed loop, and trying would shake them. The joints that close it are left
// open, as springs that find the compromise, and its other joints are made rigid.
inline void leave_jams_open(Bundle &bundle, float substep) {
    Mask open = {}; // and so perhaps jammed, which shows at once only if the other joints do not stretch
    for_each_constraint(bundle, [&](const Topology::Row &shape, const Row &row, ConstraintKind kind, uint32_t index) {
        if (shape.closes_loop && kind >= ConstraintKind::hard_limit) {
            const Constraint &constraint = bundle.constraints[index];
            open |= abs(error_of(row)) > 2 * loop_stretch;
            bundle.jammed |=
                (abs(error_of(row)) > loop_stretch) &
                (abs(constraint.impulse) >
                 constraint.gain * (jammed_share * recovery_of(bundle, shape).share * loop_stretch / substep));
        }
    });
    for_each_constraint(bundle, [&](const Topology::Row &shape, Row &row, ConstraintKind kind, uint32_t index) {
        if (shape.closes_loop && kind >= ConstraintKind::hard_limit) {
            row.tolerated = select(bundle.jammed, abs(error_of(row)) + loop_stretch, row.tolerated);
        } else if (shape.in_loop && kind >= ConstraintKind::hard_limit) {
            Real &gain = bundle.constraints[index].gain;
            gain = select(open | bundle.jammed, rigid_gain(row, kind), gain);
        }
    });
}

// Once in a step. Steady gains let one factoring serve two solves.
inline void set_gains(Bundle &bundle, const StepClock &clock) {
    const float substep = clock.substep;
    measure_inverse_masses(bundle);
    if (bundle.has_acceleration_drives) {
        scale_acceleration_drives(bundle);
    }
    for_each_constraint(bundle, [&](const Topology::Row &shape, Row &row, ConstraintKind kind, uint32_t index) {
        Constraint &constraint = bundle.constraints[index];
        Spring &spring = bundle.springs[index];
        if (kind == ConstraintKind::drive || kind == ConstraintKind::soft_limit) {
            constraint.gain = spring_gain(spring, spring.damping, substep);
            bundle.undisturbed &= ~is_stiff(spring, row, substep * bundle.refinement);
            if (kind == ConstraintKind::drive) {
                start_drive(spring, shape, row, substep);
            }
        } else if (kind == ConstraintKind::friction) {
            constraint.gain = friction_gain * row.load;
        } else if (kind >= ConstraintKind::hard_limit) {
            constraint.gain = rigid_gain(bundle, shape, row, kind);
            row.tolerated = bundle.is_part && shape.in_loop ? infinite : tolerated_error(shape, row, clock.dt);
        }
        constraint.most =
            kind == ConstraintKind::drive || kind == ConstraintKind::friction ? constraint.most : infinite;
        constraint.least = -constraint.most;
    });
    if (bundle.topology->has_loop && !bundle.is_part) {
        leave_jams_open(bundle, substep);
    }
}

// For the solve before the bodies move. The target allows for the curvature, so the bodies land on the constraint; see
// curvature_correction.hpp. A rigid constraint is offset by its present impulse, so that its finite gain lets nothing
// creep.
inline void set_solve_targets(Bundle &bundle, float substep) {
    for_each_constraint(bundle, [&](const Topology::Row &shape, Row &row, ConstraintKind kind, uint32_t index) {
        Constraint &constraint = bundle.constraints[index];
        const Recovery recovery = recovery_of(bundle, shape);
        constraint.target = -row.curvature;
        const Real momentum = momentum_of(constraint);
        constraint.offset = shape.in_loop ? Real{} : constraint.impulse;
        switch (kind) {
        case ConstraintKind::armature:
            constraint.offset = momentum;
            break;
        case ConstraintKind::back_emf:
            constraint.offset = Real{};
            break;
        case ConstraintKind::drive:
            set_drive_target(constraint, bundle.springs[index], shape, row, substep);
            break;
        case ConstraintKind::friction:
            constraint.offset = constraint.impulse;
            break;
        case ConstraintKind::soft_limit:
            set_soft_limit_target(constraint, bundle.springs[index], row, substep);
            break;
        case ConstraintKind::hard_limit:
            set_hard_limit_target(constraint, row, recovery, substep);
            break;
        case ConstraintKind::lock:
            constraint.target -= clamp(row.value - row.lower, splat(-recovery.stretch), splat(recovery.stretch)) *
                                 (recovery.share / substep);
            break;
        }
        constraint.impulse = clamp(constraint.impulse, constraint.least, constraint.most);
    });
}

// For the solve after they have moved, which makes their velocities agree with the joints where they now are.
inline void set_relax_targets(Bundle &bundle, float substep) {
    for_each_constraint(bundle, [&](const Topology::Row &, Row &row, ConstraintKind kind, uint32_t index) {
        Constraint &constraint = bundle.constraints[index];
        constraint.target = Real{};
        if (kind == ConstraintKind::hard_limit) {
            set_hard_limit_target(constraint, row, Recovery{}, substep);
        }
        if (kind == ConstraintKind::friction || kind >= ConstraintKind::hard_limit) {
            constraint.offset = constraint.impulse;
        }
    });
}

// For an impact, which is too brief for drives, springs and friction to act.
inline void set_impact_targets(Bundle &bundle) {
    for_each_constraint(bundle, [&](const Topology::Row &, Row &row, ConstraintKind kind, uint32_t index) {
        Constraint &constraint = bundle.constraints[index];
        constraint.offset = kind == ConstraintKind::armature ? momentum_of(constraint) : Real{};
        constraint.impulse = constraint.target = Real{};
        if (kind == ConstraintKind::hard_limit) {
            set_hard_limit_target(constraint, row, Recovery{}, bundle.clock.substep);
        } else if (kind != ConstraintKind::lock && kind != ConstraintKind::armature) {
            constraint.least = constraint.most = Real{};
        }
    });
}

// Once the bodies have moved.
inline void advance_springs(Bundle &bundle) {
    const Topology &topology = *bundle.topology;
    for (const uint32_t index : topology.bounded_rows) {
        const Topology::Row &shape = topology.rows[index];
        for (uint32_t place = shape.constraints.first; place < shape.constraints.end; ++place) {
            Spring &spring = bundle.springs[place];
            if (topology.constraints[place] == ConstraintKind::drive) {
                spring.force = next_force(spring, drive_error(spring, shape, bundle.rows[index]));
            } else if (topology.constraints[place] == ConstraintKind::soft_limit) {
                spring.force = next_force(spring, -error_of(bundle.rows[index]));
            }
        }
    }
}

// Where a lock or hard limit is out by more than it may be and this much besides (m, and rad).
inline Mask has_position_error(const Bundle &bundle, float distance, float angle) {
    const Topology &topology = *bundle.topology;
    Mask open = {};
    for (uint32_t index = 0; index < count_of(topology.rows); ++index) {
        if (topology.constraints[topology.rows[index].constraints.end - 1] >= ConstraintKind::hard_limit) {
            const Row &row = bundle.rows[index];
            open |= abs(error_of(row)) > row.tolerated + (is_angle(topology.rows[index].coordinate) ? angle : distance);
        }
    }
    return open & bundle.used;
}

// For a solve whose velocities are displacements. Springs resist it, or a stiff one would be wound up for free.
inline void set_position_targets(Bundle &bundle, bool mend_angles) {
    for_each_constraint(bundle, [&](const Topology::Row &shape, Row &row, ConstraintKind kind, uint32_t index) {
        const Real error = error_of(row);
        const Real left =
            mend_angles || !is_angle(shape.coordinate) ? clamp(error, -row.tolerated, row.tolerated) : error;
        Constraint &correction = bundle.corrections[index];
        correction = Constraint{};
        correction.gain = bundle.constraints[index].gain;
        if (shape.in_loop && !shape.closes_loop && !bundle.is_part && kind >= ConstraintKind::hard_limit) {
            correction.gain = select(row.tolerated < INFINITY, rigid_gain(row, kind), correction.gain); // unless broken
        }
        if (kind == ConstraintKind::lock || kind == ConstraintKind::armature) {
            correction.target = kind == ConstraintKind::lock ? left - error : Real{};
            correction.least = -infinite;
            correction.most = infinite;
        } else if (kind == ConstraintKind::hard_limit) {
            const NearerLimit limit = nearer_limit(row, Real{});
            correction.target = left - limit.side * limit.clearance;
            push_only(correction, limit);
        } else if (kind == ConstraintKind::drive || kind == ConstraintKind::soft_limit) {
            correction.most = select(bundle.constraints[index].free, infinite, Real{});
            correction.least = -correction.most;
        }
    });
}

} // namespace
} // namespace phy_builtin::joints
