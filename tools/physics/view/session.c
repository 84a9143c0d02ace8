#include "session.h"

#include <stdio.h>
#include <string.h>

/* A slow frame simulates no longer than this, in s, and the scene runs slow instead of stalling the window. */
static const double longest_frame = 4.0 / 60;

/* The time constant with which the camera comes round to a player, in s. */
static const double following_time = 0.2;

static bool note(session *state, phy_status status) {
    if (status != PHY_OK) {
        snprintf(state->notice, sizeof state->notice, "%s", phy_last_error().message);
    }
    return status == PHY_OK;
}

static bool has_two_engines(session *state) {
    if (state->backends.count < 2) {
        snprintf(state->notice, sizeof state->notice, "this needs a second backend, and there is only %s",
                 phy_backend_name(state->backends.items[0]));
    }
    return state->backends.count >= 2;
}

static const phy_backend *backend_after(const session *state, const phy_backend *backend) {
    size_t index = 0;
    while (index + 1 < state->backends.count && state->backends.items[index] != backend) {
        index++;
    }
    return state->backends.items[(index + 1) % state->backends.count];
}

/* A pane for each backend, as far as they fit. */
static size_t side_by_side_count(session *state) {
    return !has_two_engines(state) ? 1 : state->backends.count < MAX_PANES ? state->backends.count : MAX_PANES;
}

static void close_panes(pane *panes, size_t first) {
    for (size_t i = first; i < MAX_PANES; i++) {
        pane_close(&panes[i]);
    }
}

exit_code session_open(session *state, const stage_options *options, const backend_list *backends, size_t pane_count) {
    *state = (session){.options = *options,
                       .backends = *backends,
                       .layers = PHY_DRAW_SHAPES | PHY_DRAW_ROPES,
                       .rate = 1,
                       .sways = true,
                       .show_controls = true};
    state->pane_count = pane_count > 1 ? side_by_side_count(state) : 1;
    state->pane_count = pane_count < state->pane_count ? pane_count : state->pane_count;
    for (size_t i = 0; i < state->pane_count; i++) {
        const exit_code code = pane_open(&state->panes[i], options, backends->items[i]);
        if (code != CODE_OK) {
            session_close(state);
            return code;
        }
    }
    stage_print_warnings(&state->panes[0].loaded);
    state->eye = camera_framing(&state->panes[0].loaded);
    state->see_through_walls = state->panes[0].loaded.rig.id != 0; /* an avatar's colliders hide its hair */
    return CODE_OK;
}

void session_close(session *state) {
    close_panes(state->panes, 0);
}

static bool on_each_pane(session *state, phy_status (*act)(pane *view)) {
    bool all = true;
    for (size_t i = 0; i < state->pane_count && all; i++) {
        all = note(state, act(&state->panes[i]));
    }
    return all;
}

bool session_step(session *state) {
    for (size_t i = 0; i < state->pane_count; i++) {
        stage *loaded = &state->panes[i].loaded;
        loaded->is_played = state->is_played;
        loaded->keys = state->keys;
        loaded->sways = state->sways;
    }
    const bool stepped = on_each_pane(state, pane_step);
    state->paused = state->paused || !stepped;
    return stepped;
}

void session_press(session *state, float forward, float right, bool action) {
    const scene_type *scene = state->panes[0].loaded.built_in.type;
    if (!scene || !scene->play) {
        return;
    }
    const phy_quat heading = phy_quat_from_axis_angle(phy_vec3_make(0, 1, 0), state->eye.yaw);
    const phy_vec3 walk = scene->dimension == PHY_2D ? phy_vec3_make(right, 0, 0)
                                                     : phy_quat_rotate(heading, phy_vec3_make(right, 0, -forward));
    state->keys = (scene_keys){forward, right, phy_vec3_scale(walk, 1 / fmaxf(phy_vec3_length(walk), 1)), action};
    state->is_played = state->is_played || forward != 0 || right != 0 || action;
}

static phy_vec3 player_of(const pane *view) {
    return phy_body_pose(view->loaded.world, view->loaded.built_in.bodies[SCENE_PLAYER]).position;
}

camera session_eye(const session *state, size_t index) {
    camera eye = state->eye;
    if (state->is_played) {
        eye.target = phy_vec3_add(eye.target, phy_vec3_sub(player_of(&state->panes[index]), player_of(state->panes)));
    }
    return eye;
}

void session_advance(session *state, double elapsed) {
    if (state->is_played && !state->paused) {
        state->eye.target =
            phy_vec3_lerp(player_of(state->panes), state->eye.target, (float)exp(-elapsed / following_time));
    }
    /* Rewinding runs at twice the speed of play. */
    const double stride =
        phy_world_definition(state->panes[0].loaded.world).fixed_dt * (state->rewinding ? HISTORY_STRIDE / 2.0 : 1);
    const bool runs = state->rewinding || !(state->paused || state->show_menu);
    state->owed_seconds = runs ? fmin(state->owed_seconds + state->rate * elapsed, fmax(longest_frame, 2 * stride)) : 0;
    while (state->owed_seconds >= stride) {
        state->owed_seconds -= stride;
        if (state->rewinding) {
            session_rewind(state);
        } else if (!session_step(state)) {
            return;
        }
    }
}

void session_reset(session *state) {
    session_let_go(state);
    on_each_pane(state, pane_reset);
    for (size_t i = 0; i < state->pane_count; i++) {
        drives_apply_options(&state->panes[i].loaded, &state->options);
    }
    if (state->is_played) {
        state->eye = camera_framing(&state->panes[0].loaded);
    }
    state->is_played = false;
}

