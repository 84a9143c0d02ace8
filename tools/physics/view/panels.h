/* The panels over the picture, drawn with Dear ImGui: each world's figures, and the controls. */
#ifndef PHYSICS_TOOL_VIEW_PANELS_H
#define PHYSICS_TOOL_VIEW_PANELS_H

#include "gl.h"
#include "session.h"

/* Call it after the window's own callbacks are set: they still get every event. Prints any error. */
bool panels_create(GLFWwindow *window);

/* Allowed if they were never made. */
void panels_destroy(void);

/* Lays out a frame and acts on what the user did in it. With a `picture`, it is laid out for that many pixels instead
 * of for the window. */
void panels_update(session *state, const viewport *picture);

/* Draws the last layout into the bound framebuffer. */
void panels_draw(void);

/* Whether the mouse is over a panel, and whether text is being typed into one. */
bool panels_have_mouse(void);
bool panels_have_keyboard(void);

#endif
