/* Colliders: the shapes of a body.
 *
 * Two colliders collide if their group or else their filters allow it, their bodies differ, the pair of bodies is not
 * excluded, and every enabled joint between those bodies has collide_connected. */
#ifndef PHYSICS_COLLIDER_H
#define PHYSICS_COLLIDER_H

#include <physics/error.h>
#include <physics/shape.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct phy_collider_def {
    uint32_t size;
    phy_shape shape;
    phy_pose pose; /* relative to the body */
    phy_material material;
    phy_filter filter; /* 1, all */
    bool is_trigger;   /* false; a trigger (sensor) has no mass, pushes nothing, and reports the bodies inside it */
    uint64_t user_data;
    /* Zero. Otherwise it is a one-way platform, and this is its solid side in the collider's axes, such as up for a
     * ledge. It stops only what arrives from that side. What enters it any other way passes through until it
     * is clear. */
    phy_vec3 one_way;
    phy_wide_filter wide_filter; /* zero; read back, a field is 0 if that of `filter` says it all */
    /* 0, which is no group. Colliders of one positive group always collide, and those of one negative group never do,
     * whatever their filters are. */
    int32_t group;
    uint32_t contact_control; /* 0; PHY_CONTROL_* bits, for the callbacks in <physics/contact_control.h> */
} phy_collider_def;

PHY_API void phy_collider_def_init(phy_collider_def *def, size_t size, phy_shape shape);
static inline phy_collider_def phy_collider_def_default(phy_shape shape) {
    phy_collider_def def;
    phy_collider_def_init(&def, sizeof def, shape);
    return def;
}

/* Bakes the world scale of the body's node into the shape and pose. Refused: a scale that would shear the shape or make
 * a round one uneven; a plane or a concave mesh on a dynamic body or as a trigger; a 2D shape anywhere but in the plane
 * z = 0 of a 2D world; and, with PHY_ERROR_UNSUPPORTED, a solid shape, a surface or contact control that the backend
 * does not declare. */
PHY_API phy_collider phy_collider_create(phy_world *world, phy_body body, const phy_collider_def *def);
PHY_API phy_status phy_collider_destroy(phy_world *world, phy_collider collider);

/* Records no error for a stale handle. */
PHY_API bool phy_collider_is_valid(const phy_world *world, phy_collider collider);

/* The collider as it is now, with the baked scale in its shape and pose. The mesh belongs to the collider. */
PHY_API void phy_collider_read_definition(const phy_world *world, phy_collider collider, phy_collider_def *def,
                                          size_t size);
static inline phy_collider_def phy_collider_definition(const phy_world *world, phy_collider collider) {
    phy_collider_def def;
    phy_collider_read_definition(world, collider, &def, sizeof def);
    return def;
}

PHY_API phy_body phy_collider_body(const phy_world *world, phy_collider collider);
PHY_API uint64_t phy_collider_user_data(const phy_world *world, phy_collider collider);
PHY_API phy_pose phy_collider_world_pose(const phy_world *world, phy_collider collider);
PHY_API phy_aabb phy_collider_bounds(const phy_world *world, phy_collider collider);

/* Each means what its field of the def does, is refused as it would be there, and wakes what it affects. A new shape
 * or pose gets the same baked scale. */
PHY_API phy_status phy_collider_set_shape(phy_world *world, phy_collider collider, phy_shape shape);
PHY_API phy_status phy_collider_set_pose(phy_world *world, phy_collider collider, phy_pose pose);
PHY_API phy_status phy_collider_set_material(phy_world *world, phy_collider collider, phy_material material);
PHY_API phy_status phy_collider_set_filter(phy_world *world, phy_collider collider, phy_filter filter);
PHY_API phy_status phy_collider_set_one_way(phy_world *world, phy_collider collider, phy_vec3 direction);
PHY_API phy_status phy_collider_set_user_data(phy_world *world, phy_collider collider, uint64_t user_data);
PHY_API phy_status phy_collider_set_group(phy_world *world, phy_collider collider, int32_t group);
PHY_API phy_status phy_collider_set_contact_control(phy_world *world, phy_collider collider, uint32_t control);

/* Like phy_collider_set_filter, it replaces all 64 layers. So here a field of 0 means none. */
PHY_API phy_status phy_collider_set_wide_filter(phy_world *world, phy_collider collider, phy_wide_filter filter);

/* Returns how many there are, and stores the first `capacity`. */
PHY_API size_t phy_world_colliders(const phy_world *world, phy_collider *out, size_t capacity);

#ifdef __cplusplus
}
#endif
#endif
