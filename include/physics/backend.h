/* The contract between the core and a backend.
 *
 * The core does handles, validation, mass, kinematic motion, events, triggers, queries, joint readings and
 * breaking. A backend detects collisions, solves and integrates. The core holds the authoritative scene, and a new
 * instance that is given the whole scene must carry on from it with no visible jump. That is how the core recovers from
 * a failed step, resets, restores and changes backend.
 *
 * A backend calls nothing in libphysics; what it needs comes in phy_backend_host. It must not exit, abort, print, write
 * a file or let an exception out. Instances share nothing mutable. */
#ifndef PHYSICS_BACKEND_H
#define PHYSICS_BACKEND_H

#include <physics/backend/geometry.h>
#include <physics/backend/scene.h>
#include <physics/capabilities.h>

#define PHY_CONTRACT_VERSION 2u

/* A loadable backend called NAME exports `const phy_backend *phy_backend_NAME(void)`, and its file is named
 * libphysics_NAME. So that it can be loaded from a file of any name, a shared one also exports the same function under
 * this name. */
#define PHY_BACKEND_ENTRY_NAME "phy_backend_entry"

#ifdef __cplusplus
extern "C" {
#endif

/* A backend's own state for one world. Each backend casts this to its own type. */
typedef struct phy_backend_instance phy_backend_instance;

/* The core's services. The table lasts as long as the instance. */
typedef struct phy_backend_host {
    const phy_geometry_services *geometry;
    phy_allocator allocator; /* its functions are never NULL */
    phy_task_runner tasks;   /* nor is this one's; results must not depend on its thread_count */
    double (*seconds)(void); /* a clock, for phy_step_profile */
    void (*log)(const struct phy_backend_host *host, phy_log_level level, const char *message);
    /* Records why the present call fails, and returns `status`. Call it once, on the core's thread, before returning
     * anything but PHY_OK. The core adds the backend's name, and the body's unless it is PHY_NO_SLOT. */
    phy_status (*fail)(const struct phy_backend_host *host, phy_status status, uint32_t body, const char *message);
} phy_backend_host;

/* What is fixed for the life of an instance. */
typedef struct phy_backend_setup {
    const phy_backend_host *host;
    const phy_backend_options *options; /* NULL, or this backend's, with its size as the caller compiled it */
    phy_dimension dimension;
    double dt;
} phy_backend_setup;

/* What changed in a slot since the last commit that succeeded. */
enum {
    /* The object that the backend has in this slot is gone or inactive. Its mesh lasts until this commit has ended. */
    PHY_CHANGE_REMOVED = 1,
    /* An active object is now here. With REMOVED, it takes the old one's place. No bit below comes with these two. */
    PHY_CHANGE_ADDED = 2,

    /* Bodies. A change of type is a removal and an addition, of the body's colliders and joints too. */
    PHY_CHANGE_POSE = 4,      /* teleported; also a collider's pose. Wake the sleeping bodies that it touches */
    PHY_CHANGE_VELOCITY = 8,  /* of a dynamic body */
    PHY_CHANGE_AWAKE = 16,    /* woken, or put to sleep; for a body already awake, restart its sleep timer */
    PHY_CHANGE_MASS = 32,     /* the origin stays where it is, and the velocity is that of the new centre */
    PHY_CHANGE_SETTINGS = 64, /* damping, gravity scale, speed limits, ccd or allow_sleep */
    PHY_CHANGE_LOCKS = 128,
    PHY_CHANGE_ASSIGNED = 65536, /* with VELOCITY: it was set. Otherwise impulses changed it, which armature resists */

    /* Colliders. */
    PHY_CHANGE_SHAPE = 256,    /* its old mesh lasts until this commit has ended */
    PHY_CHANGE_MATERIAL = 512, /* or one_way, or contact_control */
    PHY_CHANGE_FILTER = 1024,  /* or group; also set on both bodies of an exclusion that has changed */

    /* Joints. A change of frames is a removal and an addition. Bodies, wheels, ratio and terms never change. */
    PHY_CHANGE_LIMITS = 2048, /* or their springs, the cone, or friction */
    PHY_CHANGE_DRIVE = 4096,
    PHY_CHANGE_TARGET = 8192,
    PHY_CHANGE_BREAK_THRESHOLDS = 16384,
    PHY_CHANGE_ARMATURE = 32768
};

typedef struct phy_change {
    uint32_t slot;
    uint32_t what; /* PHY_CHANGE_* */
} phy_change;

/* Two active bodies that have ceased to collide, by a joint or by request, or have begun to again. The exclusions of an
 * added body are all listed. Those of a removed one end with it, and are not. */
typedef struct phy_exclusion_change {
    uint32_t body_a, body_b; /* body_a < body_b */
    bool excluded;
} phy_exclusion_change;

/* Each list is ordered by slot, and has a slot, or a pair, at most once. When a body is added or removed, so are its
 * active colliders and joints; and when a joint is, so are its active gears and tendons. */
typedef struct phy_changes {
    const phy_change *bodies, *colliders, *joints;
    uint32_t body_count, collider_count, joint_count;
    bool settings; /* gravity, allow_sleep, sleep_thresholds or min_bounce_speed */
    const phy_exclusion_change *exclusions;
    uint32_t exclusion_count;
} phy_changes;

/* A force through the centre of mass and a torque, steady over the step. */
typedef struct phy_body_load {
    uint32_t body;
    phy_vec3 force, torque;
    bool wakes; /* if so the body is awake, and stays so. If not it may sleep, and the load acts only while it does not
                 */
} phy_body_load;

/* A kinematic body that moves in this step, from the pose in its record, at the velocities in its record, to `end`.
 * Kinematic bodies that are not listed stand still, and their records' velocities are zero. */
typedef struct phy_kinematic_move {
    uint32_t body;
    phy_pose end;
} phy_kinematic_move;

/* Each list is ordered by slot. */
typedef struct phy_step_input {
    const phy_body_load *loads;
    const phy_kinematic_move *moves;
    uint32_t load_count, move_count;
} phy_step_input;

/* A dynamic body that was simulated in this step, even if it woke or fell asleep in it. */
typedef struct phy_moved_body {
    uint32_t body;
    bool awake; /* if not, its velocities are zero */
    phy_body_state state;
} phy_moved_body;

/* Two colliders that push on each other or are within PHY_PART_DISTANCE, before or after the step's motion. A pair may
 * have several reports, such as one for each contact manifold. */
typedef struct phy_contact_report {
    uint32_t collider_a, collider_b;
    phy_vec3 point, normal; /* the normal points from a to b */
    float separation;       /* the least */
    float impulse;          /* along the normal, over all points and the whole step */
    /* The greatest closing speed before the solver acted in this step. If the solver slows an impact in one step and
     * finishes it in the next, report the pair in the first, with its impulse. */
    float approach_speed;
    uint32_t triangle;
} phy_contact_report;

/* What the game has decided about a pair of colliders, for the whole of one step. */
enum {
    PHY_VERDICT_DISABLED = 1, /* they do not collide: no contact, report, waking or sweep */
    PHY_VERDICT_FRICTION = 2, /* this field and the next two replace the values of all the pair's manifolds */
    PHY_VERDICT_RESTITUTION = 4,
    PHY_VERDICT_SURFACE_VELOCITY = 8
};

typedef struct phy_contact_verdict {
    uint32_t changes; /* PHY_VERDICT_*; 0 leaves the pair as it is */
    float friction, restitution;
    phy_vec3 surface_velocity; /* of b's surface relative to a's, in world axes */
} phy_contact_verdict;

/* PHY_FEATURE_CONTACT_CONTROL. Before a backend acts on a pair that phy_scene_is_controlled picks, it gets the verdict.
 * The two colliders may come in either order. */
struct phy_contact_control {
    /* Asks the game the first time in a step, and gives the same answer after that. Call it on the thread that called
     * `step` while no task runs, in an order that is the same in every replay. `nearest` is the pair's nearest point;
     * its impulse and speed are not read. If it fails, the core fails the step afterwards. */
    phy_contact_verdict (*decide)(const phy_scene *scene, const phy_contact_report *nearest);
    /* Gives the verdict if there has been one in this step. It may run on any thread. */
    bool (*recall)(const phy_scene *scene, uint32_t collider_a, uint32_t collider_b, phy_contact_verdict *verdict);
    /* Whether two colliders touched at the end of the last step. It may run on any thread. */
    bool (*touched)(const phy_scene *scene, uint32_t collider_a, uint32_t collider_b);
};

/* A joint's reaction, averaged over the step. It includes the force of its armature, and not what a gear or tendon put
 * on it. A tendon's force is (f, 0, 0), with f along its coordinate, and its torque is zero. */
typedef struct phy_joint_report {
    uint32_t joint;
    phy_vec3 force, torque;           /* on body_b, in world axes; the torque is about frame b's origin */
    float drive_force[PHY_DOF_COUNT]; /* by the index of phy_scene_joint's axes */
} phy_joint_report;

typedef struct phy_step_profile {
    double broad_phase_seconds, narrow_phase_seconds, solver_seconds;
    uint32_t pairs, contacts, rebuilds; /* as in phy_stats */
} phy_step_profile;

/* The arrays belong to the instance and last until its next call. Their order is free, but the same in every replay;
 * the core is fastest when it changes little between steps. They hold every contact and joint of every body in
 * `bodies`: the core takes a contact that is missing to have ended, and keeps those of sleeping bodies. */
typedef struct phy_step_output {
    const phy_moved_body *bodies;
    const phy_contact_report *contacts;
    const phy_joint_report *joints; /* without PHY_FEATURE_JOINT_REACTIONS, none */
    uint32_t body_count, contact_count, joint_count;
    phy_step_profile profile;
} phy_step_output;

typedef struct phy_backend_world_table {
    /* An instance with no objects. Bad options are refused here. */
    phy_status (*create)(const phy_backend_setup *setup, phy_backend_instance **instance);
    void (*destroy)(phy_backend_instance *instance);

    /* Takes the edits, all or none. After PHY_ERROR_UNSUPPORTED, PHY_ERROR_LIMIT or PHY_ERROR_INVALID the instance must
     * be as it was, and gets the same changes again with later ones. After any other failure it is only destroyed. It
     * may be called several times between steps. */
    phy_status (*commit)(phy_backend_instance *instance, const phy_scene *scene, const phy_changes *changes);

    /* Advances by dt; nothing is left to commit. `output` comes zeroed. After a failure the instance is only destroyed.
     *
     * The core wakes the bodies that an edit concerns and those that touch them. The backend wakes the rest of their
     * islands, and sleeping bodies that are touched by, or joined to, an awake body or a moving kinematic one, in time
     * for them to take part in that step. */
    phy_status (*step)(phy_backend_instance *instance, const phy_scene *scene, const phy_step_input *input,
                       phy_step_output *output);

    /* May be NULL. Answers phy_world_native with the engine's object, or NULL; `slot` is PHY_NO_SLOT for the world. If
     * it fails, rather than has no such object, it also tells the host. */
    void *(*native)(phy_backend_instance *instance, const phy_scene *scene, uint32_t kind, uint32_t slot);
} phy_backend_world_table;

/* Saving the solver state: whatever affects later results and is not in the scene, such as warm-start impulses, cached
 * contacts, sleep timers, solve order, pool slots and state of higher precision. No edit is pending when it
 * is saved. */
typedef struct phy_backend_snapshot_table {
    /* Differs between builds whose snapshots or arithmetic differ. */
    const char *build_id;

    /* At least the number of bytes that `save` will write. */
    size_t (*size)(phy_backend_instance *instance, const phy_scene *scene);

    /* Writes to memory aligned to 8 bytes, and returns how much it wrote. It must not change later results. */
    size_t (*save)(phy_backend_instance *instance, const phy_scene *scene, void *bytes);

    /* Makes the instance go on exactly as the saved one would, with `scene` as it was at the save. Either the instance
     * is new and has had no commit, and `changes` adds every active object; or it has the same objects as at the save,
     * and `changes` lists the settings that differ. In that case the state and sleep flag of a dynamic body, and the
     * angle of any joint, may differ without being listed, and a warm instance should neither allocate nor rebuild.
     *
     * The bytes are not aligned and not trusted: refuse with PHY_ERROR_FORMAT whatever does not fit the scene. After a
     * failure the instance is only destroyed. */
    phy_status (*restore)(phy_backend_instance *instance, const phy_scene *scene, const phy_changes *changes,
                          const void *bytes, size_t size);
} phy_backend_snapshot_table;

struct phy_backend {
    uint32_t contract_version; /* PHY_CONTRACT_VERSION */
    const char *name;
    const char *engine_version;

    /* `options` is as in phy_backend_setup. The core refuses everything that is not declared here. */
    phy_capabilities (*capabilities)(const phy_backend_options *options);

    /* May be NULL. A hash of the options' values that affect results, equal for NULL and for the defaults. A snapshot
     * is offered only to an instance whose options hash the same. */
    uint64_t (*hash_options)(const phy_backend_options *options);

    const phy_backend_world_table *world;
    const phy_backend_snapshot_table *snapshots; /* NULL exactly when PHY_FEATURE_SNAPSHOTS is never declared */
};

#ifdef __cplusplus
}
#endif
#endif
