/* Finding the ground under a wheel. */
#ifndef PHYSICS_KIT_VEHICLE_CAST_H
#define PHYSICS_KIT_VEHICLE_CAST_H

#include "kit/vehicle/body.h"
#include "kit/vehicle/record.h"

/* What the casts of one vehicle share. */
typedef struct phyi_caster {
    const phy_world *world;
    const phyi_vehicle_head *head;
    const rigid_frame *frame; /* the body's */
    vec up;
    phy_status status; /* of the first query that failed, which has reported it */
} phyi_caster;

typedef struct phyi_footing {
    bool on_ground;
    double compression; /* in the air, that of a slack spring */
    vec axle;           /* to the wheel's right */
    phy_hit hit;
    vec point, normal; /* the point is on the middle of the tread */
    double friction, rolling_resistance;
    vec surface_velocity; /* of a belt */
} phyi_footing;

phyi_footing phyi_cast_wheel(phyi_caster *caster, const phyi_wheel_record *wheel);

/* An edge has a steep normal, but lifts the wheel only as far as its top. If the footing's normal would lift the wheel
 * far in the step, this casts it again from where `travel` takes it, and flattens the normal to the true rise. */
void phyi_look_ahead(phyi_caster *caster, const phyi_wheel_record *wheel, vec travel, phyi_footing *footing);

#endif
