/* Runs the suite on a sound backend with one flaw added. The suite must catch each flaw, except the lack of a
 * capability that is not declared either, and records that are longer than the backend knows.
 *
 * Usage: flawed-contract FLAW BACKEND [FILTER] [OPTION]..., where the rest is as for physics-contract. */
#include "contract.h"

#include <physics/backend.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LATER_FIELDS = 24, /* bytes */
    DROP_INTERVAL = 50 /* steps; each loss makes the core see an end and a begin that did not happen */
};

/* Each function may be NULL. The misreadings change a record before the backend reads it. */
typedef struct flaw {
    const char *name;
    phy_capabilities claims, lacks;
    void (*misread_body)(phy_scene_body *body);
    void (*misread_collider)(phy_scene_collider *collider);
    void (*misread_joint)(phy_scene_joint *joint);
    void (*misread_jointed_body)(phy_scene_body *body);
    void (*misreport)(phy_step_output *output);
} flaw;

static void ignore_ccd(phy_scene_body *body) {
    body->ccd = false;
}

static void damp(phy_scene_body *body) {
    body->linear_damping += 0.2f;
    body->angular_damping += 0.2f;
}

static void freeze(phy_scene_body *body) {
    body->locks = PHY_LOCK_X | PHY_LOCK_Y | PHY_LOCK_Z | PHY_LOCK_RX | PHY_LOCK_RY | PHY_LOCK_RZ;
    body->state.linear_velocity = body->state.angular_velocity = phy_vec3_zero();
}

/* Bodies then sink into each other, while the solver sees and reports no overlap. */
static void shrink(phy_scene_collider *collider) {
    const float depth = 0.02f;
    if (collider->shape.type == PHY_SPHERE || collider->shape.type == PHY_CAPSULE) {
        collider->shape.radius = fmaxf(collider->shape.radius - depth, collider->shape.radius / 2);
    }
}

static void exaggerate_friction(phy_scene_collider *collider) {
    collider->material.friction *= 3;
}

static void ignore_friction(phy_scene_collider *collider) {
    collider->material.friction = 0;
}

static void ignore_restitution(phy_scene_collider *collider) {
    collider->material.restitution = 0;
}

static void ignore_drives(phy_scene_joint *joint) {
    for (phy_dof dof = PHY_DOF_MAIN; dof < PHY_DOF_COUNT; dof++) {
        joint->axes[dof].driven = false;
    }
}

static void ignore_drive_model(phy_scene_joint *joint) {
    for (phy_dof dof = PHY_DOF_MAIN; dof < PHY_DOF_COUNT; dof++) {
        joint->axes[dof].model = PHY_DRIVE_FORCE;
    }
}

static void ignore_joint_friction(phy_scene_joint *joint) {
    for (phy_dof dof = PHY_DOF_MAIN; dof < PHY_DOF_COUNT; dof++) {
        joint->axes[dof].friction = 0;
    }
}

static void ignore_hinge_friction(phy_scene_joint *joint) {
    joint->axes[PHY_DOF_RX].friction = 0;
}

static void ignore_limit_springs(phy_scene_joint *joint) {
    for (phy_dof dof = PHY_DOF_MAIN; dof < PHY_DOF_COUNT; dof++) {
        joint->axes[dof].limit_spring = (phy_spring){0, 0};
    }
}

static void ignore_cone_spring(phy_scene_joint *joint) {
    joint->swing_spring = (phy_spring){0, 0};
}

static void drop_reactions(phy_step_output *output) {
    output->joint_count = 0;
}

static void drop_contacts_now_and_then(phy_step_output *output) {
    static _Thread_local unsigned steps;
    output->contact_count = ++steps % DROP_INTERVAL == 0 ? 0 : output->contact_count;
}

/* A bounce that is over within the step then has no event at all. */
static void drop_impacts(phy_step_output *output) {
    if (output->contact_count > 0 && output->contacts[0].approach_speed > 1) {
        output->contact_count = 0;
    }
}

