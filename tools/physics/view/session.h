/* What the viewer shows, and what its keys do to that. Nothing here draws. */
#ifndef PHYSICS_TOOL_VIEW_SESSION_H
#define PHYSICS_TOOL_VIEW_SESSION_H

#include "../backends.h"
#include "pane.h"

enum {
    MAX_PANES = 3,
    NOTICE_SIZE = 400
};

typedef struct session {
    stage_options options;
    backend_list backends;
    pane panes[MAX_PANES];
    size_t pane_count;
    camera eye;

    bool paused, rewinding;
    double owed_seconds; /* of simulation */
    float hold_distance; /* along the mouse's ray; 0 while nothing is held */

    uint32_t layers; /* PHY_DRAW_* */
    bool see_through_walls, show_keys, show_menu;
    size_t menu_choice;
    char notice[NOTICE_SIZE]; /* why the last action failed, or empty */
} session;

/* Opens the scene on the first of the backends, and side by side on the next ones too. Prints any error. */
exit_code session_open(session *state, const stage_options *options, const backend_list *backends, bool side_by_side);
void session_close(session *state);

/* These leave any failure in the notice, and the session as it was. A step that fails also pauses. */
bool session_step(session *state);
void session_advance(session *state, double elapsed);
void session_reset(session *state);
void session_rewind(session *state);
void session_swap_engine(session *state);
void session_toggle_side_by_side(session *state);
void session_load(session *state, const char *scene);

/* The mouse acts on every pane alike. */
bool session_grab(session *state, ray line);
void session_pull(const session *state, ray line);
void session_let_go(session *state);
void session_shoot(session *state, ray line);

#endif
