/* The value and the Jacobian row of every joint coordinate. The core's readings and the backends' constraints both
 * come from here, so they agree. Nothing here checks its arguments.
 *
 * Angles use the swing-twist decomposition. The rotation of frame b relative to frame a is a twist about X, followed
 * by a swing about an axis in the YZ plane. RX is the twist, and RY and RZ are the swing's rotation vector. */
#ifndef PHYSICS_BACKEND_COORDINATES_H
#define PHYSICS_BACKEND_COORDINATES_H

#include <physics/backend/scene.h>

/* The decomposition is singular at a swing of half a turn, and the gradients grow without bound on the way there. A
 * sine or cosine is clamped to at least this before dividing by it, so they are exact except within about a degree
 * of that pose. */
#define PHY_LEAST_DIVISOR 0.01f

#ifdef __cplusplus
extern "C" {
#endif

/* Where a joint's frames and its bodies' centres of mass are, in the world. */
typedef struct phy_joint_placement {
    phy_pose frame_a, frame_b;
    phy_vec3 center_a, center_b;
} phy_joint_placement;

/* A coordinate and its row of the Jacobian, in world axes. With v the velocity of a centre of mass and w an angular
 * velocity, the coordinate's rate is linear_a . v_a + angular_a . w_a + linear_b . v_b + angular_b . w_b. */
typedef struct phy_joint_row {
    float value;
    phy_vec3 linear_a, angular_a, linear_b, angular_b;
} phy_joint_row;

/* An angle whose rate is gradient . (b's angular velocity - a's), in frame a's axes. */
typedef struct phy_joint_angle {
    float value;
    phy_vec3 gradient;
} phy_joint_angle;

/* RX, RY and RZ. */
typedef struct phy_joint_angles {
    phy_joint_angle about[3];
} phy_joint_angles;

static inline bool phy_spring_is_set(phy_spring spring) {
    return spring.stiffness > 0 || spring.damping > 0;
}

/* Whether the coordinate is held rigidly at one value. */
static inline bool phy_axis_is_locked(const phy_scene_axis *axis) {
    return axis->limits.lower == axis->limits.upper && !phy_spring_is_set(axis->limit_spring);
}

static inline bool phy_axis_is_locked_at_zero(const phy_scene_axis *axis) {
    return phy_axis_is_locked(axis) && axis->limits.lower == 0;
}

/* The equivalent angle in [-pi, pi]. */
static inline float phy_angle_wrap(float angle) {
    return fabsf(angle) <= PHY_PI ? angle : remainderf(angle, 2 * PHY_PI);
}

/* `angle`, plus the whole turns that bring it nearest to `reference`. */
static inline double phy_angle_unwrap(double angle, double reference) {
    const double turn = 6.283185307179586;
    return angle + turn * floor((reference - angle) / turn + 0.5);
}

/* The twist angle RX of a rotation of frame b relative to frame a, in [-pi, pi]. */
static inline float phy_twist(phy_quat relative) {
    return 2 * atan2f(relative.w < 0 ? -relative.x : relative.x, fabsf(relative.w));
}

/* A swing by an angle about a unit axis in the YZ plane. */
typedef struct phy_swing {
    phy_vec3 axis;
    float angle, half_sine, half_cosine;
} phy_swing;

/* The swing of a relative rotation. A cone limit acts on its angle, and its axis is that angle's gradient. With no
 * swing, the axis is Y. */
static inline phy_swing phy_swing_of(phy_quat relative) {
    const phy_quat q = relative;
    phy_swing swing;
    swing.half_sine = sqrtf(q.y * q.y + q.z * q.z);
    swing.half_cosine = sqrtf(q.w * q.w + q.x * q.x);
    swing.angle = 2 * atan2f(swing.half_sine, swing.half_cosine);
    if (swing.half_sine < 1e-12f) {
        swing.axis = phy_vec3_make(0, 1, 0);
    } else if (swing.half_cosine < 1e-12f) {
        swing.axis = phy_vec3_make(0, q.y, q.z);
    } else {
        const phy_vec3 along = phy_vec3_make(0, q.w * q.y - q.x * q.z, q.w * q.z + q.x * q.y);
        swing.axis = phy_vec3_scale(along, 1 / (swing.half_sine * swing.half_cosine));
    }
    return swing;
}

/* RX, RY and RZ of a rotation of frame b relative to frame a. */
static inline phy_vec3 phy_twist_swing(phy_quat relative) {
    const phy_swing swing = phy_swing_of(relative);
    return phy_vec3_make(phy_twist(relative), swing.angle * swing.axis.y, swing.angle * swing.axis.z);
}

static inline float phy_safe_divisor(float value) {
    return value > PHY_LEAST_DIVISOR ? value : PHY_LEAST_DIVISOR;
}

/* RX, RY and RZ with their gradients. For a swing by angle t about the unit axis u, let v = X x u and let w be the
 * relative angular velocity. The twist's rate is w . (X - tan(t/2) v). The swing's rotation vector changes along u
 * at the rate w . u, and along v at the rate w . (t X + t cot(t) v). */
static inline phy_joint_angles phy_twist_swing_angles(phy_quat relative, phy_swing swing) {
    const phy_vec3 u = swing.axis;
    const float sine = swing.half_sine, cosine = phy_safe_divisor(swing.half_cosine);
    const float tangent = sine / cosine;
    const float spread = sine > 1e-4f ? swing.angle * (cosine * cosine - sine * sine) / (2 * sine * cosine) : 1;
    const phy_vec3 across = phy_vec3_make(swing.angle, -spread * u.z, spread * u.y);
    const phy_joint_angles angles = {{{phy_twist(relative), {1, tangent * u.z, -tangent * u.y}},
                                      {swing.angle * u.y, phy_vec3_add_scaled(phy_vec3_scale(u, u.y), across, -u.z)},
                                      {swing.angle * u.z, phy_vec3_add_scaled(phy_vec3_scale(u, u.z), across, u.y)}}};
    return angles;
}

/* The angles of a joint that swings about only one of Y and Z, `pivot`. They are Euler angles: a twist, then a tilt
 * out of the plane of the swing, then the swing. With no tilt they equal RX, RY and RZ, but they have no singularity
 * at a swing of half a turn. */
static inline phy_joint_angles phy_planar_swing_angles(phy_quat relative, phy_dof pivot) {
    const bool about_y = pivot == PHY_DOF_RY;
    const phy_vec3 normal = about_y ? phy_vec3_make(0, 1, 0) : phy_vec3_make(0, 0, 1);
    const phy_vec3 bone = phy_quat_rotate(relative, phy_vec3_make(1, 0, 0));
    const float rise = phy_vec3_dot(bone, normal), sideways = about_y ? -bone.z : bone.y;
    const float level_squared = bone.x * bone.x + sideways * sideways;
    const float swing = atan2f(sideways, bone.x), tilt = atan2f(rise, sqrtf(level_squared));
    const phy_quat unswing = phy_quat_from_axis_angle(normal, -swing);
    const phy_vec3 tilt_axis = phy_quat_unrotate(unswing, about_y ? phy_vec3_make(0, 0, 1) : phy_vec3_make(0, 1, 0));
    const float scale = 1 / phy_safe_divisor(level_squared);
    phy_joint_angles angles;
    angles.about[0].value = phy_twist(phy_quat_multiply(unswing, relative));
    angles.about[0].gradient = phy_vec3_scale(phy_vec3_add_scaled(bone, normal, -rise), scale);
    angles.about[about_y ? 1 : 2].value = swing;
    angles.about[about_y ? 1 : 2].gradient = phy_vec3_scale(phy_vec3_add_scaled(normal, bone, -rise), scale);
    angles.about[about_y ? 2 : 1].value = about_y ? tilt : -tilt;
    angles.about[about_y ? 2 : 1].gradient = tilt_axis;
    return angles;
}

/* The three angles of a joint whose frame b is rotated by `relative` from frame a, in the form that suits its locked
 * axes. They do not count whole turns. */
static inline phy_joint_angles phy_joint_angles_at(const phy_scene_joint *joint, phy_quat relative) {
    const bool no_y = phy_axis_is_locked_at_zero(&joint->axes[PHY_DOF_RY]);
    const bool no_z = phy_axis_is_locked_at_zero(&joint->axes[PHY_DOF_RZ]);
    if (no_y && no_z) { /* a hinge: the gradients at zero swing serve for any error */
        const phy_vec3 value = phy_twist_swing(relative);
        const phy_joint_angles angles = {{{value.x, {1, 0, 0}}, {value.y, {0, 1, 0}}, {value.z, {0, 0, 1}}}};
        return angles;
    }
    if (no_y || no_z) {
        return phy_planar_swing_angles(relative, no_z ? PHY_DOF_RY : PHY_DOF_RZ);
    }
    return phy_twist_swing_angles(relative, phy_swing_of(relative));
}

/* The error of a locked angle, with a gradient that is not singular anywhere that the lock is satisfied. `angles` is
 * from phy_joint_angles_at. */
static inline phy_joint_angle phy_joint_angle_error(const phy_scene_joint *joint, phy_quat relative,
                                                    const phy_joint_angles *angles, phy_dof axis) {
    const float held = joint->axes[axis].limits.lower;
    phy_joint_angle error = angles->about[axis - PHY_DOF_RX];
    if (axis == PHY_DOF_RX && !phy_axis_is_locked_at_zero(&joint->axes[PHY_DOF_RY]) &&
        !phy_axis_is_locked_at_zero(&joint->axes[PHY_DOF_RZ])) {
        /* At any swing, there is no twist exactly when the quaternion has no x. */
        const phy_quat q = phy_quat_multiply(relative, phy_quat_make(-sinf(0.5f * held), 0, 0, cosf(0.5f * held)));
        const phy_vec3 gradient = phy_vec3_make(q.w, q.z, -q.y);
        const float length = phy_vec3_length(gradient), sign = q.w < 0 ? -1.0f : 1.0f;
        error.value = 2 * sign * atan2f(q.x, length);
        error.gradient = length > 1e-6f ? phy_vec3_scale(gradient, sign / length) : phy_vec3_make(1, 0, 0);
    } else {
        error.value = phy_angle_wrap(error.value - held);
    }
    return error;
}

static inline phy_quat phy_joint_relative_rotation(const phy_joint_placement *at) {
    return phy_quat_multiply(phy_quat_inverse(at->frame_a.rotation), at->frame_b.rotation);
}

/* The joint's placement with its bodies' origins at these poses. Pass the identity for the world. */
static inline phy_joint_placement phy_joint_place(const phy_scene *scene, const phy_scene_joint *joint, phy_pose pose_a,
                                                  phy_pose pose_b) {
    phy_joint_placement at;
    at.frame_a = phy_pose_multiply(pose_a, joint->frame_a);
    at.frame_b = phy_pose_multiply(pose_b, joint->frame_b);
    at.center_a = joint->body_a == PHY_NO_SLOT
                      ? pose_a.position
                      : phy_pose_transform(pose_a, phy_scene_body_at(scene, joint->body_a)->mass.center);
    at.center_b = phy_pose_transform(pose_b, phy_scene_body_at(scene, joint->body_b)->mass.center);
    return at;
}

/* A body's state in the scene. PHY_NO_SLOT is the world, at rest at the origin. */
static inline phy_body_state phy_scene_body_state(const phy_scene *scene, uint32_t body) {
    const phy_body_state world = {{{0, 0, 0}, {0, 0, 0, 1}}, {0, 0, 0}, {0, 0, 0}};
    return body == PHY_NO_SLOT ? world : phy_scene_body_at(scene, body)->state;
}

/* The joint's placement at the poses in the scene. */
static inline phy_joint_placement phy_joint_place_stored(const phy_scene *scene, const phy_scene_joint *joint) {
    return phy_joint_place(scene, joint, phy_scene_body_state(scene, joint->body_a).pose,
                           phy_scene_body_state(scene, joint->body_b).pose);
}

static inline phy_joint_row phy_joint_row_of_angle(const phy_joint_placement *at, phy_joint_angle angle) {
    const phy_vec3 axis = phy_quat_rotate(at->frame_a.rotation, angle.gradient);
    const phy_joint_row row = {angle.value, {0, 0, 0}, phy_vec3_negate(axis), {0, 0, 0}, axis};
    return row;
}

/* The row of a linear coordinate, whose unit constraint force is `on_a` at `point_a` on body a, and `on_b` at frame
 * b's origin on body b. */
static inline phy_joint_row phy_joint_row_of_forces(const phy_joint_placement *at, float value, phy_vec3 point_a,
                                                    phy_vec3 on_a, phy_vec3 on_b) {
    const phy_joint_row row = {value, on_a, phy_vec3_cross(phy_vec3_sub(point_a, at->center_a), on_a), on_b,
                               phy_vec3_cross(phy_vec3_sub(at->frame_b.position, at->center_b), on_b)};
    return row;
}

/* The row of the translation X, Y or Z. Both forces act at frame b's origin, so they conserve angular momentum. */
static inline phy_joint_row phy_joint_travel_row(const phy_joint_placement *at, phy_dof axis) {
    const phy_vec3 unit = phy_vec3_make(axis == PHY_DOF_X ? 1.0f : 0.0f, axis == PHY_DOF_Y ? 1.0f : 0.0f,
                                        axis == PHY_DOF_Z ? 1.0f : 0.0f);
    const phy_vec3 along = phy_quat_rotate(at->frame_a.rotation, unit);
    const float value = phy_vec3_dot(along, phy_vec3_sub(at->frame_b.position, at->frame_a.position));
    return phy_joint_row_of_forces(at, value, at->frame_b.position, phy_vec3_negate(along), along);
}

/* The row of the distance between the frames' origins. Where they coincide, its direction is frame a's X. */
static inline phy_joint_row phy_joint_distance_row(const phy_joint_placement *at) {
    const phy_vec3 span = phy_vec3_sub(at->frame_b.position, at->frame_a.position);
    const float length = phy_vec3_length(span);
    const phy_vec3 along = length > 1e-9f ? phy_vec3_scale(span, 1 / length)
                                          : phy_quat_rotate(at->frame_a.rotation, phy_vec3_make(1, 0, 0));
    return phy_joint_row_of_forces(at, length, at->frame_a.position, phy_vec3_negate(along), along);
}

static inline phy_joint_row phy_joint_pulley_row(const phy_scene_joint *joint, const phy_joint_placement *at) {
    const phy_vec3 rope_a = phy_vec3_sub(at->frame_a.position, joint->wheel_a);
    const phy_vec3 rope_b = phy_vec3_sub(at->frame_b.position, joint->wheel_b);
    return phy_joint_row_of_forces(at, phy_vec3_length(rope_a) + joint->ratio * phy_vec3_length(rope_b),
                                   at->frame_a.position, phy_vec3_normalize(rope_a),
                                   phy_vec3_scale(phy_vec3_normalize(rope_b), joint->ratio));
}

/* The row of the swing angle, on which a cone limit acts. */
static inline phy_joint_row phy_joint_cone_row(const phy_joint_placement *at) {
    const phy_swing swing = phy_swing_of(phy_joint_relative_rotation(at));
    const phy_joint_angle angle = {swing.angle, swing.axis};
    return phy_joint_row_of_angle(at, angle);
}

/* The row of a coordinate of any joint but a gear or tendon, whose row is the sum of those of its terms: see
 * phy_joint_term. `axis` indexes the joint's axes. An angle does not count whole turns here: see phy_angle_unwrap. */
static inline phy_joint_row phy_joint_coordinate_row(const phy_scene_joint *joint, const phy_joint_placement *at,
                                                     phy_dof axis) {
    if (axis == PHY_DOF_MAIN) {
        return joint->type == PHY_PULLEY ? phy_joint_pulley_row(joint, at) : phy_joint_distance_row(at);
    }
    if (axis < PHY_DOF_RX) {
        return phy_joint_travel_row(at, axis);
    }
    const phy_joint_angles angles = phy_joint_angles_at(joint, phy_joint_relative_rotation(at));
    return phy_joint_row_of_angle(at, angles.about[axis - PHY_DOF_RX]);
}

/* The row of a locked coordinate as an equality constraint: the value is the error, with an angle's wrapped to [-pi,
 * pi]. */
static inline phy_joint_row phy_joint_lock_row(const phy_scene_joint *joint, const phy_joint_placement *at,
                                               phy_dof axis) {
    if (axis < PHY_DOF_RX) {
        phy_joint_row row = phy_joint_coordinate_row(joint, at, axis);
        row.value -= joint->axes[axis].limits.lower;
        return row;
    }
    const phy_quat relative = phy_joint_relative_rotation(at);
    const phy_joint_angles angles = phy_joint_angles_at(joint, relative);
    return phy_joint_row_of_angle(at, phy_joint_angle_error(joint, relative, &angles, axis));
}

static inline float phy_joint_row_rate(const phy_joint_row *row, const phy_body_state *a, const phy_body_state *b) {
    return phy_vec3_dot(row->linear_a, a->linear_velocity) + phy_vec3_dot(row->angular_a, a->angular_velocity) +
           phy_vec3_dot(row->linear_b, b->linear_velocity) + phy_vec3_dot(row->angular_b, b->angular_velocity);
}

/* The one free coordinate of a revolute or prismatic joint, which is the one that a gear or tendon couples. */
static inline phy_dof phy_joint_own_axis(const phy_scene_joint *joint) {
    return joint->type == PHY_REVOLUTE ? PHY_DOF_RX : PHY_DOF_X;
}

/* The twist at the poses in the scene, plus the whole turns that bring it nearest to `reference`. */
static inline double phy_joint_unwrapped_twist(const phy_scene *scene, const phy_scene_joint *joint, double reference) {
    const phy_quat a = phy_scene_body_state(scene, joint->body_a).pose.rotation;
    const phy_quat b = phy_scene_body_at(scene, joint->body_b)->state.pose.rotation;
    const phy_quat relative = phy_quat_multiply(phy_quat_inverse(phy_quat_multiply(a, joint->frame_a.rotation)),
                                                phy_quat_multiply(b, joint->frame_b.rotation));
    return phy_angle_unwrap((double)phy_twist(relative), reference);
}

static inline double phy_ungeared_coordinate(const phy_scene *scene, const phy_scene_joint *joint, phy_dof axis) {
    if (joint->type == PHY_REVOLUTE && axis == PHY_DOF_RX) {
        return joint->angle;
    }
    const phy_joint_placement at = phy_joint_place_stored(scene, joint);
    return (double)phy_joint_coordinate_row(joint, &at, axis).value;
}

static inline float phy_ungeared_rate(const phy_scene *scene, const phy_scene_joint *joint, phy_dof axis) {
    const phy_body_state a = phy_scene_body_state(scene, joint->body_a), b = phy_scene_body_state(scene, joint->body_b);
    const phy_joint_placement at = phy_joint_place(scene, joint, a.pose, b.pose);
    const phy_joint_row row = phy_joint_coordinate_row(joint, &at, axis);
    return phy_joint_row_rate(&row, &a, &b);
}

/* How many other joints' coordinates make up this joint's: two for a gear, a tendon's terms, and otherwise none. */
static inline uint32_t phy_joint_term_count(const phy_scene_joint *joint) {
    return joint->type == PHY_GEAR ? 2 : joint->term_count;
}

static inline phy_scene_term phy_joint_term(const phy_scene_joint *joint, uint32_t index) {
    const phy_scene_term geared = {index == 0 ? joint->joint_a : joint->joint_b, index == 0 ? 1.0f : joint->ratio};
    return joint->type == PHY_GEAR ? geared : joint->terms[index];
}

/* A coordinate at the poses in the scene. `axis` indexes the joint's axes. */
static inline float phy_joint_coordinate(const phy_scene *scene, const phy_scene_joint *joint, phy_dof axis) {
    const uint32_t count = phy_joint_term_count(joint);
    double sum = count == 0 ? phy_ungeared_coordinate(scene, joint, axis) : 0;
    for (uint32_t i = 0; i < count; i++) {
        const phy_scene_term term = phy_joint_term(joint, i);
        const phy_scene_joint *coupled = phy_scene_joint_at(scene, term.joint);
        sum += (double)term.coefficient * phy_ungeared_coordinate(scene, coupled, phy_joint_own_axis(coupled));
    }
    return (float)sum;
}

/* Its rate at the velocities in the scene. */
static inline float phy_joint_coordinate_rate(const phy_scene *scene, const phy_scene_joint *joint, phy_dof axis) {
    const uint32_t count = phy_joint_term_count(joint);
    float sum = count == 0 ? phy_ungeared_rate(scene, joint, axis) : 0;
    for (uint32_t i = 0; i < count; i++) {
        const phy_scene_term term = phy_joint_term(joint, i);
        const phy_scene_joint *coupled = phy_scene_joint_at(scene, term.joint);
        sum += term.coefficient * phy_ungeared_rate(scene, coupled, phy_joint_own_axis(coupled));
    }
    return sum;
}

#ifdef __cplusplus
}
#endif
#endif
