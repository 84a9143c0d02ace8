#include "bodies.h"

#include "broad_phase.h"
#include "sleep.h"
#include "tasks.h"

static const pmj_spatial still = {{0, 0, 0}, {0, 0, 0}};

/* The gaps that an edit makes close in well under this, in seconds, unless they cannot. */
static const double longest_closing = 0.5;

static void read_velocity(pmj_body *body, const phy_scene_body *record) {
    const pmj_spatial velocity = {vec_from(record->state.linear_velocity), vec_from(record->state.angular_velocity)};
    body->velocity = body->dynamic ? velocity : still;
    body->ledger = (pmj_ledger){0, 0};
}

void pmj_read_state(pmj_world *world, uint32_t body) {
    pmj_body *own = &world->bodies.items[body];
    const phy_scene_body *record = &world->scene->bodies[body];
    own->frame = frame_multiply(frame_from(record->state.pose), own->principal);
    own->expected = still;
    own->past.count = 0;
    read_velocity(own, record);
}

static void change_body(pmj_world *world, phy_change change) {
    pmj_body *body = &world->bodies.items[change.slot];
    const phy_scene_body *record = &world->scene->bodies[change.slot];
    if (change.what & PHY_CHANGE_REMOVED) {
        body->active = false;
        pmj_set_awake(world, change.slot, false);
    }
    if (change.what & PHY_CHANGE_ADDED) {
        *body = (pmj_body){.active = true,
                           .principal = PMJ_IDENTITY,
                           .dynamic = record->type == PHY_DYNAMIC,
                           .first_end = PHY_NO_SLOT,
                           .order = PHY_NO_SLOT};
    }
    if (!body->active) {
        return;
    }
    /* A static body lists no joints to keep in step with its centre of mass, so its frame is its origin. */
    if ((change.what & (PHY_CHANGE_ADDED | PHY_CHANGE_MASS)) && record->type != PHY_STATIC) {
        body->principal = frame_from((phy_pose){record->mass.center, record->mass.inertia_rotation});
    }
    if (change.what & (PHY_CHANGE_ADDED | PHY_CHANGE_MASS | PHY_CHANGE_POSE)) {
        pmj_read_state(world, change.slot);
    } else if (change.what & (PHY_CHANGE_VELOCITY | PHY_CHANGE_LOCKS)) {
        read_velocity(body, record);
    }
    if (change.what & (PHY_CHANGE_ADDED | PHY_CHANGE_AWAKE)) {
        pmj_set_awake(world, change.slot, body->dynamic && record->awake);
        body->rest_time = 0;
        body->velocity = record->awake ? body->velocity : still;
    }
}

static uint32_t *end_before(pmj_world *world, uint32_t body, uint32_t end) {
    uint32_t *link = &world->bodies.items[body].first_end;
    while (*link < end) {
        link = &world->joints.items[*link / PMJ_JOINT_ENDS].next_end[*link % PMJ_JOINT_ENDS];
    }
    return link;
}

static void remove_joint(pmj_world *world, uint32_t slot) {
    pmj_joint *joint = &world->joints.items[slot];
    for (uint32_t end = 0; joint->active && end < PMJ_JOINT_ENDS; end++) {
        if (joint->bodies[end] != PHY_NO_SLOT) {
            *end_before(world, joint->bodies[end], slot * PMJ_JOINT_ENDS + end) = joint->next_end[end];
        }
    }
    joint->active = false;
}

static void find_joint_frames(pmj_world *world, uint32_t slot) {
    const phy_scene_joint *record = &world->scene->joints[slot];
    const pmj_body *bodies = world->bodies.items;
    pmj_frame *frames = world->joints.items[slot].frames;
    frames[0] = pmj_principal_local(record->body_a == PHY_NO_SLOT ? PMJ_IDENTITY : bodies[record->body_a].principal,
                                    record->frame_a);
    frames[1] = pmj_principal_local(bodies[record->body_b].principal, record->frame_b);
}

static void add_joint(pmj_world *world, uint32_t slot) {
    const phy_scene *scene = world->scene;
    const phy_scene_joint *record = &scene->joints[slot];
    const bool gear = record->type == PHY_GEAR;
    const uint32_t bodies[PMJ_JOINT_ENDS] = {record->body_a, record->body_b,
                                             gear ? scene->joints[record->joint_a].body_a : PHY_NO_SLOT,
                                             gear ? scene->joints[record->joint_b].body_a : PHY_NO_SLOT};
    pmj_joint *joint = &world->joints.items[slot];
    *joint = (pmj_joint){.active = true};
    find_joint_frames(world, slot);
    for (uint32_t end = 0; end < PMJ_JOINT_ENDS; end++) {
        bool listed = bodies[end] != PHY_NO_SLOT && scene->bodies[bodies[end]].type != PHY_STATIC;
        for (uint32_t earlier = 0; earlier < end; earlier++) {
            listed = listed && bodies[earlier] != bodies[end];
        }
        joint->bodies[end] = listed ? bodies[end] : PHY_NO_SLOT;
        if (listed) {
            uint32_t *link = end_before(world, bodies[end], slot * PMJ_JOINT_ENDS + end);
            joint->next_end[end] = *link;
            *link = slot * PMJ_JOINT_ENDS + end;
        }
    }
}

