#include "window.h"

#include <GLFW/glfw3.h>

#include <stdio.h>

static key_set read_keys(GLFWwindow *window) {
    static const struct {
        int code;
        key_set key;
    } bindings[] = {
        {GLFW_KEY_W, KEY_FARTHER},  {GLFW_KEY_UP, KEY_FARTHER},  {GLFW_KEY_A, KEY_LEFT},  {GLFW_KEY_LEFT, KEY_LEFT},
        {GLFW_KEY_S, KEY_NEARER},   {GLFW_KEY_DOWN, KEY_NEARER}, {GLFW_KEY_D, KEY_RIGHT}, {GLFW_KEY_RIGHT, KEY_RIGHT},
        {GLFW_KEY_SPACE, KEY_JUMP}, {GLFW_KEY_R, KEY_RESTART},
    };
    key_set keys = 0;
    for (size_t index = 0; index < sizeof bindings / sizeof bindings[0]; ++index) {
        keys |= glfwGetKey(window, bindings[index].code) == GLFW_PRESS ? bindings[index].key : 0;
    }
    return keys;
}

static void show_progress(GLFWwindow *window, game_progress progress) {
    char title[128];
    snprintf(title, sizeof title, "Gems: %d of %d | %s", progress.gems, LEVEL_GEMS,
             progress.won ? "You won! Esc quits" : "WASD walks, Space jumps, R goes back to the checkpoint");
    glfwSetWindowTitle(window, title);
}

static const char *run_frames(GLFWwindow *window, game_state *game) {
    game_progress shown = {.gems = -1};
    double last_time = glfwGetTime();
    while (!glfwWindowShouldClose(window) && glfwGetKey(window, GLFW_KEY_ESCAPE) != GLFW_PRESS) {
        const double time = glfwGetTime();
        game->keys = read_keys(window);
        if (!game_advance(game, time - last_time)) {
            return phy_last_error().message;
        }
        last_time = time;

        if (shown.gems != game->progress.gems || shown.won != game->progress.won) {
            shown = game->progress;
            show_progress(window, shown);
        }
        int width;
        int height;
        glfwGetFramebufferSize(window, &width, &height);
        window_draw(game, width, height);
        glfwSwapBuffers(window);
        glfwPollEvents();
    }
    return NULL;
}

const char *window_play(game_state *game) {
    GLFWwindow *window = glfwInit() ? glfwCreateWindow(960, 540, "", NULL, NULL) : NULL;
    const char *problem = "there is no display with OpenGL; --headless replays a script without one";
    if (window) {
        glfwMakeContextCurrent(window);
        glfwSwapInterval(1);
        glfwSetInputMode(window, GLFW_STICKY_KEYS, GLFW_TRUE); /* keeps a tap that falls between two frames */
        problem = run_frames(window, game);
    }
    glfwTerminate();
    return problem;
}
