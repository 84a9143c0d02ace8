#include "backends/mujoco/islands.h"

#include "backends/mujoco/broad_phase.h"

void pmj_enlist(pmj_world *world, uint32_t body) {
    pmj_body *own = &world->bodies.items[body];
    if (!own->dynamic || own->order != PHY_NO_SLOT) {
        return;
    }
    const phy_scene_body *record = phy_scene_body_at(world->scene, body);
    const double extra_mass = (double)record->mass.mass * ((double)record->gravity_scale - 1);
    if (!pmj_is_awake(world, body)) {
        own->rest_time = 0;
        pmj_place_colliders(world, body);
    }
    own->start = own->frame;
    own->applied = (pmj_spatial){vec_scale(vec_from(world->scene->gravity), extra_mass), PMJ_ZERO};
    own->order = (uint32_t)world->simulated.count;
    own->leader = body;
    own->island = PHY_NO_SLOT;
    own->patch_count = 0;
    *PMJ_APPEND(world->allocator, world->simulated) = body;
}

void pmj_join(pmj_world *world, uint32_t a, uint32_t b) {
    pmj_body *bodies = world->bodies.items;
    pmj_enlist(world, b);
    if (bodies[a].dynamic && bodies[b].dynamic) {
        const uint32_t leader = pmj_find_leader(bodies, a);
        bodies[pmj_find_leader(bodies, b)].leader = leader;
    }
}

void pmj_enlist_jointed(pmj_world *world, uint32_t body) {
    for (uint32_t end = world->bodies.items[body].first_end; end != PHY_NO_SLOT; end = pmj_next_end(world, end)) {
        const pmj_joint *joint = &world->joints.items[end / PMJ_JOINT_ENDS];
        for (int i = 0; i < PMJ_JOINT_ENDS; i++) {
            if (joint->bodies[i] != PHY_NO_SLOT) {
                pmj_join(world, body, joint->bodies[i]);
            }
        }
    }
}

static pmj_island *island_of(pmj_world *world, uint32_t body) {
    return &world->islands.items[world->bodies.items[body].island];
}

/* A joint is listed by the first of its dynamic bodies. */
static bool lists_joint(const pmj_world *world, uint32_t end) {
    const pmj_joint *joint = &world->joints.items[end / PMJ_JOINT_ENDS];
    for (uint32_t earlier = 0; earlier < end % PMJ_JOINT_ENDS; earlier++) {
        if (joint->bodies[earlier] != PHY_NO_SLOT && world->bodies.items[joint->bodies[earlier]].dynamic) {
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
static void distribute(pmj_world *world, bool store) {
    for (size_t i = 0; i < world->simulated.count; i++) {
        const uint32_t body = world->simulated.items[i];
        pmj_island *island = island_of(world, body);
        add_to_run(&island->bodies, &world->island_bodies, body, store);
        for (uint32_t end = world->bodies.items[body].first_end; end != PHY_NO_SLOT; end = pmj_next_end(world, end)) {
            if (lists_joint(world, end)) {
                add_to_run(&island->joints, &world->island_joints, end / PMJ_JOINT_ENDS, store);
            }
        }
    }
    for (uint32_t i = 0; i < world->found.patches.count; i++) {
        const pmj_patch *patch = &world->found.patches.items[i];
        pmj_island *island = island_of(world, patch->bodies[0]);
        add_to_run(&island->patches, &world->island_patches, i, store);
        if (store) {
            island->point_count += patch->point_count;
            world->bodies.items[patch->bodies[0]].patch_count++;
            world->bodies.items[patch->bodies[1]].patch_count++;
        }
    }
}

static void lay_out(pmj_run *run, uint32_t *total) {
    run->first = *total;
    *total += run->count;
    run->count = 0;
}

void pmj_find_islands(pmj_world *world) {
    pmj_body *bodies = world->bodies.items;
    world->islands.count = 0;
    for (size_t i = 0; i < world->simulated.count; i++) {
        const uint32_t body = world->simulated.items[i];
        pmj_body *leader = &bodies[pmj_find_leader(bodies, body)];
        if (leader->island == PHY_NO_SLOT) {
            leader->island = (uint32_t)world->islands.count;
            *PMJ_APPEND(world->allocator, world->islands) = (pmj_island){0};
        }
        bodies[body].island = leader->island;
    }
    distribute(world, false);
    uint32_t body_count = 0, joint_count = 0, patch_count = 0;
    for (size_t i = 0; i < world->islands.count; i++) {
        lay_out(&world->islands.items[i].bodies, &body_count);
        lay_out(&world->islands.items[i].joints, &joint_count);
        lay_out(&world->islands.items[i].patches, &patch_count);
    }
    PMJ_RESIZE(world->allocator, world->island_bodies, body_count);
    PMJ_RESIZE(world->allocator, world->island_joints, joint_count);
    PMJ_RESIZE(world->allocator, world->island_patches, patch_count);
    distribute(world, true);
}
