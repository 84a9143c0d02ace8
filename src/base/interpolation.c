#include "base/interpolation.h"

#include "base/values.h"

/* Slerp takes the short way, so a wheel that turns by over half a turn in a step would be drawn turning backwards.
 * Where the spin is fast, and accounts for the end to within a quarter turn, this follows the spin and blends in the
 * rest. */
static phy_quat interpolate_rotation(phy_quat start, phy_quat end, phy_vec3 spin, float blend) {
    const float quarter_turn = PHY_PI / 2;
    if (phy_vec3_length(spin) > quarter_turn) {
        const phy_vec3 rest = phyi_turn_between(phy_quat_multiply(phy_quat_from_rotation_vector(spin), start), end);
        if (phy_vec3_length(rest) < quarter_turn) {
            const phy_quat spun = phy_quat_multiply(phy_quat_from_rotation_vector(phy_vec3_scale(spin, blend)), start);
            return phy_quat_normalize(
                phy_quat_multiply(phy_quat_from_rotation_vector(phy_vec3_scale(rest, blend)), spun));
        }
    }
    return phy_quat_slerp(start, end, blend);
}

phy_pose phyi_interpolate_pose(phy_pose start, phy_pose end, phyi_turning turning, float blend) {
    if (blend == 0 || phyi_same_pose(start, end)) {
        return start;
    }
    const phy_quat rotation = interpolate_rotation(start.rotation, end.rotation, turning.spin, blend);
    const phy_vec3 chord = phy_vec3_lerp(phy_quat_rotate(start.rotation, turning.pivot),
                                         phy_quat_rotate(end.rotation, turning.pivot), blend);
    const phy_vec3 off_chord = phy_vec3_sub(phy_quat_rotate(rotation, turning.pivot), chord);
    return phy_pose_make(phy_vec3_sub(phy_vec3_lerp(start.position, end.position, blend), off_chord), rotation);
}
