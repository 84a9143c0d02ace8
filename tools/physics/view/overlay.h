/* Text and panels over the picture. Places are in points from the upper left corner. */
#ifndef PHYSICS_TOOL_VIEW_OVERLAY_H
#define PHYSICS_TOOL_VIEW_OVERLAY_H

#include "gl.h"
#include "list.h"

typedef struct overlay {
    GLuint program, atlas, array, buffer;
    list quads;
} overlay;

typedef struct rectangle {
    float x, y, width, height;
} rectangle;

/* Prints any error. The OpenGL objects go with the context. */
bool overlay_create(overlay *sheet);
void overlay_destroy(overlay *sheet);

void overlay_panel(overlay *sheet, rectangle area, color paint);

/* Each character takes half of `height` across. Stops at `right`, and returns where the next would go. */
float overlay_text(overlay *sheet, float x, float y, float right, float height, color paint, const char *text);

/* Draws and forgets what was added. */
void overlay_flush(overlay *sheet, viewport area, float pixels_per_point);

#endif
