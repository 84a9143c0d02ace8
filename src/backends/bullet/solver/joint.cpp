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

constexpr float most_link_turn = 0.15f; // rad in a substep; a link that turns further loses energy
constexpr float least_rod = 0.01f;      // m: a shorter one shakes as one of this length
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

// The joint after its bodies have moved on for `seconds`. It is placed about b's centre of mass, which keeps its
// precision far from the origin; but not a pulley, whose wheels are in the world.
phy_joint_placement place(const phy_scene_joint &record, const Body &a, const Body &b, float seconds) {
    const btVector3 origin = record.type == PHY_PULLEY ? zero() : b.getCenterOfMassPosition();
    const auto frame_on = [&](const Body &body, const phy_pose &frame, phy_vec3 &center) {
        btTransform pose(body.getWorldTransform().getBasis(), body.getCenterOfMassPosition() - origin);
        pose = advanced(pose, body.getLinearVelocity(), body.getAngularVelocity(), seconds);
        center = from_bullet(pose.getOrigin());
        return from_bullet(pose * body.frame.inverseTimes(to_bullet(frame)));
    };
    phy_joint_placement at;
    at.frame_a = frame_on(a, record.frame_a, at.center_a);
    at.frame_b = frame_on(b, record.frame_b, at.center_b);
    return at;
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
    placed_ = place(*record_, *bodies[0], *bodies[1], 0);
}

