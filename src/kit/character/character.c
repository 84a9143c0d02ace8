/* Making, changing and reading characters. */
#include "base/check.h"
#include "kit/character/depenetrate.h"
#include "kit/character/slide.h"
#include "kit/report.h"

void phy_character_def_init(phy_character_def *def, size_t size) {
    const phy_character_def full = {.pose = phy_pose_identity(),
                                    .settings = {.radius = 0.3f,
                                                 .height = 1.8f,
                                                 .step_height = 0.3f,
                                                 .snap_distance = 0.3f,
                                                 .max_slope = PHY_PI / 4,
                                                 .gravity_scale = 1,
                                                 .max_fall_speed = 55,
                                                 .mass = 80,
                                                 .push_force = 500,
                                                 .filter = {1, UINT32_MAX}}};
    phyi_write_def(def, size, &full, sizeof full);
}

static phy_collider_def capsule_def(const phy_character_settings *settings) {
    phy_collider_def def =
        phy_collider_def_default(phyi_character_capsule(settings, PHYI_COLLIDER_INSET * settings->radius));
    def.pose = phy_pose_at(0, settings->height / 2, 0);
    def.filter = settings->filter;
    return def;
}

static phy_body create_body(phy_world *world, const phy_character_def *def) {
    phy_body_def body = phy_body_def_default(PHY_KINEMATIC);
    body.pose = def->pose;
    body.mass = def->settings.mass;
    body.name = def->name;
    body.user_data = def->user_data;
    return phy_body_create(world, &body);
}

/* Leaves nothing behind if it fails. */
static phy_character add_character(phy_world *world, const phy_character_def *def) {
    phyi_character character = {.body = create_body(world, def), .pose = def->pose, .record.settings = def->settings};
    if (character.body.id == 0) {
        return (phy_character){0};
    }
    const phy_collider_def capsule = capsule_def(&def->settings);
    character.node = phy_body_node(world, character.body);
    character.record.capsule = phy_collider_create(world, character.body, &capsule);
    if (character.record.capsule.id == 0 ||
        phy_node_attach(world, character.node, PHYI_CHARACTER_TAG, sizeof character.record) != PHY_OK) {
        phy_body_destroy(world, character.body);
        return (phy_character){0};
    }
    phyi_character_store(world, &character);
    return (phy_character){character.body.id};
}

phy_character phy_character_create(phy_world *world, const phy_character_def *given) {
    phy_character_def def = phy_character_def_default();
    phyi_error_callbacks_suspend();
    const bool good = phyi_read_def(&def, sizeof def, given, "phy_character_def_default") &&
                      phyi_character_check_settings(&def.settings) && phyi_check_pose("pose", &def.pose);
    const phy_character character = good ? add_character(world, &def) : (phy_character){0};
    phyi_error_callbacks_resume();
    if (character.id == 0) {
        phyi_kit_report(world, "character", def.name);
    }
    return character;
}

phy_status phy_character_destroy(phy_world *world, phy_character character) {
    const phy_body body = phy_character_body(world, character);
    return body.id != 0 ? phy_body_destroy(world, body) : phy_last_error().status;
}

phy_body phy_character_body(const phy_world *world, phy_character character) {
    return (phy_body){phyi_character_check_handle(world, character) == PHY_OK ? character.id : 0};
}

phy_status phy_character_set_settings(phy_world *world, phy_character handle, phy_character_settings settings) {
    phyi_character character;
    phy_status status = phyi_character_open_to_edit(world, handle, &character);
    if (status != PHY_OK) {
        return status;
    }
    if (!phyi_character_check_settings(&settings)) {
        return phyi_character_report(world, &character);
    }
    const phy_character_settings *old = &character.record.settings;
    const phy_collider_def capsule = capsule_def(&settings);
    if (settings.radius != old->radius || settings.height != old->height) {
        status = phy_collider_set_shape(world, character.record.capsule, capsule.shape);
        status = status == PHY_OK ? phy_collider_set_pose(world, character.record.capsule, capsule.pose) : status;
    }
    if (settings.filter.membership != old->filter.membership || settings.filter.mask != old->filter.mask) {
        status = status == PHY_OK ? phy_collider_set_filter(world, character.record.capsule, capsule.filter) : status;
    }
    status = status == PHY_OK ? phy_body_set_mass(world, character.body, settings.mass) : status;
    if (status == PHY_OK) {
        character.record.settings = settings;
        phyi_character_store(world, &character);
    }
    return status;
}

