/* A command in a worker's queue, and what it does to the world. */
#ifndef PHYSICS_KIT_WORKER_COMMAND_H
#define PHYSICS_KIT_WORKER_COMMAND_H

#include <physics/physics.h>

/* A body and its colliders in one block, followed by the name. It holds a reference to each mesh. */
typedef struct phyi_spawn {
    phy_body_def body;
    size_t collider_count;
    phy_collider_def colliders[];
} phyi_spawn;

typedef struct phyi_command {
    phy_command_type type;
    uint64_t tag;
    phy_body body;
    union {
        phy_vec3 vector;
        phy_pose pose;
        struct {
            phy_joint joint;
            phy_dof dof;
            phy_drive_target target;
        } drive;
        struct {
            phy_worker_fn function;
            void *context;
        } call;
        phyi_spawn *spawn;
    };
} phyi_command;

static inline phy_mesh *phyi_collider_def_mesh(const phy_collider_def *collider) {
    return collider->shape.type == PHY_MESH ? collider->shape.mesh : NULL;
}

/* Does a command to the world, and stores the body that it made, if any. */
phy_status phyi_command_apply(phyi_command *command, phy_world *world);
void phyi_command_release(const phyi_command *command, const phy_allocator *allocator);

#endif
