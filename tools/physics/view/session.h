/* What the viewer shows, and what its keys do to that. Nothing here draws. */
#ifndef PHYSICS_TOOL_VIEW_SESSION_H
#define PHYSICS_TOOL_VIEW_SESSION_H

#include "../backends.h"
#include "../drives.h"
#include "pane.h"

enum {
    MAX_PANES = 6,
    NOTICE_SIZE = 400
};

typedef struct session {
    stage_options options;
    backend_list backends;
    pane panes[MAX_PANES];
    size_t pane_count;
    camera eye;

    bool paused, rewinding;
    float rate;            /* seconds simulated in each of the clock's */
    double owed_seconds;   /* of simulation */
    float hold_distance;   /* along the mouse's ray; 0 while nothing is held */
    phy_body chosen;       /* the last that was held */
    bool is_played, sways; /* as in a stage */
    scene_keys keys;

    uint32_t layers; /* PHY_DRAW_* */
    bool see_through_walls, show_controls, show_menu;
    float covered_share;      /* of the window's width, by the controls */
    char notice[NOTICE_SIZE]; /* why the last action failed, or empty */
} session;

/* Opens the scene on the first of the backends, and side by side on the next ones too, up to `pane_count` in all.
 * Prints any error. */
exit_code session_open(session *state, const stage_options *options, const backend_list *backends, size_t pane_count);
void session_close(session *state);

/* These leave any failure in the notice, and the session as it was. A step that fails also pauses. */
bool session_step(session *state);
void session_advance(session *state, double elapsed);
void session_reset(session *state);
void session_rewind(session *state);
void session_swap_engine(session *state);
void session_toggle_side_by_side(session *state);
void session_set_backend(session *state, size_t index, const phy_backend *backend);
void session_add_pane(session *state, const phy_backend *backend); /* a copy of the first pane's present */
void session_close_pane(session *state, size_t index);
void session_load(session *state, const char *scene);

/* The controls act on every pane alike. Of a world's def, they take its gravity, step, sleep and bounce settings. */
void session_set_world(session *state, const phy_world_def *def);
void session_set_mass(session *state, phy_body body, float mass);
void session_set_drive(session *state, coordinate axis, const phy_drive_def *drive);
void session_pursue(session *state, coordinate axis, drive_goal goal, float value);
void session_set_control(session *state, size_t actuator, float value);

/* The keys that are down. The first that is pressed takes a scene over from its script, until a reset. */
void session_press(session *state, float forward, float right, bool action);

/* A pane's camera. While a scene is played, each follows its own player. */
camera session_eye(const session *state, size_t index);

/* The mouse also acts on every pane. */
bool session_grab(session *state, ray line);
void session_pull(const session *state, ray line);
void session_let_go(session *state);
void session_shoot(session *state, ray line);

#endif
