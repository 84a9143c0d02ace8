/* The spring bones of a VRM avatar, read into one form from VRM 0.x or from VRMC_springBone 1.0. */
#ifndef PHYSICS_IO_GLTF_VRM_SPRINGS_H
#define PHYSICS_IO_GLTF_VRM_SPRINGS_H

#include "io/gltf/reader.h"

/* Of an avatar's colliders, a bit for each. */
typedef struct gltf_collider_set {
    uint64_t words[PHY_MAX_RIG_BONES / 64];
} gltf_collider_set;

typedef struct gltf_spring_bone {
    size_t node;
    phy_vec3 tail; /* in the node's axes, in metres */
    float radius, stiffness, drag;
    float gravity; /* the downward part of its gravityPower */
    const gltf_collider_set *colliders;
} gltf_spring_bone;

/* A capsule, or a sphere if its ends are one. */
typedef struct gltf_spring_collider {
    size_t node;      /* IMPORT_NONE if it has none */
    phy_vec3 ends[2]; /* in the node's axes, in metres */
    float radius;
} gltf_spring_collider;

typedef struct gltf_springs {
    import_list bones, colliders;
    bool has_center; /* some are meant not to feel the motion of a node */
} gltf_springs;

/* Call it once the scene is placed. It marks each bone's node with `is_spring`. */
gltf_springs gltf_read_springs(gltf_reader *reader);

#endif
