#include "backends/mujoco/islands.h"

#include "backends/mujoco/collision/broad_phase.h"

void pmj_simulate_body(pmj_world *world, uint32_t body) {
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
    own->set_parent = body;
    own->island = PHY_NO_SLOT;
    own->manifold_count = 0;
    *PMJ_APPEND(world->allocator, world->simulated) = body;
}

void pmj_merge_islands(pmj_world *world, uint32_t a, uint32_t b) {
    pmj_body *bodies = world->bodies.items;
    pmj_simulate_body(world, b);
    if (bodies[a].dynamic && bodies[b].dynamic) {
        const uint32_t root = pmj_find_set(bodies, a);
        bodies[pmj_find_set(bodies, b)].set_parent = root;
    }
}

void pmj_simulate_jointed(pmj_world *world, uint32_t body) {
    for (uint32_t end = world->bodies.items[body].first_end; end != PHY_NO_SLOT; end = pmj_next_end(world, end)) {
        const pmj_joint *joint = &world->joints.items[end / PMJ_JOINT_ENDS];
        for (int i = 0; i < PMJ_JOINT_ENDS; i++) {
            if (joint->bodies[i] != PHY_NO_SLOT) {
                pmj_merge_islands(world, body, joint->bodies[i]);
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

static void add_to_range(pmj_range *range, pmj_slots *list, uint32_t item, bool store) {
    if (store) {
        list->items[range->first + range->count] = item;
    }
    range->count++;
}

/* Counts each island's members, and stores them too once their runs have been laid out. */
static void distribute(pmj_world *world, bool store) {
    for (size_t i = 0; i < world->simulated.count; i++) {
        const uint32_t body = world->simulated.items[i];
        pmj_island *island = island_of(world, body);
        add_to_range(&island->bodies, &world->island_bodies, body, store);
        for (uint32_t end = world->bodies.items[body].first_end; end != PHY_NO_SLOT; end = pmj_next_end(world, end)) {
            if (lists_joint(world, end)) {
                add_to_range(&island->joints, &world->island_joints, end / PMJ_JOINT_ENDS, store);
            }
        }
    }
    for (uint32_t i = 0; i < world->results.manifolds.count; i++) {
        const pmj_manifold *manifold = &world->results.manifolds.items[i];
        pmj_island *island = island_of(world, manifold->bodies[0]);
        add_to_range(&island->manifolds, &world->island_manifolds, i, store);
        if (store) {
            island->point_count += manifold->point_count;
            world->bodies.items[manifold->bodies[0]].manifold_count++;
            world->bodies.items[manifold->bodies[1]].manifold_count++;
        }
    }
}

static void lay_out(pmj_range *range, uint32_t *total) {
    range->first = *total;
    *total += range->count;
    range->count = 0;
}

void pmj_find_islands(pmj_world *world) {
    pmj_body *bodies = world->bodies.items;
    world->islands.count = 0;
    for (size_t i = 0; i < world->simulated.count; i++) {
        const uint32_t body = world->simulated.items[i];
        pmj_body *root = &bodies[pmj_find_set(bodies, body)];
        if (root->island == PHY_NO_SLOT) {
            root->island = (uint32_t)world->islands.count;
            *PMJ_APPEND(world->allocator, world->islands) = (pmj_island){0};
        }
        bodies[body].island = root->island;
    }
    distribute(world, false);
    uint32_t body_count = 0, joint_count = 0, manifold_count = 0;
    for (size_t i = 0; i < world->islands.count; i++) {
        lay_out(&world->islands.items[i].bodies, &body_count);
        lay_out(&world->islands.items[i].joints, &joint_count);
        lay_out(&world->islands.items[i].manifolds, &manifold_count);
    }
    PMJ_RESIZE(world->allocator, world->island_bodies, body_count);
    PMJ_RESIZE(world->allocator, world->island_joints, joint_count);
    PMJ_RESIZE(world->allocator, world->island_manifolds, manifold_count);
    distribute(world, true);
}
