/* Version 1 of each record. A released format never changes: a new field needs a new version.
 *
 * The common records work on a copy of the codec. That stays in registers, where the shared one would be read again
 * after every field, since any store of bytes might have changed it. */
#include "core/image/image.h"

#include "base/check.h"
#include "core/joints.h"

static const phy_pose identity = {{0, 0, 0}, {0, 0, 0, 1}};
static const phy_vec3 ones = {1, 1, 1}, zeros = {0, 0, 0};
static const phyi_wrench no_load = {{0, 0, 0}, {0, 0, 0}};
static const phy_material plain_material = {.friction = 0.5f, .density = 1000};

void phyi_pass_settings(phyi_codec *codec, phyi_store *store) {
    PHYI_PASS(codec, store->dimension, 4);
    PHYI_PASS(codec, store->dt, 8);
    PHYI_PASS(codec, store->gravity, 12);
    phyi_pass_flag(codec, &store->allow_sleep);
    PHYI_PASS(codec, store->step_count, 8);
    PHYI_PASS(codec, store->last_serial, 8);
    PHYI_PASS(codec, store->remainder, 8);
    PHYI_PASS(codec, store->blend, 4);
}

void phyi_pass_node(phyi_codec *shared, phyi_node *node) {
    phyi_codec copy = *shared, *codec = &copy;
    PHYI_PASS(codec, node->parent, 4);
    PHYI_PASS(codec, node->local, 28);
    PHYI_PASS_UNUSUAL(codec, node->scale, ones, 12);
    PHYI_PASS_UNUSUAL(codec, node->world.pose, node->local, 28);
    PHYI_PASS_UNUSUAL(codec, node->world.scale, node->scale, 12);
    phyi_pass_flag(codec, &node->world.sheared);
    PHYI_PASS_UNUSUAL(codec, node->initial, node->local, 28);
    PHYI_PASS(codec, node->user_data, 8);
    PHYI_PASS(codec, node->attachment_tag, 4);
    *shared = copy;
}

void phyi_pass_body(phyi_codec *shared, phyi_store *store, uint32_t slot) {
    phyi_codec copy = *shared, *codec = &copy;
    phy_scene_body *body = &store->scene_bodies.items[slot];
    phyi_body *own = &store->bodies.items[slot];
    PHYI_PASS(codec, own->node, 4);
    PHYI_PASS(codec, body->type, 4);
    PHYI_PASS(codec, body->state, 52);
    PHYI_PASS(codec, own->initial, 52);
    PHYI_PASS(codec, store->trails.items[slot].previous, 28);
    PHYI_PASS(codec, store->trails.items[slot].moved_step, 8);
    phyi_pass_flag(codec, &body->active);
    phyi_pass_flag(codec, &body->awake);
    phyi_pass_flag(codec, &own->initially_asleep);
    phyi_pass_flag(codec, &body->allow_sleep);
    phyi_pass_flag(codec, &body->ccd);
    phyi_pass_flag(codec, &own->stay_events);
    phyi_pass_flag(codec, &own->mass_overridden);
    PHYI_PASS(codec, own->locks, 4);
    PHYI_PASS(codec, own->mass, 4);
    PHYI_PASS(codec, body->mass, 44);
    PHYI_PASS(codec, body->linear_damping, 4);
    PHYI_PASS(codec, body->angular_damping, 4);
    PHYI_PASS(codec, body->gravity_scale, 4);
    PHYI_PASS(codec, body->max_linear_speed, 4);
    PHYI_PASS(codec, body->max_angular_speed, 4);
    PHYI_PASS(codec, own->hit_speed, 4);
    PHYI_PASS(codec, own->guide, 4);
    phyi_pass_flag(codec, &own->has_own_target);
    PHYI_PASS_UNUSUAL(codec, own->given_velocity, zeros, 12);
    PHYI_PASS_UNUSUAL(codec, own->given_spin, zeros, 12);
    PHYI_PASS_UNUSUAL(codec, own->call_load, no_load, 24);
    PHYI_PASS_UNUSUAL(codec, own->step_load, no_load, 24);
    PHYI_PASS(codec, own->user_data, 8);
    *shared = copy;
}

static inline void pass_shape(phyi_codec *codec, phy_shape *shape, const phyi_mesh_shelf *meshes) {
    PHYI_PASS(codec, shape->type, 4);
    if (shape->type != PHY_MESH) {
        PHYI_PASS(codec, shape->half_extents, 12);
        PHYI_PASS(codec, shape->radius, 4);
        PHYI_PASS(codec, shape->half_height, 4);
    } else if (codec->reading) {
        shape->mesh = phyi_mesh_share(phyi_shelf_find(meshes, phyi_read_u64(codec)));
    } else {
        phyi_write_u64(codec, phyi_mesh_hash(shape->mesh));
    }
}

