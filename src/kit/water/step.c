/* phy_water_before_step: finds the world's waters and the load on each dynamic body. All are checked before any is
 * applied. */
#include "base/check.h"
#include "base/containers/sort.h"
#include "kit/report.h"
#include "kit/water/forces.h"

#include <physics/physics.h>

enum {
    USUAL_BODIES = 512,
    USUAL_WATERS = 32
};

static const double NEARBY = 1; /* m */

typedef struct water_step {
    phy_world *world;
    vec gravity;
    bool is_planar;
    phyi_scratch bodies; /* all, and then the dynamic ones */
    phyi_scratch waters; /* of phyi_water */
    phyi_scratch order;  /* of pointers to the enabled ones: the one that holds an overlap comes first */
    phyi_scratch loads;
    phyi_immersion immersion;
    double headroom;
} water_step;

static bool holds_overlap(const void *left, const void *right) {
    const phyi_water *a = *(const phyi_water *const *)left, *b = *(const phyi_water *const *)right;
    const float of_a = a->record->settings.density, of_b = b->record->settings.density;
    return of_a != of_b ? of_a > of_b : a->handle.id < b->handle.id;
}

static bool add_water(water_step *step, phy_water handle) {
    phyi_water *water = phyi_scratch_append(step->world, &step->waters);
    if (water && !phyi_water_read(step->world, handle, water)) {
        phyi_error_prefix("water", phy_body_name(step->world, (phy_body){handle.id}));
        return false;
    }
    return water != NULL;
}

static bool find_waters_and_bodies(water_step *step) {
    if (!phyi_scratch_list_bodies(step->world, &step->bodies)) {
        return false;
    }
    phy_body *bodies = step->bodies.items;
    size_t dynamic = 0;
    for (size_t i = 0; i < step->bodies.count; i++) {
        const phy_body_type type = phy_body_type_of(step->world, bodies[i]);
        const phy_water handle = {bodies[i].id};
        if (type == PHY_DYNAMIC) {
            bodies[dynamic++] = bodies[i];
        } else if (type == PHY_KINEMATIC && phy_water_is_valid(step->world, handle) && !add_water(step, handle)) {
            return false;
        }
    }
    step->bodies.count = dynamic;
    if (!phyi_scratch_reserve(step->world, &step->order, step->waters.count)) {
        return false;
    }
    const phyi_water *waters = step->waters.items, **order = step->order.items;
    for (size_t i = 0; i < step->waters.count; i++) {
        if (waters[i].enabled) {
            order[step->order.count++] = &waters[i];
        }
    }
    phyi_sort(step->order.items, step->order.count, step->order.item_size, holds_overlap);
    return true;
}

/* Waves may be of any height, and a band reaches above a flat surface by a step's fall. Listing a water in vain is
 * harmless, so a body whose origin is near one is spared the finding of its bounds. */
static bool list_reaches(water_step *step, phy_body body, phy_vec3 position) {
    phyi_immersion *immersion = &step->immersion;
    const phyi_water **order = step->order.items;
    region box = {vec_from(position), vec_splat(NEARBY)};
    bool has_bounds = false;
    immersion->reaches.count = 0;
    for (size_t i = 0; i < step->order.count; i++) {
        const phy_aabb *bounds = &order[i]->record->settings.bounds;
        bool is_near = phyi_water_may_reach(&order[i]->frame, bounds, step->headroom, &box);
        if (!is_near && !has_bounds) {
            box = region_from(phy_body_bounds(step->world, body));
            has_bounds = true;
            is_near = phyi_water_may_reach(&order[i]->frame, bounds, step->headroom, &box);
        }
        if (is_near) {
            phyi_reach *reach = phyi_scratch_append(step->world, &immersion->reaches);
            if (!reach) {
                return false;
            }
            reach->water = order[i];
        }
    }
    return true;
}

