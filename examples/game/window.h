/* Playing in a window. */
#ifndef GAME_WINDOW_H
#define GAME_WINDOW_H

#include "game.h"

/* Runs until the window is closed. Returns NULL, or why it could not go on. */
const char *window_play(game_state *game);

/* Draws the game into the current OpenGL context, whose framebuffer has this size. */
void window_draw(const game_state *game, int width, int height);

#endif
