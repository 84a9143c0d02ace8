/* The keyboard and mouse. */
#ifndef PHYSICS_TOOL_VIEW_INPUT_H
#define PHYSICS_TOOL_VIEW_INPUT_H

#include "gl.h"
#include "session.h"

typedef struct input {
    GLFWwindow *window;
    session *state;
    double x, y;       /* the cursor, in the window's units */
    size_t pane_index; /* where the present drag began */
    bool orbiting, panning;
    bool is_lent; /* the player's keys are serving a panel */
} input;

/* `controls` must last as long as the window. */
void input_attach(input *controls, GLFWwindow *window, session *state);

/* Hands the player's keys to the session. Call it in each frame. */
void input_poll(input *controls);

#endif
