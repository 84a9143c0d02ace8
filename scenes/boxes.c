/* Scenes of 1 m boxes, which load the contact solver. */
#include "parts.h"

#include <math.h>

enum {
    PILE_LAYERS = 10,
    STACK_HEIGHT = 5,
    AWAKE_STACKS = 20
};

/* In m. A box that is this far below its place has sunk into its neighbours or slid off them. */
#define SINKING_ALLOWED 0.25f

static void add_box(scene_instance *instance, phy_vec3 position, bool allow_sleep) {
    phy_body_def body = phy_body_def_default(PHY_DYNAMIC);
    body.name = "box";
    body.pose.position = position;
    body.allow_sleep = allow_sleep;
    const phy_collider_def collider = phy_collider_def_default(scene_box(0.5f, 0.5f, 0.5f));
    scene_add_defined(instance, &body, &collider);
}

static void add_stack(scene_instance *instance, phy_vec3 foot, bool allow_sleep) {
    for (int level = 0; level < STACK_HEIGHT; ++level) {
        add_box(instance, (phy_vec3){foot.x, 0.5f + (float)level, foot.z}, allow_sleep);
    }
}

static bool has_mean_height(const scene_instance *instance, float height) {
    return fabsf(scene_take_survey(instance->world).mean_height - height) < SINKING_ALLOWED;
}

/* Every other layer is shifted, so each box lands on four and the pile is one island. */
static void build_pile(scene_instance *instance) {
    const int side = instance->size;
    scene_add_ground(instance, (float)side + 10);
    for (int layer = 0; layer < PILE_LAYERS; ++layer) {
        const float shift = layer % 2 ? 0.25f : 0;
        const phy_vec3 offset = {shift, 0.7f + 1.2f * (float)layer, shift};
        for (int index = 0; index < side * side; ++index) {
            add_box(instance, phy_vec3_add(scene_grid_cell(index, side, 1.05f), offset), true);
        }
    }
}

static bool check_pile(const scene_instance *instance) {
    return has_mean_height(instance, PILE_LAYERS / 2.0f);
}

const scene_type scene_pile = {
    .name = "pile",
    .description = "Ten layers of size by size boxes, dropped on each other",
    .default_size = 6,
    .seconds = 5,
    .camera = {{14, 12, 18}, {0, 4.5f, 0}},
    .build = build_pile,
    .check = check_pile,
};

static void build_stacks(scene_instance *instance) {
    const int side = scene_grid_side(instance->size);
    scene_add_ground(instance, (float)side + 10);
    for (int index = 0; index < instance->size; ++index) {
        add_stack(instance, scene_grid_cell(index, side, 2), true);
    }
}

static bool check_stacks(const scene_instance *instance) {
    return has_mean_height(instance, STACK_HEIGHT / 2.0f);
}

const scene_type scene_stacks = {
    .name = "stacks",
    .description = "Size separate stacks of five boxes",
    .default_size = 49,
    .seconds = 5,
    .camera = {{16, 13, 20}, {0, 2, 0}},
    .build = build_stacks,
    .check = check_stacks,
};

static void build_pyramid(scene_instance *instance) {
    scene_add_ground(instance, (float)instance->size + 10);
    for (int level = 0; level < instance->size; ++level) {
        const int width = instance->size - level;
        for (int index = 0; index < width; ++index) {
            const float x = scene_grid_cell(index, width, 1.05f).x;
            add_box(instance, (phy_vec3){x, 0.5f + (float)level, 0}, true);
        }
    }
}

static bool check_pyramid(const scene_instance *instance) {
    /* Level k holds n - k boxes at height k + 1/2, whose mean is (2n + 1) / 6. */
    const float base = (float)instance->size;
    return has_mean_height(instance, (2 * base + 1) / 6) &&
           fabsf(scene_take_survey(instance->world).highest - (base - 0.5f)) < 0.5f;
}

const scene_type scene_pyramid = {
    .name = "pyramid",
    .description = "A pyramid one box thick, with size boxes at its base",
    .default_size = 15,
    .seconds = 10,
    .camera = {{10, 10, 26}, {0, 6, 0}},
    .build = build_pyramid,
    .check = check_pyramid,
};

static void build_sleepers(scene_instance *instance) {
    const int cells = AWAKE_STACKS + instance->size;
    const int side = scene_grid_side(cells);
    scene_add_ground(instance, (float)side + 10);
    for (int index = 0; index < cells; ++index) {
        phy_vec3 position = scene_grid_cell(index, side, 1.5f);
        position.y = 0.5f;
        if (index < AWAKE_STACKS) {
            add_stack(instance, position, false);
        } else {
            add_box(instance, position, true);
        }
    }
}

static bool check_sleepers(const scene_instance *instance) {
    const scene_survey survey = scene_take_survey(instance->world);
    return fabsf(survey.lowest - 0.5f) < SINKING_ALLOWED &&
           fabsf(survey.highest - (STACK_HEIGHT - 0.5f)) < SINKING_ALLOWED;
}

const scene_type scene_sleepers = {
    .name = "sleepers",
    .description = "Size boxes that fall asleep, beside 20 stacks of five that never do",
    .default_size = 400,
    .seconds = 5,
    .camera = {{26, 20, 30}, {0, 0, 0}},
    .build = build_sleepers,
    .check = check_sleepers,
};