void session_rewind(session *state) {
    session_let_go(state);
    /* The panes stay at one time, so the shortest past is the limit. */
    for (size_t i = 0; i < state->pane_count; i++) {
        if (state->panes[i].history_count == 0) {
            return;
        }
    }
    on_each_pane(state, pane_rewind);
}

void session_set_backend(session *state, size_t index, const phy_backend *backend) {
    note(state, phy_world_set_backend(state->panes[index].loaded.world, backend, NULL));
    state->panes[index].step_seconds = 0;
}

void session_swap_engine(session *state) {
    for (size_t i = 0; i < state->pane_count && has_two_engines(state); i++) {
        session_set_backend(state, i, backend_after(state, pane_backend(&state->panes[i])));
    }
}

void session_add_pane(session *state, const phy_backend *backend) {
    if (state->pane_count == MAX_PANES) {
        return;
    }
    session_let_go(state);
    pane *copy = &state->panes[state->pane_count];
    const bool opened = pane_open(copy, &state->options, backend) == CODE_OK;
    state->pane_count += note(state, opened ? pane_copy(copy, &state->panes[0]) : PHY_ERROR_INVALID);
    close_panes(state->panes, state->pane_count);
}

void session_close_pane(session *state, size_t index) {
    session_let_go(state);
    pane_close(&state->panes[index]);
    state->pane_count--;
    memmove(&state->panes[index], &state->panes[index + 1], (state->pane_count - index) * sizeof(pane));
    state->panes[state->pane_count] = (pane){0};
}

/* A backend that refuses the scene is left out, with its reason in the notice. */
void session_toggle_side_by_side(session *state) {
    const size_t wanted = state->pane_count == 1 ? side_by_side_count(state) : 1;
    const phy_backend *backend = pane_backend(state->panes);
    for (size_t i = 1; i < wanted; i++) {
        backend = backend_after(state, backend);
        session_add_pane(state, backend);
    }
    while (state->pane_count > wanted) {
        session_close_pane(state, state->pane_count - 1);
    }
}

void session_set_world(session *state, const phy_world_def *def) {
    for (size_t i = 0; i < state->pane_count; i++) {
        phy_world *world = state->panes[i].loaded.world;
        note(state, phy_world_set_gravity(world, def->gravity));
        note(state, phy_world_set_fixed_dt(world, def->fixed_dt));
        note(state, phy_world_set_allow_sleep(world, def->allow_sleep));
        note(state, phy_world_set_sleep_thresholds(world, def->sleep_thresholds));
        note(state, phy_world_set_min_bounce_speed(world, def->min_bounce_speed));
    }
}

void session_set_mass(session *state, phy_body body, float mass) {
    for (size_t i = 0; i < state->pane_count; i++) {
        phy_world *world = state->panes[i].loaded.world;
        phy_mass_properties properties = phy_body_mass_properties(world, body);
        properties.inertia = phy_vec3_scale(properties.inertia, mass / properties.mass);
        properties.mass = mass;
        note(state, phy_body_set_mass_properties(world, body, &properties));
    }
}

void session_set_drive(session *state, coordinate axis, const phy_drive_def *drive) {
    for (size_t i = 0; i < state->pane_count; i++) {
        note(state, phy_joint_set_drive(state->panes[i].loaded.world, axis.joint, axis.dof, drive));
    }
}

void session_pursue(session *state, coordinate axis, drive_goal goal, float value) {
    for (size_t i = 0; i < state->pane_count; i++) {
        note(state, drives_pursue(&state->panes[i].loaded, axis, goal, value));
    }
}

void session_set_control(session *state, size_t actuator, float value) {
    for (size_t i = 0; i < state->pane_count; i++) {
        note(state, drives_set_control(&state->panes[i].loaded, actuator, value));
    }
}

void session_load(session *state, const char *scene) {
    pane opened[MAX_PANES] = {0};
    const stage_options options = {.scene = scene};
    size_t count = 0;
    while (count < state->pane_count &&
           pane_open(&opened[count], &options, pane_backend(&state->panes[count])) == CODE_OK) {
        count++;
    }
    if (count < state->pane_count) {
        note(state, PHY_ERROR_INVALID);
        close_panes(opened, 0);
        return;
    }
    session_close(state);
    for (size_t i = 0; i < count; i++) {
        state->panes[i] = opened[i];
    }
    state->options = options;
    state->eye = camera_framing(&state->panes[0].loaded);
    state->hold_distance = 0;
    state->chosen = (phy_body){0};
    state->paused = state->is_played = false;
}

bool session_grab(session *state, ray line) {
    for (size_t i = 0; i < state->pane_count; i++) {
        const float distance = pane_grab(&state->panes[i], line);
        state->hold_distance = state->hold_distance > 0 ? state->hold_distance : distance;
    }
    state->chosen = state->panes[0].held.id ? state->panes[0].held : state->chosen;
    return state->hold_distance > 0;
}

void session_pull(const session *state, ray line) {
    for (size_t i = 0; i < state->pane_count; i++) {
        pane_pull(&state->panes[i], phy_vec3_add_scaled(line.origin, line.direction, state->hold_distance));
    }
}

void session_let_go(session *state) {
    for (size_t i = 0; i < state->pane_count; i++) {
        pane_let_go(&state->panes[i]);
    }
    state->hold_distance = 0;
}

void session_shoot(session *state, ray line) {
    for (size_t i = 0; i < state->pane_count; i++) {
        note(state, pane_shoot(&state->panes[i], line, state->eye.distance));
    }
}
