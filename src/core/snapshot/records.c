#include "core/snapshot/records.h"

#include "core/joints/axes.h"
#include "core/store/planar.h"

static const phy_pose identity = {{0, 0, 0}, {0, 0, 0, 1}};
static const phy_vec3 ones = {1, 1, 1}, zeros = {0, 0, 0};
static const float zero = 0;
static const phyi_wrench no_load = {{0, 0, 0}, {0, 0, 0}};
static const phy_material plain_material = {.friction = 0.5f, .density = 1000};

void phyi_serialize_settings(phyi_codec *codec, phyi_store *store) {
    PHYI_SERIALIZE(codec, store->dimension, 4);
    PHYI_SERIALIZE(codec, store->dt, 8);
    PHYI_SERIALIZE(codec, store->gravity, 12);
    phyi_serialize_flag(codec, &store->allow_sleep);
    PHYI_SERIALIZE(codec, store->step_count, 8);
    PHYI_SERIALIZE(codec, store->last_serial, 8);
    PHYI_SERIALIZE(codec, store->remainder, 8);
    PHYI_SERIALIZE(codec, store->blend, 4);
    const phy_sleep_thresholds thresholds = PHYI_DEFAULT_SLEEP_THRESHOLDS;
    const float bounce_speed = PHYI_DEFAULT_BOUNCE_SPEED;
    const uint64_t first_step = 0;
    const double start = 0;
    PHYI_SERIALIZE_SINCE(codec, 2, store->sleep_thresholds, thresholds, 12);
    PHYI_SERIALIZE_SINCE(codec, 2, store->min_bounce_speed, bounce_speed, 4);
    PHYI_SERIALIZE_SINCE(codec, 2, store->dt_step, first_step, 8);
    PHYI_SERIALIZE_SINCE(codec, 2, store->dt_time, start, 8);
}

/* The numerous records work on a copy of the codec, which stays in registers. The shared one would be reloaded after
 * every field, since a write of bytes might alias it. */
void phyi_serialize_node(phyi_codec *shared, phyi_node *node) {
    phyi_codec copy = *shared, *codec = &copy;
    PHYI_SERIALIZE(codec, node->parent, 4);
    PHYI_SERIALIZE(codec, node->local, 28);
    PHYI_SERIALIZE_OPTIONAL(codec, node->scale, ones, 12);
    PHYI_SERIALIZE_OPTIONAL(codec, node->world.pose, node->local, 28);
    PHYI_SERIALIZE_OPTIONAL(codec, node->world.scale, node->scale, 12);
    phyi_serialize_flag(codec, &node->world.sheared);
    PHYI_SERIALIZE_OPTIONAL(codec, node->initial, node->local, 28);
    PHYI_SERIALIZE(codec, node->user_data, 8);
    PHYI_SERIALIZE(codec, node->attachment_tag, 4);
    *shared = copy;
}

void phyi_serialize_body(phyi_codec *shared, phyi_store *store, uint32_t slot) {
    phyi_codec copy = *shared, *codec = &copy;
    phy_scene_body *body = &store->scene_bodies.items[slot];
    phyi_body *own = &store->bodies.items[slot];
    PHYI_SERIALIZE(codec, own->node, 4);
    PHYI_SERIALIZE(codec, body->type, 4);
    PHYI_SERIALIZE(codec, body->state, 52);
    PHYI_SERIALIZE(codec, own->initial, 52);
    PHYI_SERIALIZE(codec, store->histories.items[slot].previous, 28);
    PHYI_SERIALIZE(codec, store->histories.items[slot].moved_step, 8);
    phyi_serialize_flag(codec, &body->active);
    phyi_serialize_flag(codec, &body->awake);
    phyi_serialize_flag(codec, &own->initially_asleep);
    phyi_serialize_flag(codec, &body->allow_sleep);
    phyi_serialize_flag(codec, &body->ccd);
    phyi_serialize_flag(codec, &own->stay_events);
    phyi_serialize_flag(codec, &own->mass_overridden);
    PHYI_SERIALIZE(codec, own->locks, 4);
    PHYI_SERIALIZE(codec, own->mass, 4);
    PHYI_SERIALIZE(codec, body->mass, 44);
    PHYI_SERIALIZE(codec, body->linear_damping, 4);
    PHYI_SERIALIZE(codec, body->angular_damping, 4);
    PHYI_SERIALIZE(codec, body->gravity_scale, 4);
    PHYI_SERIALIZE(codec, body->max_linear_speed, 4);
    PHYI_SERIALIZE(codec, body->max_angular_speed, 4);
    PHYI_SERIALIZE(codec, own->hit_speed, 4);
    PHYI_SERIALIZE(codec, own->kinematic_mode, 4);
    phyi_serialize_flag(codec, &own->has_own_target);
    PHYI_SERIALIZE_OPTIONAL(codec, own->given_linear_velocity, zeros, 12);
    PHYI_SERIALIZE_OPTIONAL(codec, own->given_angular_velocity, zeros, 12);
    PHYI_SERIALIZE_OPTIONAL(codec, own->call_load, no_load, 24);
    PHYI_SERIALIZE_OPTIONAL(codec, own->step_load, no_load, 24);
    const uint32_t no_supports = 0;
    PHYI_SERIALIZE_SINCE(codec, 2, own->supports, no_supports, 4);
    PHYI_SERIALIZE(codec, own->user_data, 8);
    *shared = copy;
}

