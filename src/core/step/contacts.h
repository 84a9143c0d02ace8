/* Updating the contact set from the backend's reports, and emitting the begin, stay, hit and end events. A contact that
 * is no longer reported ends only if one of its bodies was simulated, so falling asleep causes no event. */
#ifndef PHYSICS_CORE_STEP_CONTACTS_H
#define PHYSICS_CORE_STEP_CONTACTS_H

#include "core/scene/world.h"

/* Matches the reports to the contacts and reserves room for new ones. Adds the most events that they can cause to
 * `event_room`. False if there is no memory. */
bool phyi_contacts_prepare(phy_world *world, const phy_step_output *output, size_t *event_room);

/* The store must hold the step's new states. Events come in the order of the bodies' ids. */
void phyi_contacts_update(phy_world *world, const phy_step_output *output);

#endif
