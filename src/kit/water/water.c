/* Making, changing and reading waters. */
#include "base/check.h"
#include "kit/list.h"
#include "kit/water/immerse.h"

#include <physics/physics.h>

enum {
    USUAL_BODIES = 512
};

void phy_water_def_init(phy_water_def *def, size_t size) {
    const phy_water_def full = {.pose = phy_pose_identity(),
                                .settings = {.bounds = {{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, 0, INFINITY}},
                                             .density = 1000,
                                             .drag = 1,
                                             .damping = 0.3f,
                                             .viscosity = 0.001f,
                                             .wavelength = 10,
                                             .filter = {UINT32_MAX, UINT32_MAX}}};
    phyi_write_def(def, size, &full, sizeof full);
}

static bool check_settings_in(const phy_world *world, const phy_water_settings *settings) {
    return phyi_water_check_settings(settings) &&
           (settings->current.z == 0 || phy_world_definition(world).dimension != PHY_2D ||
            PHYI_REFUSE("current has a z of %g; in a 2D world it must be 0", (double)settings->current.z));
}

static bool check_pose_in(const phy_world *world, phy_pose pose) {
    const phy_world_def settings = phy_world_definition(world);
    const vec up = frame_from(pose).y, gravity = vec_from(settings.gravity);
    return (-vec_dot(up, gravity) >= 0.5 * vec_length(gravity) ||
            PHYI_REFUSE("its up is (%g, %g, %g) and gravity (%g, %g, %g); turn its pose so that its Y axis points up",
                        up.x, up.y, up.z, gravity.x, gravity.y, gravity.z)) &&
           (settings.dimension != PHY_2D || (pose.rotation.x == 0 && pose.rotation.y == 0) ||
            PHYI_REFUSE("in a 2D world its pose may turn about Z alone"));
}

/* Leaves nothing behind if it fails. */
static phy_water add_water(phy_world *world, const phy_water_def *def) {
    phy_body_def body_def = phy_body_def_default(PHY_KINEMATIC);
    body_def.pose = def->pose;
    body_def.name = def->name;
    body_def.user_data = def->user_data;
    const phy_body body = phy_body_create(world, &body_def);
    if (body.id == 0) {
        return (phy_water){0};
    }
    const phy_node node = phy_body_node(world, body);
    if (phy_node_attach(world, node, PHYI_WATER_TAG, sizeof(phyi_water_record)) != PHY_OK) {
        phy_body_destroy(world, body);
        return (phy_water){0};
    }
    /* It was not enabled in the last step, so the next wakes what is in it. */
    phyi_water_record *record = phy_node_attachment(world, node, PHYI_WATER_TAG, NULL);
    *record = (phyi_water_record){def->settings, def->pose, false};
    return (phy_water){body.id};
}

phy_water phy_water_create(phy_world *world, const phy_water_def *given) {
    if (phy_world_check_editable(world) != PHY_OK) {
        return (phy_water){0};
    }
    phy_water_def def = phy_water_def_default();
    phyi_error_callbacks_suspend();
    const bool good = phyi_read_def(&def, sizeof def, given, "phy_water_def_default") &&
                      check_settings_in(world, &def.settings) && phyi_check_pose("pose", &def.pose) &&
                      check_pose_in(world, def.pose);
    const phy_water water = good ? add_water(world, &def) : (phy_water){0};
    phyi_error_callbacks_resume();
    if (water.id == 0) {
        phyi_kit_report(world, "water", def.name);
    }
    return water;
}

/* Wakes what was in the water in the last step, so that the next step counts it as new. It records its failure. */
static bool drain(phy_world *world, phyi_water_record *record) {
    phy_body room[USUAL_BODIES];
    phyi_scratch bodies = PHYI_SCRATCH(room);
    if (record->enabled && !phyi_scratch_list_bodies(world, &bodies)) {
        return false;
    }
    phyi_water_wake(world, bodies.items, bodies.count, &record->settings, record->pose);
    phyi_scratch_free(world, &bodies);
    record->enabled = false;
    return true;
}

phy_status phy_water_destroy(phy_world *world, phy_water handle) {
    if (phy_world_check_editable(world) != PHY_OK || phy_water_body(world, handle).id == 0) {
        return phyi_last_status();
    }
    phyi_water water;
    if (!phyi_water_read(world, handle, &water)) { /* a damaged one can be destroyed too */
        phy_clear_error();
    } else if (!drain(world, water.record)) {
        return phyi_water_report(world, handle);
    }
    return phy_body_destroy(world, (phy_body){handle.id});
}

