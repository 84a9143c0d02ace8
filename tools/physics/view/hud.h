/* The figures, keys and scene menu over the picture. Sizes and places are in points. */
#ifndef PHYSICS_TOOL_VIEW_HUD_H
#define PHYSICS_TOOL_VIEW_HUD_H

#include "overlay.h"
#include "session.h"

void hud_draw(overlay *sheet, const session *state, float width, float height);

/* The scene whose row of the menu is at a place; scene_count() if there is none. */
size_t hud_menu_row_at(float width, float height, float x, float y);

#endif
