/* One running world of the viewer, with its past and the body that the mouse holds in it. */
#ifndef PHYSICS_TOOL_VIEW_PANE_H
#define PHYSICS_TOOL_VIEW_PANE_H

#include "camera.h"

enum {
    HISTORY_LENGTH = 300, /* light saves */
    HISTORY_STRIDE = 4    /* steps between them: 20 s in all at 60 Hz */
};

typedef struct pane {
    stage loaded;        /* its world is NULL while the pane is closed */
    double step_seconds; /* smoothed */

    phy_buffer start;
    phy_buffer history[HISTORY_LENGTH]; /* a ring */
    size_t oldest, history_count;

    phy_joint hand;
    phy_body held;
    phy_vec3 grabbed_at;
} pane;

/* Prints any error, after which the pane is closed. Closing a closed pane is allowed. */
exit_code pane_open(pane *view, const stage_options *options, const phy_backend *backend);
void pane_close(pane *view);

const phy_backend *pane_backend(const pane *view);

/* These record any error. */
phy_status pane_step(pane *view);
phy_status pane_reset(pane *view);
/* Goes back to the last save before the present; at the start of the history, it stays. */
phy_status pane_rewind(pane *view);
/* Takes on another pane's present, and drops its own past. */
phy_status pane_copy(pane *view, pane *source);

/* Holds the dynamic body that a ray meets first, at that point, and returns its distance; 0 if there is none. */
float pane_grab(pane *view, ray line);
void pane_pull(const pane *view, phy_vec3 target);
void pane_let_go(pane *view);

/* Throws a ball along a ray, sized and sped to suit a scene that is `distance` away. */
phy_status pane_shoot(const pane *view, ray line, float distance);

#endif