void phyi_pass_collider(phyi_codec *shared, phyi_store *store, uint32_t slot, const phyi_mesh_shelf *meshes) {
    phyi_codec copy = *shared, *codec = &copy;
    phy_scene_collider *collider = &store->scene_colliders.items[slot];
    phyi_collider *own = &store->colliders.items[slot];
    PHYI_PASS(codec, collider->body, 4);
    pass_shape(codec, &collider->shape, meshes);
    PHYI_PASS_UNUSUAL(codec, own->scale, ones, 12);
    if (!phyi_same_vector(own->scale, ones)) {
        pass_shape(codec, &own->given_shape, meshes);
    } else if (codec->reading) {
        own->given_shape = collider->shape;
        phyi_mesh_share(own->given_shape.mesh);
    }
    PHYI_PASS_UNUSUAL(codec, collider->pose, identity, 28);
    PHYI_PASS_UNUSUAL(codec, collider->material, plain_material, 40);
    PHYI_PASS(codec, collider->filter, 8);
    PHYI_PASS_UNUSUAL(codec, collider->one_way, zeros, 12);
    phyi_pass_flag(codec, &own->is_trigger);
    PHYI_PASS(codec, own->user_data, 8);
    *shared = copy;
}

static inline void pass_axis(phyi_codec *codec, phy_scene_axis *axis) {
    PHYI_PASS(codec, axis->limits, 8);
    PHYI_PASS(codec, axis->limit_spring, 8);
    PHYI_PASS(codec, axis->friction, 4);
    phyi_pass_flag(codec, &axis->driven);
    PHYI_PASS(codec, axis->model, 4);
    PHYI_PASS(codec, axis->stiffness, 4);
    PHYI_PASS(codec, axis->damping, 4);
    PHYI_PASS(codec, axis->max_force, 4);
    PHYI_PASS(codec, axis->max_velocity, 4);
    PHYI_PASS(codec, axis->target, 12);
}

void phyi_pass_joint(phyi_codec *shared, phyi_store *store, uint32_t slot) {
    phyi_codec copy = *shared, *codec = &copy;
    phy_scene_joint *joint = &store->scene_joints.items[slot];
    phyi_joint *own = &store->joints.items[slot];
    PHYI_PASS(codec, joint->type, 4);
    PHYI_PASS(codec, joint->body_a, 4);
    PHYI_PASS(codec, joint->body_b, 4);
    PHYI_PASS(codec, joint->frame_a, 28);
    PHYI_PASS(codec, joint->frame_b, 28);
    for (phy_dof axis = PHY_DOF_MAIN; axis < PHY_DOF_COUNT; axis++) {
        if (phyi_joint_has_axis(joint->type, axis)) {
            pass_axis(codec, &joint->axes[axis]);
            PHYI_PASS(codec, own->report.drive_force[axis], 4);
        } else if (codec->reading) {
            joint->axes[axis] = phyi_joint_plain_axis(joint->type, axis);
        }
    }
    PHYI_PASS(codec, joint->swing_limit, 4);
    PHYI_PASS(codec, joint->swing_spring, 8);
    PHYI_PASS(codec, joint->wheel_a, 12);
    PHYI_PASS(codec, joint->wheel_b, 12);
    PHYI_PASS(codec, joint->joint_a, 4);
    PHYI_PASS(codec, joint->joint_b, 4);
    PHYI_PASS(codec, joint->ratio, 4);
    PHYI_PASS(codec, joint->angle, 8);
    PHYI_PASS(codec, own->initial_angle, 8);
    phyi_pass_flag(codec, &own->enabled);
    phyi_pass_flag(codec, &own->collide_connected);
    PHYI_PASS(codec, joint->break_force, 4);
    PHYI_PASS(codec, joint->break_torque, 4);
    PHYI_PASS(codec, own->report.force, 12);
    PHYI_PASS(codec, own->report.torque, 12);
    PHYI_PASS(codec, own->user_data, 8);
    *shared = copy;
}

void phyi_pass_pair(phyi_codec *codec, phyi_pair *pair) {
    PHYI_PASS(codec, pair->colliders, 16);
    PHYI_PASS(codec, pair->user_data, 16);
}

void phyi_pass_touch(phyi_codec *shared, phyi_store *store, phyi_touch *touch) {
    phyi_codec copy = *shared, *codec = &copy;
    const phy_scene_collider *colliders = store->scene_colliders.items;
    const uint64_t a = colliders[touch->contact.collider_a].id, b = colliders[touch->contact.collider_b].id;
    const phy_collider usual[2] = {{a < b ? a : b}, {a < b ? b : a}};
    PHYI_PASS_UNUSUAL(codec, store->contacts.pairs.items[touch->pair].colliders, usual, 16);
    PHYI_PASS(codec, touch->contact.point, 12);
    PHYI_PASS(codec, touch->contact.normal, 12);
    PHYI_PASS(codec, touch->contact.separation, 4);
    PHYI_PASS(codec, touch->contact.impulse, 4);
    PHYI_PASS(codec, touch->contact.approach_speed, 4);
    PHYI_PASS(codec, touch->contact.triangle, 4);
    *shared = copy;
}

void phyi_pass_overlap(phyi_codec *codec, phyi_overlap *overlap) {
    PHYI_PASS(codec, *overlap, 48);
}
