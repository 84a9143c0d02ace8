#include "core/backend/capabilities.h"

#include "base/fail.h"
#include "core/store/error_prefix.h"

#include <physics/backend/coordinates.h>

static int lowest_bit(uint64_t bits) {
    int bit = 0;
    while (!(bits >> bit & 1)) {
        bit++;
    }
    return bit;
}

static bool refuse_lack(const phyi_caps *caps, const char *what, const char *name) {
    phyi_fail(PHY_ERROR_UNSUPPORTED,
              "backend \"%s\" lacks the %s \"%s\"; do without it, or choose a backend that declares it",
              caps->backend->name, what, name ? name : "unknown");
    return false;
}

bool phyi_caps_meet(const phyi_caps *caps, phy_capabilities needs) {
    if (!caps->backend) {
        return true;
    }
    const phy_capabilities has = caps->declared;
    if (needs.features & ~has.features) {
        return refuse_lack(caps, "feature",
                           phy_feature_name((uint64_t)1 << lowest_bit(needs.features & ~has.features)));
    }
    if (needs.shapes & ~has.shapes) {
        return refuse_lack(caps, "shape", phy_shape_type_name((phy_shape_type)lowest_bit(needs.shapes & ~has.shapes)));
    }
    if (needs.joints & ~has.joints) {
        return refuse_lack(caps, "joint", phy_joint_type_name((phy_joint_type)lowest_bit(needs.joints & ~has.joints)));
    }
    if (needs.determinism > has.determinism) {
        return refuse_lack(caps, "determinism", phy_determinism_name(needs.determinism));
    }
    return needs.accuracy <= has.accuracy || refuse_lack(caps, "accuracy", phy_accuracy_name(needs.accuracy));
}

bool phyi_caps_have(const phyi_caps *caps, uint64_t features) {
    return phyi_caps_meet(caps, (phy_capabilities){.features = features});
}

bool phyi_caps_allow_body(const phyi_caps *caps, const phy_scene_body *body, const phyi_body *own) {
    const phy_vec3 inertia = body->mass.inertia;
    const bool locked = own->locks != 0 || isinf(inertia.x) || isinf(inertia.y) || isinf(inertia.z);
    return phyi_caps_have(caps, (body->ccd ? PHY_FEATURE_CCD : 0u) | (locked ? PHY_FEATURE_AXIS_LOCKS : 0u));
}

static uint64_t features_of_material(const phy_material *material) {
    return (material->rolling_resistance > 0 ? PHY_FEATURE_ROLLING_RESISTANCE : 0u) |
           (phyi_is_zero(material->surface_velocity) ? 0u : PHY_FEATURE_SURFACES);
}

bool phyi_caps_allow_collider(const phyi_caps *caps, const phy_scene_collider *collider, bool is_trigger) {
    if (is_trigger) {
        return true; /* backends never see a trigger */
    }
    uint64_t features = features_of_material(&collider->material) |
                        (phyi_is_zero(collider->one_way) ? 0u : PHY_FEATURE_ONE_WAY) |
                        (collider->contact_control != 0 ? PHY_FEATURE_CONTACT_CONTROL : 0u);
    if (collider->shape.type == PHY_MESH) {
        const phy_mesh_def *mesh = phyi_mesh_definition(collider->shape.mesh);
        for (size_t i = 0; i < mesh->material_count; i++) {
            features |= features_of_material(&mesh->materials[i]);
        }
        features |= phyi_shape_has_volume(&collider->shape) ? 0u : PHY_FEATURE_CONCAVE_MESHES;
    }
    return phyi_caps_meet(caps, (phy_capabilities){.features = features, .shapes = 1u << collider->shape.type});
}

static uint64_t features_of_axis(const phy_scene_axis *axis) {
    return (axis->driven ? PHY_FEATURE_DRIVES : 0u) |
           (axis->driven && axis->model == PHY_DRIVE_ACCELERATION ? PHY_FEATURE_ACCELERATION_DRIVES : 0u) |
           (axis->friction > 0 ? PHY_FEATURE_JOINT_FRICTION : 0u) |
           (phy_spring_is_set(axis->limit_spring) ? PHY_FEATURE_SOFT_LIMITS : 0u);
}

