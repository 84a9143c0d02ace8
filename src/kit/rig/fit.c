#include "kit/rig/fit.h"

#include "base/fail.h"
#include "base/memory.h"

#include <physics/backend/scene.h>

/* Cloth keeps this share of each of its sizes, however much is taken from it. */
static const float LEAST_SHARE = 0.25f;

/* m: the room that thinned cloth is left with, so that it does not start in contact. */
static const float CLEARANCE = 0.001f;

static float resized(float size, float margin) {
    return size > 0 ? fmaxf(size + margin, LEAST_SHARE * size) : size; /* a bad size stays bad, to be refused */
}

static phy_vec3 resized_extents(phy_vec3 half, float margin) {
    return phy_vec3_make(resized(half.x, margin), resized(half.y, margin), resized(half.z, margin));
}

/* Stretched about the middle of its bounds until those have the margin. NULL on failure. */
static phy_mesh *resized_hulls(const phy_world *world, const phy_mesh *mesh, float margin) {
    const phy_allocator allocator = phy_world_definition(world).allocator;
    phy_mesh_def def = phy_mesh_definition(mesh);
    phy_vec3 *vertices = phyi_allocate(&allocator, def.vertex_count, sizeof *vertices);
    if (!vertices) {
        phyi_fail(PHY_ERROR_OUT_OF_MEMORY, "no memory to resize a hull");
        return NULL;
    }
    const phy_aabb bounds = phy_mesh_bounds(mesh);
    const phy_vec3 middle = phy_vec3_lerp(bounds.lower, bounds.upper, 0.5f);
    const phy_vec3 half = phy_vec3_sub(bounds.upper, middle), wanted = resized_extents(half, margin);
    const phy_vec3 scale = phy_vec3_make(wanted.x / half.x, wanted.y / half.y, wanted.z / half.z);
    for (size_t i = 0; i < def.vertex_count; i++) {
        vertices[i] = phy_vec3_add(middle, phy_vec3_multiply(phy_vec3_sub(def.vertices[i], middle), scale));
    }
    def.vertices = vertices;
    def.allocator = &allocator;
    phy_mesh *result = phy_mesh_create(&def);
    phyi_free(&allocator, vertices);
    return result;
}

/* The shape's mesh is then a reference for the caller to release, and NULL for other shapes. */
static phy_status resize(const phy_world *world, phy_shape *shape, float margin) {
    phy_mesh *mesh = shape->type == PHY_MESH ? shape->mesh : NULL;
    shape->mesh = mesh && margin != 0 ? resized_hulls(world, mesh, margin) : phy_mesh_retain(mesh);
    shape->half_extents = resized_extents(shape->half_extents, margin);
    shape->radius = resized(shape->radius, margin);
    shape->half_height = resized(shape->half_height, shape->type == PHY_CYLINDER ? margin : 0);
    return mesh && !shape->mesh ? phy_last_error().status : PHY_OK;
}

/* Without friction, cloth always finds its way back to the same rest. */
phy_status phyi_rig_add_collider(phy_world *world, phy_body body, const phy_bone *bone, float margin,
                                 phy_filter filter) {
    phy_collider_def def = phy_collider_def_default(bone->shape);
    def.pose = bone->shape_pose;
    def.filter = filter;
    def.material.friction = bone->mode == PHY_BONE_FOLLOW ? def.material.friction : 0;
    phy_status status = resize(world, &def.shape, margin);
    if (status == PHY_OK && phy_collider_create(world, body, &def).id == 0) {
        status = phy_last_error().status;
    }
    phy_mesh_release(def.shape.mesh);
    return status;
}

phy_collider phyi_bone_collider(const phy_world *world, const phyi_rig_bone *bone) {
    phy_collider collider = {0};
    phy_body_colliders(world, bone->body, &collider, 1);
    return collider;
}

/* Of the box around a shape, in its own axes. */
static phy_vec3 half_extents_of(const phy_shape *shape) {
    if (shape->type == PHY_MESH) {
        const phy_aabb bounds = phy_mesh_bounds(shape->mesh);
        return phy_vec3_scale(phy_vec3_sub(bounds.upper, bounds.lower), 0.5f);
    }
    const float height =
        (shape->type != PHY_SPHERE ? shape->half_height : 0) + (shape->type != PHY_CYLINDER ? shape->radius : 0);
    return shape->type == PHY_BOX ? shape->half_extents : phy_vec3_make(shape->radius, height, shape->radius);
}

