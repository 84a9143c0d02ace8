/* Finds the points at which bodies touch or may touch within a step, wakes what they reach, and reports them. */
#ifndef PMJ_CONTACTS_H
#define PMJ_CONTACTS_H

#include "instance.h"

/* Adds the patches between two colliders to the instance's, and returns whether there were any. */
bool pmj_add_contacts(pmj_instance *instance, uint32_t collider_a, uint32_t collider_b);

/* Wakes the sleepers that a collider touches or may touch within a step. */
void pmj_wake_touched(pmj_instance *instance, uint32_t collider);

/* Lists the patches that pushed or came near, once they have been solved. */
void pmj_report_contacts(pmj_instance *instance);

/* A collider's motion over a step that its body starts at `frame`, measured from `origin`. */
phy_motion pmj_collider_motion(const pmj_instance *instance, uint32_t collider, pmj_frame frame, pmj_spatial velocity,
                               vec origin);

#endif
