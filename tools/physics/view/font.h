/* A monospaced typeface of pen strokes, so that the viewer needs no font file. */
#ifndef PHYSICS_TOOL_VIEW_FONT_H
#define PHYSICS_TOOL_VIEW_FONT_H

enum {
    FONT_FIRST = ' ',
    FONT_GLYPHS = 95, /* printable ASCII */
    FONT_WIDTH = 24,  /* of a glyph's cell in the atlas, in texels */
    FONT_HEIGHT = 48
};

/* Fills the cells, one above the next with rows from the top down, with each texel's distance from the nearest stroke:
 * 255 is a quarter of the cell's width or more. */
void font_draw_atlas(unsigned char atlas[FONT_GLYPHS * FONT_HEIGHT * FONT_WIDTH]);

#endif