// Those that something acts on. A locked angle's value is its error.
Joint::Coordinates Joint::coordinates(const phy_joint_placement &at) const {
    Coordinates found{};
    if (record_->type == PHY_DISTANCE || record_->type == PHY_PULLEY) {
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

// A row is a tangent, and bodies that follow it drift off the joint. By the trapezoid rule they stay on it, as in
// SHAKE, if the rate makes up half of the change in J v. Near a singular pose that change means nothing.
float Joint::curvature_of(const phy_joint_row &now, const phy_joint_row &next) const {
    const phy_joint_row change = minus(next, now);
    const bool is_angle = to_bullet(now.linear_b).isZero();
    const btVector3 turned = to_bullet(is_angle ? change.angular_b : change.linear_b);
    return turned.length2() < 1 ? -0.5f * rate_of(change) : 0;
}

// What a coordinate meets while the joint's locks hold: its row is made orthogonal to theirs, by Gram-Schmidt.
float Joint::inverse_inertia_of(const phy_joint_row &row) const {
    const auto dot = [this](const phy_joint_row &p, const phy_joint_row &q) {
        return coupling(p, q, *bodies[0], *bodies[1]);
    };
    std::array<phy_joint_row, axis_count> basis;
    size_t count = 0;
    const auto remainder = [&](phy_joint_row rest) {
        for (size_t i = 0; i < count; i++) {
            rest = minus(rest, basis[i], dot(rest, basis[i]));
        }
        return rest;
    };
    for (const JointRow &held : rows) {
        if (held.kind == JointRow::lock) {
            const phy_joint_row rest = remainder(held.jacobian);
            const float size = dot(rest, rest);
            if (size > 1e-6f * dot(held.jacobian, held.jacobian)) {
                basis[count++] = scaled(rest, 1 / std::sqrt(size), 0);
            }
        }
    }
    const phy_joint_row rest = remainder(row);
    return std::max(dot(rest, rest), 1e-7f * dot(row, row));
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

// Tension T on a lever r is a spring of T r against a link's swing, and T / length against a rod's (Tournier et al.,
// "Stable Constrained Dynamics", 2015). A substep treats that spring explicitly.
Joint::Shaking Joint::shaking() const {
    const bool is_rod = record_->type == PHY_DISTANCE || record_->type == PHY_PULLEY;
    const float tension = phy_vec3_length(history.tension),
                mobility = bodies[0]->getInvMass() + bodies[1]->getInvMass();
    Shaking found = {0, is_rod ? INFINITY : 0};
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
        if (bodies[end]->joints.size() == 1 && !is_rod) { // the last link cannot swing without moving a mass
            swing /= 1 + swing * lever * lever / mobility;
        }
        if (tension * lever * swing > found.frequency_squared) {
            found = {tension * lever * swing, is_rod ? std::min(found.lever, lever) : lever};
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
    const bool is_rod = record_->type == PHY_DISTANCE || record_->type == PHY_PULLEY;
    const btVector3 tension = to_bullet(history.tension);
    const float damping = 2 * excess * h_ * tension.length() * (is_rod ? 1 / shake.lever : shake.lever);
    btVector3 across[2];
    btPlaneSpace1(tension.normalized(), across[0], across[1]);
    for (uint32_t i = 0; i < 2; i++) {
        const phy_vec3 way = from_bullet(across[i]), back = phy_vec3_negate(way);
        const phy_joint_row row = is_rod ? phy_joint_row_of_forces(&placed_, 0, placed_.frame_a.position, back, way)
                                         : phy_joint_row{0, {}, back, {}, way};
        add_spring(i * rows_per_axis + damper_row, row, 0, {0, damping}, 0, {-INFINITY, INFINITY});
    }
}

void Joint::prepare_gear() {
    double error = -static_cast<double>(record_->axes[PHY_DOF_MAIN].limits.lower);
    std::array<phy_joint_row, 2> parts;
    for (size_t i = 0; i < 2; i++) {
        const phy_scene_joint &geared = *phy_scene_joint_at(scene_, i == 0 ? record_->joint_a : record_->joint_b);
        const phy_joint_placement at = place(geared, *bodies[2 + i], *bodies[i], 0);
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
    if (is_broken_ || !isEnabled()) {
        return;
    }
    placed_ = place(*record_, *bodies[0], *bodies[1], 0);
    if (is_gear()) {
        prepare_gear();
        return;
    }
    Coordinates now = coordinates(placed_);
    const Coordinates next = impact ? now : coordinates(place(*record_, *bodies[0], *bodies[1], h));
    if (record_->type == PHY_REVOLUTE) {
        turn_rows_[0] = now[PHY_DOF_RX];
        turns_[0] = phy_angle_unwrap(now[PHY_DOF_RX].value, turns_[0]);
        now[PHY_DOF_RX].value = static_cast<float>(turns_[0]);
    }
    for (uint32_t axis = 0; axis < PHY_DOF_COUNT; axis++) {
        if (phy_axis_is_locked(&record_->axes[axis])) {
            add_rigid(axis * rows_per_axis, JointRow::lock,
                      scaled(now[axis], 1, now[axis].value - record_->axes[axis].limits.lower),
                      curvature_of(now[axis], next[axis]), !record_->axes[axis].driven);
        }
    }
    for (uint32_t axis = 0; axis < PHY_DOF_COUNT; axis++) {
        const phy_scene_axis &settings = record_->axes[axis];
        const float curvature = curvature_of(now[axis], next[axis]);
        if (settings.driven && !impact) {
            add_drive(axis, now[axis], curvature);
        }
        if (settings.friction > 0 && !impact) {
            const float most = h * settings.friction;
            rows.push_back(
                {now[axis], JointRow::force, axis * rows_per_axis + friction_row, 0, curvature, 0, -most, most});
        }
        if (is_limited(settings.limits) && !phy_axis_is_locked(&settings)) {
            add_limits(axis, now[axis], curvature, settings.limits, settings.limit_spring);
        }
    }
    add_limits(cone, now[cone], curvature_of(now[cone], next[cone]), {-INFINITY, record_->swing_limit},
               record_->swing_spring);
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
    if (h > 0) {
        if (&row == rows.data()) {
            history = {};
        }
        history.forces[row.id] = impulse / h;
        history.tension = phy_vec3_add(history.tension, from_bullet(linear / h));
    }
}

void Joint::finish(float h) {
    is_broken_ =
        impulse_.length() > record_->break_force * dt_ || angular_impulse_.length() > record_->break_torque * dt_;
    turns_[0] += h * rate_between(turn_rows_[0], *bodies[is_gear() ? 2 : 0], *bodies[is_gear() ? 0 : 1]);
    turns_[1] += is_gear() ? h * rate_between(turn_rows_[1], *bodies[3], *bodies[1]) : 0;
}

float Joint::needed_rate() const {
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
    return std::max(turn / most_link_turn, std::sqrt(shaking().frequency_squared));
}

bool Joint::is_working() const {
    return std::any_of(record_->axes, record_->axes + PHY_DOF_COUNT, [](const phy_scene_axis &axis) {
        return axis.driven && axis.damping > 0 && axis.stiffness == 0 && axis.target.velocity != 0;
    });
}

phy_joint_report Joint::report() const {
    phy_joint_report made = {slot, from_bullet(impulse_ / dt_), from_bullet(angular_impulse_ / dt_), {}};
    std::transform(drive_impulses_.begin(), drive_impulses_.end(), made.drive_force,
                   [this](float impulse) { return impulse / dt_; });
    return made;
}

} // namespace phy_bullet
