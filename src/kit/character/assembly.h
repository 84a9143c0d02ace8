/* The dynamic bodies that take a blow together with the one that a character touches: those joined to it, such as a
 * car's wheels, and those that press on it from behind. */
#ifndef PHYSICS_KIT_CHARACTER_ASSEMBLY_H
#define PHYSICS_KIT_CHARACTER_ASSEMBLY_H

#include <physics/physics.h>

enum {
    PHYI_MAX_ASSEMBLY = 32
};

/* One body is treated as the rigid body that it is, and several as one point mass. */
typedef struct phyi_assembly {
    phy_body bodies[PHYI_MAX_ASSEMBLY];
    uint32_t count;
    phy_vec3 point, normal; /* of the contact; the normal points to the character */
    float inverse_mass;     /* along the normal */
    float speed;            /* along the normal */
    bool anchored;          /* it is joined to something that is not dynamic */
    bool backed;            /* something that is not dynamic presses on it from behind */
    float reaction;         /* N s: what all that it touches gave it along the normal, beyond bearing its weight */
    float backing_speed;    /* of either, along the normal */
} phyi_assembly;

phyi_assembly phyi_assembly_at(const phy_world *world, phy_body body, phy_vec3 point, phy_vec3 normal);

bool phyi_assembly_has(const phyi_assembly *assembly, phy_body body);

/* Gives it an impulse along its normal. */
void phyi_assembly_push(phy_world *world, const phyi_assembly *assembly, float impulse);

/* The change in the velocity of a free body's point from an impulse P there: P / m + (I^-1 (r x P)) x r. */
phy_vec3 phyi_body_response(const phy_world *world, phy_body body, phy_vec3 point, phy_vec3 impulse);

/* Applies a force or an impulse with `apply`. One that is out of range is dropped, and the move still succeeds. */
typedef phy_status (*phyi_apply_fn)(phy_world *world, phy_body body, phy_vec3 amount, phy_vec3 point);
void phyi_body_load(phy_world *world, phyi_apply_fn apply, phy_body body, phy_vec3 amount, phy_vec3 point);

#endif
