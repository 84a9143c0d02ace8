/* Reading colliders. */
#include "base/check.h"
#include "core/bodies.h"

uint32_t phyi_collider_surface(const phy_scene_collider *collider, uint32_t triangle) {
    const phy_material *own =
        collider->shape.type == PHY_MESH ? phyi_mesh_material(collider->shape.mesh, triangle) : NULL;
    return (own ? own : &collider->material)->surface;
}

bool phy_collider_is_valid(const phy_world *world, phy_collider collider) {
    return world && phyi_store_find(&world->store, PHYI_COLLIDER, collider.id) != PHY_NO_SLOT;
}

void phy_collider_read_definition(const phy_world *world, phy_collider collider, phy_collider_def *def, size_t size) {
    const phy_scene_collider *record = phyi_collider_of(world, collider);
    phy_collider_def full = {.pose = phy_pose_identity()};
    if (record) {
        const phyi_collider *own = &world->store.colliders.items[phyi_id_slot(collider.id)];
        full = (phy_collider_def){0,
                                  record->shape,
                                  record->pose,
                                  record->material,
                                  record->filter,
                                  own->is_trigger,
                                  own->user_data,
                                  record->one_way};
    }
    phyi_write_def(def, size, &full, sizeof full);
}

phy_body phy_collider_body(const phy_world *world, phy_collider collider) {
    const phy_scene_collider *record = phyi_collider_of(world, collider);
    return (phy_body){record ? world->store.scene_bodies.items[record->body].id : 0};
}

uint64_t phy_collider_user_data(const phy_world *world, phy_collider collider) {
    return phyi_collider_of(world, collider) ? world->store.colliders.items[phyi_id_slot(collider.id)].user_data : 0;
}

phy_pose phy_collider_world_pose(const phy_world *world, phy_collider collider) {
    const phy_scene_collider *record = phyi_collider_of(world, collider);
    return record ? phyi_collider_pose(&world->store, record) : phy_pose_identity();
}

static phy_aabb bounds_of(const phyi_store *store, const phy_scene_collider *collider) {
    return phyi_shape_surface_bounds(&collider->shape, phyi_collider_pose(store, collider));
}

phy_aabb phy_collider_bounds(const phy_world *world, phy_collider collider) {
    const phy_scene_collider *record = phyi_collider_of(world, collider);
    return record ? bounds_of(&world->store, record) : (phy_aabb){0};
}

phy_aabb phy_body_bounds(const phy_world *world, phy_body body) {
    const phy_scene_body *record = phyi_body_of(world, body);
    if (!record) {
        return (phy_aabb){0};
    }
    phy_aabb all = {record->state.pose.position, record->state.pose.position};
    PHYI_EACH_COLLIDER (collider, &world->store, phyi_id_slot(body.id)) {
        const phy_aabb box = bounds_of(&world->store, &world->store.scene_colliders.items[collider]);
        all = collider == record->first_collider ? box : phy_aabb_union(all, box);
    }
    return all;
}

size_t phy_body_colliders(const phy_world *world, phy_body body, phy_collider *out, size_t capacity) {
    if (!phyi_check_world_list(world, out, capacity) || !phyi_body_of(world, body)) {
        return 0;
    }
    size_t count = 0;
    PHYI_EACH_COLLIDER (collider, &world->store, phyi_id_slot(body.id)) {
        if (count < capacity) {
            out[count].id = world->store.scene_colliders.items[collider].id;
        }
        count++;
    }
    return count;
}

size_t phy_world_colliders(const phy_world *world, phy_collider *out, size_t capacity) {
    return phyi_world_list(world, PHYI_COLLIDER, out, capacity);
}
