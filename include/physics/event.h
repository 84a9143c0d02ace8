/* Events, and what touches what.
 *
 * Colliders start to touch when they push on each other or come within 1 mm, and stop when they are 5 mm apart and not
 * pushing. Contact needs a dynamic body. Every begin or enter gets exactly one end or exit: destroying a body or
 * changing a filter brings it with the next step, and sleep and changes of backend cause none. */
#ifndef PHYSICS_EVENT_H
#define PHYSICS_EVENT_H

#include <physics/error.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum phy_event_type {
    PHY_CONTACT_BEGIN = 0, /* the first colliders of two bodies touch */
    PHY_CONTACT_STAY,      /* they still do, and one of the bodies has stay_events */
    PHY_CONTACT_END,       /* the last colliders part */
    PHY_TRIGGER_ENTER,     /* a body's first solid collider overlaps a trigger, or passes through it within the step */
    PHY_TRIGGER_EXIT,
    PHY_JOINT_BREAK, /* the joint is already destroyed */
    PHY_CONTACT_HIT  /* an impact at either body's hit_speed or more, even if they already touch */
} phy_event_type;

typedef struct phy_event {
    phy_event_type type;
    phy_body body_a, body_b; /* for a trigger, body_a owns it */
    phy_collider collider_a, collider_b;
    uint64_t user_data_a, user_data_b; /* the bodies', still there after a body is destroyed */
    phy_joint joint;
    phy_vec3 point, normal; /* the normal points from a to b */
    float impulse;          /* N s: the total normal impulse between the bodies in that step */
    float approach_speed;   /* m/s: how fast they were closing before the solver first acted on them */
    uint32_t surface_a, surface_b;
    uint32_t triangle; /* where one of the colliders is a triangle mesh or heightfield */
    uint64_t joint_user_data;
} phy_event;

/* The events of the last step or update, in a deterministic order. They last until the next one, or a reset or restore,
 * even if objects are created or destroyed meanwhile. An index past the end fails, with NULL. */
PHY_API size_t phy_world_event_count(const phy_world *world);
PHY_API const phy_event *phy_world_event(const phy_world *world, size_t index);

/* A contact of the last step, or of sleeping bodies, as seen from the body of `collider`. */
typedef struct phy_contact {
    phy_collider collider, other_collider;
    phy_body other_body;
    phy_vec3 point, normal; /* of the greatest impulse; the normal points to the other body */
    float separation;       /* m; negative in overlap */
    float impulse;          /* N s, along the normal */
    uint32_t surface, other_surface;
    uint32_t triangle;
} phy_contact;

/* These return how many there are, and store the first `capacity`, ordered by id. */
PHY_API size_t phy_body_contacts(const phy_world *world, phy_body body, phy_contact *out, size_t capacity);

/* The bodies that were in a trigger at the end of the last step. A trigger ignores its own body and other triggers, and
 * when static ignores static bodies. */
PHY_API size_t phy_trigger_bodies(const phy_world *world, phy_collider trigger, phy_body *out, size_t capacity);

#ifdef __cplusplus
}
#endif
#endif
