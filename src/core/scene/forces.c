/* Forces, torques and impulses. An impulse changes the velocity at once; a force waits in the body's record until
 * step/loads.h hands it to the backend. */
#include "base/check.h"
#include "core/scene/report.h"
#include "core/scene/sleep.h"
#include "core/store/validate.h"

/* The slot of a dynamic body with good arguments; otherwise PHY_NO_SLOT, with the failure reported. */
static uint32_t resolve_dynamic(const phy_world *world, phy_body body, const char *field, phy_vec3 push,
                                phy_vec3 point) {
    const phy_scene_body *record = phyi_body_to_edit(world, body);
    if (!record) {
        return PHY_NO_SLOT;
    }
    if (phyi_check_vector(field, push) && phyi_check_vector("point", point) &&
        (record->type == PHY_DYNAMIC ||
         PHYI_REFUSE("only a dynamic body takes a force or an impulse, and this one is %s",
                     record->type == PHY_STATIC ? "static" : "kinematic"))) {
        return phyi_id_slot(body.id);
    }
    phyi_report_object(world, PHYI_BODY, phyi_id_slot(body.id));
    return PHY_NO_SLOT;
}

static phy_vec3 moment_about_center(const phy_world *world, uint32_t body, phy_vec3 push, phy_vec3 point) {
    return phy_vec3_cross(phy_vec3_sub(point, phyi_body_center(&world->store.scene_bodies.items[body])), push);
}

static phy_status add_load(phy_world *world, uint32_t body, phyi_wrench wrench, bool wakes) {
    if (body == PHY_NO_SLOT) {
        return phyi_last_status();
    }
    phyi_body *own = &world->store.bodies.items[body];
    phyi_wrench *load = world->stepping ? &own->step_load : &own->call_load;
    const phyi_wrench total = phyi_wrench_add(*load, wrench);
    if (!phyi_check_vector("the total force", total.force) || !phyi_check_vector("the total torque", total.torque)) {
        return phyi_report_object(world, PHYI_BODY, body);
    }
    if (phyi_wrench_is_zero(wrench)) {
        return PHY_OK;
    }
    const uint32_t span = world->stepping ? PHYI_FOR_STEP : PHYI_FOR_CALL;
    if (wakes) {
        own->supports &= ~span;
        phyi_body_wake(world, body);
    } else if (phyi_wrench_is_zero(*load)) {
        own->supports |= span;
    }
    *load = total;
    phyi_set_add(&world->lists[PHYI_LOADED_BODIES], body);
    return PHY_OK;
}

phy_status phy_body_apply_force(phy_world *world, phy_body body, phy_vec3 force) {
    return add_load(world, resolve_dynamic(world, body, "force", force, phy_vec3_zero()), (phyi_wrench){.force = force},
                    true);
}

phy_status phy_body_apply_torque(phy_world *world, phy_body body, phy_vec3 torque) {
    return add_load(world, resolve_dynamic(world, body, "torque", torque, phy_vec3_zero()),
                    (phyi_wrench){.torque = torque}, true);
}

phy_status phy_body_apply_support(phy_world *world, phy_body body, phy_vec3 force, phy_vec3 torque) {
    return add_load(world, resolve_dynamic(world, body, "force", force, phy_vec3_zero()), (phyi_wrench){force, torque},
                    false);
}

phy_status phy_body_apply_force_at(phy_world *world, phy_body body, phy_vec3 force, phy_vec3 point) {
    const uint32_t slot = resolve_dynamic(world, body, "force", force, point);
    return slot == PHY_NO_SLOT
               ? phyi_last_status()
               : add_load(world, slot, (phyi_wrench){force, moment_about_center(world, slot, force, point)}, true);
}

static phyi_wrench applied_load(const phy_world *world, phy_body body) {
    const uint32_t slot = phyi_resolve(world, PHYI_BODY, body.id);
    if (slot == PHY_NO_SLOT) {
        return (phyi_wrench){0};
    }
    return phyi_wrench_add(world->store.bodies.items[slot].call_load, world->store.bodies.items[slot].step_load);
}

phy_vec3 phy_body_applied_force(const phy_world *world, phy_body body) {
    return applied_load(world, body).force;
}

phy_vec3 phy_body_applied_torque(const phy_world *world, phy_body body) {
    return applied_load(world, body).torque;
}

