/* The rules for a world's settings and for the records of bodies and colliders. Both the API's edits and a snapshot's
 * contents must pass them. Each function records why it fails. */
#ifndef PHYSICS_CORE_STORE_VALIDATE_H
#define PHYSICS_CORE_STORE_VALIDATE_H

#include "core/store/store.h"

bool phyi_check_fixed_dt(double dt);
bool phyi_check_sleep_thresholds(phy_sleep_thresholds thresholds);
bool phyi_check_world_settings(const phyi_store *store);

bool phyi_body_check(const phy_scene_body *body, const phyi_body *own);
bool phyi_check_velocities(const phyi_store *store, phy_body_type type, phy_vec3 linear, phy_vec3 angular);

/* Whether a shape may be on a body of this type. */
bool phyi_check_shape_on(const phy_shape *shape, phy_body_type type, bool is_trigger);
bool phyi_collider_check(const phy_scene_collider *collider, const phyi_collider *own, phy_body_type type);

#endif
