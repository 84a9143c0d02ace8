/* Draws a world: lit by a sun that casts shadows, through the library's debug drawing. */
#ifndef PHYSICS_TOOL_VIEW_RENDERER_H
#define PHYSICS_TOOL_VIEW_RENDERER_H

#include "camera.h"
#include "models.h"

typedef struct renderer {
    GLuint solid_program, shadow_program, line_program;
    GLuint shadow_map, shadow_framebuffer;
    GLuint line_array, line_buffer;
    models shapes;
    list lines[2]; /* ropes, which shapes hide, and markers, which show through */
} renderer;

typedef struct picture {
    const phy_world *world;
    const struct phy_waves *waves; /* NULL: its water is flat */
    camera eye;
    uint32_t layers; /* PHY_DRAW_* */
    bool see_through_walls;
    phy_body held;
    GLuint framebuffer;
    viewport area;
} picture;

/* Prints any error. The OpenGL objects go with the context. */
bool renderer_create(renderer *painter);
void renderer_destroy(renderer *painter);

void renderer_draw(renderer *painter, const picture *wanted);

/* Frees what no picture has used since the last call. */
void renderer_end_frame(renderer *painter);

#endif