phy_status phy_water_set_settings(phy_world *world, phy_water handle, phy_water_settings settings) {
    phyi_water water;
    if (phy_world_check_editable(world) != PHY_OK || phyi_water_load(world, handle, &water) != PHY_OK) {
        return phyi_last_status();
    }
    if (memcmp(&settings, &water.record->settings, sizeof settings) == 0) { /* NOLINT: it has no padding */
        return PHY_OK;
    }
    if (!check_settings_in(world, &settings) || !drain(world, water.record)) {
        return phyi_water_report(world, handle);
    }
    water.record->settings = settings;
    return PHY_OK;
}

phy_water_settings phy_water_settings_of(const phy_world *world, phy_water handle) {
    phyi_water water;
    return phyi_water_load(world, handle, &water) == PHY_OK ? water.record->settings : (phy_water_settings){0};
}

static uint64_t water_at(const phy_world *world, phy_node node) {
    const phy_water water = {phy_node_body(world, node).id};
    return phy_water_is_valid(world, water) ? water.id : 0;
}

size_t phy_world_waters(const phy_world *world, phy_water *out, size_t capacity) {
    return phyi_kit_list(world, "water", water_at, out, capacity);
}

phy_body phy_water_body(const phy_world *world, phy_water water) {
    const phy_status status = phyi_kit_check_handle(world, "water", water.id, phy_water_is_valid(world, water));
    return (phy_body){status == PHY_OK ? water.id : 0};
}

phy_water_sample phy_water_sample_at(const phy_world *world, phy_water handle, phy_vec3 point, const phy_waves *waves) {
    phyi_water water;
    if (phyi_water_load(world, handle, &water) != PHY_OK) {
        return (phy_water_sample){0};
    }
    const phyi_sea_state sea = phyi_sea_state_of(world, waves);
    const region place = {vec_from(point), {0, 0, 0}};
    const rigid_frame local = {.origin = frame_local_point(&water.frame, place.center)};
    phyi_surface surface;
    if (!phyi_check_vector("the point", point) || !phyi_fit_surface(&water, &sea, &local, &surface)) {
        phyi_water_report(world, handle);
        return (phy_water_sample){0};
    }
    const double depth = surface.point.y - local.origin.y;
    return (phy_water_sample){water.enabled && depth > 0 &&
                                  phyi_water_may_reach(&water.frame, &water.record->settings.bounds, INFINITY, &place),
                              (float)depth, vec_rounded(frame_point(&water.frame, surface.point)),
                              vec_rounded(phyi_water_velocity(&water, place.center, depth, surface.rise))};
}

static phy_submersion add_up(const phyi_immersion *immersion) {
    const phyi_wet_part *parts = immersion->parts.items;
    double volume = 0;
    vec moment = {0, 0, 0};
    for (size_t i = 0; i < immersion->parts.count; i++) {
        volume += parts[i].volume;
        moment = vec_along(moment, parts[i].center, parts[i].volume);
    }
    if (!(volume > 0)) {
        return (phy_submersion){0};
    }
    return (phy_submersion){(float)volume, (float)lesser(volume / immersion->whole_volume, 1),
                            vec_rounded(frame_point(&immersion->frame, vec_scale(moment, 1 / volume)))};
}

phy_submersion phy_water_submersion(const phy_world *world, phy_water handle, phy_body body, const phy_waves *waves) {
    phyi_water water;
    if (phyi_water_load(world, handle, &water) != PHY_OK || phy_body_node(world, body).id == 0 || !water.enabled) {
        return (phy_submersion){0};
    }
    phyi_immersion_room room;
    phyi_immersion immersion = phyi_immersion_start(world, waves, &room);
    room.reaches[immersion.reaches.count++].water = &water;
    immersion.pose = phy_pose_identity();
    immersion.frame = frame_from(phy_body_pose(world, body));
    immersion.measures_whole = true;
    const bool good = phyi_immerse(&immersion, body);
    const phy_submersion result = good ? add_up(&immersion) : (phy_submersion){0};
    phyi_immersion_free(&immersion);
    if (!good) {
        phyi_kit_report(world, "phy_water_submersion", NULL);
    }
    return result;
}
