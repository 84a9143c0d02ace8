#include "core/scene/mass.h"

#include "base/check.h"
#include "core/scene/report.h"
#include "core/scene/sleep.h"
#include "core/store/planar.h"

/* A collider of density 0 is given TRACE_DENSITY, which vanishes beside any real one. A body with only such colliders
 * sums to under WEIGHTLESS kg and gets the default mass, but keeps the centre and the inertia of its shape. */
#define TRACE_DENSITY 1e-100
#define WEIGHTLESS 1e-60

/* Derived masses and moments are clamped to this range, so that their inverses are finite too. */
#define LEAST_DERIVED 1e-30
#define GREATEST_DERIVED 1e30

static void add_collider(const phyi_store *store, uint32_t collider, phyi_mass *sum) {
    const phy_scene_collider *record = &store->scene_colliders.items[collider];
    if (!store->colliders.items[collider].is_trigger) {
        const phy_shape shape = phyi_collider_shape(store, collider);
        const phyi_mass part = phyi_shape_mass(&shape, record->pose, fmax(record->material.density, TRACE_DENSITY));
        phyi_mass_add(sum, &part);
    }
}

static float derived(double value) {
    return (float)fmin(fmax(value, LEAST_DERIVED), GREATEST_DERIVED);
}

/* Diagonalises the summed inertia tensor, and scales it to the mass that the game asked for, if it did. */
static phy_mass_properties derive(const phyi_mass *sum, float asked) {
    const double mass = asked > 0 ? (double)asked : sum->mass > WEIGHTLESS ? sum->mass : 1;
    phy_mass_properties properties = {derived(mass), {0, 0, 0}, {1, 1, 1}, phy_quat_identity()};
    if (sum->mass > 0) {
        phyi_mass per_kilogram = *sum;
        for (int i = 0; i < 9; i++) {
            per_kilogram.inertia[i / 3][i % 3] /= sum->mass;
        }
        phyi_mass_principal_axes(&per_kilogram, &properties.inertia, &properties.inertia_rotation);
        properties.center = (phy_vec3){(float)sum->center[0], (float)sum->center[1], (float)sum->center[2]};
    }
    const phy_vec3 moments = properties.inertia;
    properties.inertia = (phy_vec3){derived(mass * (double)moments.x), derived(mass * (double)moments.y),
                                    derived(mass * (double)moments.z)};
    return properties;
}

static phyi_mass sum_colliders(const phyi_store *store, uint32_t body) {
    phyi_mass sum = {0};
    PHYI_EACH_COLLIDER (collider, store, body) {
        add_collider(store, collider, &sum);
    }
    return sum;
}

/* A level may be one static body with thousands of colliders. Its mass affects nothing, so it is derived only when
 * read. */
static bool has_lazy_mass(const phyi_store *store, uint32_t body) {
    const phy_scene_body *record = &store->scene_bodies.items[body];
    return record->type == PHY_STATIC && record->first_collider != PHY_NO_SLOT;
}

void phyi_body_update_mass(phy_world *world, uint32_t body, uint32_t added) {
    phyi_store *store = &world->store;
    phyi_body *own = &store->bodies.items[body];
    if (has_lazy_mass(store, body)) {
        own->mass_sum_known = false;
        return;
    }
    if (added != PHY_NO_SLOT && own->mass_sum_known) {
        add_collider(store, added, &own->mass_sum);
    } else {
        own->mass_sum = sum_colliders(store, body);
        own->mass_sum_known = true;
    }
    if (!own->mass_overridden) {
        store->scene_bodies.items[body].mass = derive(&own->mass_sum, own->mass);
        phyi_world_mark(world, PHYI_BODY, body, PHY_CHANGE_MASS);
    }
}

float phy_body_mass(const phy_world *world, phy_body body) {
    return phy_body_mass_properties(world, body).mass;
}

phy_mass_properties phy_body_mass_properties(const phy_world *world, phy_body body) {
    const uint32_t slot = phyi_resolve(world, PHYI_BODY, body.id);
    if (slot == PHY_NO_SLOT) {
        return (phy_mass_properties){.inertia_rotation = phy_quat_identity()};
    }
    const phyi_store *store = &world->store;
    if (store->bodies.items[slot].mass_overridden || !has_lazy_mass(store, slot)) {
        return store->scene_bodies.items[slot].mass;
    }
    const phyi_mass sum = sum_colliders(store, slot);
    return derive(&sum, store->bodies.items[slot].mass);
}

phy_vec3 phy_body_center_of_mass(const phy_world *world, phy_body body) {
    const phy_scene_body *record = phyi_body_of(world, body);
    return record ? phy_pose_transform(record->state.pose, phy_body_mass_properties(world, body).center)
                  : phy_vec3_zero();
}

phy_status phy_body_set_mass(phy_world *world, phy_body body, float mass) {
    const uint32_t slot = phyi_resolve_to_edit(world, PHYI_BODY, body.id);
    if (slot == PHY_NO_SLOT) {
        return phyi_last_status();
    }
    if (!phyi_check_not_negative("mass", mass)) {
        return phyi_report_object(world, PHYI_BODY, slot);
    }
    world->store.bodies.items[slot].mass = mass;
    world->store.bodies.items[slot].mass_overridden = false;
    world->store.scene_bodies.items[slot].mass =
        derive(&(phyi_mass){0}, mass); /* clears an infinite inertia of the override */
    phyi_body_update_mass(world, slot, PHY_NO_SLOT);
    phyi_body_wake(world, slot);
    return PHY_OK;
}

static bool check_amount(const char *field, float value, bool may_be_infinite) {
    return (may_be_infinite && value == INFINITY) ||
           (phyi_check_positive(field, value) &&
            ((double)value >= LEAST_DERIVED ||
             PHYI_REFUSE("%s is %g; it must be at least 1e-30", field, (double)value)));
}

static bool check_override(phy_mass_properties *properties) {
    return check_amount("mass", properties->mass, false) && phyi_check_vector("center", properties->center) &&
           check_amount("inertia.x", properties->inertia.x, true) &&
           check_amount("inertia.y", properties->inertia.y, true) &&
           check_amount("inertia.z", properties->inertia.z, true) &&
           phyi_check_rotation("inertia_rotation", &properties->inertia_rotation);
}

phy_status phy_body_set_mass_properties(phy_world *world, phy_body body, const phy_mass_properties *properties) {
    const uint32_t slot = phyi_resolve_to_edit(world, PHYI_BODY, body.id);
    if (slot == PHY_NO_SLOT) {
        return phyi_last_status();
    }
    phyi_body *own = &world->store.bodies.items[slot];
    if (!properties) {
        return phy_body_set_mass(world, body, own->mass);
    }
    phy_scene_body changed = world->store.scene_bodies.items[slot];
    changed.mass = *properties;
    if (!check_override(&changed.mass) || !phyi_caps_allow_body(phyi_binding_caps(world->binding), &changed, own)) {
        return phyi_report_object(world, PHYI_BODY, slot);
    }
    world->store.scene_bodies.items[slot].mass = changed.mass;
    own->mass_overridden = true;
    phyi_world_mark(world, PHYI_BODY, slot, PHY_CHANGE_MASS);
    phyi_body_wake(world, slot);
    return PHY_OK;
}
