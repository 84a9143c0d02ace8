/* Which geoms of a compiled MJCF model meet, and with what friction. */
#ifndef PHYSICS_IO_ROBOT_MJCF_CONTACTS_H
#define PHYSICS_IO_ROBOT_MJCF_CONTACTS_H

#include "io/robot/mjcf/values.h"

typedef struct mjcf_surface {
    phy_wide_filter filter; /* with no membership if the geom meets nothing */
    float friction;
    phy_combine friction_combine;
} mjcf_surface;

/* Returns a surface for each geom, and lists the model's excluded and included links. */
const mjcf_surface *robot_read_mjcf_contacts(const mjcf_reader *reader);

#endif
