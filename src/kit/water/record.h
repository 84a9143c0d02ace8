/* A water's state, as it is kept in its node's attachment, and as one call sees it. */
#ifndef PHYSICS_KIT_WATER_RECORD_H
#define PHYSICS_KIT_WATER_RECORD_H

#include "kit/tensor.h"

#include <physics/water.h>

/* The last byte is the version of the record's layout. */
#define PHYI_WATER_TAG 0x80574101u

/* It has no padding and no bool, so that equal states are equal bytes and any bytes can be checked. */
typedef struct phyi_water_record {
    phy_water_settings settings;
    phy_pose pose; /* these two are as of the last step: a change wakes the bodies in it */
    uint32_t enabled;
} phyi_water_record;

typedef struct phyi_water {
    phy_water handle;
    phyi_water_record *record;
    phy_pose pose;
    bool enabled;
    rigid_frame frame;
    spatial velocity; /* at the frame's origin, with the current */
} phyi_water;

/* Each records the field, the value and the rule. */
bool phyi_water_check_settings(const phy_water_settings *settings);

/* Reads and checks a water that is valid, or records why it cannot. */
bool phyi_water_read(const phy_world *world, phy_water handle, phyi_water *water);

/* The same for any handle, reporting the failure. */
phy_status phyi_water_load(const phy_world *world, phy_water handle, phyi_water *water);

/* Reports the recorded failure under the water's name. */
phy_status phyi_water_report(const phy_world *world, phy_water handle);

/* Whether a box in the world may reach into a water's bounds, with their top raised by `headroom`. */
bool phyi_water_may_reach(const rigid_frame *frame, const phy_aabb *bounds, double headroom, const region *box);

/* Wakes the sleepers among `bodies` that may be in a water with these settings at this pose. */
void phyi_water_wake(phy_world *world, const phy_body *bodies, size_t count, const phy_water_settings *settings,
                     phy_pose pose);

#endif