bool phyi_caps_allow_joint(const phyi_caps *caps, const phy_scene_joint *joint) {
    const bool breaks = joint->break_force < INFINITY || joint->break_torque < INFINITY;
    uint64_t features = (breaks ? PHY_FEATURE_JOINT_REACTIONS : 0u) |
                        (joint->armature > 0 ? PHY_FEATURE_ARMATURE : 0u) |
                        (phy_spring_is_set(joint->swing_spring) ? PHY_FEATURE_SOFT_LIMITS : 0u);
    for (int i = 0; i < PHY_DOF_COUNT; i++) {
        features |= features_of_axis(&joint->axes[i]);
    }
    return phyi_caps_meet(caps, (phy_capabilities){.joints = 1u << joint->type}) && phyi_caps_have(caps, features);
}

/* Union-find with path splitting. A dynamic body's set is numbered by its slot plus 1, and set 0 is the world with all
 * the other bodies. An entry holds its parent plus 1, or 0 for a root. */
static uint32_t group_of(const phyi_store *store, uint32_t *groups, uint32_t body) {
    uint32_t group = body != PHY_NO_SLOT && store->scene_bodies.items[body].type == PHY_DYNAMIC ? body + 1 : 0;
    while (groups[group] != 0) {
        const uint32_t parent = groups[group] - 1;
        groups[group] = groups[parent] != 0 ? groups[parent] : groups[group];
        group = parent;
    }
    return group;
}

static bool closes_loop(const phyi_store *store, uint32_t *groups, uint32_t body_a, uint32_t body_b) {
    const uint32_t a = group_of(store, groups, body_a), b = group_of(store, groups, body_b);
    if (a != b) {
        groups[a] = b + 1;
    }
    return a == b;
}

bool phyi_caps_allow_loops(const phyi_caps *caps, const phyi_store *store, const phy_allocator *allocator,
                           uint32_t body_a, uint32_t body_b) {
    if (!caps->backend || (caps->declared.features & PHY_FEATURE_JOINT_LOOPS) ||
        phyi_slots_in_use(&store->slots[PHYI_JOINT]) == 0) {
        return true;
    }
    uint32_t *groups = phyi_allocate(allocator, (size_t)store->slots[PHYI_BODY].count + 1, sizeof *groups);
    if (!groups) {
        phyi_fail(PHY_ERROR_OUT_OF_MEMORY, "no memory to look for loops of joints");
        return false;
    }
    bool loop = body_b != PHY_NO_SLOT && closes_loop(store, groups, body_a, body_b);
    for (uint32_t i = 0; i < store->slots[PHYI_JOINT].count && !loop; i++) {
        const phy_scene_joint *joint = &store->scene_joints.items[i];
        loop = joint->id != 0 && closes_loop(store, groups, joint->body_a, joint->body_b);
    }
    phyi_free(allocator, groups);
    return !loop || phyi_caps_have(caps, PHY_FEATURE_JOINT_LOOPS);
}

static bool allows_object(const phyi_caps *caps, const phyi_store *store, phyi_kind kind, uint32_t slot) {
    if (kind == PHYI_BODY) {
        return phyi_caps_allow_body(caps, &store->scene_bodies.items[slot], &store->bodies.items[slot]);
    }
    if (kind == PHYI_COLLIDER) {
        return phyi_caps_allow_collider(caps, &store->scene_colliders.items[slot],
                                        store->colliders.items[slot].is_trigger);
    }
    return phyi_caps_allow_joint(caps, &store->scene_joints.items[slot]);
}

bool phyi_caps_allow_objects(const phyi_caps *caps, const phyi_store *store) {
    if (!phyi_caps_have(caps, store->dimension == PHY_2D ? PHY_FEATURE_2D : 0u)) {
        return false;
    }
    for (phyi_kind kind = PHYI_BODY; kind < PHYI_KIND_COUNT; kind++) {
        for (uint32_t slot = 0; slot < store->slots[kind].count; slot++) {
            if (phyi_store_id(store, kind, slot) != 0 && !allows_object(caps, store, kind, slot)) {
                phyi_error_prefix_object(store, kind, slot);
                return false;
            }
        }
    }
    return true;
}