static inline void serialize_shape(phyi_codec *codec, phy_shape *shape, const phyi_mesh_table *meshes) {
    PHYI_SERIALIZE(codec, shape->type, 4);
    if (shape->type != PHY_MESH) {
        PHYI_SERIALIZE(codec, shape->half_extents, 12);
        PHYI_SERIALIZE(codec, shape->radius, 4);
        PHYI_SERIALIZE(codec, shape->half_height, 4);
    } else if (codec->reading) {
        shape->mesh = phyi_mesh_share(phyi_mesh_table_find(meshes, phyi_read_u64(codec)));
    } else {
        phyi_write_u64(codec, phyi_mesh_hash(shape->mesh));
    }
}

void phyi_serialize_collider(phyi_codec *shared, phyi_store *store, uint32_t slot, const phyi_mesh_table *meshes) {
    phyi_codec copy = *shared, *codec = &copy;
    phy_scene_collider *collider = &store->scene_colliders.items[slot];
    phyi_collider *own = &store->colliders.items[slot];
    PHYI_SERIALIZE(codec, collider->body, 4);
    phy_shape shape = {0}; /* as the game knows it */
    if (!codec->reading) {
        shape = phyi_collider_shape(store, slot);
    }
    serialize_shape(codec, &shape, meshes);
    if (codec->reading) {
        collider->shape = phyi_shape_extrude(shape);
    }
    PHYI_SERIALIZE_OPTIONAL(codec, own->scale, ones, 12);
    if (!phyi_same_vector(own->scale, ones)) {
        serialize_shape(codec, &own->given_shape, meshes);
    } else if (codec->reading) {
        own->given_shape = shape;
        phyi_mesh_share(own->given_shape.mesh);
    }
    PHYI_SERIALIZE_OPTIONAL(codec, collider->pose, identity, 28);
    PHYI_SERIALIZE_OPTIONAL(codec, collider->material, plain_material, 40);
    phy_filter narrow = phyi_filter_narrow(collider->filter);
    PHYI_SERIALIZE(codec, narrow, 8);
    PHYI_SERIALIZE_OPTIONAL(codec, collider->one_way, zeros, 12);
    phyi_serialize_flag(codec, &own->is_trigger);
    PHYI_SERIALIZE(codec, own->user_data, 8);
    const phy_wide_filter widened = phy_filter_widen(narrow, (phy_wide_filter){0});
    const int32_t none = 0;
    const uint32_t no_control = 0;
    PHYI_SERIALIZE_SINCE(codec, 2, collider->filter, widened, 16);
    PHYI_SERIALIZE_SINCE(codec, 2, collider->group, none, 4);
    PHYI_SERIALIZE_SINCE(codec, 2, collider->contact_control, no_control, 4);
    *shared = copy;
}

static inline void serialize_axis(phyi_codec *codec, phy_scene_axis *axis) {
    PHYI_SERIALIZE(codec, axis->limits, 8);
    PHYI_SERIALIZE(codec, axis->limit_spring, 8);
    PHYI_SERIALIZE(codec, axis->friction, 4);
    phyi_serialize_flag(codec, &axis->driven);
    PHYI_SERIALIZE(codec, axis->model, 4);
    PHYI_SERIALIZE(codec, axis->stiffness, 4);
    PHYI_SERIALIZE(codec, axis->damping, 4);
    PHYI_SERIALIZE(codec, axis->max_force, 4);
    PHYI_SERIALIZE(codec, axis->max_velocity, 4);
    PHYI_SERIALIZE(codec, axis->target, 12);
}

