/* Gathers the bodies that take part in a step, and sorts them into islands that can be solved apart. */
#ifndef PMJ_ISLANDS_H
#define PMJ_ISLANDS_H

#include "instance.h"

/* Adds a dynamic body to the simulated ones unless it is there, waking it if it sleeps. */
void pmj_enlist(pmj_instance *instance, uint32_t body);

/* Enlists every dynamic body that shares a joint with this one. */
void pmj_enlist_jointed(pmj_instance *instance, uint32_t body);

/* Finds the contacts of the simulated bodies, enlisting the sleepers that they touch or are joined to. */
void pmj_find_contacts(pmj_instance *instance);

void pmj_find_islands(pmj_instance *instance);

#endif
