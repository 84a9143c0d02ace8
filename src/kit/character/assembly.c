#include "kit/character/assembly.h"

#include "base/fail.h"
#include "base/values.h"

enum {
    MAX_LINKS = 32 /* the joints and the contacts of one body that are looked at */
};

/* A contact is behind a body if its normal is within 45 degrees of the blow. */
static const float BEHIND = 0.7f;

static bool is_dynamic(const phy_world *world, phy_body body) {
    return body.id != 0 && phy_body_type_of(world, body) == PHY_DYNAMIC;
}

bool phyi_assembly_has(const phyi_assembly *assembly, phy_body body) {
    for (uint32_t i = 0; i < assembly->count; i++) {
        if (assembly->bodies[i].id == body.id) {
            return true;
        }
    }
    return false;
}

static void add_body(phyi_assembly *assembly, phy_body body) {
    if (!phyi_assembly_has(assembly, body) && assembly->count < PHYI_MAX_ASSEMBLY) {
        assembly->bodies[assembly->count++] = body;
    }
}

static float speed_of(const phy_world *world, const phyi_assembly *assembly, phy_body body) {
    return body.id != 0 ? phy_vec3_dot(phy_body_velocity_at(world, body, assembly->point), assembly->normal) : 0;
}

static void follow_joints(const phy_world *world, phyi_assembly *assembly, phy_body body) {
    phy_joint joints[MAX_LINKS];
    const size_t count = phy_body_joints(world, body, joints, MAX_LINKS);
    for (size_t i = 0; i < count && i < MAX_LINKS; i++) {
        const phy_joint_def joint = phy_joint_definition(world, joints[i]);
        const phy_body other = joint.body_a.id == body.id ? joint.body_b : joint.body_a;
        if (!joint.enabled || (other.id != 0 && !phy_body_is_enabled(world, other))) {
            continue;
        }
        if (is_dynamic(world, other)) {
            add_body(assembly, other);
        } else {
            assembly->anchored = true;
            assembly->backing_speed = speed_of(world, assembly, other);
        }
    }
}

static void follow_contacts(const phy_world *world, phyi_assembly *assembly, phy_body body) {
    phy_contact contacts[MAX_LINKS];
    const size_t count = phy_body_contacts(world, body, contacts, MAX_LINKS);
    for (size_t i = 0; i < count && i < MAX_LINKS; i++) {
        const phy_body other = contacts[i].other_body;
        const float behind = -phy_vec3_dot(contacts[i].normal, assembly->normal);
        if (!(contacts[i].impulse > 0) || behind <= 0 || !phy_body_is_valid(world, other) ||
            phyi_assembly_has(assembly, other)) {
            continue;
        }
        if (behind > BEHIND && is_dynamic(world, other)) {
            add_body(assembly, other);
        } else {
            assembly->backed |= behind > BEHIND;
            assembly->reaction += behind * contacts[i].impulse;
            assembly->backing_speed = speed_of(world, assembly, other);
        }
    }
}

phyi_assembly phyi_assembly_at(const phy_world *world, phy_body body, phy_vec3 point, phy_vec3 normal) {
    phyi_assembly assembly = {.bodies = {body}, .count = 1, .point = point, .normal = normal};
    float mass = 0, momentum = 0;
    for (uint32_t i = 0; i < assembly.count; i++) {
        const phy_body member = assembly.bodies[i];
        follow_joints(world, &assembly, member);
        follow_contacts(world, &assembly, member);
        mass += phy_body_mass(world, member);
        momentum += phy_body_mass(world, member) * phy_vec3_dot(phy_body_linear_velocity(world, member), normal);
    }
    const phy_world_def settings = phy_world_definition(world);
    assembly.reaction -= fabsf(phy_vec3_dot(settings.gravity, normal)) * mass * (float)settings.fixed_dt;
    assembly.speed = speed_of(world, &assembly, body);
    if (assembly.count == 1) {
        assembly.inverse_mass = phy_vec3_dot(phyi_body_response(world, body, point, normal), normal);
    } else {
        assembly.inverse_mass = 1 / mass;
        assembly.speed = fminf(assembly.speed, momentum / mass); /* a flailing limb has not the whole mass behind it */
    }
    return assembly;
}

void phyi_assembly_push(phy_world *world, const phyi_assembly *assembly, float impulse) {
    for (uint32_t i = 0; i < assembly->count; i++) {
        const phy_body body = assembly->bodies[i];
        const bool alone = assembly->count == 1;
        const float share = alone ? 1 : phy_body_mass(world, body) * assembly->inverse_mass;
        phyi_body_load(world, phy_body_apply_impulse_at, body, phy_vec3_scale(assembly->normal, share * impulse),
                       alone ? assembly->point : phy_body_center_of_mass(world, body));
    }
}

phy_vec3 phyi_body_response(const phy_world *world, phy_body body, phy_vec3 point, phy_vec3 impulse) {
    const phy_mass_properties mass = phy_body_mass_properties(world, body);
    const phy_quat axes = phy_quat_multiply(phy_body_pose(world, body).rotation, mass.inertia_rotation);
    const phy_vec3 arm = phy_vec3_sub(point, phy_body_center_of_mass(world, body));
    const phy_vec3 moment = phy_quat_unrotate(axes, phy_vec3_cross(arm, impulse));
    const phy_vec3 spin = phy_quat_rotate(axes, phyi_unscale(moment, mass.inertia));
    return phy_vec3_add_scaled(phy_vec3_cross(spin, arm), impulse, 1 / mass.mass);
}

void phyi_body_load(phy_world *world, phyi_apply_fn apply, phy_body body, phy_vec3 amount, phy_vec3 point) {
    if (phyi_is_zero(amount)) {
        return;
    }
    if (phy_world_definition(world).dimension == PHY_2D) {
        point.z = phy_body_center_of_mass(world, body).z;
    }
    phyi_error_callbacks_suspend();
    apply(world, body, amount, point);
    phyi_error_callbacks_resume();
    phy_clear_error();
}
