#include "assembly.h"

assembly *make_assembly(phy_world *world) {
    assembly *parts = allocate_for_trial(1, sizeof *parts);
    parts->world = world;
    return parts;
}

phy_body add_bar(assembly *parts, phy_vec3 from, phy_vec3 span, float mass) {
    const float length = phy_vec3_length(span);
    const phy_body bar = ADD(parts->world, .shape = box(0.5f * length, 0.08f * length, 0.08f * length), .mass = mass,
                             .at = phy_vec3_add_scaled(from, span, 0.5f), .restless = true,
                             .turn = phy_quat_between(X_AXIS, phy_vec3_normalize(span)));
    expect_ok(phy_collider_set_filter(parts->world, collider_of(parts->world, bar), (phy_filter){1, 0}));
    return parts->bodies[parts->body_count++] = bar;
}

phy_joint join(assembly *parts, phy_joint_def def) {
    return parts->joints[parts->joint_count++] = add_joint(parts->world, def);
}
