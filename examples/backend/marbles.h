/* Marbles: a small backend for spheres and planes, with no joints. docs/writing-a-backend.md walks through it.
 *
 * It keeps nothing from one step to the next, and reads the scene afresh each time. */
#ifndef MARBLES_H
#define MARBLES_H

#include <physics/backend.h>

/* A body during a step, at its centre of mass and along its principal axes. */
typedef struct marbles_body {
    phy_pose frame;
    phy_vec3 velocity, spin;
    phy_vec3 force, torque;
    float inverse_mass; /* these two are 0 unless it is dynamic */
    phy_vec3 inverse_inertia;
    float knock; /* the most speed that a bounce in this step may give it */
} marbles_body;

/* Two colliders that may meet in this step. The second is a sphere. */
typedef struct marbles_contact {
    phy_contact_report report; /* its geometry as of this substep, and its impulse so far */
    marbles_body *a, *b;
    float friction, restitution;
    /* Of this substep: */
    phy_vec3 point_on_a; /* aside from the report's point, while two spheres are still to meet at a slant */
    float least_speed;   /* along the normal, that the solver must leave */
    float push;
    phy_vec3 drag;
} marbles_contact;

typedef struct marbles_list {
    void *items;
    size_t capacity; /* in bytes */
} marbles_list;

typedef struct marbles {
    const phy_backend_host *host;
    float dt;
    marbles_list bodies; /* by slot */
    marbles_list contacts, moved, reports;
    uint32_t contact_count;
} marbles;

/* Makes room for `size` bytes, keeping the items. */
bool marbles_reserve(const marbles *self, marbles_list *list, size_t size);

/* Tells the core, and returns the status. */
phy_status marbles_out_of_memory(const phy_backend_host *host);

/* Lists the pairs that could touch within the step. */
phy_status marbles_find_contacts(marbles *self, const phy_scene *scene);

/* Sets a contact's point, normal and separation from where its bodies are now. */
void marbles_locate_contact(marbles_contact *contact, const phy_scene *scene);

/* Moves the bodies through one step. */
void marbles_simulate(marbles *self, const phy_scene *scene);

static inline bool marbles_is_dynamic(const phy_scene_body *body) {
    return body->active && body->type == PHY_DYNAMIC;
}

/* The centre of mass and principal axes, in the body's own frame. */
static inline phy_pose marbles_mass_frame(const phy_scene_body *body) {
    return phy_pose_make(body->mass.center, body->mass.inertia_rotation);
}

#endif
