/* What a trigger senses, for the search for overlaps and the one for crossings. */
#ifndef PHYSICS_CORE_STEP_TRIGGER_RULES_H
#define PHYSICS_CORE_STEP_TRIGGER_RULES_H

#include "core/scene/world.h"

static inline bool phyi_trigger_senses(const phyi_store *store, const phy_scene_collider *trigger,
                                       const phy_scene_collider *solid) {
    const phy_scene_body *owner = &store->scene_bodies.items[trigger->body],
                         *body = &store->scene_bodies.items[solid->body];
    return owner != body && owner->active && body->active && (owner->type != PHY_STATIC || body->type != PHY_STATIC) &&
           phy_collider_meets(trigger, solid->filter, solid->group);
}

/* False if there is no memory. */
static inline bool phyi_overlaps_append(phy_world *world, phyi_overlaps *list, const phy_scene_collider *trigger,
                                        const phy_scene_collider *solid) {
    const phyi_store *store = &world->store;
    if (!PHYI_RESERVE(&world->allocator, *list, (size_t)list->count + 1)) {
        return false;
    }
    list->items[list->count++] = (phyi_overlap){{trigger->id},
                                                {store->scene_bodies.items[solid->body].id},
                                                {solid->id},
                                                {store->scene_bodies.items[trigger->body].id},
                                                store->bodies.items[trigger->body].user_data,
                                                store->bodies.items[solid->body].user_data};
    return true;
}

#endif
