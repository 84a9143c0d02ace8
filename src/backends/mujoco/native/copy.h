/* One copy of the world in MuJoCo's terms, and the stages that write it, in the order in which they run. */
#ifndef PHYSICS_BACKENDS_MUJOCO_NATIVE_COPY_H
#define PHYSICS_BACKENDS_MUJOCO_NATIVE_COPY_H

#include "backends/mujoco/native/chain.h"
#include "backends/mujoco/world.h"

enum {
    PMJ_LONGEST_NAME = 160, /* bytes that are kept of a body's name */
    PMJ_FILTER_BITS = 31,   /* of a contype, which is signed */
    PMJ_HIDDEN_GROUP = 3    /* MuJoCo's viewer starts with this group of sites hidden */
};

typedef struct pmj_name {
    char text[PMJ_LONGEST_NAME + 96];
} pmj_name;

typedef struct pmj_name_entry {
    const char *text;
    uint32_t slot;
} pmj_name_entry;

/* How a body hangs from its parent: by a joint, or from the world by the axes that it has not locked. */
typedef struct pmj_attachment {
    uint32_t joint;      /* PHY_NO_SLOT for a root */
    uint32_t bodies[2];  /* a and b */
    pmj_frame frames[2]; /* each in its body's frame */
    int child;           /* which of the two hangs from the other */
    pmj_freedom freedom;
    mjsJoint *joints[PMJ_MAX_MOTIONS]; /* for each free motion of its chain */
    mjsJoint *free_joint;              /* in their place, for a root with no locks */
    mjsBody *carrier;                  /* NULL, or a body between the slides and the rest, with frame a's axes */
    pmj_quat ball_rest, ball_frame;    /* a ball's turn at qpos0, and the axes of its body in those that it turns */
} pmj_attachment;

typedef struct pmj_copied_body {
    pmj_name name;
    mjsBody *body;  /* NULL until it is placed */
    pmj_frame pose; /* in the world at qpos0 */
    int id;

    /* Scratch of trees.c, contacts.c and gains.c. */
    uint32_t depth, set, first_end, axis_count;
    bool has_loop, has_own_bits;
} pmj_copied_body;

typedef struct pmj_copied_collider {
    mjsGeom *first_geom; /* NULL for a triangle mesh */
    uint32_t geom_count;
    uint32_t kind; /* which of the distinct filters it has */
    int id;
} pmj_copied_collider;

typedef struct pmj_copied_joint {
    bool in_tree;
    uint32_t attachment;  /* PHY_NO_SLOT if it has none */
    uint32_t next_end[2]; /* the next joint in the tree on its body a or b, as 2 * slot + side */
    mjsJoint *rotor;      /* NULL, or the hinge that carries a tendon's armature */
    int id;
} pmj_copied_joint;

/* A coordinate with a spring or a drive, whose settings have to wait for its effective inertia. */
typedef struct pmj_copied_axis {
    uint32_t slot;
    phy_dof dof;
    mjsJoint *joint; /* one of these two */
    mjsTendon *tendon;
    mjsActuator *actuator;     /* NULL without a drive */
    phy_spring spring;         /* of its limits, along the joint or tendon */
    uint32_t round;            /* of measuring; no two axes of an assembly share one */
    bool is_near_loop;         /* an equality holds a joint of its assembly */
    double inertia;            /* kg or kg m^2 */
    double stiffness, damping; /* of the actuator */
} pmj_copied_axis;

/* What MJCF cannot say. notes.c has the words. */
typedef enum pmj_note_type {
    PMJ_NOTE_RESTITUTION,
    PMJ_NOTE_ONE_WAY,
    PMJ_NOTE_SURFACE_VELOCITY,
    PMJ_NOTE_TRIANGLE_MATERIALS,
    PMJ_NOTE_CONTACT_CALLBACKS,
    PMJ_NOTE_KINEMATIC_MOTION,
    PMJ_NOTE_SPEED_LIMITS,
    PMJ_NOTE_ASLEEP,
    PMJ_NOTE_BREAKING,
    PMJ_NOTE_STILL_COUPLING,
    PMJ_NOTE_MESH_FILTER,
    PMJ_NOTE_TRIANGLES,
    PMJ_NOTE_FRICTION,
    PMJ_NOTE_ONE_ROTATION_LOCK,
    PMJ_NOTE_INERTIA,
    PMJ_NOTE_OUT_OF_LINE,
    PMJ_NOTE_SWING_ANGLES,
    PMJ_NOTE_SOFT_CONE,
    PMJ_NOTE_ACCELERATION_DRIVE,
    PMJ_NOTE_STIFF,
    PMJ_NOTE_FAR,
    PMJ_NOTE_COUNT
} pmj_note_type;

typedef struct pmj_note {
    uint32_t count, first_body;
} pmj_note;

typedef PHYI_ARRAY(char) pmj_text;