static bool find_load(water_step *step, phy_body body, phy_pose pose) {
    const phy_world *world = step->world;
    const phy_body_def def = phy_body_definition(world, body);
    if (!def.enabled) {
        return true;
    }
    const phy_mass_properties mass = phy_body_mass_properties(world, body);
    phyi_immersion *immersion = &step->immersion;
    const rigid_frame axes = principal_frame(pose, &mass);
    const vec gravity = vec_scale(step->gravity, def.gravity_scale);
    const double dt = immersion->sea.dt;
    immersion->pose = (phy_pose){mass.center, mass.inertia_rotation};
    immersion->frame = axes;
    immersion->mass = mass.mass;
    immersion->fall = vec_length(gravity) * dt * dt;
    if (!phyi_immerse(immersion, body)) {
        return false;
    }
    if (immersion->parts.count == 0) {
        return true;
    }
    const phyi_floater floater = {world,
                                  body,
                                  mass.mass,
                                  vec_from(mass.inertia),
                                  {frame_local_direction(&axes, vec_from(def.linear_velocity)),
                                   frame_local_direction(&axes, vec_from(def.angular_velocity))},
                                  frame_local_direction(&axes, gravity),
                                  phyi_all_locks(&def, step->is_planar),
                                  axes};
    const phyi_buoyant_load load = phyi_buoy(&floater, immersion->parts.items, immersion->parts.count, dt);
    ((phyi_buoyant_load *)step->loads.items)[step->loads.count++] = load;
    return (phyi_is_vector(load.force) && phyi_is_vector(load.torque)) ||
           PHYI_REFUSE("the force on body \"%.120s\" would be %g N and %g N m; they must stay under %g",
                       phy_body_name(world, body), vec_length(vec_from(load.force)), vec_length(vec_from(load.torque)),
                       (double)PHYI_LARGEST);
}

static bool find_loads(water_step *step) {
    const phy_body *bodies = step->bodies.items;
    const size_t count = step->order.count > 0 ? step->bodies.count : 0;
    bool good = phyi_scratch_reserve(step->world, &step->loads, count);
    const phyi_sea_state *sea = &step->immersion.sea;
    step->headroom = sea->waves ? INFINITY : vec_length(step->gravity) * sea->dt * sea->dt;
    for (size_t i = 0; good && i < count; i++) {
        const phy_pose pose = phy_body_pose(step->world, bodies[i]);
        good = list_reaches(step, bodies[i], pose.position) &&
               (step->immersion.reaches.count == 0 || find_load(step, bodies[i], pose));
    }
    return good;
}

static void wake_for_changes(const water_step *step) {
    const phyi_water *waters = step->waters.items;
    for (const phyi_water *water = waters; water < waters + step->waters.count; water++) {
        phyi_water_record *record = water->record;
        if (record->enabled != water->enabled || (water->enabled && !phyi_same_pose(record->pose, water->pose))) {
            phyi_water_wake(step->world, step->bodies.items, step->bodies.count, &record->settings, record->pose);
            phyi_water_wake(step->world, step->bodies.items, step->bodies.count, &record->settings, water->pose);
            record->pose = water->pose;
            record->enabled = water->enabled;
        }
    }
}

static phy_status apply_loads(const water_step *step) {
    const phyi_buoyant_load *loads = step->loads.items;
    phy_status status = PHY_OK;
    for (size_t i = 0; i < step->loads.count && status == PHY_OK; i++) {
        status = phy_body_apply_support(step->world, loads[i].body, loads[i].force, loads[i].torque);
        if (status == PHY_OK && loads[i].wakes) {
            phy_body_wake(step->world, loads[i].body);
        }
    }
    return status;
}

phy_status phy_water_before_step(phy_world *world, const phy_waves *waves) {
    phy_status status = phy_world_check_editable(world);
    if (status != PHY_OK) {
        return status;
    }
    phy_body bodies[USUAL_BODIES];
    phyi_buoyant_load loads[USUAL_BODIES];
    phyi_water waters[USUAL_WATERS];
    const void *order[USUAL_WATERS];
    phyi_immersion_room room;
    const phy_world_def settings = phy_world_definition(world);
    water_step step = {world,
                       vec_from(settings.gravity),
                       settings.dimension == PHY_2D,
                       PHYI_SCRATCH(bodies),
                       PHYI_SCRATCH(waters),
                       PHYI_SCRATCH(order),
                       PHYI_SCRATCH(loads),
                       phyi_immersion_start(world, waves, &room),
                       0};
    const bool good = find_waters_and_bodies(&step) && find_loads(&step);
    if (good) {
        wake_for_changes(&step);
        status = apply_loads(&step);
    }
    phyi_immersion_free(&step.immersion);
    phyi_scratch_free(world, &step.loads);
    phyi_scratch_free(world, &step.order);
    phyi_scratch_free(world, &step.waters);
    phyi_scratch_free(world, &step.bodies);
    return good ? status : phyi_kit_report(world, "phy_water_before_step", NULL);
}