phy_character_settings phy_character_settings_of(const phy_world *world, phy_character handle) {
    phyi_character character;
    phyi_character_load(world, handle, &character);
    return character.record.settings;
}

static void note_overlap(const phy_hit *overlap, void *context) {
    (void)overlap;
    *(bool *)context = false;
}

bool phy_character_fits(const phy_world *world, phy_character handle, float height) {
    phyi_character character;
    if (phyi_character_load(world, handle, &character) != PHY_OK) {
        return false;
    }
    character.record.settings.height = height;
    if (!phyi_character_check_settings(&character.record.settings)) {
        phyi_character_report(world, &character);
        return false;
    }
    character.pose =
        phy_body_pose(world, character.body); /* where it is among the other bodies, not where it is going */
    const phyi_mover mover = phyi_mover_start(world, &character, 0);
    bool fits = phyi_mover_prepare_queries(world, mover.position) == PHY_OK;
    if (fits) {
        phyi_mover_overlaps(&mover, mover.skin, note_overlap, &fits);
    }
    return fits;
}

static void take_off(phy_world *world, phyi_character *character, phy_vec3 velocity) {
    phyi_character_record *record = &character->record;
    record->ground = (phyi_character_contact){0};
    record->ground_velocity = record->inertial_force = phy_vec3_zero();
    record->free_velocity = velocity;
    phyi_character_store(world, character);
}

bool phy_character_jump(phy_world *world, phy_character handle, float speed) {
    phyi_character character;
    if (phyi_character_open_to_edit(world, handle, &character) != PHY_OK) {
        return false;
    }
    const phy_vec3 leap = phy_quat_rotate(character.pose.rotation, phy_vec3_make(0, speed, 0));
    if (!phyi_check_positive("the jump's speed", speed) || !phyi_character_check_velocity(world, leap)) {
        phyi_character_report(world, &character);
        return false;
    }
    const bool grounded = character.record.ground.body.id != 0;
    if (grounded) {
        const phy_vec3 velocity = phy_vec3_add(character.record.ground_velocity, character.record.free_velocity);
        take_off(world, &character, phy_vec3_add(velocity, leap));
    }
    return grounded;
}

phy_status phy_character_launch(phy_world *world, phy_character handle, phy_vec3 velocity) {
    phyi_character character;
    const phy_status status = phyi_character_open_to_edit(world, handle, &character);
    if (status != PHY_OK) {
        return status;
    }
    if (!phyi_character_check_velocity(world, velocity)) {
        return phyi_character_report(world, &character);
    }
    character.record.flags &= ~(uint32_t)PHYI_CHARACTER_SKIDDING;
    take_off(world, &character, velocity);
    return PHY_OK;
}

phy_status phy_character_teleport(phy_world *world, phy_character handle, phy_pose pose) {
    phyi_character character;
    phy_status status = phyi_character_open_to_edit(world, handle, &character);
    status = status == PHY_OK ? phy_body_teleport(world, character.body, pose) : status;
    if (status == PHY_OK) {
        character.pose = pose;
        phyi_character_forget_motion(&character.record);
        phyi_character_store(world, &character);
    }
    return status;
}

phy_status phy_character_set_rotation(phy_world *world, phy_character handle, phy_quat rotation) {
    phyi_character character;
    const phy_status status = phyi_character_load(world, handle, &character);
    return status == PHY_OK
               ? phy_node_set_world_pose(world, character.node, phy_pose_make(character.pose.position, rotation))
               : status;
}

