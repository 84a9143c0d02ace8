#include "input.h"

#include "panels.h"

/* A pane's size and the first one's left edge, in the window's units. */
typedef struct layout {
    float left, width, height;
} layout;

static layout layout_of(const input *controls) {
    int width, height;
    glfwGetWindowSize(controls->window, &width, &height);
    const float left = controls->state->covered_share * (float)width;
    return (layout){left, fmaxf((float)width - left, 1) / (float)controls->state->pane_count, fmaxf((float)height, 1)};
}

static size_t pane_under_cursor(const input *controls) {
    const layout area = layout_of(controls);
    return (size_t)fmin(fmax((controls->x - area.left) / area.width, 0), (double)controls->state->pane_count - 1);
}

static ray cursor_ray(const input *controls, size_t pane_index) {
    const layout area = layout_of(controls);
    const camera eye = session_eye(controls->state, pane_index);
    return camera_ray(&eye, area.width / area.height,
                      2 * (((float)controls->x - area.left) / area.width - (float)pane_index) - 1,
                      1 - 2 * (float)controls->y / area.height);
}

static void on_key(GLFWwindow *window, int key, int scancode, int action, int modifiers) {
    (void)scancode;
    (void)modifiers;
    session *state = ((input *)glfwGetWindowUserPointer(window))->state;
    if (panels_have_keyboard() && action != GLFW_RELEASE) {
        return;
    }
    if (key == GLFW_KEY_BACKSPACE) {
        state->rewinding = action != GLFW_RELEASE;
        if (action == GLFW_PRESS) {
            session_rewind(state);
        }
    } else if (action == GLFW_PRESS && key == GLFW_KEY_ESCAPE) {
        glfwSetWindowShouldClose(window, !state->show_menu);
        state->show_menu = false;
    }
}

/* Letters are read as characters, so that they are where the keyboard's layout has them. */
static void on_character(GLFWwindow *window, unsigned character) {
    const input *controls = glfwGetWindowUserPointer(window);
    session *state = controls->state;
    if (panels_have_keyboard()) {
        return;
    }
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
        state->show_menu = !state->show_menu;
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
        state->show_controls = !state->show_controls;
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
    state->notice[0] = '\0';
    if (panels_have_mouse()) {
        return;
    }
    if (state->show_menu) {
        state->show_menu = false;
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
    const float across = (float)(x - controls->x) / layout_of(controls).height;
    const float down = (float)(y - controls->y) / layout_of(controls).height;
    controls->x = x;
    controls->y = y;
    if (controls->orbiting) {
        camera_orbit(&state->eye, across, down);
    } else if (controls->panning) {
        camera_pan(&state->eye, across, down);
    } else if (state->hold_distance > 0) {
        session_pull(state, cursor_ray(controls, controls->pane_index));
    }
}

static void on_scroll(GLFWwindow *window, double across, double up) {
    (void)across;
    if (!panels_have_mouse()) {
        camera_zoom(&((input *)glfwGetWindowUserPointer(window))->state->eye, (float)up);
    }
}

static bool is_down(const input *controls, int key) {
    return glfwGetKey(controls->window, key) == GLFW_PRESS;
}

void input_poll(input *controls) {
    const int forward = is_down(controls, GLFW_KEY_UP) - is_down(controls, GLFW_KEY_DOWN);
    const int right = is_down(controls, GLFW_KEY_RIGHT) - is_down(controls, GLFW_KEY_LEFT);
    const bool action = is_down(controls, GLFW_KEY_ENTER);
    /* The Enter that picks a scene or ends a number is not the player's, however long it stays down. */
    controls->is_lent =
        controls->state->show_menu || panels_have_keyboard() || (controls->is_lent && (forward || right || action));
    if (controls->is_lent) {
        session_press(controls->state, 0, 0, false);
    } else {
        session_press(controls->state, (float)forward, (float)right, action);
    }
}

void input_attach(input *controls, GLFWwindow *window, session *state) {
    *controls = (input){.window = window, .state = state};
    glfwGetCursorPos(window, &controls->x, &controls->y);
    glfwSetWindowUserPointer(window, controls);
    glfwSetInputMode(window, GLFW_STICKY_KEYS, GLFW_TRUE); /* so that a tap within one frame is seen */
    glfwSetKeyCallback(window, on_key);
    glfwSetCharCallback(window, on_character);
    glfwSetMouseButtonCallback(window, on_button);
    glfwSetCursorPosCallback(window, on_cursor);
    glfwSetScrollCallback(window, on_scroll);
}