static const flaw flaws[] = {
    {"ignores-friction", .misread_collider = ignore_friction},
    {"ignores-restitution", .misread_collider = ignore_restitution},
    {"ignores-ccd", .misread_body = ignore_ccd},
    {"ignores-drives", .misread_joint = ignore_drives},
    {"damps-motion", .misread_body = damp},
    {"damps-jointed-bodies", .misread_jointed_body = damp},
    {"freezes-bodies", .misread_body = freeze},
    {"freezes-jointed-bodies", .misread_jointed_body = freeze},
    {"hides-overlap", .misread_collider = shrink},
    {"exaggerates-friction", .misread_collider = exaggerate_friction},
    {"drops-reactions", .misreport = drop_reactions},
    {"drops-contacts", .misreport = drop_contacts_now_and_then},
    {"drops-impacts", .misreport = drop_impacts},
    {"claims-2D", .claims.features = PHY_FEATURE_2D},
    {"claims-sleep", .claims.features = PHY_FEATURE_SLEEP},
    {"claims-locks", .claims.features = PHY_FEATURE_AXIS_LOCKS},
    {"claims-belts", .claims.features = PHY_FEATURE_SURFACES},
    {"claims-rolling", .claims.features = PHY_FEATURE_ROLLING_RESISTANCE},
    {"claims-contact-control", .claims.features = PHY_FEATURE_CONTACT_CONTROL},
    {"claims-one-way", .claims.features = PHY_FEATURE_ONE_WAY},
    {"claims-capsules", .claims.shapes = 1u << PHY_CAPSULE},
    {"claims-ropes", .claims.joints = 1u << PHY_DISTANCE},
    {"claims-acceleration-drives", .misread_joint = ignore_drive_model},
    {"claims-joint-friction", .misread_joint = ignore_joint_friction},
    {"claims-hinge-friction", .misread_joint = ignore_hinge_friction},
    {"claims-soft-limits", .misread_joint = ignore_limit_springs},
    {"claims-soft-cones", .misread_joint = ignore_cone_spring},
    {"longer-records", .claims = {0}},
    {"lacks-loops", .lacks.features = PHY_FEATURE_JOINT_LOOPS},
    {"lacks-hinges", .lacks.joints = 1u << PHY_REVOLUTE},
    {"lacks-rolling", .lacks.features = PHY_FEATURE_ROLLING_RESISTANCE},
    {"lacks-one-way", .lacks.features = PHY_FEATURE_ONE_WAY},
    {"lacks-belts", .lacks.features = PHY_FEATURE_SURFACES},
    {"lacks-drives", .lacks.features = PHY_FEATURE_DRIVES | PHY_FEATURE_ACCELERATION_DRIVES},
    {"lacks-acceleration-drives", .lacks.features = PHY_FEATURE_ACCELERATION_DRIVES},
    {"lacks-joint-friction", .lacks.features = PHY_FEATURE_JOINT_FRICTION},
    {"lacks-soft-limits", .lacks.features = PHY_FEATURE_SOFT_LIMITS},
};

/* The backend's tables take no context, and several worlds may step at once, so these are only read after main sets
 * them. */
static const flaw *chosen;
static const phy_backend *sound;

static phy_capabilities capabilities(const phy_backend_options *options) {
    phy_capabilities claimed = sound->capabilities(options);
    claimed.features = (claimed.features | chosen->claims.features) & ~chosen->lacks.features;
    claimed.shapes = (claimed.shapes | chosen->claims.shapes) & ~chosen->lacks.shapes;
    claimed.joints = (claimed.joints | chosen->claims.joints) & ~chosen->lacks.joints;
    return claimed;
}

typedef struct misread_scene {
    phy_scene scene;
    const phy_scene *original;
} misread_scene;

static bool excluded(const phy_scene *scene, uint32_t body_a, uint32_t body_b) {
    const phy_scene *original = ((const misread_scene *)scene)->original;
    return original->excluded(original, body_a, body_b);
}

