// Copies a step's numbers from the scene into a bundle's lanes, and its results back out.
#include "joint_bundle.hpp"

#include "vectors.hpp"

namespace phy_bullet::joints {
namespace {

// Stands for an infinite moment of inertia (kg m^2), which then needs no case of its own.
constexpr float immovable_inertia = 1e30f;

const phy_mass_properties &mass_of(const phy_scene &scene, uint32_t body) {
    static const phy_mass_properties world = {1, {0, 0, 0}, {1, 1, 1}, {0, 0, 0, 1}};
    return body == PHY_NO_SLOT ? world : scene.bodies[body].mass;
}

phy_vec3 freedom_of(uint32_t locks, uint32_t x, uint32_t y, uint32_t z) {
    return {(locks & x) != 0 ? 0.0f : 1.0f, (locks & y) != 0 ? 0.0f : 1.0f, (locks & z) != 0 ? 0.0f : 1.0f};
}

// How many times its own inertia a body has in this step. Contacts and joints must agree on it.
float ballast_of(const Response &response, float mass) {
    const float share = mass * std::max({response.inverse_mass.x, response.inverse_mass.y, response.inverse_mass.z});
    return share > 0 && share < 0.999f ? 1 / share : 1;
}

void load_body(Body &body, uint32_t lane, const phy_scene &scene, uint32_t slot, const Response *response) {
    const phy_mass_properties &mass = mass_of(scene, slot);
    body.principal.set(lane, mass.inertia_rotation);
    if (response == nullptr) { // it is not dynamic
        return;
    }
    const uint32_t locks = scene.bodies[slot].locks;
    const float ballast = ballast_of(*response, mass.mass);
    const phy_vec3 inertia = mass.inertia * ballast;
    body.mass[lane] = mass.mass * ballast;
    body.inertia.set(lane, {std::min(inertia.x, immovable_inertia), std::min(inertia.y, immovable_inertia),
                            std::min(inertia.z, immovable_inertia)});
    body.freedom.linear.set(lane, freedom_of(locks, PHY_LOCK_X, PHY_LOCK_Y, PHY_LOCK_Z));
    body.freedom.angular.set(lane, freedom_of(locks, PHY_LOCK_RX, PHY_LOCK_RY, PHY_LOCK_RZ));
    body.has_turning_locks = body.has_turning_locks || (locks & (PHY_LOCK_RX | PHY_LOCK_RY | PHY_LOCK_RZ)) != 0;
}

// The whole turns that a revolute joint begins the step with, in radians. They are kept out of the floats.
double whole_turns(const phy_scene_joint &joint) {
    return joint.type == PHY_REVOLUTE ? phy_angle_unwrap(0, joint.angle) : 0;
}

// Leaves the arms and frames in their bodies' axes.
void load_link(Link &link, uint32_t lane, const phy_scene &scene, const SolverBodies &bodies,
               const phy_scene_joint &joint) {
    const Placement &a = bodies.placements[bodies.index_of(joint.body_a)];
    const Placement &b = bodies.placements[bodies.index_of(joint.body_b)];
    const bool pulley = joint.type == PHY_PULLEY;
    link.arm_a.set(lane, joint.frame_a.position - mass_of(scene, joint.body_a).center);
    link.arm_b.set(lane, joint.frame_b.position - mass_of(scene, joint.body_b).center);
    link.frame_a.set(lane, joint.frame_a.rotation);
    link.frame_b.set(lane, joint.frame_b.rotation);
    link.start_a.set(lane, pulley ? a.start_center - joint.wheel_a : phy_vec3{});
    link.start_b.set(lane, b.start_center - (pulley ? joint.wheel_b : a.start_center));
    link.angle[lane] = joint.type == PHY_REVOLUTE ? static_cast<float>(joint.angle - whole_turns(joint)) : 0;
}

void to_principal_axes(const Body &body, Vector &arm, Rotation &frame) {
    arm = project(basis_of(body.principal), arm);
    frame = inverse(body.principal) * frame;
}

// What a row's value leaves out of its coordinate.
double origin_of(const phy_scene &scene, const phy_scene_joint &joint, uint32_t coordinate) {
    if (joint.type == PHY_GEAR) {
        return whole_turns(scene.joints[joint.joint_a]) +
               static_cast<double>(joint.ratio) * whole_turns(scene.joints[joint.joint_b]);
    }
    return coordinate == PHY_DOF_RX ? whole_turns(joint) : 0;
}

float measured_from(double origin, float value) {
    return static_cast<float>(static_cast<double>(value) - origin);
}

void load_drive(Action &action, Spring &spring, uint32_t lane, const phy_scene_axis &axis, double origin,
                float substep) {
    spring.stiffness[lane] = axis.stiffness;
    spring.damping[lane] = axis.damping;
    spring.position[lane] = measured_from(origin, axis.target.position);
    spring.velocity[lane] = axis.target.velocity;
    spring.effort[lane] = axis.target.effort;
    spring.by_acceleration[lane] = axis.model == PHY_DRIVE_ACCELERATION ? -1 : 0;
    action.most[lane] = substep * axis.max_force;
}

void load_row(Bundle &bundle, uint32_t index, uint32_t lane, const phy_scene &scene, const phy_scene_joint &joint,
              const Kept &kept, float substep) {
    const Pattern::Row &shape = bundle.pattern->rows[index];
    const uint32_t coordinate = shape.coordinate;
    const double origin = origin_of(scene, joint, coordinate);
    const Kept::Coordinate &along = kept.coordinates[coordinate];
    bundle.rows[index].lower[lane] = measured_from(origin, along.limits.lower);
    bundle.rows[index].upper[lane] = measured_from(origin, along.limits.upper);
    for (uint32_t place = shape.actions.first; place < shape.actions.end; ++place) {
        const Effect effect = bundle.pattern->actions[place];
        Action &action = bundle.actions[place];
        action.impulse[lane] = along.impulses[impulse_place(effect)];
        if (effect == Effect::drive) {
            load_drive(action, bundle.springs[place], lane, joint.axes[coordinate], origin, substep);
            bundle.has_acceleration_drives |= joint.axes[coordinate].model == PHY_DRIVE_ACCELERATION;
        } else if (effect == Effect::rated_speed) {
            action.gain[lane] = substep * joint.axes[coordinate].max_force / joint.axes[coordinate].max_velocity;
        } else if (effect == Effect::friction) {
            action.most[lane] = substep * joint.axes[coordinate].friction;
        } else if (effect == Effect::soft_limit) {
            const phy_spring spring = limit_of(joint, coordinate).spring;
            bundle.springs[place].stiffness[lane] = spring.stiffness;
            bundle.springs[place].damping[lane] = spring.damping;
        }
    }
}

void load_bodies(Bundle &bundle, const phy_scene &scene, const SolverBodies &bodies) {
    const Pattern &pattern = *bundle.pattern;
    for (uint32_t index = 0; index < count_of(pattern.bodies); ++index) {
        Body &body = bundle.bodies[index];
        body.has_added_inertia = body.has_turning_locks = false;
        for (uint32_t lane = 0; lane < lane_count; ++lane) {
            const phy_scene_joint &joint = scene.joints[bundle.slots[lane][pattern.bodies[index].member]];
            const uint32_t slot = body_at(scene, joint, pattern.bodies[index].end);
            body.indices[lane] = bodies.index_of(slot);
            load_body(body, lane, scene, slot,
                      index < pattern.dynamic_count ? &bodies.responses[body.indices[lane]] : nullptr);
        }
        if (index < pattern.dynamic_count) {
            const Vector &free = body.freedom.linear;
            bundle.has_locked_bodies |=
                body.has_turning_locks || any((free.x * free.y * free.z == 0) |
                                              (body.inertia.x + body.inertia.y + body.inertia.z >= immovable_inertia));
        }
    }
}

// A bundle's joints and bodies lie far apart, and loading them one at a time would wait for each.
void prefetch_bundle(const Bundle &bundle, const phy_scene &scene, const Kept *kept) {
    for (uint32_t lane = 0; lane < bundle.lanes; ++lane) {
        for (uint32_t member = 0; member < count_of(bundle.pattern->joints); ++member) {
            const uint32_t slot = bundle.slots[lane][member];
            const phy_scene_joint &joint = scene.joints[slot];
            __builtin_prefetch(&joint);
            __builtin_prefetch(&joint.frame_b.rotation);
            __builtin_prefetch(&joint.angle);
            for (uint32_t coordinate = 0; coordinate < coordinate_count; coordinate += 2) {
                __builtin_prefetch(&kept[slot].coordinates[coordinate]);
            }
        }
    }
}

bool is_drive(Effect effect) {
    return effect == Effect::drive || effect == Effect::rated_speed;
}

// A gear's reaction was taken about the frame of its second joint.
phy_vec3 gear_torque_shift(const phy_scene &scene, const SolverBodies &bodies, const phy_scene_joint &gear,
                           phy_vec3 force) {
    const phy_vec3 offset = scene.joints[gear.joint_b].frame_b.position - gear.frame_b.position;
    return phy_vec3_cross(phy_quat_rotate(bodies.placements[bodies.index_of(gear.body_b)].rotation, offset), force);
}

} // namespace

void load_bundle(Bundle &bundle, const phy_scene &scene, const SolverBodies &bodies, const Kept *kept, float substep) {
    const Pattern &pattern = *bundle.pattern;
    prefetch_bundle(bundle, scene, kept);
    load_bodies(bundle, scene, bodies);
    for (const Pattern::Joint &shape : pattern.joints) {
        for (uint32_t lane = 0; lane < lane_count; ++lane) {
            const uint32_t slot = bundle.slots[lane][shape.member];
            const phy_scene_joint &joint = scene.joints[slot];
            for (uint32_t link = 0; link < shape.layout.link_count(); ++link) {
                Link &loaded = bundle.links[shape.first_link + link];
                load_link(loaded, lane, scene, bodies, linked_joint(scene, joint, link));
                loaded.weight[lane] = link == 1 || joint.type == PHY_PULLEY ? joint.ratio : 1;
                loaded.load[lane] = kept[slot].load;
            }
            for (uint32_t row = shape.rows.first; row < shape.rows.end; ++row) {
                load_row(bundle, row, lane, scene, joint, kept[slot], substep);
            }
        }
    }
    for (uint32_t index = 0; index < count_of(pattern.links); ++index) {
        Link &link = bundle.links[index];
        to_principal_axes(bundle.bodies[pattern.links[index].body_a], link.arm_a, link.frame_a);
        to_principal_axes(bundle.bodies[pattern.links[index].body_b], link.arm_b, link.frame_b);
    }
    std::fill_n(bundle.reactions, pattern.joints.size(), Reaction{});
    std::for_each_n(bundle.rows, pattern.rows.size(), [](Row &row) { row.unreported = Real{}; });
    for (uint32_t action = 0; action < count_of(pattern.actions); ++action) {
        if (is_drive(pattern.actions[action])) {
            bundle.springs[action].delivered = Real{};
        }
    }
}

void store_impulses(const Bundle &bundle, Kept *kept) {
    const Pattern &pattern = *bundle.pattern;
    for (const Pattern::Joint &joint : pattern.joints) {
        for (uint32_t lane = 0; lane < bundle.lanes; ++lane) {
            kept[bundle.slots[lane][joint.member]].load = bundle.links[joint.first_link].load[lane];
        }
        for (uint32_t index = joint.rows.first; index < joint.rows.end; ++index) {
            const Pattern::Row &row = pattern.rows[index];
            for (uint32_t action = row.actions.first; action < row.actions.end; ++action) {
                const uint32_t place = impulse_place(pattern.actions[action]);
                for (uint32_t lane = 0; lane < bundle.lanes; ++lane) {
                    kept[bundle.slots[lane][joint.member]].coordinates[row.coordinate].impulses[place] =
                        bundle.actions[action].impulse[lane];
                }
            }
        }
    }
}

// Must run before the rows change direction.
void tally_reactions(Bundle &bundle) {
    const Pattern &pattern = *bundle.pattern;
    for (uint32_t index = 0; index < count_of(pattern.joints); ++index) {
        const Pattern::Joint &joint = pattern.joints[index];
        Reaction &reaction = bundle.reactions[index];
        for (uint32_t row = joint.rows.first; row < joint.rows.end; ++row) {
            const uint32_t term = pattern.rows[row].terms.end - 1;
            const Real impulse = bundle.rows[row].unreported;
            bundle.rows[row].unreported = Real{};
            if (pattern.terms[term].only_turns) {
                reaction.angular += bundle.terms[term].angular * impulse;
            } else {
                reaction.linear += bundle.terms[term].linear * impulse;
            }
        }
    }
}

// Once for each substep, when its impulses are final.
void tally_drives(Bundle &bundle) {
    for (uint32_t action = 0; action < count_of(bundle.pattern->actions); ++action) {
        if (is_drive(bundle.pattern->actions[action])) {
            bundle.springs[action].delivered += bundle.actions[action].impulse;
        }
    }
}

void write_reports(const Bundle &bundle, const phy_scene &scene, const SolverBodies &bodies, float dt,
                   const uint32_t *report_by_slot, phy_joint_report *reports) {
    const Pattern &pattern = *bundle.pattern;
    const float frequency = 1 / dt;
    for (uint32_t index = 0; index < count_of(pattern.joints); ++index) {
        const Pattern::Joint &joint = pattern.joints[index];
        const Span actions = {pattern.rows[joint.rows.first].actions.first,
                              pattern.rows[joint.rows.end - 1].actions.end};
        for (uint32_t lane = 0; lane < bundle.lanes; ++lane) {
            const uint32_t slot = bundle.slots[lane][joint.member];
            phy_joint_report &report = reports[report_by_slot[slot]];
            report.force = bundle.reactions[index].linear.get(lane) * frequency;
            report.torque = bundle.reactions[index].angular.get(lane) * frequency;
            if (joint.layout.geometry == Geometry::gear) {
                report.torque += gear_torque_shift(scene, bodies, scene.joints[slot], report.force);
            }
            for (uint32_t action = actions.first, row = joint.rows.first; action < actions.end; ++action) {
                row += action == pattern.rows[row].actions.end ? 1u : 0u;
                if (is_drive(pattern.actions[action])) {
                    report.drive_force[pattern.rows[row].coordinate] +=
                        bundle.springs[action].delivered[lane] * frequency;
                }
            }
        }
    }
}

} // namespace phy_bullet::joints