/* The inverse inertia tensor in world axes, W = R diag(1 / I) R^T. Each locked axis k is then eliminated by its Schur
 * complement, W -= W_k W_k^T / W_kk, as if a bearing took the torque about that axis. */
static void find_inverse_inertia(const phy_scene_body *body, double inverse[3][3]) {
    const phy_quat rotation = phy_quat_multiply(body->state.pose.rotation, body->mass.inertia_rotation);
    const phy_mat4 axes = phy_pose_to_matrix((phy_pose){.rotation = rotation});
    const double moments[3] = {body->mass.inertia.x, body->mass.inertia.y, body->mass.inertia.z};
    for (int i = 0; i < 9; i++) {
        inverse[i / 3][i % 3] = 0;
        for (int axis = 0; axis < 3; axis++) {
            inverse[i / 3][i % 3] +=
                (double)axes.m[4 * axis + i / 3] * (double)axes.m[4 * axis + i % 3] / moments[axis];
        }
    }
    const double negligible = 1e-9 * (inverse[0][0] + inverse[1][1] + inverse[2][2]);
    for (int locked = 0; locked < 3; locked++) {
        const double row[3] = {inverse[locked][0], inverse[locked][1], inverse[locked][2]};
        if ((body->locks & ((uint32_t)PHY_LOCK_RX << locked)) && row[locked] > negligible) {
            for (int i = 0; i < 9; i++) {
                inverse[i / 3][i % 3] -= row[i / 3] * row[i % 3] / row[locked];
            }
        }
    }
}

static phy_vec3 angular_velocity_from(const phy_scene_body *body, phy_vec3 impulse) {
    double inverse[3][3];
    find_inverse_inertia(body, inverse);
    float spin[3];
    for (int i = 0; i < 3; i++) {
        spin[i] = (float)(inverse[i][0] * (double)impulse.x + inverse[i][1] * (double)impulse.y +
                          inverse[i][2] * (double)impulse.z);
    }
    return (phy_vec3){spin[0], spin[1], spin[2]};
}

static phy_status add_impulse(phy_world *world, uint32_t body, phyi_wrench impulse) {
    if (body == PHY_NO_SLOT) {
        return phyi_last_status();
    }
    phy_scene_body pushed = world->store.scene_bodies.items[body];
    phy_body_state *state = &pushed.state;
    const float mass = pushed.mass.mass;
    state->linear_velocity =
        phy_vec3_add(state->linear_velocity, phyi_unscale(impulse.force, (phy_vec3){mass, mass, mass}));
    if (!phyi_is_zero(impulse.torque)) {
        state->angular_velocity = phy_vec3_add(state->angular_velocity, angular_velocity_from(&pushed, impulse.torque));
    }
    phyi_body_apply_locks(&pushed);
    if (!phyi_check_velocities(&world->store, PHY_DYNAMIC, state->linear_velocity, state->angular_velocity)) {
        return phyi_report_object(world, PHYI_BODY, body);
    }
    if (!phyi_wrench_is_zero(impulse)) {
        world->store.scene_bodies.items[body].state = *state;
        phyi_world_mark(world, PHYI_BODY, body, PHY_CHANGE_VELOCITY);
        phyi_body_wake(world, body);
    }
    return PHY_OK;
}

phy_status phy_body_apply_impulse(phy_world *world, phy_body body, phy_vec3 impulse) {
    return add_impulse(world, resolve_dynamic(world, body, "impulse", impulse, phy_vec3_zero()),
                       (phyi_wrench){.force = impulse});
}

phy_status phy_body_apply_angular_impulse(phy_world *world, phy_body body, phy_vec3 impulse) {
    return add_impulse(world, resolve_dynamic(world, body, "impulse", impulse, phy_vec3_zero()),
                       (phyi_wrench){.torque = impulse});
}

phy_status phy_body_apply_impulse_at(phy_world *world, phy_body body, phy_vec3 impulse, phy_vec3 point) {
    const uint32_t slot = resolve_dynamic(world, body, "impulse", impulse, point);
    return slot == PHY_NO_SLOT
               ? phyi_last_status()
               : add_impulse(world, slot, (phyi_wrench){impulse, moment_about_center(world, slot, impulse, point)});
}
