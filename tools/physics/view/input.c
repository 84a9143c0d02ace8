#include "input.h"

#include "hud.h"

float input_pixels_per_point(GLFWwindow *window) {
    float scale = 1;
    glfwGetWindowContentScale(window, &scale, NULL);
    return fmaxf(roundf(2 * scale) / 2, 1);
}

static rectangle window_area(const input *controls) {
    int width, height;
    glfwGetWindowSize(controls->window, &width, &height);
    return (rectangle){0, 0, fmaxf((float)width, 1), fmaxf((float)height, 1)};
}

static size_t pane_under_cursor(const input *controls) {
    const double count = (double)controls->state->pane_count;
    return (size_t)fmin(fmax(count * controls->x / window_area(controls).width, 0), count - 1);
}

static ray cursor_ray(const input *controls, size_t pane_index) {
    const rectangle area = window_area(controls);
    const float width = area.width / (float)controls->state->pane_count;
    return camera_ray(&controls->state->eye, width / area.height,
                      2 * ((float)controls->x / width - (float)pane_index) - 1,
                      1 - 2 * (float)controls->y / area.height);
}

static size_t menu_row_under_cursor(const input *controls) {
    int width, height;
    glfwGetFramebufferSize(controls->window, &width, &height);
    const rectangle area = window_area(controls);
    const float across = (float)width / input_pixels_per_point(controls->window),
                down = (float)height / input_pixels_per_point(controls->window);
    return hud_menu_row_at(across, down, (float)controls->x / area.width * across,
                           (float)controls->y / area.height * down);
}

static void choose_scene(session *state) {
    state->show_menu = false;
    session_load(state, scene_at(state->menu_choice)->name);
}

static void on_menu_key(session *state, int key) {
    if (key == GLFW_KEY_UP || key == GLFW_KEY_DOWN) {
        state->menu_choice = (state->menu_choice + (key == GLFW_KEY_UP ? scene_count() - 1 : 1)) % scene_count();
    } else if (key == GLFW_KEY_ENTER || key == GLFW_KEY_KP_ENTER) {
        choose_scene(state);
    } else if (key == GLFW_KEY_ESCAPE) {
        state->show_menu = false;
    }
}

static void on_key(GLFWwindow *window, int key, int scancode, int action, int modifiers) {
    (void)scancode;
    (void)modifiers;
    session *state = ((input *)glfwGetWindowUserPointer(window))->state;
    if (key == GLFW_KEY_BACKSPACE) {
        state->rewinding = action != GLFW_RELEASE;
        if (action == GLFW_PRESS) {
            session_rewind(state);
        }
    } else if (action != GLFW_RELEASE && state->show_menu) {
        on_menu_key(state, key);
    } else if (action == GLFW_PRESS && key == GLFW_KEY_ESCAPE) {
        glfwSetWindowShouldClose(window, GLFW_TRUE);
    }
}

static void open_menu(session *state) {
    state->show_menu = !state->show_menu;
    for (size_t i = 0; i < scene_count(); i++) {
        state->menu_choice = scene_at(i) == state->panes[0].loaded.built_in.type ? i : state->menu_choice;
    }
}

/* Letters are read as characters, so that they are where the keyboard's layout has them. */
static void on_character(GLFWwindow *window, unsigned character) {
    const input *controls = glfwGetWindowUserPointer(window);
    session *state = controls->state;
    state->notice[0] = '\0';
    switch (character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character) {
    case ' ':
        state->paused = !state->paused;
        break;
    case 'n':
        state->paused = true;
        session_step(state);
        break;
    case 'r':
        session_reset(state);
        break;
    case 'e':
        session_swap_engine(state);
        break;
    case 's':
        session_toggle_side_by_side(state);
        break;
    case 'f':
        session_shoot(state, cursor_ray(controls, pane_under_cursor(controls)));
        break;
    case 'm':
        open_menu(state);
        break;
    case 'j':
        state->layers ^= PHY_DRAW_JOINTS | PHY_DRAW_LIMITS;
        break;
    case 'c':
        state->layers ^= PHY_DRAW_CONTACTS;
        break;
    case 'b':
        state->layers ^= PHY_DRAW_BOUNDS;
        break;
    case 'x':
        state->see_through_walls = !state->see_through_walls;
        break;
    case 'h':
        state->show_keys = !state->show_keys;
        break;
    default:
        break;
    }
}

static void on_button(GLFWwindow *window, int button, int action, int modifiers) {
    input *controls = glfwGetWindowUserPointer(window);
    session *state = controls->state;
    controls->orbiting = controls->panning = false;
    session_let_go(state);
    if (action != GLFW_PRESS) {
        return;
    }
    if (state->show_menu) {
        state->show_menu = false;
        if (menu_row_under_cursor(controls) < scene_count()) {
            state->menu_choice = menu_row_under_cursor(controls);
            choose_scene(state);
        }
    } else if (button != GLFW_MOUSE_BUTTON_LEFT || (modifiers & GLFW_MOD_SHIFT)) {
        controls->panning = true;
    } else {
        controls->pane_index = pane_under_cursor(controls);
        controls->orbiting = !session_grab(state, cursor_ray(controls, controls->pane_index));
    }
}

static void on_cursor(GLFWwindow *window, double x, double y) {
    input *controls = glfwGetWindowUserPointer(window);
    session *state = controls->state;
    const float across = (float)(x - controls->x) / window_area(controls).height;
    const float down = (float)(y - controls->y) / window_area(controls).height;
    controls->x = x;
    controls->y = y;
    if (state->show_menu && menu_row_under_cursor(controls) < scene_count()) {
        state->menu_choice = menu_row_under_cursor(controls);
    } else if (controls->orbiting) {
        camera_orbit(&state->eye, across, down);
    } else if (controls->panning) {
        camera_pan(&state->eye, across, down);
    } else if (state->hold_distance > 0) {
        session_pull(state, cursor_ray(controls, controls->pane_index));
    }
}

static void on_scroll(GLFWwindow *window, double across, double up) {
    (void)across;
    camera_zoom(&((input *)glfwGetWindowUserPointer(window))->state->eye, (float)up);
}

void input_attach(input *controls, GLFWwindow *window, session *state) {
    *controls = (input){.window = window, .state = state};
    glfwGetCursorPos(window, &controls->x, &controls->y);
    glfwSetWindowUserPointer(window, controls);
    glfwSetKeyCallback(window, on_key);
    glfwSetCharCallback(window, on_character);
    glfwSetMouseButtonCallback(window, on_button);
    glfwSetCursorPosCallback(window, on_cursor);
    glfwSetScrollCallback(window, on_scroll);
}
