#include "kit/worker/command.h"

#include "base/memory.h"
#include "kit/report.h"

void phyi_command_release(const phyi_command *command, const phy_allocator *allocator) {
    if (command->type == PHY_COMMAND_SPAWN && command->spawn) {
        for (size_t i = 0; i < command->spawn->collider_count; i++) {
            phy_mesh_release(phyi_collider_def_mesh(&command->spawn->colliders[i]));
        }
        phyi_free(allocator, command->spawn);
    }
}

static phy_body spawn_body(phy_world *world, const phyi_spawn *spawn) {
    const phy_body body = phy_body_create(world, &spawn->body);
    for (size_t i = 0; i < spawn->collider_count && body.id != 0; i++) {
        if (phy_collider_create(world, body, &spawn->colliders[i]).id == 0) {
            phy_body_destroy(world, body);
            return (phy_body){0};
        }
    }
    return body;
}

phy_status phyi_command_apply(phyi_command *command, phy_world *world) {
    switch (command->type) {
    case PHY_COMMAND_IMPULSE:
        return phy_body_apply_impulse(world, command->body, command->vector);
    case PHY_COMMAND_FORCE:
        return phy_body_apply_force(world, command->body, command->vector);
    case PHY_COMMAND_TELEPORT:
        return phy_body_teleport(world, command->body, command->pose);
    case PHY_COMMAND_MOVE_TO:
        return phy_body_move_to(world, command->body, command->pose);
    case PHY_COMMAND_DRIVE_TARGET:
        return phy_joint_set_target(world, command->drive.joint, command->drive.dof, command->drive.target);
    case PHY_COMMAND_SPAWN:
        phyi_error_callbacks_suspend();
        command->body = spawn_body(world, command->spawn);
        phyi_error_callbacks_resume();
        return command->body.id != 0 ? PHY_OK : phyi_kit_report(world, "worker", NULL);
    case PHY_COMMAND_DESTROY:
        return phy_body_destroy(world, command->body);
    case PHY_COMMAND_CALL:
        return command->call.function(world, command->call.context);
    case PHY_COMMAND_PAUSE:
    case PHY_COMMAND_RESUME:
    case PHY_COMMAND_STEP:
        break; /* these are for the worker itself */
    }
    return PHY_OK;
}
