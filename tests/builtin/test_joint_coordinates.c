/* The joint coordinates that the solver takes its Jacobians from. */
#include "cases.h"

#include <physics/backend/coordinates.h>
#include <physics/builtin.h>

static void every_angles_gradient_is_its_derivative(void) {
    const unsigned locked = CHOOSE("none", "RY", "RZ");
    phy_scene_joint joint = {.type = PHY_GENERIC};
    joint.axes[PHY_DOF_RY].limits.upper = locked == 1 ? 0 : INFINITY;
    joint.axes[PHY_DOF_RZ].limits.upper = locked == 2 ? 0 : INFINITY;
    const float time = 1e-3f;
    for (int i = 0; i < 200; i++) {
        const phy_quat now = phy_quat_from_axis_angle(random_direction(), random_between(0, 1.2f));
        const phy_vec3 spin = random_direction();
        const phy_joint_angles before = phy_joint_angles_at(&joint, now);
        const phy_joint_angles after =
            phy_joint_angles_at(&joint, phy_quat_multiply(phy_quat_from_axis_angle(spin, time), now));
        for (int axis = 0; axis < 3; axis++) {
            expect_near((after.about[axis].value - before.about[axis].value) / time,
                        phy_vec3_dot(before.about[axis].gradient, spin), 0.01);
        }
    }
}

MAIN_WITH(phy_backend_builtin(), false, CASE(every_angles_gradient_is_its_derivative))
