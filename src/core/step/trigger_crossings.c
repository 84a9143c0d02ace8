#include "core/step/trigger_crossings.h"

#include "base/containers/sort.h"
#include "core/step/trigger_rules.h"

/* A collider's motion in the step, measured from a point near it. */
static phy_motion motion_of(const phy_world *world, const phy_scene_collider *collider, phy_vec3 origin) {
    const phy_scene_body *body = &world->store.scene_bodies.items[collider->body];
    const uint32_t index = world->state_indices.items[collider->body];
    const bool moved = index < world->new_states.count && world->new_states.items[index].body == collider->body;
    phy_pose start = moved ? world->new_states.items[index].state.pose : body->state.pose, end = body->state.pose;
    start.position = phy_vec3_sub(start.position, origin);
    end.position = phy_vec3_sub(end.position, origin);
    const phy_vec3 pivot = phy_pose_transform(start, body->mass.center);
    return (phy_motion){phy_pose_multiply(start, collider->pose), pivot,
                        phy_vec3_sub(phy_pose_transform(end, body->mass.center), pivot),
                        phyi_turn_between(start.rotation, end.rotation)};
}

typedef struct crossing_search {
    phy_world *world;
    uint32_t collider;
    bool out_of_memory;
} crossing_search;

static bool sweep_against(uint32_t other, void *context) {
    crossing_search *search = context;
    phy_world *world = search->world;
    const phyi_store *store = &world->store;
    const bool from_trigger = store->colliders.items[search->collider].is_trigger;
    const phy_scene_collider *swept = &store->scene_colliders.items[search->collider],
                             *met = &store->scene_colliders.items[other];
    const phy_scene_collider *trigger = from_trigger ? swept : met, *solid = from_trigger ? met : swept;
    if (!phyi_trigger_senses(store, trigger, solid)) {
        return true;
    }
    const phy_vec3 origin = store->scene_bodies.items[swept->body].state.pose.position;
    const phy_motion of_trigger = motion_of(world, trigger, origin), of_solid = motion_of(world, solid, origin);
    phy_impact impact;
    search->out_of_memory = phyi_time_of_impact(&solid->shape, &of_solid, &trigger->shape, &of_trigger, 0, &impact) &&
                            !phyi_overlaps_append(world, &world->crossings, trigger, solid);
    return !search->out_of_memory;
}

/* The trees hold colliders where they end, so the search reaches as much farther as the others may have come. Stores
 * the most that a point of the collider has moved. */
static bool sweep_collider(phy_world *world, uint32_t collider, float others_travel, float *travel) {
    const phyi_store *store = &world->store;
    const phy_scene_collider *record = &store->scene_colliders.items[collider];
    const phy_motion motion = motion_of(world, record, phy_vec3_zero());
    const phy_aabb start = phyi_shape_bounds(&record->shape, motion.start);
    const phy_vec3 middle = phy_vec3_lerp(start.lower, start.upper, 0.5f);
    const float reach = phy_vec3_distance(middle, motion.pivot) + phy_vec3_distance(middle, start.upper);
    const float swing = phy_vec3_length(motion.rotation) * reach;
    *travel = phy_vec3_length(motion.translation) + swing;
    if (*travel <= phyi_shape_inner_radius(&record->shape)) {
        return true;
    }
    const phyi_layer others = store->colliders.items[collider].is_trigger ? PHYI_SOLIDS : PHYI_TRIGGERS;
    const phy_tree *tree = phyi_collider_trees_update(world->trees, &world->allocator, store, others);
    crossing_search search = {world, collider, tree == NULL};
    if (tree) {
        const phy_aabb end = {phy_vec3_add(start.lower, motion.translation),
                              phy_vec3_add(start.upper, motion.translation)};
        phyi_tree_query(tree, phy_aabb_expand(phy_aabb_union(start, end), swing + others_travel), sweep_against,
                        &search);
    }
    return !search.out_of_memory;
}

/* Sweeps the triggers, or else the solids, of the bodies that moved. Raises `most_travel` to the most of theirs. */
static bool sweep_moved(phy_world *world, bool triggers, float others_travel, float *most_travel) {
    for (uint32_t i = 0; i < world->new_states.count; i++) {
        PHYI_EACH_COLLIDER (collider, &world->store, world->new_states.items[i].body) {
            float travel = 0;
            if (world->store.colliders.items[collider].is_trigger == triggers &&
                !sweep_collider(world, collider, others_travel, &travel)) {
                return false;
            }
            *most_travel = fmaxf(*most_travel, travel);
        }
    }
    return true;
}

bool phyi_triggers_find_crossings(phy_world *world) {
    world->crossings.count = 0;
    if (world->trigger_count == 0) {
        return true;
    }
    if (!PHYI_RESERVE(&world->allocator, world->state_indices, world->store.slots[PHYI_BODY].count)) {
        return false;
    }
    for (uint32_t i = 0; i < world->new_states.count; i++) {
        world->state_indices.items[world->new_states.items[i].body] = i;
    }
    float of_triggers = 0, of_solids = 0;
    if (!sweep_moved(world, true, 0, &of_triggers) || !sweep_moved(world, false, of_triggers, &of_solids)) {
        return false;
    }
    phyi_sort(world->crossings.items, world->crossings.count, sizeof *world->crossings.items, phyi_overlap_precedes);
    return true;
}