void phy_character_read_state(const phy_world *world, phy_character handle, phy_character_state *state, size_t size) {
    phyi_character character;
    phyi_character_load(world, handle, &character);
    const phyi_character_record *record = &character.record;
    const phy_character_state full = {.pose = character.pose,
                                      .velocity = record->velocity,
                                      .on_ground = record->ground.body.id != 0,
                                      .ground = phyi_character_hit_of(&record->ground),
                                      .ground_velocity = record->ground_velocity,
                                      .turn = record->turn,
                                      .landing_speed = record->landing_speed,
                                      .crushed = record->flags & PHYI_CHARACTER_CRUSHED,
                                      .free_velocity = record->free_velocity,
                                      .shove_speed = record->shove_speed,
                                      .skidding = record->flags & PHYI_CHARACTER_SKIDDING};
    phyi_write_def(state, size, &full, sizeof full);
}

static bool check_state(const phy_world *world, phy_character_state *state) {
    const bool planar = phy_world_definition(world).dimension == PHY_2D;
    return phyi_check_pose("pose", &state->pose) && phyi_check_vector("velocity", state->velocity) &&
           phyi_check_vector("ground_velocity", state->ground_velocity) &&
           phyi_check_vector("free_velocity", state->free_velocity) &&
           phyi_check_vector("the sum of ground_velocity and free_velocity",
                             phy_vec3_add(state->ground_velocity, state->free_velocity)) &&
           (!planar || (state->ground_velocity.z == 0 && state->free_velocity.z == 0) ||
            PHYI_REFUSE("in a 2D world, the z of ground_velocity and free_velocity must be 0"));
}

/* Gives the record the ground under the character's pose, or else the velocity of the ground that it has lost. */
static void find_ground(const phy_world *world, phyi_character *character, phy_vec3 ground_velocity) {
    phyi_character_record *record = &character->record;
    phyi_mover mover = phyi_mover_start(world, character, 0);
    phyi_mover_depenetrate(&mover);
    const float feet = phyi_mover_height(&mover, mover.position);
    mover.step_base = feet + record->settings.radius; /* it may stand on any edge that its round bottom touches */
    if (phyi_mover_snap_to_ground(&mover, record->settings.snap_distance + mover.skin, phy_vec3_zero())) {
        record->ground = phyi_character_contact_of(&mover.ground);
        record->ground_pose = phy_body_pose(world, mover.ground.body);
        record->ground_velocity = ground_velocity;
        record->step_base = mover.step_base - feet;
    } else {
        record->free_velocity = phy_vec3_add(record->free_velocity, ground_velocity);
    }
}

phy_status phy_character_set_state(phy_world *world, phy_character handle, const phy_character_state *given) {
    phyi_character character;
    phy_status status = phyi_character_open_to_edit(world, handle, &character);
    if (status != PHY_OK) {
        return status;
    }
    phy_character_state state = {0};
    if (!phyi_read_def(&state, sizeof state, given, "phy_character_state_of") || !check_state(world, &state)) {
        return phyi_character_report(world, &character);
    }
    phyi_character_record *record = &character.record;
    phyi_character_forget_motion(record);
    character.pose = state.pose;
    record->velocity = state.velocity;
    record->free_velocity = state.free_velocity;
    record->flags = state.skidding ? PHYI_CHARACTER_SKIDDING : 0;
    status = phyi_mover_prepare_queries(world, state.pose.position);
    if (status == PHY_OK && state.on_ground) {
        find_ground(world, &character, state.ground_velocity);
    }
    status = status == PHY_OK ? phy_body_teleport(world, character.body, state.pose) : status;
    if (status == PHY_OK) {
        phyi_character_store(world, &character);
    }
    return status;
}

size_t phy_character_hits(const phy_world *world, phy_character handle, phy_hit *out, size_t capacity) {
    phyi_character character;
    if (phyi_character_load(world, handle, &character) != PHY_OK) {
        return 0;
    }
    if (!phyi_check_list(out, capacity)) {
        phyi_character_report(world, &character);
        return 0;
    }
    for (size_t i = 0; i < character.record.hit_count && i < capacity; i++) {
        out[i] = phyi_character_hit_of(&character.record.hits[i]);
    }
    return character.record.hit_count;
}
