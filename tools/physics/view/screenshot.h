/* Pictures drawn off screen, where no other window can cover them, and saved as PNG. */
#ifndef PHYSICS_TOOL_VIEW_SCREENSHOT_H
#define PHYSICS_TOOL_VIEW_SCREENSHOT_H

#include "../command.h"
#include "gl.h"

#include <stdio.h>

/* A framebuffer with a depth buffer, which goes with the context. */
GLuint screenshot_framebuffer(viewport area, int samples);

/* Prints any error. */
exit_code screenshot_write(GLuint framebuffer, viewport area, FILE *out);

#endif
