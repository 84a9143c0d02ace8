#include "session.h"

#include <stdio.h>

/* A slow frame takes no more steps than this, and the scene runs slow instead of stalling the window. */
static const double most_steps_per_frame = 4;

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

exit_code session_open(session *state, const stage_options *options, const backend_list *backends, bool side_by_side) {
    *state = (session){
        .options = *options, .backends = *backends, .layers = PHY_DRAW_SHAPES | PHY_DRAW_ROPES, .show_keys = true};
    state->pane_count = side_by_side ? side_by_side_count(state) : 1;
    for (size_t i = 0; i < state->pane_count; i++) {
        const exit_code code = pane_open(&state->panes[i], options, backends->items[i]);
        if (code != CODE_OK) {
            session_close(state);
            return code;
        }
    }
    stage_print_warnings(&state->panes[0].loaded);
    state->eye = camera_framing(&state->panes[0].loaded);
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
    const bool stepped = on_each_pane(state, pane_step);
    state->paused = state->paused || !stepped;
    return stepped;
}

void session_advance(session *state, double elapsed) {
    /* Rewinding runs at twice the speed of play. */
    const double stride =
        phy_world_definition(state->panes[0].loaded.world).fixed_dt * (state->rewinding ? HISTORY_STRIDE / 2.0 : 1);
    const bool runs = state->rewinding || !(state->paused || state->show_menu);
    state->owed_seconds = runs ? fmin(state->owed_seconds + elapsed, most_steps_per_frame * stride) : 0;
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

void session_swap_engine(session *state) {
    for (size_t i = 0; i < state->pane_count && has_two_engines(state); i++) {
        pane *view = &state->panes[i];
        note(state, phy_world_set_backend(view->loaded.world, backend_after(state, pane_backend(view)), NULL));
        view->step_seconds = 0;
    }
}

/* Opens a copy of the first pane's present, on the backend after that of the pane to its left. */
static bool open_copy(session *state, size_t index) {
    pane *copy = &state->panes[index];
    const bool opened = pane_open(copy, &state->options, backend_after(state, pane_backend(copy - 1))) == CODE_OK;
    return note(state, opened ? pane_copy(copy, &state->panes[0]) : PHY_ERROR_INVALID);
}

void session_toggle_side_by_side(session *state) {
    session_let_go(state);
    const size_t wanted = state->pane_count == 1 ? side_by_side_count(state) : 1;
    size_t count = 1;
    while (count < wanted && open_copy(state, count)) {
        count++;
    }
    state->pane_count = count == wanted ? count : 1;
    close_panes(state->panes, state->pane_count);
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
    state->paused = false;
}

bool session_grab(session *state, ray line) {
    for (size_t i = 0; i < state->pane_count; i++) {
        const float distance = pane_grab(&state->panes[i], line);
        state->hold_distance = state->hold_distance > 0 ? state->hold_distance : distance;
    }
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
