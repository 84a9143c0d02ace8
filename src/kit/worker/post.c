/* The public functions that queue each kind of command. */
#include "base/check.h"
#include "kit/report.h"
#include "kit/worker/worker.h"

#include <physics/physics.h>

#include <string.h>

phy_status phy_worker_apply_impulse(phy_worker *worker, uint64_t tag, phy_body body, phy_vec3 impulse) {
    return phyi_worker_post(worker, &(phyi_command){PHY_COMMAND_IMPULSE, tag, body, {.vector = impulse}});
}

phy_status phy_worker_apply_force(phy_worker *worker, uint64_t tag, phy_body body, phy_vec3 force) {
    return phyi_worker_post(worker, &(phyi_command){PHY_COMMAND_FORCE, tag, body, {.vector = force}});
}

phy_status phy_worker_teleport(phy_worker *worker, uint64_t tag, phy_body body, phy_pose pose) {
    return phyi_worker_post(worker, &(phyi_command){PHY_COMMAND_TELEPORT, tag, body, {.pose = pose}});
}

phy_status phy_worker_move_to(phy_worker *worker, uint64_t tag, phy_body kinematic, phy_pose target) {
    return phyi_worker_post(worker, &(phyi_command){PHY_COMMAND_MOVE_TO, tag, kinematic, {.pose = target}});
}

phy_status phy_worker_set_target(phy_worker *worker, uint64_t tag, phy_joint joint, phy_dof dof,
                                 phy_drive_target target) {
    return phyi_worker_post(
        worker, &(phyi_command){.type = PHY_COMMAND_DRIVE_TARGET, .tag = tag, .drive = {joint, dof, target}});
}

phy_status phy_worker_destroy_body(phy_worker *worker, uint64_t tag, phy_body body) {
    return phyi_worker_post(worker, &(phyi_command){.type = PHY_COMMAND_DESTROY, .tag = tag, .body = body});
}

phy_status phy_worker_call(phy_worker *worker, uint64_t tag, phy_worker_fn function, void *context) {
    if (!function) {
        return phyi_fail(PHY_ERROR_INVALID, "worker: the function to call is NULL");
    }
    return phyi_worker_post(worker, &(phyi_command){.type = PHY_COMMAND_CALL, .tag = tag, .call = {function, context}});
}

phy_status phy_worker_pause(phy_worker *worker, uint64_t tag) {
    return phyi_worker_post(worker, &(phyi_command){.type = PHY_COMMAND_PAUSE, .tag = tag});
}

phy_status phy_worker_resume(phy_worker *worker, uint64_t tag) {
    return phyi_worker_post(worker, &(phyi_command){.type = PHY_COMMAND_RESUME, .tag = tag});
}

phy_status phy_worker_step(phy_worker *worker, uint64_t tag) {
    return phyi_worker_post(worker, &(phyi_command){.type = PHY_COMMAND_STEP, .tag = tag});
}

/* The caller's array has the stride that the caller was compiled with, which each def records. */
static bool copy_colliders(phyi_spawn *spawn, const phy_collider_def *colliders, size_t count) {
    for (size_t i = 0; i < count; i++) {
        phy_collider_def *copy = &spawn->colliders[i];
        *copy = phy_collider_def_default(phy_shape_sphere(0));
        const void *given = i == 0 ? (const void *)colliders : (const char *)colliders + i * colliders->size;
        if (!phyi_read_def(copy, sizeof *copy, given, "phy_collider_def_default")) {
            return false;
        }
        phy_mesh_retain(phyi_collider_def_mesh(copy));
        spawn->collider_count++;
    }
    return true;
}

static phyi_spawn *copy_body(const phy_allocator *allocator, const phy_body_def *given, size_t collider_count) {
    phy_body_def body = phy_body_def_default(PHY_DYNAMIC);
    if (!phyi_read_def(&body, sizeof body, given, "phy_body_def_default") || !phyi_check_name(body.name)) {
        return NULL;
    }
    if (collider_count > PHY_MAX_OBJECTS) {
        phyi_fail(PHY_ERROR_LIMIT, "it has %zu colliders; the limit is %d", collider_count, PHY_MAX_OBJECTS);
        return NULL;
    }
    const size_t name_size = body.name ? strlen(body.name) + 1 : 0;
    phyi_spawn *spawn =
        phyi_allocate(allocator, 1, sizeof *spawn + collider_count * sizeof *spawn->colliders + name_size);
    if (!spawn) {
        phyi_fail(PHY_ERROR_OUT_OF_MEMORY, "no memory to copy its defs");
        return NULL;
    }
    spawn->body = body;
    if (body.name) {
        spawn->body.name = memcpy(spawn->colliders + collider_count, body.name, name_size);
    }
    return spawn;
}

phy_status phy_worker_spawn(phy_worker *worker, uint64_t tag, const phy_body_def *body,
                            const phy_collider_def *colliders, size_t collider_count) {
    if (!phyi_worker_exists(worker)) {
        return PHY_ERROR_INVALID;
    }
    const phyi_command command = {
        .type = PHY_COMMAND_SPAWN, .tag = tag, .spawn = copy_body(&worker->def.allocator, body, collider_count)};
    const phy_status status = command.spawn && copy_colliders(command.spawn, colliders, collider_count)
                                  ? phyi_worker_post(worker, &command)
                                  : phyi_kit_report(NULL, "worker: the body to spawn", NULL);
    if (status != PHY_OK) {
        phyi_command_release(&command, &worker->def.allocator);
    }
    return status;
}
