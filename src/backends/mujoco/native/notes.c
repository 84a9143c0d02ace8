/* What MJCF cannot say, in one line for each kind of thing. */
#include "backends/mujoco/native/copy.h"

#include <stdio.h>
#include <string.h>

/* MuJoCo writes six digits, which from this far out, in m, are only good to 5 mm. */
static const float far_distance = 1000;

/* A body's speed limits are noted if they are below their defaults. */
static const float usual_linear_limit = 500, usual_angular_limit = 200;

static const char *const words[PMJ_NOTE_COUNT] = {
    [PMJ_NOTE_RESTITUTION] = "left out: restitution, so nothing bounces",
    [PMJ_NOTE_ONE_WAY] = "left out: the open sides of one-way colliders",
    [PMJ_NOTE_SURFACE_VELOCITY] = "left out: surface velocity, on a triangle mesh or before MuJoCo 3.11",
    [PMJ_NOTE_TRIANGLE_MATERIALS] = "left out: the materials of a mesh's triangles",
    [PMJ_NOTE_CONTACT_CALLBACKS] = "left out: contact callbacks",
    [PMJ_NOTE_KINEMATIC_MOTION] = "left out: the velocity of a kinematic body, which stands still as a mocap body",
    [PMJ_NOTE_SPEED_LIMITS] = "left out: speed limits",
    [PMJ_NOTE_ASLEEP] = "left out: sleep, so every body is awake",
    [PMJ_NOTE_BREAKING] = "left out: break thresholds, so every joint holds",
    [PMJ_NOTE_STILL_COUPLING] = "left out: a gear or tendon on a joint that is locked or has no dynamic body",
    [PMJ_NOTE_MESH_FILTER] =
        "left out: filters and exclusions on a triangle mesh, once the 31 contype bits are used up",
    [PMJ_NOTE_TRIANGLES] = "approximated: a triangle mesh is a rigid flex, 2 mm thick",
    [PMJ_NOTE_FRICTION] = "approximated: some contacts take the greater of their two frictions",
    [PMJ_NOTE_ONE_ROTATION_LOCK] = "approximated: a lock on one axis of rotation alone holds only for small turns",
    [PMJ_NOTE_INERTIA] = "approximated: two moments of inertia are raised until they add up to the third",
    [PMJ_NOTE_OUT_OF_LINE] = "approximated: a joint that is out of line is put in line",
    [PMJ_NOTE_SWING_ANGLES] = "approximated: limits and drives on RY and RZ are a few percent off at a wide swing",
    [PMJ_NOTE_SOFT_CONE] = "approximated: the spring of a cone weakens far past its limit",
    [PMJ_NOTE_ACCELERATION_DRIVE] = "approximated: an acceleration drive keeps the gains of the present pose",
    [PMJ_NOTE_STIFF] = "approximated: gains that are too high for a timestep of 0.1 ms are lowered",
    [PMJ_NOTE_FAR] =
        "approximated: MJCF is written with six digits, which rounds positions beyond 1 km by 5 mm or more"};

void pmj_add_note(pmj_copy *copy, pmj_note_type type, uint32_t body) {
    if (copy->notes[type].count++ == 0) {
        copy->notes[type].first_body = body;
    }
}

static void note_if(pmj_copy *copy, bool applies, pmj_note_type type, uint32_t body) {
    if (applies) {
        pmj_add_note(copy, type, body);
    }
}

static void note_body(pmj_copy *copy, uint32_t slot, const phy_scene_body *body) {
    const bool moves = phy_vec3_length(body->state.linear_velocity) + phy_vec3_length(body->state.angular_velocity) > 0;
    const bool is_limited =
        body->max_linear_speed < usual_linear_limit || body->max_angular_speed < usual_angular_limit;
    note_if(copy, body->type == PHY_KINEMATIC && moves, PMJ_NOTE_KINEMATIC_MOTION, slot);
    note_if(copy, body->type == PHY_DYNAMIC && is_limited, PMJ_NOTE_SPEED_LIMITS, slot);
    note_if(copy, body->type == PHY_DYNAMIC && !body->awake, PMJ_NOTE_ASLEEP, slot);
    note_if(copy, phy_vec3_length(body->state.pose.position) > far_distance, PMJ_NOTE_FAR, slot);
}

static void note_collider(pmj_copy *copy, uint32_t slot, const phy_scene_collider *collider) {
    const bool can_slide = mjVERSION_HEADER >= 3011000 && copy->colliders.items[slot].first_geom;
    note_if(copy, collider->material.restitution > 0, PMJ_NOTE_RESTITUTION, collider->body);
    note_if(copy, collider->contact_control != 0, PMJ_NOTE_CONTACT_CALLBACKS, collider->body);
    note_if(copy, phy_vec3_length(collider->one_way) > 0, PMJ_NOTE_ONE_WAY, collider->body);
    note_if(copy, phy_vec3_length(collider->material.surface_velocity) > 0 && !can_slide, PMJ_NOTE_SURFACE_VELOCITY,
            collider->body);
}

static void append(pmj_copy *copy, const char *text) {
    const size_t length = strlen(text);
    PMJ_RESERVE(copy->world->allocator, copy->note_text, copy->note_text.count + length + 1);
    memcpy(copy->note_text.items + copy->note_text.count, text, length + 1);
    copy->note_text.count += (uint32_t)length;
}

/* An XML comment cannot hold two dashes together, and the names in it are the user's. */
static void set_comment(pmj_copy *copy) {
    PMJ_RESIZE(copy->world->allocator, copy->xml, copy->note_text.count + 2);
    char *comment = copy->xml.items;
    snprintf(comment, copy->xml.count, "\n%s", copy->note_text.items);
    for (char *dashes = strstr(comment, "--"); dashes; dashes = strstr(dashes, "--")) {
        dashes[1] = '_';
    }
    mjs_setString(copy->spec->comment, copy->note_text.count > 0 ? comment : "");
    copy->xml.count = 0;
}

void pmj_write_notes(pmj_copy *copy) {
    const phy_scene *scene = copy->world->scene;
    for (uint32_t slot = 0; slot < scene->body_slots; slot++) {
        if (phy_scene_body_at(scene, slot)->active) {
            note_body(copy, slot, phy_scene_body_at(scene, slot));
        }
    }
    for (uint32_t slot = 0; slot < scene->collider_slots; slot++) {
        if (phy_scene_collider_at(scene, slot)->active) {
            note_collider(copy, slot, phy_scene_collider_at(scene, slot));
        }
    }
    for (uint32_t slot = 0; slot < scene->joint_slots; slot++) {
        const phy_scene_joint *joint = phy_scene_joint_at(scene, slot);
        note_if(copy, joint->active && (isfinite(joint->break_force) || isfinite(joint->break_torque)),
                PMJ_NOTE_BREAKING, joint->body_b);
    }
    append(copy, "");
    for (int type = 0; type < PMJ_NOTE_COUNT; type++) {
        const pmj_note note = copy->notes[type];
        if (note.count > 0) {
            char line[2 * sizeof(pmj_name)];
            snprintf(line, sizeof line, note.count > 1 ? "%s (body \"%s\", and %u more)\n" : "%s (body \"%s\")\n",
                     words[type], copy->bodies.items[note.first_body].name.text, note.count - 1);
            append(copy, line);
        }
    }
    set_comment(copy);
}
