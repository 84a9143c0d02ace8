// Turns drives, friction, limits and locks into actions: impulses that are clamped linear functions of a row's rate.
#pragma once

#include "backends/builtin/joints/matrix.hpp"

namespace phy_builtin::joints {
namespace {

// Gains times the row's mobility. A lock is as rigid as the matrix can hold. A limit and friction give a little, in
// that order, so that it is settled which of them yields where they and a lock contradict each other.
inline constexpr float lock_gain = 1e13f;
inline constexpr float limit_gain = 1e7f;
inline constexpr float friction_gain = 1e5f;

// The rows of a loop may repeat or contradict each other, and a straight bridge would need an infinite tension. So the
// joint that closes a loop is a stiff spring, which takes back this share of its stretch in each substep, up to a
// stretch (m or rad) beyond which it is moved back instead.
inline constexpr float loop_gain = 1e4f;
inline constexpr float loop_recovery = 0.2f;
inline constexpr float loop_stretch = 0.002f;

// A loop is jammed where its spring pulls with this share of the most that it can, and so gains next to nothing.
inline constexpr float jammed_share = 0.5f;

// A gap closes at this rate (1/s), and at least at these speeds (m/s and rad/s): 100 m closes in a quarter of a second.
inline constexpr float closing_rate = 40;
inline constexpr float closing_speed = 6;
inline constexpr float closing_turn_speed = 12;

// Shares of a row's scale: the least mobility that it is taken to have, and the gain of a row that is only being
// probed.
inline constexpr float least_mobility = 1e-6f;
inline constexpr float probe_gain = 1e-6f;

// Visits each action as (the pattern's row, the row, the effect, the action's index).
template <typename Visit>
void for_each_action(Bundle &bundle, Visit visit) {
    const Pattern &pattern = *bundle.pattern;
    for (uint32_t index = 0; index < count_of(pattern.rows); ++index) {
        const Pattern::Row &shape = pattern.rows[index];
        for (uint32_t action = shape.actions.first; action < shape.actions.end; ++action) {
            visit(shape, bundle.rows[index], pattern.actions[action], action);
        }
    }
}

inline void measure_mobility(Bundle &bundle) {
    const Pattern &pattern = *bundle.pattern;
    assemble_singles(bundle);
    for (uint32_t row = 0; row < count_of(pattern.rows); ++row) {
        bundle.rows[row].scale = splat(1e-15f);
    }
    for (uint32_t index = 0; index < pattern.dynamic_count; ++index) {
        const Body &body = bundle.bodies[index];
        const Basis &root = body.root_inverse_inertia;
        const Real turning = dot(root.x, root.x) + dot(root.y, root.y) + dot(root.z, root.z);
        const Real moving = max(max(body.inverse_mass.x, body.inverse_mass.y), body.inverse_mass.z);
        for (uint32_t place = pattern.bodies[index].terms.first; place < pattern.bodies[index].terms.end; ++place) {
            const Pattern::Term &shape = pattern.terms[pattern.terms_by_body[place]];
            const Screw term = term_of(bundle, pattern.terms_by_body[place]);
            bundle.rows[shape.row].scale +=
                turning * dot(term.angular, term.angular) + moving * dot(term.linear, term.linear);
        }
    }
    for (uint32_t index = 0; index < count_of(pattern.rows); ++index) {
        Row &row = bundle.rows[index];
        row.mobility = max(bundle.singles.matrix[index], least_mobility * row.scale);
    }
}

inline Real error_of(const Row &row) {
    return row.value - clamp(row.value, row.lower, row.upper);
}

inline Real stop_gain(const Pattern::Row &shape, const Row &row, Effect effect) {
    return (shape.closes_loop ? loop_gain : effect == Effect::lock ? lock_gain : limit_gain) / row.mobility;
}

// The inertia of a coordinate is what it meets with every lock held and all else free.
inline void scale_acceleration_drives(Bundle &bundle) {
    for_each_action(bundle, [](const Pattern::Row &shape, Row &row, Effect effect, uint32_t) {
        row.gain = effect == Effect::lock ? stop_gain(shape, row, effect) : probe_gain / row.scale;
    });
    measure_inertia(bundle);
    for_each_action(bundle, [&](const Pattern::Row &, Row &row, Effect effect, uint32_t action) {
        if (effect == Effect::drive) {
            Spring &spring = bundle.springs[action];
            const Real inertia = select(spring.by_acceleration, row.impulse, splat(1));
            spring.stiffness *= inertia;
            spring.damping *= inertia;
        }
    });
}

// A spring that acts on where its coordinate will be is stable at any stiffness, but loses energy; one that acts on
// where it is keeps its energy, but only up to k h^2 / m = 4. This goes from the second to the first well before that.
inline Real anticipation_of(const Spring &spring, const Row &row, float substep) {
    return min(4 * substep * substep * spring.stiffness * row.mobility, splat(1));
}

inline Real spring_gain(const Spring &spring, Real damping, float substep) {
    return substep * (damping + substep * spring.anticipation * spring.stiffness);
}

// The nearer of a row's limits.
struct Stop {
    Mask lower;
    Real side;      // 1 if it pushes the value up, and otherwise -1
    Real clearance; // negative past it
};

inline Stop nearer_stop(const Row &row, Real motion) {
    const Real above = row.value - row.lower, below = row.upper - row.value;
    const Mask lower = above + motion < below - motion;
    return {lower, select(lower, splat(1), splat(-1)), select(lower, above, below)};
}

inline void push_only(Action &action, const Stop &stop) {
    action.least = select(stop.lower, Real{}, -infinite);
    action.most = select(stop.lower, infinite, Real{});
}

inline void aim_drive(Action &action, const Spring &spring, const Pattern::Row &shape, const Row &row, float substep) {
    const Real error = spring.position - row.value;
    action.offset = substep * (spring.stiffness * (shape.wraps ? wrap(error) : error) +
                               spring.damping * spring.velocity + spring.effort);
}

// It damps only once the limit is passed. With equal limits it pulls both ways.
inline void aim_soft_limit(Action &action, const Spring &spring, const Row &row, float substep) {
    const Stop stop = nearer_stop(row, substep * row.rate);
    const Mask both_ways = row.lower == row.upper;
    push_only(action, stop);
    action.least = select(both_ways, -infinite, action.least);
    action.most = select(both_ways, infinite, action.most);
    action.gain = spring_gain(spring, select(both_ways | (stop.clearance < 0), spring.damping, Real{}), substep);
    action.offset = -substep * spring.stiffness * stop.side * stop.clearance;
}

// The rate may use up the clearance within the substep, and no more.
inline void aim_hard_limit(Action &action, const Row &row, float recovery, float substep) {
    const Stop stop = nearer_stop(row, substep * row.rate);
    const Real allowance = select(stop.clearance > 0, stop.clearance, recovery * max(stop.clearance, -loop_stretch));
    push_only(action, stop);
    action.target -= stop.side * allowance * (1 / substep);
}

// Only a gap that the step began with, as after a teleport, is closed gradually.
inline Real tolerated_error(const Pattern::Row &shape, const Row &row, float dt) {
    const Real size = abs(error_of(row));
    const float speed = is_angle(shape.coordinate) ? closing_turn_speed : closing_speed;
    return max(min(size * (1 / (1 + closing_rate * dt)), size - speed * dt), shape.closes_loop ? loop_stretch : 0);
}

// Moving the bodies cannot close a jammed loop, and trying would shake them. Its springs alone find the compromise.
inline void leave_jams_open(Bundle &bundle, float substep) {
    for_each_action(bundle, [&](const Pattern::Row &shape, const Row &row, Effect effect, uint32_t index) {
        if (shape.closes_loop && effect >= Effect::hard_limit) {
            const Action &action = bundle.actions[index];
            bundle.jammed |=
                (abs(error_of(row)) > loop_stretch) &
                (abs(action.impulse) > action.gain * (jammed_share * loop_recovery * loop_stretch / substep));
        }
    });
    for_each_action(bundle, [&](const Pattern::Row &shape, Row &row, Effect effect, uint32_t) {
        if (shape.closes_loop && effect >= Effect::hard_limit) {
            row.tolerated = select(bundle.jammed, abs(error_of(row)) + loop_stretch, row.tolerated);
        }
    });
}

// Once in a step. Steady gains let one factoring serve two solves.
inline void set_gains(Bundle &bundle, const StepClock &clock) {
    const float substep = clock.substep;
    measure_mobility(bundle);
    if (bundle.has_acceleration_drives) {
        scale_acceleration_drives(bundle);
    }
    for_each_action(bundle, [&](const Pattern::Row &shape, Row &row, Effect effect, uint32_t index) {
        Action &action = bundle.actions[index];
        Spring &spring = bundle.springs[index];
        if (effect == Effect::drive || effect == Effect::soft_limit) {
            spring.anticipation = anticipation_of(spring, row, substep);
            action.gain = spring_gain(spring, spring.damping, substep);
        } else if (effect == Effect::friction) {
            action.gain = friction_gain / row.mobility;
        } else if (effect != Effect::rated_speed) {
            action.gain = stop_gain(shape, row, effect);
            row.tolerated = tolerated_error(shape, row, clock.dt);
        }
        action.most = effect == Effect::drive || effect == Effect::friction ? action.most : infinite;
        action.least = -action.most;
    });
    if (bundle.pattern->has_loop) {
        leave_jams_open(bundle, substep);
    }
}

// For the solve before the bodies move. Aiming off by the curve lands them on it, and keeps their energy. A rigid
// action is offset by its present impulse, so that its finite gain lets nothing creep.
inline void aim_at_motion(Bundle &bundle, float substep) {
    for_each_action(bundle, [&](const Pattern::Row &shape, Row &row, Effect effect, uint32_t index) {
        Action &action = bundle.actions[index];
        const float recovery = bundle.pattern->has_loop ? loop_recovery : 0;
        action.target = -row.curve;
        action.offset = shape.closes_loop ? Real{} : action.impulse;
        switch (effect) {
        case Effect::rated_speed:
            action.offset = Real{};
            break;
        case Effect::drive:
            aim_drive(action, bundle.springs[index], shape, row, substep);
            break;
        case Effect::friction:
            action.offset = action.impulse;
            break;
        case Effect::soft_limit:
            aim_soft_limit(action, bundle.springs[index], row, substep);
            break;
        case Effect::hard_limit:
            aim_hard_limit(action, row, recovery, substep);
            break;
        case Effect::lock:
            action.target -=
                clamp(row.value - row.lower, splat(-loop_stretch), splat(loop_stretch)) * (recovery / substep);
            break;
        }
        action.impulse = clamp(action.impulse, action.least, action.most);
    });
}

// For the solve after they have moved, which makes their velocities agree with the joints where they now are.
inline void aim_at_rest(Bundle &bundle, float substep) {
    for_each_action(bundle, [&](const Pattern::Row &, Row &row, Effect effect, uint32_t index) {
        Action &action = bundle.actions[index];
        action.target = Real{};
        if (effect == Effect::hard_limit) {
            aim_hard_limit(action, row, 0, substep);
        }
        if (effect == Effect::friction || effect >= Effect::hard_limit) {
            action.offset = action.impulse;
        }
    });
}

// Where a lock or hard limit is out by more than it may be and this much besides (m, and rad).
inline Mask has_gaps(const Bundle &bundle, float distance, float angle) {
    const Pattern &pattern = *bundle.pattern;
    Mask open = {};
    for (uint32_t index = 0; index < count_of(pattern.rows); ++index) {
        if (pattern.actions[pattern.rows[index].actions.end - 1] >= Effect::hard_limit) {
            const Row &row = bundle.rows[index];
            open |= abs(error_of(row)) > row.tolerated + (is_angle(pattern.rows[index].coordinate) ? angle : distance);
        }
    }
    return open & bundle.used;
}

// For a solve whose velocities are displacements. Springs resist it, or a stiff one would be wound up for free.
inline void aim_at_gaps(Bundle &bundle, bool mend_angles) {
    for_each_action(bundle, [&](const Pattern::Row &shape, Row &row, Effect effect, uint32_t index) {
        const Real error = error_of(row);
        const Real left =
            mend_angles || !is_angle(shape.coordinate) ? clamp(error, -row.tolerated, row.tolerated) : error;
        Action &correction = bundle.corrections[index];
        correction = Action{};
        correction.gain = bundle.actions[index].gain;
        if (effect == Effect::lock) {
            correction.target = left - error;
            correction.least = -infinite;
            correction.most = infinite;
        } else if (effect == Effect::hard_limit) {
            const Stop stop = nearer_stop(row, Real{});
            correction.target = left - stop.side * stop.clearance;
            push_only(correction, stop);
        } else if (effect == Effect::drive || effect == Effect::soft_limit) {
            correction.most = select(bundle.actions[index].free, infinite, Real{});
            correction.least = -correction.most;
        }
    });
}

} // namespace
} // namespace phy_builtin::joints
