/* Choosing a backend, and asking what it can do.
 *
 * Link one and call phy_backend_bullet() from <physics/bullet.h> or phy_backend_mujoco() from <physics/mujoco.h>, or
 * load one at run time. */
#ifndef PHYSICS_CAPABILITIES_H
#define PHYSICS_CAPABILITIES_H

#include <physics/error.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The first member of each backend's options struct. Options are copied; another backend's are refused. */
typedef struct phy_backend_options {
    uint32_t size;
    const char *backend;
} phy_backend_options;

typedef enum phy_determinism {
    PHY_DETERMINISM_NONE = 0,
    PHY_DETERMINISM_SAME_BUILD, /* the same calls give the same bits from one build, with any thread count */
    PHY_DETERMINISM_CROSS_PLATFORM
} phy_determinism;

enum {
    PHY_FEATURE_2D = 1,
    PHY_FEATURE_SLEEP = 2,
    PHY_FEATURE_CCD = 4,
    PHY_FEATURE_THREADS = 8,
    PHY_FEATURE_SNAPSHOTS = 16, /* a restored world replays bit for bit */
    PHY_FEATURE_JOINT_LOOPS = 32,
    PHY_FEATURE_JOINT_REACTIONS = 64, /* joint forces can be read, and joints can break */
    PHY_FEATURE_AXIS_LOCKS = 128,     /* locks, and infinite inertia */
    PHY_FEATURE_CONCAVE_MESHES = 256, /* triangle meshes and heightfields; hulls need only the shape PHY_MESH */
    PHY_FEATURE_SURFACES = 512,       /* rolling resistance, surface velocity and one-way colliders */
    PHY_FEATURE_DRIVES = 1024         /* drives in both models, joint friction and soft limits */
};

typedef struct phy_capabilities {
    uint64_t features;       /* PHY_FEATURE_* */
    uint32_t shapes, joints; /* 1u << type */
    phy_determinism determinism;
} phy_capabilities;

/* Loads a backend for the life of the process. A name such as "bullet" is looked for as libphysics_bullet beside
 * libphysics, then in the folders of PHYSICS_BACKEND_PATH, and never in the working folder. Text with a slash is a
 * path. Returns NULL if there is none, or if it does not keep the contract. */
PHY_API const phy_backend *phy_backend_load(const char *name_or_path);

/* These strings belong to the backend. A NULL backend fails, and gives "". */
PHY_API const char *phy_backend_name(const phy_backend *backend);
PHY_API const char *phy_backend_engine_version(const phy_backend *backend);

/* What a backend does under these options, or under its defaults if they are NULL. */
PHY_API phy_capabilities phy_backend_capabilities(const phy_backend *backend, const phy_backend_options *options);

/* Names for tables and messages: of one PHY_FEATURE_* bit, and of a determinism. NULL for any other value. */
PHY_API const char *phy_feature_name(uint64_t feature);
PHY_API const char *phy_determinism_name(phy_determinism determinism);

#ifdef __cplusplus
}
#endif
#endif
