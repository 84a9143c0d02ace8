/* Contact control. Crates and balls land on a slab that a callback makes a belt. At its end a sieve lets the balls
 * through to a trampoline, and the crates ride on over it and fall off. */
#include "parts.h"

#define BELT_HEIGHT 3.0f
#define BELT_SPEED 2.0f /* m/s */
#define SIEVE_END 4.0f

/* The materials' `surface`, which tells the callbacks what a collider is. */
enum {
    BELT = 1,
    TRAMPOLINE
};

/* Only the sieve has opted in to this. */
static bool stops_all_but_balls(const phy_world *world, phy_collider sieve, phy_collider other, void *context) {
    (void)sieve;
    (void)context;
    return phy_collider_definition(world, other).shape.type != PHY_SPHERE;
}

static void modify_contact(const phy_world *world, phy_pending_contact *contact, void *context) {
    (void)world;
    (void)context;
    if (contact->surface == TRAMPOLINE) {
        contact->restitution = 0.7f;
    } else if (contact->normal.y > 0.7f) {
        contact->surface_velocity.x = BELT_SPEED;
    }
}

/* A snapshot holds no callbacks, so they are set before each step. */
static void control(const scene_instance *instance) {
    phy_world_set_contact_callbacks(instance->world,
                                    (phy_contact_callbacks){stops_all_but_balls, modify_contact, NULL});
}

static void add_slab(scene_instance *instance, const char *name, phy_range span, float top, uint32_t surface,
                     uint32_t contact_control) {
    phy_body_def body = phy_body_def_default(PHY_STATIC);
    body.name = name;
    body.pose = phy_pose_at((span.lower + span.upper) / 2, top - 0.1f, 0);
    phy_collider_def collider = phy_collider_def_default(scene_box((span.upper - span.lower) / 2, 0.1f, 1.2f));
    collider.material.surface = surface;
    collider.contact_control = contact_control;
    scene_add_defined(instance, &body, &collider);
}

static void build(scene_instance *instance) {
    scene_add_ground(instance, 15);
    add_slab(instance, "belt", (phy_range){-9, 0}, BELT_HEIGHT, BELT, PHY_CONTROL_CONTACTS);
    add_slab(instance, "sieve", (phy_range){0, SIEVE_END}, BELT_HEIGHT, BELT, PHY_CONTROL_CONTACTS | PHY_CONTROL_PAIRS);
    add_slab(instance, "trampoline", (phy_range){-1, SIEVE_END - 0.5f}, 0.2f, TRAMPOLINE, PHY_CONTROL_CONTACTS);
    scene_add_static(instance, "fence", scene_box(0.1f, 1.1f, 1.4f), phy_pose_at(SIEVE_END - 0.4f, 1.1f, 0));
    for (int index = 0; index < 8; ++index) {
        const bool is_ball = index % 2 == 0;
        const phy_pose pose = phy_pose_at(-1.5f - (float)index, BELT_HEIGHT + 0.6f, is_ball ? 0.5f : -0.5f);
        phy_body_def body = phy_body_def_default(PHY_DYNAMIC);
        body.name = is_ball ? "ball" : "crate";
        body.pose = pose;
        phy_collider_def collider =
            phy_collider_def_default(is_ball ? phy_shape_sphere(0.3f) : scene_box(0.3f, 0.3f, 0.3f));
        collider.material.rolling_resistance = 0.2f;
        instance->bodies[index] = scene_add_defined(instance, &body, &collider);
    }
}

/* All have left the belt: the balls before the fence, and the crates beyond it. */
static bool check(const scene_instance *instance) {
    bool sorted = true;
    for (int index = 0; index < 8; ++index) {
        const phy_vec3 at = phy_body_pose(instance->world, instance->bodies[index]).position;
        sorted = sorted && at.y > 0.25f && at.y < BELT_HEIGHT - 0.5f && (at.x < SIEVE_END - 0.4f) == (index % 2 == 0);
    }
    return sorted;
}

const scene_type scene_contact_rules = {
    .name = "contact-rules",
    .description = "Contact callbacks make a belt, a sieve that only balls fall through, and a trampoline",
    .seconds = 8,
    .camera = {{-1, 6, 16}, {-1, 2, 0}},
    .build = build,
    .control = control,
    .check = check,
};
