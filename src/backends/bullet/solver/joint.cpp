#include "backends/bullet/solver/joint.hpp"

namespace phy_bullet {
namespace {

enum RowOfAxis : uint32_t {
    lower_row, // or the lock
    upper_row,
    drive_row,
    rated_speed_row,
    friction_row,
    damper_row
};

constexpr uint32_t armature_id = Joint::cone * Joint::rows_per_axis + friction_row; // a cone has no friction

// rad in a substep. A link that turns further loses energy, which shows most where no contact takes any.
constexpr float most_link_turn = 0.25f, most_untouched_turn = 0.1f;
constexpr float least_rod = 0.01f;    // m: a shorter one shakes as one of this length
constexpr float break_margin = 1.01f; // a joint passes on this share of its threshold, so that the core sees it passed

phy_joint_row scaled(const phy_joint_row &row, float factor, float value) {
    return {value, phy_vec3_scale(row.linear_a, factor), phy_vec3_scale(row.angular_a, factor),
            phy_vec3_scale(row.linear_b, factor), phy_vec3_scale(row.angular_b, factor)};
}

phy_joint_row minus(const phy_joint_row &row, const phy_joint_row &other, float factor = 1) {
    return {row.value, phy_vec3_add_scaled(row.linear_a, other.linear_a, -factor),
            phy_vec3_add_scaled(row.angular_a, other.angular_a, -factor),
            phy_vec3_add_scaled(row.linear_b, other.linear_b, -factor),
            phy_vec3_add_scaled(row.angular_b, other.angular_b, -factor)};
}

float rate_between(const phy_joint_row &row, const Body &a, const Body &b) {
    return to_bullet(row.linear_a).dot(a.getLinearVelocity()) + to_bullet(row.angular_a).dot(a.getAngularVelocity()) +
           to_bullet(row.linear_b).dot(b.getLinearVelocity()) + to_bullet(row.angular_b).dot(b.getAngularVelocity());
}

// J1 M^-1 J2^T.
float coupling(const phy_joint_row &first, const phy_joint_row &second, const Body &a, const Body &b) {
    return to_bullet(first.linear_a).dot(to_bullet(second.linear_a) * a.getLinearFactor()) * a.getInvMass() +
           to_bullet(first.angular_a).dot(a.getInvInertiaTensorWorld() * to_bullet(second.angular_a)) +
           to_bullet(first.linear_b).dot(to_bullet(second.linear_b) * b.getLinearFactor()) * b.getInvMass() +
           to_bullet(first.angular_b).dot(b.getInvInertiaTensorWorld() * to_bullet(second.angular_b));
}

// About b's centre of mass, which keeps its precision far from the origin; but not a pulley, whose wheels are in the
// world.
phy_joint_placement place(const phy_scene_joint &record, const Body &a, const Body &b) {
    const btVector3 origin = record.type == PHY_PULLEY ? zero() : b.getCenterOfMassPosition();
    const auto frame_on = [&](const Body &body, const phy_pose &frame, phy_vec3 &center) {
        center = from_bullet(body.getCenterOfMassPosition() - origin);
        const btTransform pose(body.getWorldTransform().getBasis(), to_bullet(center));
        return phy_pose_multiply(from_bullet(pose * body.origin), frame);
    };
    phy_joint_placement at;
    at.frame_a = frame_on(a, record.frame_a, at.center_a);
    at.frame_b = frame_on(b, record.frame_b, at.center_b);
    return at;
}

// How far the end of a turning arm leaves its tangent in h seconds, over h. These are the series of 1 - cos and of sin.
btVector3 bend_of(const btVector3 &spin, const btVector3 &arm, float h) {
    const float turn = spin.length2() * h * h;
    return turn < 1 ? spin.cross(spin.cross(arm)) * (h / 2 * (1 - turn / 12)) -
                          spin.cross(arm) * (turn / 6 * (1 - turn / 20))
                    : zero();
}

// How much a rope must shorten along its line to keep its length while its end moves sideways for h seconds, over h.
float lengthening(const btVector3 &span, const btVector3 &velocity, float h) {
    const float length = span.length(), aside = unit_or(span, zero()).cross(velocity).length() * h;
    return aside < length / 2 ? aside * aside / (h * (length + std::sqrt(length * length - aside * aside))) : 0;
}

bool is_limited(phy_range limits) {
    return std::isfinite(limits.lower) || std::isfinite(limits.upper);
}

} // namespace

// Bullet refuses a constraint between a body and itself, as a gear may be, so that one is given a carrier.
Joint::Joint(uint32_t joint_slot, const std::array<Body *, 4> &ends)
    : btTypedConstraint(MAX_CONSTRAINT_TYPE, *ends[ends[0] == ends[1] ? 2 : 0], *ends[1]), slot(joint_slot),
      bodies(ends) {}

void Joint::getInfo1(btConstraintInfo1 *info) {
    info->m_numConstraintRows = static_cast<int>(rows.size());
    info->nub = 0;
}

// The solver adds each row's target and compliance, which Bullet's rows cannot be told exactly.
void Joint::getInfo2(btConstraintInfo2 *info) {
    int at = 0;
    for (const JointRow &row : rows) {
        std::copy_n(&row.jacobian.linear_a.x, 3, info->m_J1linearAxis + at);
        std::copy_n(&row.jacobian.angular_a.x, 3, info->m_J1angularAxis + at);
        std::copy_n(&row.jacobian.linear_b.x, 3, info->m_J2linearAxis + at);
        std::copy_n(&row.jacobian.angular_b.x, 3, info->m_J2angularAxis + at);
        info->m_lowerLimit[at] = row.lower;
        info->m_upperLimit[at] = row.upper;
        at += info->rowskip;
    }
}

void Joint::begin_step(const phy_scene &scene, float dt) {
    scene_ = &scene;
    record_ = phy_scene_joint_at(&scene, slot);
    dt_ = dt;
    is_broken_ = false;
    turns_ = {record_->angle, 0};
    if (is_gear()) {
        turns_ = {phy_scene_joint_at(&scene, record_->joint_a)->angle,
                  phy_scene_joint_at(&scene, record_->joint_b)->angle};
    }
    impulse_ = angular_impulse_ = zero();
    drive_impulses_ = {};
    placed_ = place(*record_, *bodies[0], *bodies[1]);
}

// Those that something acts on. A locked angle's value is its error.
Joint::Coordinates Joint::coordinates(const phy_joint_placement &at) const {
    Coordinates found{};
    if (is_rope()) {
        found[PHY_DOF_MAIN] = phy_joint_coordinate_row(record_, &at, PHY_DOF_MAIN);
        return found;
    }
    const phy_quat relative = phy_joint_relative_rotation(&at);
    const phy_joint_angles angles = phy_joint_angles_at(record_, relative);
    for (uint32_t i = 0; i < 3; i++) {
        const auto turn = static_cast<phy_dof>(PHY_DOF_RX + i);
        const bool is_error = phy_axis_is_locked(&record_->axes[turn]) && !(record_->type == PHY_REVOLUTE && i == 0);
        found[PHY_DOF_X + i] = phy_joint_travel_row(&at, static_cast<phy_dof>(PHY_DOF_X + i));
        found[turn] = phy_joint_row_of_angle(&at, is_error ? phy_joint_angle_error(record_, relative, &angles, turn)
                                                           : angles.about[i]);
        found[turn].value += is_error ? record_->axes[turn].limits.lower : 0;
    }
    if (std::isfinite(record_->swing_limit)) {
        found[cone] = phy_joint_cone_row(&at);
    }
    return found;
}

float Joint::rate_of(const phy_joint_row &row) const {
    return rate_between(row, *bodies[0], *bodies[1]);
}

// A row is a tangent, and bodies that follow it drift off the joint and lose energy. They stay on it, as in SHAKE, if
// its rate makes up for the terms of higher order over the substep. These are those rates.
std::array<float, Joint::axis_count> Joint::curvatures(const Coordinates &rows_now) const {
    std::array<float, axis_count> found{};
    const Body &a = *bodies[0], &b = *bodies[1];
    const btVector3 anchor_a = to_bullet(placed_.frame_a.position), anchor_b = to_bullet(placed_.frame_b.position);
    const btVector3 arm_a = (is_rope() ? anchor_a : anchor_b) - to_bullet(placed_.center_a),
                    arm_b = anchor_b - to_bullet(placed_.center_b);
    const btVector3 bend_a = bend_of(a.getAngularVelocity(), arm_a, h_),
                    bend_b = bend_of(b.getAngularVelocity(), arm_b, h_);
    const btVector3 velocity_a = a.getVelocityInLocalPoint(arm_a), velocity_b = b.getVelocityInLocalPoint(arm_b);
    btVector3 sliding = zero();
    for (uint32_t axis = PHY_DOF_X; axis < PHY_DOF_RX; axis++) {
        const btVector3 way = to_bullet(rows_now[axis].linear_b);
        sliding += phy_axis_is_locked(&record_->axes[axis]) ? zero() : way * way.dot(velocity_b - velocity_a);
    }
    for (uint32_t axis = 0; axis < axis_count; axis++) {
        const phy_joint_row &row = rows_now[axis];
        const btVector3 turning =
            a.getAngularVelocity().cross(to_bullet(axis < PHY_DOF_RX ? row.linear_b : row.angular_b));
        found[axis] = -to_bullet(row.linear_a).dot(bend_a) - to_bullet(row.linear_b).dot(bend_b) -
                      h_ * turning.dot(axis < PHY_DOF_RX ? sliding : b.getAngularVelocity() / 2);
    }
    if (record_->type == PHY_DISTANCE) {
        found[PHY_DOF_MAIN] -= lengthening(anchor_b - anchor_a, velocity_b - velocity_a, h_);
    } else if (record_->type == PHY_PULLEY) {
        found[PHY_DOF_MAIN] -= lengthening(anchor_a - to_bullet(record_->wheel_a), velocity_a, h_) +
                               lengthening(anchor_b - to_bullet(record_->wheel_b), velocity_b, h_) * record_->ratio;
    }
    return found;
}

// What a coordinate meets while the joint's locks hold: its row is made orthogonal to theirs, by Gram-Schmidt. The
// locks are the first rows.
float Joint::inverse_inertia_of(const phy_joint_row &row) {
    const auto dot = [this](const phy_joint_row &p, const phy_joint_row &q) {
        return coupling(p, q, *bodies[0], *bodies[1]);
    };
    const auto remainder = [&](phy_joint_row rest) {
        for (const phy_joint_row &unit : lock_basis_) {
            rest = minus(rest, unit, dot(rest, unit));
        }
        return rest;
    };
    while (lock_basis_.size() < rows.size() && rows[lock_basis_.size()].kind == JointRow::lock) {
        const phy_joint_row &held = rows[lock_basis_.size()].jacobian, rest = remainder(held);
        const float size = dot(rest, rest);
        lock_basis_.push_back(scaled(rest, size > 1e-6f * dot(held, held) ? 1 / std::sqrt(size) : 0, 0));
    }
    const phy_joint_row rest = remainder(row);
    const float inverse = std::max(dot(rest, rest), 1e-7f * dot(row, row));
    return inverse / (1 + inverse * record_->armature);
}

void Joint::add_rigid(uint32_t id, JointRow::Kind kind, const phy_joint_row &row, float curvature, bool may_break) {
    const float force = phy_vec3_length(row.linear_b);
    const float threshold = force > 0 ? record_->break_force / force : record_->break_torque;
    const float most = may_break ? break_margin * threshold * dt_ : INFINITY;
    if (kind == JointRow::lock) {
        rows.push_back({row, kind, id, curvature, curvature, 0, -most, most});
    } else if (!impact_ || row.value < PHY_TOUCH_DISTANCE) {
        const float approach = impact_ ? 0 : std::max(row.value, 0.0f) / h_;
        rows.push_back({row, kind, id, curvature, curvature - approach, 0, 0, most});
    }
}

// The force `force - damping * rate`, which falls by `stiffness` as the coordinate grows. A spring that is slow beside
// the substep is explicit, and keeps its energy. A faster one is implicit, and stable at any stiffness.
void Joint::add_spring(uint32_t id, const phy_joint_row &row, float curvature, phy_spring spring, float force,
                       phy_range bounds) {
    const float mobility = coupling(row, row, *bodies[0], *bodies[1]);
    float phase = h_ * std::sqrt(spring.stiffness * mobility);
    phase = phase > 0.5f ? h_ * std::sqrt(spring.stiffness * inverse_inertia_of(row)) : phase;
    const float resistance = spring.damping + std::clamp(2 * phase - 1, 0.0f, 1.0f) * h_ * spring.stiffness;
    if (resistance * h_ * mobility > 1e-3f) {
        rows.push_back({row, JointRow::force, id, 0, curvature + force / resistance, 1 / (h_ * resistance),
                        h_ * bounds.lower, h_ * bounds.upper});
        return;
    }
    const float impulse = h_ * std::clamp(force - resistance * rate_of(row), bounds.lower, bounds.upper);
    if (impulse != 0) {
        rows.push_back({row, JointRow::force, id, 0, 0, 0, impulse, impulse});
    }
}

void Joint::add_limits(uint32_t axis, const phy_joint_row &row, float curvature, phy_range limits, phy_spring spring) {
    const uint32_t id = axis * rows_per_axis;
    if (limits.lower == limits.upper && axis != cone) {
        if (!impact_) {
            add_spring(id, row, curvature, spring, spring.stiffness * (limits.lower - row.value),
                       {-INFINITY, INFINITY});
        }
        return;
    }
    for (const uint32_t end : {lower_row, upper_row}) {
        const float sign = end == lower_row ? 1.0f : -1.0f;
        const float gap = end == lower_row ? row.value - limits.lower : limits.upper - row.value;
        if (!std::isfinite(gap)) {
            continue;
        }
        const phy_joint_row inward = scaled(row, sign, gap);
        if (!phy_spring_is_set(spring)) { // a drive that presses on it is no load on the joint
            add_rigid(id + end, JointRow::limit, inward, sign * curvature, axis == cone || !record_->axes[axis].driven);
        } else if (!impact_ && gap + h_ * std::min(rate_of(inward), 0.0f) < 0) {
            add_spring(id + end, inward, sign * curvature, {spring.stiffness, gap < 0 ? spring.damping : 0},
                       -spring.stiffness * gap, {0, INFINITY});
        }
    }
}

void Joint::add_drive(uint32_t axis, const phy_joint_row &row, float curvature) {
    const phy_scene_axis &drive = record_->axes[axis];
    const uint32_t id = axis * rows_per_axis;
    const float inertia = drive.model == PHY_DRIVE_ACCELERATION ? 1 / inverse_inertia_of(row) : 1;
    if (!std::isfinite(inertia)) {
        return;
    }
    const phy_spring spring = {inertia * drive.stiffness, inertia * drive.damping};
    const bool wraps = axis >= PHY_DOF_RX && record_->type != PHY_REVOLUTE;
    const float error = wraps ? phy_angle_wrap(drive.target.position - row.value) : drive.target.position - row.value;
    add_spring(id + drive_row, row, curvature, spring,
               spring.stiffness * error + spring.damping * drive.target.velocity + drive.target.effort,
               {-drive.max_force, drive.max_force});
    if (std::isfinite(drive.max_velocity)) {
        add_spring(id + rated_speed_row, row, curvature, {0, drive.max_force / drive.max_velocity}, 0,
                   {-INFINITY, INFINITY});
    }
}

// Armature is a rotor that is geared to the coordinate: its rate falls by the row's impulse over its inertia.
void Joint::add_armature(const phy_joint_row &row, float curvature) {
    if (std::exchange(history.rotor_turns, 1) == 0) {
        history.rotor_rate = rate_of(row);
    }
    rows.push_back({row, JointRow::force, armature_id, 0, history.rotor_rate + curvature, 1 / record_->armature,
                    -INFINITY, INFINITY});
}

// Tension T on a lever r is a spring of T r against a link's swing, and T / length against a rod's (Tournier et al.,
// "Stable Constrained Dynamics", 2015). A substep treats that spring explicitly.
Joint::Shaking Joint::shaking() const {
    const float tension = phy_vec3_length(history.tension),
                mobility = bodies[0]->getInvMass() + bodies[1]->getInvMass();
    Shaking found = {0, is_rope() ? INFINITY : 0};
    if (record_->type == PHY_DISTANCE) {
        found.lever = std::max(phy_vec3_distance(placed_.frame_a.position, placed_.frame_b.position), least_rod);
        found.frequency_squared = 2 * tension * mobility / found.lever;
    }
    const btVector3 hinge = to_bullet(phy_quat_rotate(placed_.frame_a.rotation, {1, 0, 0}));
    for (size_t end = 0; end < 2 && record_->type != PHY_FIXED && record_->type != PHY_PRISMATIC; end++) {
        const btVector3 arm = to_bullet(end == 0 ? phy_vec3_sub(placed_.frame_a.position, placed_.center_a)
                                                 : phy_vec3_sub(placed_.frame_b.position, placed_.center_b));
        const btMatrix3x3 &inverse = bodies[end]->getInvInertiaTensorWorld();
        const btVector3 along = unit_or(arm, zero());
        const bool is_hinge = record_->type == PHY_REVOLUTE;
        const float lever = (is_hinge ? arm.cross(hinge) : arm).length();
        float swing = is_hinge ? 2 * hinge.dot(inverse * hinge)
                               : inverse[0][0] + inverse[1][1] + inverse[2][2] - along.dot(inverse * along);
        swing /= 1 + swing * record_->armature / 2;
        if (bodies[end]->joints.size() == 1 && !is_rope()) { // the last link cannot swing without moving a mass
            swing /= 1 + swing * lever * lever / mobility;
        }
        if (tension * lever * swing > found.frequency_squared) {
            found = {tension * lever * swing, is_rope() ? std::min(found.lever, lever) : lever};
        }
    }
    return found;
}

// Where substeps are too long for that spring, a damper across the tension keeps it stable (after Andrews, Teichmann
// and Kry, 2017). Unlike added inertia, it leaves momentum and steady loads as they are.
void Joint::add_dampers() {
    const Shaking shake = shaking();
    const float excess = 1 - 2 / (shake.frequency_squared * h_ * h_);
    if (!(excess > 0)) {
        return;
    }
    const btVector3 tension = to_bullet(history.tension);
    const float damping = 2 * excess * h_ * tension.length() * (is_rope() ? 1 / shake.lever : shake.lever);
    btVector3 across[2];
    btPlaneSpace1(tension.normalized(), across[0], across[1]);
    for (uint32_t i = 0; i < 2; i++) {
        const phy_vec3 way = from_bullet(across[i]), back = phy_vec3_negate(way);
        const phy_joint_row row = is_rope() ? phy_joint_row_of_forces(&placed_, 0, placed_.frame_a.position, back, way)
                                            : phy_joint_row{0, {}, back, {}, way};
        add_spring(i * rows_per_axis + damper_row, row, 0, {0, damping}, 0, {-INFINITY, INFINITY});
    }
}

void Joint::prepare_gear() {
    double error = -static_cast<double>(record_->axes[PHY_DOF_MAIN].limits.lower);
    std::array<phy_joint_row, 2> parts;
    for (size_t i = 0; i < 2; i++) {
        const phy_scene_joint &geared = *phy_scene_joint_at(scene_, i == 0 ? record_->joint_a : record_->joint_b);
        const phy_joint_placement at = place(geared, *bodies[2 + i], *bodies[i]);
        turn_rows_[i] = phy_joint_coordinate_row(&geared, &at, phy_joint_own_axis(&geared));
        const double value = turn_rows_[i].value;
        turns_[i] = geared.type == PHY_REVOLUTE ? phy_angle_unwrap(value, turns_[i]) : value;
        const float share = i == 0 ? 1 : record_->ratio;
        error += share * turns_[i];
        parts[i] = scaled(turn_rows_[i], share, 0);
    }
    carriers = {0, parts[0].linear_a, parts[0].angular_a, parts[1].linear_a, parts[1].angular_a};
    add_rigid(lower_row, JointRow::lock,
              {static_cast<float>(error), parts[0].linear_b, parts[0].angular_b, parts[1].linear_b, parts[1].angular_b},
              0, false);
}

void Joint::prepare(float h, bool impact) {
    h_ = h;
    impact_ = impact;
    rows.clear();
    lock_basis_.clear();
    if (is_broken_ || !isEnabled()) {
        return;
    }
    placed_ = place(*record_, *bodies[0], *bodies[1]);
    if (is_gear()) {
        prepare_gear();
        return;
    }
    Coordinates now = coordinates(placed_);
    const std::array<float, axis_count> curvature = impact ? std::array<float, axis_count>{} : curvatures(now);
    if (record_->type == PHY_REVOLUTE) {
        turn_rows_[0] = now[PHY_DOF_RX];
        turns_[0] = phy_angle_unwrap(now[PHY_DOF_RX].value, turns_[0]);
        now[PHY_DOF_RX].value = static_cast<float>(turns_[0]);
    }
    for (uint32_t axis = 0; axis < PHY_DOF_COUNT; axis++) {
        if (phy_axis_is_locked(&record_->axes[axis])) {
            add_rigid(axis * rows_per_axis, JointRow::lock,
                      scaled(now[axis], 1, now[axis].value - record_->axes[axis].limits.lower), curvature[axis],
                      !record_->axes[axis].driven);
        }
    }
    for (uint32_t axis = 0; axis < PHY_DOF_COUNT; axis++) {
        const phy_scene_axis &settings = record_->axes[axis];

        if (settings.driven && !impact) {
            add_drive(axis, now[axis], curvature[axis]);
        }
        if (settings.friction > 0 && !impact) {
            const float most = h * settings.friction;
            rows.push_back(
                {now[axis], JointRow::force, axis * rows_per_axis + friction_row, 0, curvature[axis], 0, -most, most});
        }
        if (is_limited(settings.limits) && !phy_axis_is_locked(&settings)) {
            add_limits(axis, now[axis], curvature[axis], settings.limits, settings.limit_spring);
        }
    }
    if (record_->armature > 0) {
        add_armature(now[phy_joint_own_axis(record_)], curvature[phy_joint_own_axis(record_)]);
    } else {
        history.rotor_turns = 0;
    }
    add_limits(cone, now[cone], curvature[cone], {-INFINITY, record_->swing_limit}, record_->swing_spring);
    if (!impact) {
        add_dampers();
    }
}

void Joint::take(const JointRow &row, float impulse, float h) {
    const btVector3 linear = to_bullet(row.jacobian.linear_b) * impulse;
    impulse_ += linear;
    angular_impulse_ += to_bullet(row.jacobian.angular_b) * impulse +
                        to_bullet(phy_vec3_sub(placed_.center_b, placed_.frame_b.position)).cross(linear);
    if (row.id % rows_per_axis == drive_row || row.id % rows_per_axis == rated_speed_row) {
        drive_impulses_[row.id / rows_per_axis] += impulse;
    }
    if (row.id == armature_id) {
        history.rotor_rate -= impulse / record_->armature;
    }
    if (h > 0) {
        if (&row == rows.data()) {
            history = {{}, {}, history.rotor_rate, history.rotor_turns};
        }
        history.forces[row.id] = impulse / h;
        history.tension = phy_vec3_add(history.tension, from_bullet(linear / h));
    }
}

// Each row is bounded by itself, so together they can pass on more than the threshold.
void Joint::take_back_excess() {
    const btVector3 linear = impulse_ - capped(impulse_, break_margin * record_->break_force * dt_);
    const btVector3 angular = angular_impulse_ - capped(angular_impulse_, break_margin * record_->break_torque * dt_);
    impulse_ -= linear;
    angular_impulse_ -= angular;
    for (const size_t end : {0u, 1u}) {
        const float sign = end == 0 ? 1 : -1;
        const phy_vec3 center = end == 0 ? placed_.center_a : placed_.center_b;
        if (bodies[end]->is_dynamic()) {
            bodies[end]->applyImpulse(linear * sign, to_bullet(phy_vec3_sub(placed_.frame_b.position, center)));
            bodies[end]->applyTorqueImpulse(angular * sign);
        }
    }
}

void Joint::finish(float h) {
    is_broken_ =
        impulse_.length() > record_->break_force * dt_ || angular_impulse_.length() > record_->break_torque * dt_;
    if (is_broken_ && !is_gear() && !is_rope()) {
        take_back_excess();
    }
    turns_[0] += h * rate_between(turn_rows_[0], *bodies[is_gear() ? 2 : 0], *bodies[is_gear() ? 0 : 1]);
    turns_[1] += is_gear() ? h * rate_between(turn_rows_[1], *bodies[3], *bodies[1]) : 0;
}

float Joint::needed_rate(bool has_contacts) const {
    if (is_gear()) {
        return 0;
    }
    const btVector3 arms[] = {to_bullet(phy_vec3_sub(placed_.frame_a.position, placed_.center_a)),
                              to_bullet(phy_vec3_sub(placed_.frame_b.position, placed_.center_b))};
    float turn = 0;
    for (size_t end = 0; end < 2; end++) { // an anchor at a wheel's centre does not orbit
        const float reach = std::max(arms[end].length(), 0.1f * bodies[end]->outer_radius + least_rod);
        turn = std::max(turn, bodies[end]->getAngularVelocity().cross(arms[end]).length() / reach);
    }
    if (record_->type == PHY_DISTANCE && !to_bullet(history.tension).isZero()) {
        const btVector3 span = to_bullet(phy_vec3_sub(placed_.frame_b.position, placed_.frame_a.position));
        const btVector3 velocity =
            bodies[1]->getVelocityInLocalPoint(arms[1]) - bodies[0]->getVelocityInLocalPoint(arms[0]);
        turn = std::max(turn, velocity.cross(span).length() / std::max(span.length2(), least_rod * least_rod));
    }
    return std::max(turn / (has_contacts ? most_link_turn : most_untouched_turn),
                    std::sqrt(shaking().frequency_squared));
}

float Joint::relative_error() const {
    const float length =
        std::max({phy_vec3_distance(placed_.frame_b.position,
                                    record_->type == PHY_DISTANCE ? placed_.frame_a.position : placed_.center_b),
                  bodies[0]->is_dynamic() ? phy_vec3_distance(placed_.frame_a.position, placed_.center_a) : 0,
                  bodies[1]->is_dynamic() ? bodies[1]->outer_radius : 0, least_rod});
    float most = 0;
    for (const JointRow &row : rows) {
        const float gap = row.kind == JointRow::lock    ? std::fabs(row.jacobian.value)
                          : row.kind == JointRow::limit ? -row.jacobian.value
                                                        : 0;
        most = std::max(most, to_bullet(row.jacobian.linear_b).isZero() ? gap : gap / length);
    }
    return most;
}

phy_joint_report Joint::report() const {
    phy_joint_report made = {slot, from_bullet(impulse_ / dt_), from_bullet(angular_impulse_ / dt_), {}};
    std::transform(drive_impulses_.begin(), drive_impulses_.end(), made.drive_force,
                   [this](float impulse) { return impulse / dt_; });
    return made;
}

} // namespace phy_bullet
