// Gathers a step's data from the scene into a bundle's lanes, and afterwards stores impulses and reports reactions.
#pragma once

#include "backends/builtin/joints/kernel/bundle.hpp"

namespace phy_builtin::joints {
namespace {

inline const phy_mass_properties &mass_of(const phy_scene &scene, uint32_t body) {
    static const phy_mass_properties world = {1, {0, 0, 0}, {1, 1, 1}, {0, 0, 0, 1}};
    return body == PHY_NO_SLOT ? world : body_at(scene, body).mass;
}

inline Vector freedom_of(Mask locks, int32_t x, int32_t y, int32_t z) {
    return {select((locks & x) != 0, Real{}, splat(1)), select((locks & y) != 0, Real{}, splat(1)),
            select((locks & z) != 0, Real{}, splat(1))};
}

inline void load_mass(Bundle &bundle, Body &body, const Records<const float> &masses, const Vector &inertia,
                      Mask locks) {
    const Real most = splat(immovable_inertia);
    body.damped_mass = body.mass = masses.read(offsetof(phy_mass_properties, mass)).v.x;
    body.effective_inertia = body.damped_inertia =
        body.inertia = {min(inertia.x, most), min(inertia.y, most), min(inertia.z, most)};
    body.freedom = {freedom_of(locks, PHY_LOCK_X, PHY_LOCK_Y, PHY_LOCK_Z),
                    freedom_of(locks, PHY_LOCK_RX, PHY_LOCK_RY, PHY_LOCK_RZ)};
    body.has_turning_locks = any((locks & (PHY_LOCK_RX | PHY_LOCK_RY | PHY_LOCK_RZ)) != 0);
    bundle.locked |= (locks != 0) | (inertia.x + inertia.y + inertia.z >= most);
}

inline void load_body(Bundle &bundle, uint32_t index, const JointStep &step, SharedBody *shared) {
    const phy_scene &scene = *step.scene;
    const Topology::Body &shape = bundle.topology->bodies[index];
    const bool dynamic = index < bundle.topology->dynamic_count;
    Body &body = bundle.bodies[index];
    Records<const float> masses, forcings;
    Mask locks = {};
    for (uint32_t lane = 0; lane < lanes; ++lane) {
        const uint32_t slot = body_at_end(scene, joint_at(scene, bundle.slots[lane][shape.member]), shape.end);
        const uint32_t place = step.bodies.index_of(slot);
        body.motions.set(lane, &step.bodies.motions[place]);
        body.targets.set(lane, lane < bundle.count ? &step.bodies.motions[place] : &bundle.discard);
        body.placements.set(lane, &step.bodies.placements[place]);
        masses.set(lane, &mass_of(scene, slot));
        forcings.set(lane, &step.bodies.forcings[place]);
        if (dynamic && shared != nullptr) {
            body.shared.set(lane, &shared[place]);
            body.shared_targets.set(lane, lane < bundle.count ? static_cast<void *>(&shared[place]) : &bundle.discard);
        }
        if (index == 0) {
            bundle.islands[lane] = &step.bodies.islands[step.bodies.responses[place].island];
        }
        locks[lane] = dynamic ? static_cast<int32_t>(body_at(scene, slot).locks) : 0;
    }
    body.principal = masses.read(offsetof(phy_mass_properties, inertia_rotation));
    body.local_center = masses.read(offsetof(phy_mass_properties, center)).v;
    body.start_center = body.placements.read(offsetof(Placement, start_center)).v;
    body.is_damped = false;
    if (dynamic) {
        load_mass(bundle, body, masses, forcings.read(offsetof(Forcing, moments)).v, locks);
    }
}

// The whole turns that a revolute joint begins the step with, in radians. They are kept out of the floats.
inline double whole_turns(const phy_scene_joint &joint) {
    return joint.type == PHY_REVOLUTE ? phy_angle_unwrap(0, joint.angle) : 0;
}

// One joint in each lane.
using Joints = const phy_scene_joint *[lanes];

inline void load_end(const Body &body, const Records<const float> &joints, size_t offset, Vector &arm,
                     Rotation &frame) {
    arm = project(basis_of(body.principal), joints.read(offset + offsetof(phy_pose, position)).v - body.local_center);
    frame = inverse(body.principal) * joints.read(offset + offsetof(phy_pose, rotation));
}

inline void load_frames(Bundle &bundle, const Topology::Joint &shape, uint32_t index, const phy_scene &scene,
                        const Joints &joints) {
    const bool pulley = shape.layout.geometry == Geometry::pulley;
    const Body &a = bundle.bodies[bundle.topology->pairs[shape.first_pair + index].body_a];
    const Body &b = bundle.bodies[bundle.topology->pairs[shape.first_pair + index].body_b];
    FramePair &pair = bundle.pairs[shape.first_pair + index];
    Records<const float> linked;
    pair.angle = Real{};
    pair.weight = splat(1);
    for (uint32_t lane = 0; lane < lanes; ++lane) {
        const phy_scene_joint &joint = linked_joint(scene, *joints[lane], index);
        linked.set(lane, &joint);
        if (joint.type == PHY_REVOLUTE) {
            pair.angle[lane] = static_cast<float>(joint.angle - whole_turns(joint));
        }
        if (shape.layout.is_coupling() || pulley) {
            pair.weight[lane] = pulley ? joint.ratio : phy_joint_term(joints[lane], index).coefficient;
        }
    }
    load_end(a, linked, offsetof(phy_scene_joint, frame_a), pair.arm_a, pair.frame_a);
    load_end(b, linked, offsetof(phy_scene_joint, frame_b), pair.arm_b, pair.frame_b);
    pair.start_a = pulley ? a.start_center - linked.read(offsetof(phy_scene_joint, wheel_a)).v : Vector{};
    pair.start_b = b.start_center - (pulley ? linked.read(offsetof(phy_scene_joint, wheel_b)).v : a.start_center);
}

// What a row's value leaves out of its coordinate.
inline double origin_of(const phy_scene &scene, const phy_scene_joint &joint, uint32_t coordinate) {
    double origin = coordinate == PHY_DOF_RX ? whole_turns(joint) : 0;
    for (uint32_t index = 0; index < phy_joint_term_count(&joint); ++index) {
        const phy_scene_term term = phy_joint_term(&joint, index);
        origin += static_cast<double>(term.coefficient) * whole_turns(joint_at(scene, term.joint));
    }
    return origin;
}

inline float measured_from(double origin, float value) {
    return static_cast<float>(static_cast<double>(value) - origin);
}

inline void load_drive(Constraint &constraint, Spring &spring, uint32_t lane, const phy_scene_axis &axis, double origin,
                       float substep) {
    spring.stiffness[lane] = axis.stiffness;
    spring.damping[lane] = axis.damping;
    spring.position[lane] = measured_from(origin, axis.target.position);
    spring.velocity[lane] = axis.target.velocity;
    spring.effort[lane] = axis.target.effort;
    spring.by_acceleration[lane] = axis.model == PHY_DRIVE_ACCELERATION ? -1 : 0;
    constraint.most[lane] = substep * axis.max_force;
}

inline bool is_spring(ConstraintKind kind) {
    return kind == ConstraintKind::drive || kind == ConstraintKind::soft_limit;
}

// What a row needs from the scene's record of its joint.
inline void load_settings(Bundle &bundle, uint32_t index, uint32_t lane, const phy_scene &scene,
                          const phy_scene_joint &joint, const JointCache &cache, float substep) {
    const Topology::Row &shape = bundle.topology->rows[index];
    const uint32_t coordinate = shape.coordinate;
    const JointCache::Coordinate &kept = cache.coordinates[coordinate];
    const double origin = origin_of(scene, joint, coordinate);
    bundle.rows[index].lower[lane] = measured_from(origin, kept.limits.lower);
    bundle.rows[index].upper[lane] = measured_from(origin, kept.limits.upper);
    for (uint32_t place = shape.constraints.first; place < shape.constraints.end; ++place) {
        const ConstraintKind kind = bundle.topology->constraints[place];
        Constraint &constraint = bundle.constraints[place];
        constraint.impulse[lane] = cached_impulse(cache, coordinate, kind);
        if (is_spring(kind)) {
            bundle.springs[place].force[lane] = kept.spring_forces[spring_place(kind)];
        }
        if (kind == ConstraintKind::drive) {
            load_drive(constraint, bundle.springs[place], lane, joint.axes[coordinate], origin, substep);
            bundle.has_acceleration_drives |= joint.axes[coordinate].model == PHY_DRIVE_ACCELERATION;
        } else if (kind == ConstraintKind::back_emf) {
            constraint.gain[lane] = substep * joint.axes[coordinate].max_force / joint.axes[coordinate].max_velocity;
        } else if (kind == ConstraintKind::friction) {
            constraint.most[lane] = substep * joint.axes[coordinate].friction;
        } else if (kind == ConstraintKind::armature) {
            constraint.gain[lane] = joint.armature;
            constraint.offset[lane] = cache.armature_momentum + cache.armature_impulse * (1 / bundle.refinement);
        } else if (kind == ConstraintKind::soft_limit) {
            const phy_spring spring = limit_of(joint, coordinate).spring;
            bundle.springs[place].stiffness[lane] = spring.stiffness;
            bundle.springs[place].damping[lane] = spring.damping;
        }
    }
}

// A lock or a hard limit alone, on a value that is the whole coordinate: all that it needs is kept.
inline bool is_plain_limit(const Topology &topology, const Layout &layout, const Topology::Row &row) {
    return topology.constraints[row.constraints.first] >= ConstraintKind::hard_limit && !layout.is_coupling() &&
           (layout.counts_turns == 0 || row.coordinate != PHY_DOF_RX);
}

inline void load_joint(Bundle &bundle, const Topology::Joint &shape, const JointStep &step, const JointCache *cache) {
    const Topology &topology = *bundle.topology;
    Joints joints;
    Records<const float> records;
    Reaction &reaction = bundle.reactions[static_cast<size_t>(&shape - topology.joints.data())];
    for (uint32_t lane = 0; lane < lanes; ++lane) {
        joints[lane] = &joint_at(*step.scene, bundle.slots[lane][shape.member]);
        reaction.most_linear[lane] = joints[lane]->break_force * bundle.clock.dt;
        reaction.most_angular[lane] = joints[lane]->break_torque * bundle.clock.dt;
        records.set(lane, &cache[bundle.slots[lane][shape.member]]);
    }
    for (uint32_t pair = 0; pair < shape.layout.pair_count; ++pair) {
        load_frames(bundle, shape, pair, *step.scene, joints);
    }
    reaction.impulse = Spatial{};
    reaction.broken = Mask{};
    bundle.can_break |= any(min(reaction.most_linear, reaction.most_angular) < INFINITY);
    for (uint32_t index = shape.rows.first; index < shape.rows.end; ++index) {
        const uint32_t coordinate = topology.rows[index].coordinate;
        Row &row = bundle.rows[index];
        row.impulse = row.unreported = Real{};
        row.gain = splat(1);
        if (is_plain_limit(topology, shape.layout, topology.rows[index])) {
            const Wide4 along =
                records.read(offsetof(JointCache, coordinates) + coordinate * sizeof(JointCache::Coordinate));
            row.lower = along.v.x;
            row.upper = along.v.y;
            bundle.constraints[topology.rows[index].constraints.first].impulse = along.v.z;
            continue;
        }
        for (uint32_t lane = 0; lane < lanes; ++lane) {
            load_settings(bundle, index, lane, *step.scene, *joints[lane], cache[bundle.slots[lane][shape.member]],
                          bundle.clock.substep);
        }
    }
}

// A bundle's joints and bodies lie far apart, and loading them one at a time would wait for each.
inline void prefetch_bundle(const Bundle &bundle, const phy_scene &scene, const JointCache *cache) {
    for (uint32_t lane = 0; lane < bundle.count; ++lane) {
        for (uint32_t member = 0; member < count_of(bundle.topology->joints); ++member) {
            const uint32_t slot = bundle.slots[lane][member];
            const phy_scene_joint &joint = joint_at(scene, slot);
            __builtin_prefetch(&joint);
            __builtin_prefetch(&joint.frame_b.rotation);
            __builtin_prefetch(&joint.angle);
            __builtin_prefetch(&joint.break_force);
            for (uint32_t coordinate = 0; coordinate < coordinate_count; coordinate += 2) {
                __builtin_prefetch(&cache[slot].coordinates[coordinate]);
            }
        }
    }
}

inline bool is_drive(ConstraintKind kind) {
    return kind == ConstraintKind::drive || kind == ConstraintKind::back_emf;
}

// A gear's reaction was taken about the frame of its second joint.
inline phy_vec3 gear_torque_shift(const phy_scene &scene, const SolverBodies &bodies, const phy_scene_joint &gear,
                                  phy_vec3 force) {
    const phy_vec3 offset = joint_at(scene, gear.joint_b).frame_b.position - gear.frame_b.position;
    return phy_vec3_cross(phy_quat_rotate(bodies.placements[bodies.index_of(gear.body_b)].rotation, offset), force);
}

inline Bundle &load_bundle(const Pack &pack, const JointStep &step, const Batch &batch, const JointCache *cache) {
    const Topology &topology = *pack.mechanisms->topology;
    Bundle &bundle = *::new (pack.memory) Bundle();
    lay_out(bundle, topology, static_cast<char *>(pack.memory));
    bundle.topology = &topology;
    bundle.count = pack.count;
    bundle.is_part = pack.mechanisms->is_part;
    bundle.clock = batch.clock;
    bundle.refinement = batch.refinement;
    for (uint32_t lane = 0; lane < lanes; ++lane) {
        bundle.slots[lane] = pack.mechanisms[lane < pack.count ? lane : pack.count - 1].slots;
        bundle.used[lane] = lane < half_lanes || pack.count > half_lanes ? -1 : 0;
    }
    prefetch_bundle(bundle, *step.scene, cache);
    for (uint32_t body = 0; body < count_of(topology.bodies); ++body) {
        load_body(bundle, body, step, pack.shared);
    }
    for (const Topology::Joint &joint : topology.joints) {
        load_joint(bundle, joint, step, cache);
    }
    bundle.undisturbed = lanes_where(bundle, &IslandState::undisturbed);
    const bool is_tree = topology.joints.size() <= topology.dynamic_count;
    bundle.precise = topology.has_loop && !is_tree ? bundle.used : bundle.used & bundle.locked;
    for (uint32_t constraint = 0; constraint < count_of(topology.constraints); ++constraint) {
        bundle.constraints[constraint].free = Mask{};
        bundle.constraints[constraint].impulse *= 1 / batch.refinement;
        if (is_drive(topology.constraints[constraint])) {
            bundle.springs[constraint].delivered = Real{};
        }
    }
    return bundle;
}

// Adding zero settles a zero's sign, which other lanes can change.
inline void store_impulses(const Bundle &bundle, JointCache *cache) {
    const Topology &topology = *bundle.topology;
    JointCache unkept;
    for (const Topology::Joint &joint : topology.joints) {
        JointCache *kept[lanes];
        for (uint32_t lane = 0; lane < lanes; ++lane) {
            const bool keeps = lane < bundle.count && !bundle.islands[lane]->repeats;
            kept[lane] = keeps ? &cache[bundle.slots[lane][joint.member]] : &unkept;
        }
        const auto store = [&kept](const Real &values, auto place) {
            for (uint32_t lane = 0; lane < lanes; ++lane) {
                place(*kept[lane]) = values[lane] + 0.0f;
            }
        };
        for (uint32_t index = joint.rows.first; index < joint.rows.end; ++index) {
            const Topology::Row &row = topology.rows[index];
            for (uint32_t place = row.constraints.first; place < row.constraints.end; ++place) {
                const ConstraintKind kind = topology.constraints[place];
                store(bundle.constraints[place].impulse * bundle.refinement,
                      [&](JointCache &own) -> float & { return cached_impulse(own, row.coordinate, kind); });
                if (is_spring(kind)) {
                    store(bundle.springs[place].force, [&](JointCache &own) -> float & {
                        return own.coordinates[row.coordinate].spring_forces[spring_place(kind)];
                    });
                } else if (kind == ConstraintKind::armature) {
                    store(momentum_of(bundle.constraints[place]),
                          [](JointCache &own) -> float & { return own.armature_momentum; });
                }
            }
        }
    }
}

// Adds an impulse along one of a joint's rows to what the joint puts on its body b. A tendon's is along X.
inline void add_row_impulse(const Bundle &bundle, uint32_t row, Real impulse, Spatial &sum) {
    if (bundle.topology->rows[row].is_tendon) {
        sum.linear.x += impulse;
        return;
    }
    const uint32_t term = bundle.topology->rows[row].terms.end - 1;
    (bundle.topology->terms[term].only_turns ? sum.angular : sum.linear) += bundle.directions[term / 2] * impulse;
}

// Must run before the rows change direction.
inline void accumulate_reactions(Bundle &bundle) {
    const Topology &topology = *bundle.topology;
    for (uint32_t index = 0; index < count_of(topology.joints); ++index) {
        for (uint32_t row = topology.joints[index].rows.first; row < topology.joints[index].rows.end; ++row) {
            add_row_impulse(bundle, row, bundle.rows[row].unreported, bundle.reactions[index].impulse);
            bundle.rows[row].unreported = Real{};
        }
    }
}

// Once for each substep, when its impulses are final.
inline void accumulate_drive_impulses(Bundle &bundle) {
    if (!bundle.topology->has_drives_or_friction) {
        return;
    }
    for (uint32_t constraint = 0; constraint < count_of(bundle.topology->constraints); ++constraint) {
        if (is_drive(bundle.topology->constraints[constraint])) {
            bundle.springs[constraint].delivered += bundle.constraints[constraint].impulse;
        }
    }
}

inline void write_reports(const Bundle &bundle, const JointStep &step, const JointCache *cache) {
    const Topology &topology = *bundle.topology;
    const float frequency = 1 / bundle.clock.dt;
    for (uint32_t index = 0; index < count_of(topology.joints); ++index) {
        const Topology::Joint &joint = topology.joints[index];
        const uint32_t first = topology.rows[joint.rows.first].constraints.first;
        const Span constraints = {
            first, topology.has_drives_or_friction ? topology.rows[joint.rows.end - 1].constraints.end : first};
        for (uint32_t lane = 0; lane < bundle.count; ++lane) {
            const uint32_t slot = bundle.slots[lane][joint.member];
            phy_joint_report &report = step.reports[cache[slot].report];
            const Reaction &reaction = bundle.reactions[index];
            const Spatial &impulse = reaction.broken[lane] != 0 ? reaction.breaking_impulse : reaction.impulse;
            report.force = lane_of(impulse.linear, lane) * frequency;
            report.torque = lane_of(impulse.angular, lane) * frequency;
            if (joint.layout.geometry == Geometry::gear) {
                report.torque += gear_torque_shift(*step.scene, step.bodies, joint_at(*step.scene, slot), report.force);
            }
            for (uint32_t constraint = constraints.first, row = joint.rows.first; constraint < constraints.end;
                 ++constraint) {
                row += constraint == topology.rows[row].constraints.end ? 1u : 0u;
                if (is_drive(topology.constraints[constraint])) {
                    report.drive_force[topology.rows[row].coordinate] +=
                        bundle.springs[constraint].delivered[lane] * frequency;
                }
            }
        }
    }
}

} // namespace
} // namespace phy_builtin::joints
