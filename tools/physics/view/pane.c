#include "pane.h"

#include "../drives.h"

#include <stdlib.h>

/* A large scene keeps a shorter past. */
static const size_t history_bytes = (size_t)256 << 20u;

/* The share of each step's time that goes into the figure on screen. */
static const double smoothing = 0.05;

/* The hand is a critically damped spring (rad/s) that can pull with this acceleration (m/s^2) . */
static const float hand_frequency = 18, hand_strength = 60;

/* The rate (1/s) at which the hand damps a held body's turning, which would otherwise swing for ever. */
static const float hand_steadying = 20;

exit_code pane_open(pane *view, const stage_options *options, const phy_backend *backend) {
    *view = (pane){0};
    exit_code code = stage_open(&view->loaded, options, backend);
    if (code == CODE_OK && phy_world_save_light(view->loaded.world, &view->start) != PHY_OK) {
        code = command_fail(CODE_FAILED, "%s", phy_last_error().message);
        pane_close(view);
    }
    return code;
}

void pane_close(pane *view) {
    stage_close(&view->loaded);
    phy_buffer_free(&view->start);
    for (size_t i = 0; i < HISTORY_LENGTH; i++) {
        phy_buffer_free(&view->history[i]);
    }
    *view = (pane){0};
}

const phy_backend *pane_backend(const pane *view) {
    return phy_world_definition(view->loaded.world).backend;
}

static phy_buffer *save_at(pane *view, size_t index) {
    return &view->history[(view->oldest + index) % HISTORY_LENGTH];
}

static phy_status remember(pane *view) {
    while (view->history_count == HISTORY_LENGTH || view->history_count * save_at(view, 0)->capacity > history_bytes) {
        phy_buffer_free(save_at(view, 0));
        view->oldest = (view->oldest + 1) % HISTORY_LENGTH;
        view->history_count--;
    }
    const phy_status status = phy_world_save_light(view->loaded.world, save_at(view, view->history_count));
    view->history_count += status == PHY_OK;
    return status;
}

phy_status pane_step(pane *view) {
    phy_status status = phy_world_step_count(view->loaded.world) % HISTORY_STRIDE == 0 ? remember(view) : PHY_OK;
    status = status == PHY_OK ? stage_step(&view->loaded) : status;
    const double seconds = phy_world_stats(view->loaded.world).step_seconds;
    view->step_seconds += (seconds - view->step_seconds) * (view->step_seconds > 0 ? smoothing : 1);
    return status;
}

static phy_status restore(pane *view, const phy_buffer *snapshot) {
    phy_world *world = view->loaded.world;
    pane_let_go(view);
    const phy_status status = phy_world_restore(world, snapshot->data, snapshot->size);
    size_t count; /* a save may have caught the hand */
    phy_joint *joints = scene_list_joints(world, &count);
    for (size_t i = 0; i < count; i++) {
        if (phy_joint_definition(world, joints[i]).user_data == STAGE_OWN_JOINT) {
            phy_joint_destroy(world, joints[i]);
        }
    }
    free(joints);
    return status;
}

phy_status pane_reset(pane *view) {
    view->history_count = 0;
    return restore(view, &view->start);
}

phy_status pane_rewind(pane *view) {
    return view->history_count > 0 ? restore(view, save_at(view, --view->history_count)) : PHY_OK;
}

phy_status pane_copy(pane *view, pane *source) {
    phy_buffer snapshot = {0};
    phy_status status = phy_world_save(source->loaded.world, &snapshot);
    status = status == PHY_OK ? restore(view, &snapshot) : status;
    status = status == PHY_OK ? drives_copy(&view->loaded, &source->loaded) : status;
    phy_buffer_free(&snapshot);
    view->history_count = 0;
    return status;
}

enum {
    MOST_CARRIED = 256
};

/* The mass of a body and of the dynamic bodies that are joined to it, directly or through each other. */
static float carried_mass(const phy_world *world, phy_body held) {
    phy_body carried[MOST_CARRIED] = {held};
    size_t count = 1;
    float mass = 0;
    for (size_t next = 0; next < count; next++) {
        mass += phy_body_mass(world, carried[next]);
        phy_joint joints[MOST_CARRIED];
        const size_t joint_count = phy_body_joints(world, carried[next], joints, MOST_CARRIED);
        for (size_t j = 0; j < joint_count && j < MOST_CARRIED && count < MOST_CARRIED; j++) {
            const phy_joint_def def = phy_joint_definition(world, joints[j]);
            carried[count] = def.body_a.id == carried[next].id ? def.body_b : def.body_a;
            size_t first = 0;
            while (carried[first].id != carried[count].id) {
                first++;
            }
            count += first == count && carried[count].id && phy_body_type_of(world, carried[count]) == PHY_DYNAMIC;
        }
    }
    return mass;
}

