#include "backends/mujoco/islands.h"

#include "backends/mujoco/collision/colliders.h"

void pmj_simulate_body(pmj_world *world, uint32_t body) {
    pmj_body *own = &world->bodies.items[body];
    if (!own->dynamic || own->order != PHY_NO_SLOT) {
        return;
    }
    const phy_scene_body *record = phy_scene_body_at(world->scene, body);
    const double extra_mass = (double)record->mass.mass * ((double)record->gravity_scale - 1);
    if (!pmj_is_awake(world, body)) {
        own->rest = (phyi_rest){0};
        pmj_place_colliders(world, body);
    }
    own->start = own->frame;
    own->applied =
        (pmj_spatial){vec_along(own->load.linear, vec_from(world->scene->gravity), extra_mass), own->load.angular};
    own->order = world->simulated.count;
    own->manifold_count = 0;
    *PMJ_APPEND(world->allocator, world->simulated) = body;
}

void pmj_simulate_jointed(pmj_world *world, uint32_t body) {
    PHYI_EACH_JOINT_END (end, &world->joint_graph, body) {
        for (uint32_t i = 0; i < phyi_joint_end_count(&world->joint_graph, end / PHYI_JOINT_ENDS); i++) {
            pmj_simulate_body(world, phyi_joint_body(&world->joint_graph, end / PHYI_JOINT_ENDS, i));
        }
    }
}

static void build_groups(pmj_world *world) {
    pmj_check_memory(phyi_islands_begin(&world->groups, world->allocator, world->scene, world->simulated.items,
                                        world->simulated.count, NULL, 0));
    for (uint32_t i = 0; i < world->results.manifolds.count; i++) {
        const uint32_t *bodies = world->results.manifolds.items[i].bodies;
        if (world->bodies.items[bodies[1]].dynamic) {
            phyi_islands_link(&world->groups, bodies[0], bodies[1]);
        }
    }
    pmj_check_memory(phyi_islands_finish(&world->groups, world->allocator, world->scene, &world->joint_graph));
}

static pmj_island *island_of(pmj_world *world, const pmj_manifold *manifold) {
    return &world->islands.items[phyi_island_of(&world->groups, manifold->bodies[0])];
}

void pmj_find_islands(pmj_world *world) {
    const pmj_manifold *manifolds = world->results.manifolds.items;
    build_groups(world);
    PMJ_RESIZE(world->allocator, world->islands, world->groups.all.count);
    PMJ_RESIZE(world->allocator, world->island_manifolds, world->results.manifolds.count);
    for (uint32_t i = 0; i < world->islands.count; i++) {
        world->islands.items[i] =
            (pmj_island){.bodies = world->groups.all.items[i].bodies, .joints = world->groups.all.items[i].joints};
    }
    for (uint32_t i = 0; i < world->results.manifolds.count; i++) {
        island_of(world, &manifolds[i])->manifolds.count++;
    }
    for (uint32_t i = 0, total = 0; i < world->islands.count; i++) {
        phyi_run_lay_out(&world->islands.items[i].manifolds, &total);
    }
    for (uint32_t i = 0; i < world->results.manifolds.count; i++) {
        pmj_island *island = island_of(world, &manifolds[i]);
        world->island_manifolds.items[island->manifolds.first + island->manifolds.count++] = i;
        island->point_count += manifolds[i].point_count;
        world->bodies.items[manifolds[i].bodies[0]].manifold_count++;
        world->bodies.items[manifolds[i].bodies[1]].manifold_count++;
    }
}