static void measure(const phy_world *world, phyi_rig_bone *bone) {
    const phy_shape shape = phy_collider_definition(world, phyi_bone_collider(world, bone)).shape;
    const phy_vec3 half = half_extents_of(&shape);
    bone->thickness = fminf(half.x, fminf(half.y, half.z));
    bone->reach = phy_vec3_length(half);
}

/* How deep a piece of cloth is in another part of its rig that it would collide with. */
static float depth_in(const phy_world *world, const phyi_rig_bone *cloth, const phyi_rig_bone *part) {
    const phy_collider own = phyi_bone_collider(world, cloth), other = phyi_bone_collider(world, part);
    const phy_collider_def def = phy_collider_definition(world, own);
    phy_hit hit;
    const bool overlaps = phy_filters_meet(def.filter, phy_collider_definition(world, other).filter) &&
                          phy_collider_distance(world, other, def.shape, phy_collider_world_pose(world, own), 0, &hit);
    return overlaps ? -hit.distance : 0;
}

static bool can_meet(const phyi_rig *rig, uint32_t cloth, uint32_t part) {
    const bool jointed = (rig->bones[cloth].mode == PHY_BONE_SIMULATE && rig->bones[cloth].parent == part) ||
                         (rig->bones[part].mode == PHY_BONE_SIMULATE && rig->bones[part].parent == cloth);
    return part != cloth && rig->bones[part].mode != PHY_BONE_ANIMATED && !jointed;
}

/* Thins a piece until it clears the limbs that it is only partly in, so that those still push it. */
static phy_status thin(phy_world *world, const phyi_rig *rig, uint32_t index) {
    const phyi_rig_bone *cloth = &rig->bones[index];
    const phy_collider collider = phyi_bone_collider(world, cloth);
    phy_shape shape = phy_collider_definition(world, collider).shape;
    float deepest = 0;
    for (uint32_t i = 0; i < rig->header->bone_count; i++) {
        if (rig->bones[i].mode == PHY_BONE_FOLLOW && can_meet(rig, index, i)) {
            const float depth = depth_in(world, cloth, &rig->bones[i]);
            deepest = depth < (1 - LEAST_SHARE) * cloth->thickness ? fmaxf(deepest, depth) : deepest;
        }
    }
    if (deepest == 0) {
        return PHY_OK;
    }
    phy_status status = resize(world, &shape, -deepest - CLEARANCE);
    status = status == PHY_OK ? phy_collider_set_shape(world, collider, shape) : status;
    phy_mesh_release(shape.mesh);
    return status;
}

static phy_status exclude_overlaps(phy_world *world, const phyi_rig *rig, uint32_t index) {
    const phyi_rig_bone *cloth = &rig->bones[index];
    const phy_aabb bounds = phy_body_bounds(world, cloth->body);
    phy_status status = PHY_OK;
    for (uint32_t i = 0; status == PHY_OK && i < rig->header->bone_count; i++) {
        const phyi_rig_bone *part = &rig->bones[i];
        if (can_meet(rig, index, i) && (i < index || !phyi_bone_is_cloth(part)) &&
            phy_aabb_overlaps(bounds, phy_body_bounds(world, part->body)) && depth_in(world, cloth, part) > 0) {
            status = phy_body_set_pair_excluded(world, cloth->body, part->body, true);
        }
    }
    return status;
}

phy_status phyi_rig_fit(phy_world *world, const phyi_rig *rig) {
    const phy_body carrier = phyi_skeleton_carrier(world, rig->bones[0].node);
    phy_status status = PHY_OK;
    for (uint32_t i = 0; status == PHY_OK && i < rig->header->bone_count; i++) {
        phyi_rig_bone *bone = &rig->bones[i];
        if (bone->mode == PHY_BONE_ANIMATED) {
            continue;
        }
        measure(world, bone);
        if (carrier.id != 0) {
            status = phy_body_set_pair_excluded(world, carrier, bone->body, true);
        }
        if (phyi_bone_is_cloth(bone)) {
            status = status == PHY_OK ? thin(world, rig, i) : status;
            status = status == PHY_OK ? exclude_overlaps(world, rig, i) : status;
        }
    }
    return status;
}