static const char *body_name(const phy_scene *scene, uint32_t body) {
    const phy_scene *original = ((const misread_scene *)scene)->original;
    return original->body_name(original, body);
}

/* The copies lie further apart than the core's records, as those of a later release may. */
static phy_scene_records copy_records(phy_scene_records records, uint32_t count) {
    const size_t stride = records.stride + LATER_FIELDS;
    char *copy = calloc(count + 1, stride);
    if (!copy) {
        abort();
    }
    for (uint32_t slot = 0; slot < count; slot++) {
        memcpy(copy + slot * stride, phy_scene_record_at(records, slot), records.stride);
    }
    return (phy_scene_records){copy, stride};
}

static void *copied_record(phy_scene_records records, uint32_t slot) {
    return (void *)phy_scene_record_at(records, slot);
}

static misread_scene misread(const phy_scene *scene) {
    misread_scene copy = {.scene = *scene, .original = scene};
    copy.scene.bodies = copy_records(scene->bodies, scene->body_slots);
    copy.scene.colliders = copy_records(scene->colliders, scene->collider_slots);
    copy.scene.joints = copy_records(scene->joints, scene->joint_slots);
    copy.scene.excluded = excluded;
    copy.scene.body_name = body_name;
    for (uint32_t slot = 0; chosen->misread_body && slot < scene->body_slots; slot++) {
        chosen->misread_body(copied_record(copy.scene.bodies, slot));
    }
    for (uint32_t slot = 0; chosen->misread_collider && slot < scene->collider_slots; slot++) {
        chosen->misread_collider(copied_record(copy.scene.colliders, slot));
    }
    for (uint32_t slot = 0; chosen->misread_joint && slot < scene->joint_slots; slot++) {
        chosen->misread_joint(copied_record(copy.scene.joints, slot));
    }
    for (uint32_t slot = 0; chosen->misread_jointed_body && slot < scene->joint_slots; slot++) {
        const phy_scene_joint *joint = copied_record(copy.scene.joints, slot);
        if (joint->active) {
            chosen->misread_jointed_body(copied_record(copy.scene.bodies, joint->body_b));
        }
    }
    return copy;
}

static void free_misread(const misread_scene *copy) {
    free(copied_record(copy->scene.bodies, 0));
    free(copied_record(copy->scene.colliders, 0));
    free(copied_record(copy->scene.joints, 0));
}

static phy_status commit(phy_backend_instance *instance, const phy_scene *scene, const phy_changes *changes) {
    const misread_scene copy = misread(scene);
    const phy_status status = sound->world->commit(instance, &copy.scene, changes);
    free_misread(&copy);
    return status;
}

static phy_status step(phy_backend_instance *instance, const phy_scene *scene, const phy_step_input *input,
                       phy_step_output *output) {
    const misread_scene copy = misread(scene);
    const phy_status status = sound->world->step(instance, &copy.scene, input, output);
    free_misread(&copy);
    if (status == PHY_OK && chosen->misreport) {
        chosen->misreport(output);
    }
    return status;
}

int main(int argc, char **argv) {
    for (size_t i = 0; argc >= 3 && i < sizeof flaws / sizeof *flaws; i++) {
        chosen = strcmp(argv[1], flaws[i].name) == 0 ? &flaws[i] : chosen;
    }
    sound = chosen ? phy_backend_load(argv[2]) : NULL;
    if (!sound) {
        fprintf(stderr, "usage: flawed-contract FLAW BACKEND [FILTER] [OPTION]...\n%s\n", phy_last_error().message);
        return 2;
    }
    phy_backend_world_table table = *sound->world;
    table.commit = commit;
    table.step = step;
    phy_backend flawed = *sound;
    flawed.capabilities = capabilities;
    flawed.world = &table;
    return contract_main_after(2, argc, argv, &flawed, NULL);
}