static void displace_joint(pmj_world *world, uint32_t slot) {
    for (int end = 0; end < PMJ_JOINT_ENDS; end++) {
        if (world->joints.items[slot].bodies[end] != PHY_NO_SLOT) {
            world->bodies.items[world->joints.items[slot].bodies[end]].closing_time = longest_closing;
        }
    }
}

static void displace_joints_of(pmj_world *world, uint32_t body) {
    const phy_scene *scene = world->scene;
    for (uint32_t end = world->bodies.items[body].first_end; end != PHY_NO_SLOT; end = pmj_next_end(world, end)) {
        find_joint_frames(world, end / PMJ_JOINT_ENDS);
        displace_joint(world, end / PMJ_JOINT_ENDS);
    }
    for (uint32_t slot = 0; scene->bodies[body].type == PHY_STATIC && slot < scene->joint_slots; slot++) {
        if (world->joints.items[slot].active &&
            (scene->joints[slot].body_a == body || scene->joints[slot].body_b == body)) {
            displace_joint(world, slot);
        }
    }
}

static void change_joints(pmj_world *world, const phy_changes *changes) {
    for (uint32_t i = 0; i < changes->joint_count; i++) {
        const phy_change change = changes->joints[i];
        if (change.what & PHY_CHANGE_ADDED) {
            add_joint(world, change.slot);
        }
        if ((change.what & (PHY_CHANGE_ADDED | PHY_CHANGE_LIMITS)) && world->joints.items[change.slot].active) {
            displace_joint(world, change.slot);
        }
    }
    for (uint32_t i = 0; i < changes->body_count; i++) {
        const phy_change change = changes->bodies[i];
        if ((change.what & (PHY_CHANGE_POSE | PHY_CHANGE_MASS)) && world->bodies.items[change.slot].active) {
            displace_joints_of(world, change.slot);
        }
    }
}

static void reserve(pmj_world *world) {
    const phy_scene *scene = world->scene;
    pmj_hire_workers(world, 1);
    PMJ_RESIZE(world->allocator, world->bodies, scene->body_slots);
    PMJ_RESIZE(world->allocator, world->awake, scene->body_slots / 64 + 1);
    PMJ_RESIZE(world->allocator, world->colliders, scene->collider_slots);
    PMJ_RESIZE(world->allocator, world->joints, scene->joint_slots);
    if (!world->host->geometry->tree_reserve(world->tree, (uint32_t)world->colliders.capacity)) {
        pmj_fail(PHY_ERROR_OUT_OF_MEMORY, "out of memory");
    }
}

static void change_colliders(pmj_world *world, const phy_changes *changes) {
    const uint32_t moving = PHY_CHANGE_ADDED | PHY_CHANGE_POSE | PHY_CHANGE_SHAPE;
    for (uint32_t i = 0; i < changes->collider_count; i++) {
        if (changes->colliders[i].what & PHY_CHANGE_REMOVED) {
            pmj_remove_collider(world, changes->colliders[i].slot);
        }
    }
    for (uint32_t i = 0; i < changes->collider_count; i++) {
        const phy_change change = changes->colliders[i];
        if ((change.what & moving) && world->scene->colliders[change.slot].active) {
            pmj_measure_collider(world, change.slot);
        }
    }
    for (uint32_t i = 0; i < changes->body_count; i++) {
        const phy_change change = changes->bodies[i];
        const bool fell_asleep = (change.what & PHY_CHANGE_AWAKE) && !pmj_is_awake(world, change.slot);
        if (((change.what & (PHY_CHANGE_POSE | PHY_CHANGE_MASS)) || fell_asleep) &&
            world->bodies.items[change.slot].active) {
            for (PMJ_EACH_COLLIDER(collider, world->scene, change.slot)) {
                pmj_measure_collider(world, collider);
            }
        }
    }
}

static bool any_change(const phy_change *changes, uint32_t count, uint32_t bits) {
    for (uint32_t i = 0; i < count; i++) {
        if (changes[i].what & bits) {
            return true;
        }
    }
    return false;
}

static bool changes_objects(const phy_changes *changes) {
    const uint32_t existence = PHY_CHANGE_ADDED | PHY_CHANGE_REMOVED;
    return changes->collider_count > 0 ||
           any_change(changes->bodies, changes->body_count, existence | PHY_CHANGE_MASS | PHY_CHANGE_LOCKS) ||
           any_change(changes->joints, changes->joint_count, existence | PHY_CHANGE_LIMITS);
}

void pmj_commit(pmj_world *world, const phy_changes *changes) {
    reserve(world);
    for (uint32_t i = 0; i < changes->joint_count; i++) {
        if (changes->joints[i].what & PHY_CHANGE_REMOVED) {
            remove_joint(world, changes->joints[i].slot);
        }
    }
    for (uint32_t i = 0; i < changes->body_count; i++) {
        change_body(world, changes->bodies[i]);
    }
    change_joints(world, changes);
    change_colliders(world, changes);
    if (world->populated) {
        pmj_wake_neighbours(world, changes);
    }
    world->populated = true;
    world->revision += changes_objects(changes);
    world->mirror_is_current = false;
}
