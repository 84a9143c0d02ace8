/* Contact control: callbacks that veto a pair of colliders, or change its contact, before it is solved.
 *
 * They are asked about pairs in which a collider has opted in with its `contact_control`, at most once for each pair in
 * a step, from the step before the two touch. An answer holds for that whole step. Sleeping pairs are not asked about:
 * when an answer changes, wake a body, or set the collider's `contact_control` again to wake all that meets it.
 *
 * They run one at a time, on the thread that steps the world, in an order that does not depend on the thread count.
 * They may use getters and queries, which see the bodies as the step began. Any call that would change the world fails
 * with PHY_ERROR_BUSY. Triggers, queries and wheels are not affected. Characters and rigs also ask `accept_pair`,
 * outside the step. */
#ifndef PHYSICS_CONTACT_CONTROL_H
#define PHYSICS_CONTACT_CONTROL_H

#include <physics/error.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    PHY_CONTROL_PAIRS = 1,   /* accept_pair is asked about this collider's pairs */
    PHY_CONTROL_CONTACTS = 2 /* modify_contact is given its contacts */
};

/* A contact that is about to be solved. `collider` has opted in; if both have, it is the one that was created first. */
typedef struct phy_pending_contact {
    phy_collider collider, other_collider;
    phy_body body, other_body;
    phy_vec3 point, normal; /* where they are nearest, or will meet; the normal points to the other collider */
    float separation;       /* m; negative in overlap, and positive while they are still apart */
    uint32_t surface, other_surface;
    uint32_t triangle;

    /* The callback may change the rest, which starts as the materials give it in every step. A value that is out of
     * its range fails the step with PHY_ERROR_INVALID. */
    float friction;            /* not negative */
    float restitution;         /* from 0 to 1 */
    phy_vec3 surface_velocity; /* m/s, in world axes: friction drags the other collider along at this velocity */
    bool enabled;              /* true; false lets the two pass through each other in this step, with no event */
} phy_pending_contact;

typedef struct phy_contact_callbacks {
    /* NULL, or returns false to veto a pair, which then acts as a contact that is not enabled. Its colliders come in
     * the order of a pending contact's. */
    bool (*accept_pair)(const phy_world *world, phy_collider collider, phy_collider other, void *context);
    /* NULL, or is given each contact that was not vetoed. */
    void (*modify_contact)(const phy_world *world, phy_pending_contact *contact, void *context);
    void *context;
} phy_contact_callbacks;

/* Replaces the def's `contact_callbacks`. It wakes nothing. */
PHY_API phy_status phy_world_set_contact_callbacks(phy_world *world, phy_contact_callbacks callbacks);

/* For code built on the library that keeps state of its own in a world: fails as an edit would, from a contact
 * callback or for a NULL world. */
PHY_API phy_status phy_world_check_editable(const phy_world *world);

#ifdef __cplusplus
}
#endif
#endif