/* A count that is too large is left for the verifier to refuse. */
static inline void serialize_terms(phyi_codec *codec, phy_scene_joint *joint) {
    PHYI_SERIALIZE(codec, joint->term_count, 4);
    for (uint32_t i = 0; i < joint->term_count && i < PHY_MAX_TENDON_TERMS; i++) {
        PHYI_SERIALIZE(codec, joint->terms[i], 8);
    }
}

void phyi_serialize_joint(phyi_codec *shared, phyi_store *store, uint32_t slot) {
    phyi_codec copy = *shared, *codec = &copy;
    phy_scene_joint *joint = &store->scene_joints.items[slot];
    phyi_joint *own = &store->joints.items[slot];
    PHYI_SERIALIZE(codec, joint->type, 4);
    PHYI_SERIALIZE(codec, joint->body_a, 4);
    PHYI_SERIALIZE(codec, joint->body_b, 4);
    PHYI_SERIALIZE(codec, joint->frame_a, 28);
    PHYI_SERIALIZE(codec, joint->frame_b, 28);
    for (phy_dof axis = PHY_DOF_MAIN; axis < PHY_DOF_COUNT; axis++) {
        if (phyi_joint_has_axis(joint->type, axis)) {
            serialize_axis(codec, &joint->axes[axis]);
            PHYI_SERIALIZE(codec, own->report.drive_force[axis], 4);
        } else if (codec->reading) {
            joint->axes[axis] = phyi_joint_default_axis(joint->type, axis);
        }
    }
    PHYI_SERIALIZE(codec, joint->swing_limit, 4);
    PHYI_SERIALIZE(codec, joint->swing_spring, 8);
    PHYI_SERIALIZE(codec, joint->wheel_a, 12);
    PHYI_SERIALIZE(codec, joint->wheel_b, 12);
    PHYI_SERIALIZE(codec, joint->joint_a, 4);
    PHYI_SERIALIZE(codec, joint->joint_b, 4);
    PHYI_SERIALIZE(codec, joint->ratio, 4);
    PHYI_SERIALIZE(codec, joint->angle, 8);
    PHYI_SERIALIZE(codec, own->initial_angle, 8);
    phyi_serialize_flag(codec, &own->enabled);
    phyi_serialize_flag(codec, &own->collide_connected);
    PHYI_SERIALIZE(codec, joint->break_force, 4);
    PHYI_SERIALIZE(codec, joint->break_torque, 4);
    PHYI_SERIALIZE(codec, own->report.force, 12);
    PHYI_SERIALIZE(codec, own->report.torque, 12);
    PHYI_SERIALIZE(codec, own->user_data, 8);
    PHYI_SERIALIZE_SINCE(codec, 2, joint->armature, zero, 4);
    if (joint->type == PHY_TENDON) {
        serialize_terms(codec, joint);
    }
    *shared = copy;
}

void phyi_serialize_pair(phyi_codec *codec, phyi_body_pair *pair) {
    PHYI_SERIALIZE(codec, pair->colliders, 16);
    PHYI_SERIALIZE(codec, pair->user_data, 16);
}

void phyi_serialize_contact(phyi_codec *shared, phyi_store *store, phyi_contact *contact) {
    phyi_codec copy = *shared, *codec = &copy;
    const phy_scene_collider *colliders = store->scene_colliders.items;
    const uint64_t a = colliders[contact->report.collider_a].id, b = colliders[contact->report.collider_b].id;
    const phy_collider fallback[2] = {{a < b ? a : b}, {a < b ? b : a}};
    PHYI_SERIALIZE_OPTIONAL(codec, store->contacts.pairs.items[contact->pair].colliders, fallback, 16);
    PHYI_SERIALIZE(codec, contact->report.point, 12);
    PHYI_SERIALIZE(codec, contact->report.normal, 12);
    PHYI_SERIALIZE(codec, contact->report.separation, 4);
    PHYI_SERIALIZE(codec, contact->report.impulse, 4);
    PHYI_SERIALIZE(codec, contact->report.approach_speed, 4);
    PHYI_SERIALIZE(codec, contact->report.triangle, 4);
    *shared = copy;
}

void phyi_serialize_overlap(phyi_codec *codec, phyi_overlap *overlap) {
    PHYI_SERIALIZE(codec, *overlap, 48);
}
