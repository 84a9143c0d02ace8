/* Choosing a backend, and asking what it can do.
 *
 * Link one and call the function in its header, such as phy_backend_builtin() in <physics/builtin.h>, or load one by
 * name at run time: "builtin", "bullet" or "mujoco". */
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

/* How closely motion follows the laws of mechanics at 60 Hz, as the contract suite measures it. */
typedef enum phy_accuracy {
    PHY_ACCURACY_NONE = 0, /* no promise: for options that give up a backend's corrections, such as a stock engine */
    PHY_ACCURACY_STANDARD, /* every case within its standard limit, as every backend is at its defaults */
    PHY_ACCURACY_PRECISE   /* and within the precise one, which is tighter in a few extreme cases */
} phy_accuracy;

enum {
    PHY_FEATURE_2D = 1 << 0,
    PHY_FEATURE_SLEEP = 1 << 1,
    PHY_FEATURE_CCD = 1 << 2,
    PHY_FEATURE_THREADS = 1 << 3,
    PHY_FEATURE_SNAPSHOTS = 1 << 4, /* a restored world replays bit for bit */
    PHY_FEATURE_JOINT_LOOPS = 1 << 5,
    PHY_FEATURE_JOINT_REACTIONS = 1 << 6, /* joint forces can be read, and joints can break */
    PHY_FEATURE_AXIS_LOCKS = 1 << 7,      /* locks, and infinite inertia */
    PHY_FEATURE_CONCAVE_MESHES = 1 << 8,  /* triangle meshes and heightfields; hulls need only the shape PHY_MESH */
    PHY_FEATURE_SURFACES = 1 << 9,        /* moving surfaces, such as belts: a material's surface_velocity */
    PHY_FEATURE_DRIVES = 1 << 10,         /* drives whose gains are in forces and torques */
    PHY_FEATURE_ROLLING_RESISTANCE = 1 << 11,
    PHY_FEATURE_ONE_WAY = 1 << 12,             /* one-way colliders */
    PHY_FEATURE_ACCELERATION_DRIVES = 1 << 13, /* drives with PHY_DRIVE_ACCELERATION; these need DRIVES as well */
    PHY_FEATURE_JOINT_FRICTION = 1 << 14,
    PHY_FEATURE_SOFT_LIMITS = 1 << 15, /* limits and cones with a spring */
    /* The engine takes all the memory that it simulates with from the world's allocator. Without this it has its own,
     * which the game can neither count nor make fail. */
    PHY_FEATURE_WORLD_ALLOCATOR = 1 << 16,
    PHY_FEATURE_ARMATURE = 1 << 17,       /* inertia on the coordinate of a joint */
    PHY_FEATURE_CONTACT_CONTROL = 1 << 18 /* the callbacks of <physics/contact_control.h> */
};

typedef struct phy_capabilities {
    uint64_t features;       /* PHY_FEATURE_* */
    uint32_t shapes, joints; /* 1u << type */
    phy_determinism determinism;
    phy_accuracy accuracy;
} phy_capabilities;

/* Loads a backend for the life of the process. A name such as "builtin" is looked for as libphysics_builtin beside
 * libphysics, then in the folders of PHYSICS_BACKEND_PATH, and never in the working folder. Text with a slash is a
 * path. Returns NULL if there is none, or if it does not implement this version of the contract. */
PHY_API const phy_backend *phy_backend_load(const char *name_or_path);

/* These strings belong to the backend. A NULL backend fails, and gives "". */
PHY_API const char *phy_backend_name(const phy_backend *backend);
PHY_API const char *phy_backend_engine_version(const phy_backend *backend);

/* What a backend does under these options, or under its defaults if they are NULL. */
PHY_API phy_capabilities phy_backend_capabilities(const phy_backend *backend, const phy_backend_options *options);

/* Names for tables and messages: of one PHY_FEATURE_* bit, a determinism and an accuracy. NULL for any other value. */
PHY_API const char *phy_feature_name(uint64_t feature);
PHY_API const char *phy_determinism_name(phy_determinism determinism);
PHY_API const char *phy_accuracy_name(phy_accuracy accuracy);

#ifdef __cplusplus
}
#endif
#endif
