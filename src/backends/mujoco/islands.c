#include "islands.h"

#include "bounds.h"
#include "contacts.h"

/* A thousand bodies born at one point are half a million pairs. So a collider that has this many dynamic ones inside
 * it, by more than this share of its radius, meets no more of them until it has got clear of some. */
static const uint32_t most_burials = 8;
static const double burial_depth = 0.2;

void pmj_enlist(pmj_instance *instance, uint32_t body) {
    pmj_body *own = &instance->bodies.items[body];
    if (!own->dynamic || own->order != PHY_NO_SLOT) {
        return;
    }
    const phy_scene_body *record = &instance->scene->bodies[body];
    const double extra_mass = (double)record->mass.mass * ((double)record->gravity_scale - 1);
    if (!pmj_is_awake(instance, body)) {
        own->rest_time = 0;
        pmj_place_colliders(instance, body);
    }
    own->start = own->frame;
    own->applied = (pmj_spatial){vec_scale(vec_from(instance->scene->gravity), extra_mass), PMJ_ZERO};
    own->order = (uint32_t)instance->simulated.count;
    own->leader = body;
    own->island = PHY_NO_SLOT;
    own->patch_count = 0;
    *PMJ_APPEND(instance->allocator, instance->simulated) = body;
}

static void join(pmj_instance *instance, uint32_t a, uint32_t b) {
    pmj_body *bodies = instance->bodies.items;
    pmj_enlist(instance, b);
    if (bodies[a].dynamic && bodies[b].dynamic) {
        const uint32_t leader = pmj_find_leader(bodies, a);
        bodies[pmj_find_leader(bodies, b)].leader = leader;
    }
}

void pmj_enlist_jointed(pmj_instance *instance, uint32_t body) {
    for (uint32_t end = instance->bodies.items[body].first_end; end != PHY_NO_SLOT; end = pmj_next_end(instance, end)) {
        const pmj_joint *joint = &instance->joints.items[end / PMJ_JOINT_ENDS];
        for (int i = 0; i < PMJ_JOINT_ENDS; i++) {
            if (joint->bodies[i] != PHY_NO_SLOT) {
                join(instance, body, joint->bodies[i]);
            }
        }
    }
}

static void meet(pmj_instance *instance, uint32_t collider, uint32_t other) {
    const uint32_t body = instance->scene->colliders[collider].body,
                   other_body = instance->scene->colliders[other].body;
    pmj_collider *const pair[2] = {&instance->colliders.items[collider], &instance->colliders.items[other]};
    const bool both_dynamic = instance->bodies.items[other_body].dynamic;
    if (both_dynamic && (pair[0]->burials >= most_burials || pair[1]->burials >= most_burials)) {
        return;
    }
    instance->profile.pairs++;
    if (!pmj_add_contacts(instance, collider, other)) {
        return;
    }
    join(instance, body, other_body);
    for (int side = 0; both_dynamic && side < 2; side++) {
        pair[side]->burials +=
            instance->patches.items[instance->patches.count - 1].gap < -burial_depth * pair[side]->radius;
    }
}

/* The list grows as it is read. Each pair is met once, by the body that comes first in it. */
void pmj_find_contacts(pmj_instance *instance) {
    const phy_scene *scene = instance->scene;
    for (uint32_t order = 0; order < instance->simulated.count; order++) {
        const uint32_t body = instance->simulated.items[order];
        pmj_enlist_jointed(instance, body);
        for (PMJ_EACH_COLLIDER(collider, scene, body)) {
            pmj_find_candidates(instance, collider, instance->colliders.items[collider].box, order + 1);

            for (size_t i = 0; i < instance->candidates.count; i++) {
                meet(instance, collider, instance->candidates.items[i]);
            }
        }
    }
}

static pmj_island *island_of(pmj_instance *instance, uint32_t body) {
    return &instance->islands.items[instance->bodies.items[body].island];
}

/* A joint is listed by the first of its dynamic bodies. */
static bool lists_joint(const pmj_instance *instance, uint32_t end) {
    const pmj_joint *joint = &instance->joints.items[end / PMJ_JOINT_ENDS];
    for (uint32_t earlier = 0; earlier < end % PMJ_JOINT_ENDS; earlier++) {
        if (joint->bodies[earlier] != PHY_NO_SLOT && instance->bodies.items[joint->bodies[earlier]].dynamic) {
            return false;
        }
    }
    return true;
}

static void add_to_run(pmj_run *run, pmj_slots *list, uint32_t item, bool store) {
    if (store) {
        list->items[run->first + run->count] = item;
    }
    run->count++;
}

/* Counts each island's members, and stores them too once their runs have been laid out. */
static void distribute(pmj_instance *instance, bool store) {
    for (size_t i = 0; i < instance->simulated.count; i++) {
        const uint32_t body = instance->simulated.items[i];
        pmj_island *island = island_of(instance, body);
        add_to_run(&island->bodies, &instance->island_bodies, body, store);
        for (uint32_t end = instance->bodies.items[body].first_end; end != PHY_NO_SLOT;
             end = pmj_next_end(instance, end)) {
            if (lists_joint(instance, end)) {
                add_to_run(&island->joints, &instance->island_joints, end / PMJ_JOINT_ENDS, store);
            }
        }
    }
    for (uint32_t i = 0; i < instance->patches.count; i++) {
        const pmj_patch *patch = &instance->patches.items[i];
        pmj_island *island = island_of(instance, patch->bodies[0]);
        add_to_run(&island->patches, &instance->island_patches, i, store);
        if (store) {
            island->point_count += patch->point_count;
            instance->bodies.items[patch->bodies[0]].patch_count++;
            instance->bodies.items[patch->bodies[1]].patch_count++;
        }
    }
}

static void lay_out(pmj_run *run, uint32_t *total) {
    run->first = *total;
    *total += run->count;
    run->count = 0;
}

void pmj_find_islands(pmj_instance *instance) {
    pmj_body *bodies = instance->bodies.items;
    instance->islands.count = 0;
    for (size_t i = 0; i < instance->simulated.count; i++) {
        const uint32_t body = instance->simulated.items[i];
        pmj_body *leader = &bodies[pmj_find_leader(bodies, body)];
        if (leader->island == PHY_NO_SLOT) {
            leader->island = (uint32_t)instance->islands.count;
            *PMJ_APPEND(instance->allocator, instance->islands) = (pmj_island){0};
        }
        bodies[body].island = leader->island;
    }
    distribute(instance, false);
    uint32_t body_count = 0, joint_count = 0, patch_count = 0;
    for (size_t i = 0; i < instance->islands.count; i++) {
        lay_out(&instance->islands.items[i].bodies, &body_count);
        lay_out(&instance->islands.items[i].joints, &joint_count);
        lay_out(&instance->islands.items[i].patches, &patch_count);
    }
    PMJ_RESIZE(instance->allocator, instance->island_bodies, body_count);
    PMJ_RESIZE(instance->allocator, instance->island_joints, joint_count);
    PMJ_RESIZE(instance->allocator, instance->island_patches, patch_count);
    distribute(instance, true);
}