static bool is_dynamic(const phy_world *world, phy_collider collider, void *context) {
    (void)context;
    return phy_body_type_of(world, phy_collider_body(world, collider)) == PHY_DYNAMIC;
}

/* The coordinates that the hand drives: a 2D world has no depth. */
static int last_hand_dof(const phy_world *world) {
    return phy_world_definition(world).dimension == PHY_2D ? PHY_DOF_Y : PHY_DOF_Z;
}

float pane_grab(pane *view, ray line) {
    phy_world *world = view->loaded.world;
    phy_query_filter filter = phy_query_filter_default();
    filter.accept = is_dynamic;
    phy_hit hit;
    if (!phy_query_ray(world, line.origin, line.direction, INFINITY, &filter, &hit)) {
        return 0;
    }
    const float mass = carried_mass(world, hit.body);
    phy_joint_def def =
        phy_joint_def_generic(world, (phy_body){0}, hit.body, phy_pose_make(hit.point, phy_quat_identity()));
    for (int dof = PHY_DOF_X; dof < PHY_DOF_COUNT; dof++) {
        if (last_hand_dof(world) == PHY_DOF_Z || dof <= PHY_DOF_Y || dof == PHY_DOF_RZ) {
            def.limits[dof] = (phy_range){-INFINITY, INFINITY};
        }
    }
    def.collide_connected = true;
    def.user_data = STAGE_OWN_JOINT;
    view->hand = phy_joint_create(world, &def);
    if (!view->hand.id) {
        return 0;
    }
    phy_drive_def drive = phy_drive_def_default();
    drive.stiffness = mass * hand_frequency * hand_frequency;
    drive.damping = 2 * mass * hand_frequency;
    drive.max_force = mass * hand_strength;
    for (int dof = PHY_DOF_X; dof <= last_hand_dof(world); dof++) {
        phy_joint_set_drive(world, view->hand, (phy_dof)dof, &drive);
    }
    phy_drive_def steadying = phy_drive_def_default();
    steadying.model = PHY_DRIVE_ACCELERATION;
    steadying.damping = hand_steadying;
    for (int dof = last_hand_dof(world) == PHY_DOF_Z ? PHY_DOF_RX : PHY_DOF_RZ; dof < PHY_DOF_COUNT; dof++) {
        phy_joint_set_drive(world, view->hand, (phy_dof)dof, &steadying);
    }
    view->held = hit.body;
    view->grabbed_at = hit.point;
    return hit.distance;
}

void pane_pull(const pane *view, phy_vec3 target) {
    phy_world *world = view->loaded.world;
    const phy_vec3 offset = phy_vec3_sub(target, view->grabbed_at);
    const float positions[3] = {offset.x, offset.y, offset.z};
    for (int dof = PHY_DOF_X; phy_joint_is_valid(world, view->hand) && dof <= last_hand_dof(world); dof++) {
        phy_joint_set_target(world, view->hand, (phy_dof)dof,
                             (phy_drive_target){.position = positions[dof - PHY_DOF_X]});
    }
}

void pane_let_go(pane *view) {
    if (phy_joint_is_valid(view->loaded.world, view->hand)) {
        phy_joint_destroy(view->loaded.world, view->hand);
    }
    view->hand = (phy_joint){0};
    view->held = (phy_body){0};
}

phy_status pane_shoot(const pane *view, ray line, float distance) {
    phy_world *world = view->loaded.world;
    const float flight_seconds = 0.1f * (sqrtf(distance) + 1); /* a shallow arc at any scale */
    phy_body_def body = phy_body_def_default(PHY_DYNAMIC);
    body.name = "ball";
    body.ccd = (phy_backend_capabilities(pane_backend(view), NULL).features & PHY_FEATURE_CCD) != 0;
    body.pose.position = phy_vec3_add_scaled(line.origin, line.direction, distance / 10);
    /* Aimed high by as much as it will fall. */
    body.linear_velocity = phy_vec3_add_scaled(phy_vec3_scale(line.direction, distance / flight_seconds),
                                               phy_world_gravity(world), -flight_seconds / 2);
    if (phy_world_definition(world).dimension == PHY_2D) {
        /* There is no depth to throw from, so it drops from where the ray crosses the plane. */
        body.pose.position = phy_vec3_add_scaled(line.origin, line.direction,
                                                 fminf(fabsf(line.origin.z / line.direction.z), 4 * distance));
        body.pose.position.z = 0;
        body.linear_velocity = phy_vec3_zero();
    }
    phy_collider_def ball = phy_collider_def_default(phy_shape_sphere(distance / 60));
    ball.material.density = 4000;
    ball.filter = (phy_filter){0, 0};
    ball.wide_filter = (phy_wide_filter){UINT64_MAX, UINT64_MAX};
    const phy_body thrown = phy_body_create(world, &body);
    return thrown.id && phy_collider_create(world, thrown, &ball).id ? PHY_OK : phy_last_error().status;
}
