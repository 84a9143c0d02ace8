#include "parts.h"

#include <string.h>

/* In m/s. No scene drops anything far enough to reach it, so a body that does has been thrown by the solver. */
#define EXPLOSION_SPEED 30.0f
/* In m. Wide enough to see, so a joint that is this far open has come apart. */
#define BROKEN_JOINT_GAP 0.05f

static const scene_type *const scenes[] = {
    &scene_wrecking_ball,    &scene_pile,          &scene_stacks,     &scene_pyramid,   &scene_sleepers,
    &scene_spheres,          &scene_capsules,      &scene_hulls,      &scene_mixed,     &scene_drum,
    &scene_terrain,          &scene_ragdolls,      &scene_car,        &scene_rally,     &scene_harbour,
    &scene_pulley,           &scene_gears,         &scene_flat,       &scene_character, &scene_dancer,
    &scene_powered_ragdolls, &scene_contact_rules, &scene_platformer,
#ifdef SCENES_CAN_DECOMPOSE
    &scene_decomposition,
#endif
};

size_t scene_count(void) {
    return sizeof scenes / sizeof(const scene_type *);
}

const scene_type *scene_at(size_t index) {
    return index < scene_count() ? scenes[index] : NULL;
}

const scene_type *scene_find(const char *name) {
    for (size_t index = 0; index < scene_count(); ++index) {
        if (strcmp(scenes[index]->name, name) == 0) {
            return scenes[index];
        }
    }
    return NULL;
}

phy_status scene_build(scene_instance *instance, const scene_type *type, phy_world *world, int size) {
    *instance = (scene_instance){.type = type, .world = world, .size = size, .random = 1};
    type->build(instance);
    return instance->status;
}

void scene_control(const scene_instance *instance) {
    if (instance->type->control) {
        instance->type->control(instance);
    }
}

void scene_play(const scene_instance *instance, const scene_keys *keys) {
    if (instance->type->play) {
        instance->type->play(instance, keys);
    } else {
        scene_control(instance);
    }
}

bool scene_is_standing(const scene_instance *instance) {
    const scene_survey survey = scene_take_survey(instance->world);
    return survey.lowest > 0 && survey.fastest < EXPLOSION_SPEED &&
           scene_worst_joint_gap(instance->world) < BROKEN_JOINT_GAP &&
           (!instance->type->check || instance->type->check(instance));
}