/* It starts zeroed, but for its world. */
typedef struct pmj_copy {
    pmj_world *world;
    mjSpec *spec;
    mjModel *model;
    mjData *data;
    bool is_whole;
    bool is_crowded; /* it has enough loose bodies to make a pile */

    PHYI_ARRAY(pmj_copied_body) bodies; /* these three by slot */
    PHYI_ARRAY(pmj_copied_collider) colliders;
    PHYI_ARRAY(pmj_copied_joint) joints;
    PHYI_ARRAY(pmj_attachment) attachments;
    PHYI_ARRAY(pmj_copied_axis) axes;
    int affinities[PMJ_FILTER_BITS]; /* the conaffinity of each kind of filter */
    pmj_note notes[PMJ_NOTE_COUNT];
    pmj_text note_text, xml;

    /* Scratch. */
    phyi_slot_list slots;
    PHYI_ARRAY(double) numbers;
    PHYI_ARRAY(float) heights;
    PHYI_ARRAY(int) corners;
    PHYI_ARRAY(pmj_name_entry) by_name;
} pmj_copy;

/* names.c. Every name is unique among those of its type. '#' sets off whatever is added to a body's own name. */
void pmj_name_bodies(pmj_copy *copy);
pmj_name pmj_joint_name(const pmj_copy *copy, uint32_t slot);
pmj_name pmj_part_name(pmj_name whole, const char *part);
pmj_name pmj_numbered_name(pmj_name whole, const char *part, uint32_t number);
const char *pmj_dof_name(phy_dof dof);
void pmj_set_name(mjsElement *element, pmj_name name);
const char *pmj_name_of(mjsElement *element);

/* trees.c: bodies, and the slides, hinges and balls between them. */
void pmj_add_trees(pmj_copy *copy);
mjsBody *pmj_copied_body_at(const pmj_copy *copy, uint32_t slot); /* PHY_NO_SLOT is the world */
const char *pmj_add_site(mjsBody *body, pmj_frame frame, pmj_name name);
/* Union-find over the bodies' `set`. PHY_NO_SLOT is a set too. Uniting returns false if they were one already. */
uint32_t pmj_find_set(const pmj_copy *copy, uint32_t body);
bool pmj_unite_sets(const pmj_copy *copy, uint32_t a, uint32_t b);

/* geoms.c and contacts.c: shapes, and which of them collide with what friction. */
void pmj_sort_filters(pmj_copy *copy);
void pmj_set_filter(const pmj_copy *copy, uint32_t collider, int *contype, int *conaffinity);
void pmj_set_friction(const phy_scene_collider *collider, int *condim, double friction[3]);
void pmj_add_geoms(pmj_copy *copy);
pmj_name pmj_geom_name(const pmj_copy *copy, uint32_t collider, uint32_t hull);
void pmj_add_contact_rules(pmj_copy *copy);

/* coordinates.c: limits, friction, tendons, equalities and actuators. */
void pmj_add_coordinates(pmj_copy *copy);

/* gains.c: sets springs, drives, damping and the timestep from a compiled model, which it spoils. */
void pmj_set_gains(pmj_copy *copy);
/* The constant part of the force of an axis's actuator, at the present target. */
double pmj_actuator_bias(const pmj_copy *copy, const pmj_copied_axis *axis);

/* state.c. */
pmj_frame pmj_relative_frame(const pmj_copy *copy, const pmj_attachment *attachment, double time);
pmj_chain pmj_present_chain(const pmj_copy *copy, const pmj_attachment *attachment);
/* Whether the model's joints can reach the present poses of the static bodies and of those with locks. */
bool pmj_copy_fits(const pmj_copy *copy);
void pmj_copy_state(pmj_copy *copy);

/* notes.c. */
void pmj_add_note(pmj_copy *copy, pmj_note_type type, uint32_t body);
/* Notes the settings that no stage reads, and writes all the notes as text and as the spec's comment. */
void pmj_write_notes(pmj_copy *copy);

/* The first that MuJoCo numbers; NULL for a weld. */
static inline mjsJoint *pmj_first_joint(const pmj_attachment *attachment) {
    mjsJoint *first = NULL;
    for (int i = 0; i < PMJ_MAX_MOTIONS && !first; i++) {
        first = attachment->joints[attachment->child ? i : PMJ_MAX_MOTIONS - 1 - i];
    }
    return first;
}

static inline bool pmj_slot_is_dynamic(const phy_scene *scene, uint32_t body) {
    return body != PHY_NO_SLOT && phy_scene_body_at(scene, body)->type == PHY_DYNAMIC;
}

/* Whether a joint is described by its axes X to RZ. */
static inline bool pmj_has_frames(const phy_scene_joint *joint) {
    return joint->type <= PHY_GENERIC && joint->type != PHY_DISTANCE;
}

#endif
