#include "core/snapshot/compare.h"

#include <string.h>

/* For fields with no padding. Bits are what matter here, so 0 and -0 differ. */
static bool same_bytes(const void *a, const void *b, size_t size) {
    return memcmp(a, b, size) == 0;
}

#define SAME(field) same_bytes(&a->field, &b->field, sizeof a->field)

static bool is_same_joint(const phy_scene_joint *a, const phy_scene_joint *b) {
    return SAME(id) && SAME(active) && SAME(type) && SAME(body_a) && SAME(body_b) && SAME(frame_a) && SAME(frame_b) &&
           SAME(wheel_a) && SAME(wheel_b) && SAME(joint_a) && SAME(joint_b) && SAME(ratio) && SAME(term_count) &&
           same_bytes(a->terms, b->terms, a->term_count * sizeof *a->terms);
}

static bool is_same_body(const phy_scene_body *a, const phy_scene_body *b) {
    return SAME(id) && SAME(active) && SAME(type) && SAME(first_collider);
}

static bool is_same_collider(const phy_scene_collider *a, const phy_scene_collider *b) {
    return SAME(id) && SAME(active) && SAME(body) && SAME(next);
}

bool phyi_stores_have_same_objects(const phyi_store *a, const phyi_store *b) {
    bool same = SAME(dimension) && SAME(dt) && SAME(slots[PHYI_BODY].count) && SAME(slots[PHYI_COLLIDER].count) &&
                SAME(slots[PHYI_JOINT].count);
    for (uint32_t slot = 0; same && slot < a->slots[PHYI_BODY].count; slot++) {
        same = is_same_body(&a->scene_bodies.items[slot], &b->scene_bodies.items[slot]);
    }
    for (uint32_t slot = 0; same && slot < a->slots[PHYI_COLLIDER].count; slot++) {
        same = is_same_collider(&a->scene_colliders.items[slot], &b->scene_colliders.items[slot]);
    }
    for (uint32_t slot = 0; same && slot < a->slots[PHYI_JOINT].count; slot++) {
        same = is_same_joint(&a->scene_joints.items[slot], &b->scene_joints.items[slot]);
    }
    return same;
}

static uint32_t unless(bool same, uint32_t change) {
    return same ? 0 : change;
}

static uint32_t body_changes(const phy_scene_body *a, const phy_scene_body *b) {
    return unless(SAME(mass), PHY_CHANGE_MASS) | unless(SAME(locks), PHY_CHANGE_LOCKS) |
           unless(a->type == PHY_DYNAMIC || SAME(state.pose), PHY_CHANGE_POSE) |
           unless(SAME(allow_sleep) && SAME(ccd) && SAME(linear_damping) && SAME(angular_damping) &&
                      SAME(gravity_scale) && SAME(max_linear_speed) && SAME(max_angular_speed),
                  PHY_CHANGE_SETTINGS);
}

static uint32_t collider_changes(const phy_scene_collider *a, const phy_scene_collider *b) {
    return unless(SAME(shape.type) && SAME(shape.half_extents) && SAME(shape.radius) && SAME(shape.half_height) &&
                      a->shape.mesh == b->shape.mesh,
                  PHY_CHANGE_SHAPE) |
           unless(SAME(pose), PHY_CHANGE_POSE) |
           unless(SAME(material) && SAME(one_way) && SAME(contact_control), PHY_CHANGE_MATERIAL) |
           unless(SAME(filter) && SAME(group), PHY_CHANGE_FILTER);
}

static uint32_t axis_changes(const phy_scene_axis *a, const phy_scene_axis *b) {
    return unless(SAME(limits) && SAME(limit_spring) && SAME(friction), PHY_CHANGE_LIMITS) |
           unless(SAME(target), PHY_CHANGE_TARGET) |
           unless(SAME(driven) && SAME(model) && SAME(stiffness) && SAME(damping) && SAME(max_force) &&
                      SAME(max_velocity),
                  PHY_CHANGE_DRIVE);
}

static uint32_t joint_changes(const phy_scene_joint *a, const phy_scene_joint *b) {
    uint32_t changes = unless(SAME(swing_limit) && SAME(swing_spring), PHY_CHANGE_LIMITS) |
                       unless(SAME(break_force) && SAME(break_torque), PHY_CHANGE_BREAK_THRESHOLDS) |
                       unless(SAME(armature), PHY_CHANGE_ARMATURE);
    for (int axis = 0; axis < PHY_DOF_COUNT; axis++) {
        changes |= axis_changes(&a->axes[axis], &b->axes[axis]);
    }
    return changes;
}

static void mark_exclusions_missing(phyi_changes *pending, const phyi_store *has, const phyi_store *lacks) {
    for (uint32_t i = 0; i < has->exclusions.table.entries.count; i++) {
        const phyi_table_entry *bodies = &has->exclusions.table.entries.items[i];
        if (bodies->used &&
            phyi_exclusion_index(&lacks->exclusions, (uint32_t)bodies->a, (uint32_t)bodies->b) == PHY_NO_SLOT) {
            phyi_changes_mark(pending, PHYI_BODY, (uint32_t)bodies->a, PHY_CHANGE_FILTER);
            phyi_changes_mark(pending, PHYI_BODY, (uint32_t)bodies->b, PHY_CHANGE_FILTER);
        }
    }
}

static bool have_same_settings(const phyi_store *a, const phyi_store *b) {
    return SAME(gravity) && SAME(allow_sleep) && SAME(sleep_thresholds) && SAME(min_bounce_speed);
}

void phyi_mark_differences(phyi_changes *pending, const phyi_store *from, const phyi_store *to) {
    for (phyi_kind kind = PHYI_BODY; kind < PHYI_KIND_COUNT; kind++) {
        for (uint32_t i = 0; i < to->slots[kind].count; i++) {
            const uint32_t changes =
                kind == PHYI_BODY ? body_changes(&from->scene_bodies.items[i], &to->scene_bodies.items[i])
                : kind == PHYI_COLLIDER
                    ? collider_changes(&from->scene_colliders.items[i], &to->scene_colliders.items[i])
                    : joint_changes(&from->scene_joints.items[i], &to->scene_joints.items[i]);
            if (changes != 0) {
                phyi_changes_mark(pending, kind, i, changes);
            }
        }
    }
    mark_exclusions_missing(pending, from, to);
    mark_exclusions_missing(pending, to, from);
    pending->settings_changed = pending->settings_changed || !have_same_settings(from, to);
}
