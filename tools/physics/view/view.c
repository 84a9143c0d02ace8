/* physics view */
#include "../output.h"
#include "../progress.h"
#include "hud.h"
#include "input.h"
#include "renderer.h"
#include "screenshot.h"

enum {
    WINDOW_WIDTH = 1280,
    WINDOW_HEIGHT = 720,
    SAMPLES = 4
};

/* While nothing moves, the loop waits this long (s) for input instead of drawing the same picture. */
static const double idle_wait = 0.25;

typedef struct view_options {
    stage_options stage;
    const char *backend, *screenshot;
    double at;
    bool side_by_side;
} view_options;

typedef struct viewer {
    GLFWwindow *window;
    renderer painter;
    overlay sheet;
    session state;
} viewer;

static void draw(viewer *app, GLuint framebuffer, viewport area, float pixels_per_point) {
    const session *state = &app->state;
    const int count = (int)state->pane_count;
    for (int i = 0; i < count; i++) {
        const int left = area.width * i / count;
        const picture wanted = {.world = state->panes[i].loaded.world,
                                .eye = state->eye,
                                .layers = state->layers,
                                .see_through_walls = state->see_through_walls,
                                .held = state->panes[i].held,
                                .framebuffer = framebuffer,
                                .area = {left, 0, area.width * (i + 1) / count - left, area.height}};
        renderer_draw(&app->painter, &wanted);
    }
    renderer_end_frame(&app->painter);
    hud_draw(&app->sheet, state, (float)area.width / pixels_per_point, (float)area.height / pixels_per_point);
    overlay_flush(&app->sheet, area, pixels_per_point);
}

static void play(viewer *app) {
    input controls;
    input_attach(&controls, app->window, &app->state);
    glfwSwapInterval(1);
    glfwShowWindow(app->window);
    double last = glfwGetTime();
    while (!glfwWindowShouldClose(app->window)) {
        viewport area = {0};
        glfwGetFramebufferSize(app->window, &area.width, &area.height);
        const bool is_seen =
            area.width >= MAX_PANES && area.height > 0 && !glfwGetWindowAttrib(app->window, GLFW_ICONIFIED);
        if (is_seen) {
            draw(app, 0, area, input_pixels_per_point(app->window));
            glfwSwapBuffers(app->window);
        }
        if (!is_seen || ((app->state.paused || app->state.show_menu) && !app->state.rewinding)) {
            glfwWaitEventsTimeout(idle_wait);
            last = glfwGetTime();
        } else {
            glfwPollEvents();
        }
        const double now = glfwGetTime();
        session_advance(&app->state, now - last);
        last = now;
    }
}

static exit_code run_until(session *state, double seconds) {
    const uint64_t steps = stage_steps_in(&state->panes[0].loaded, seconds);
    progress_bar bar = progress_start(steps);
    bool running = true;
    for (uint64_t step = 0; step < steps && running; step++) {
        progress_update(&bar, step);
        running = session_step(state);
    }
    progress_finish(&bar);
    return running ? CODE_OK
                   : command_fail(CODE_FAILED, "stopped at %g s: %s", phy_world_time(state->panes[0].loaded.world),
                                  state->notice);
}

/* The file is opened first, so that a bad path does not cost a run. */
static exit_code show(viewer *app, const view_options *options) {
    output_file file;
    exit_code code = output_open(&file, options->screenshot);
    code = code == CODE_OK ? run_until(&app->state, options->at) : code;
    if (code == CODE_OK && file.stream) {
        const viewport area = {0, 0, WINDOW_WIDTH, WINDOW_HEIGHT};
        const GLuint framebuffer = screenshot_framebuffer(area, SAMPLES);
        draw(app, framebuffer, area, 1);
        code = screenshot_write(framebuffer, area, file.stream);
    } else if (code == CODE_OK) {
        play(app);
    }
    return output_close(&file, code);
}

static exit_code no_window(const char *need) {
    const char *cause = NULL;
    glfwGetError(&cause);
    return command_fail(CODE_DISPLAY, "the viewer needs %s (%s); physics run and physics compare work without", need,
                        cause ? cause : "no cause was given");
}

static exit_code open_window(viewer *app) {
#ifdef GLFW_PLATFORM_X11
    /* Wayland's library prints an error of its own if it is tried where it is not running. */
    if (!getenv("WAYLAND_DISPLAY") && glfwPlatformSupported(GLFW_PLATFORM_X11)) {
        glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
    }
#endif
    if (!glfwInit()) {
        return no_window("a display");
    }
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_OPENGL_FORWARD_COMPAT, GLFW_TRUE);
    glfwWindowHint(GLFW_SAMPLES, SAMPLES);
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    app->window = glfwCreateWindow(WINDOW_WIDTH, WINDOW_HEIGHT, "physics view", NULL, NULL);
    if (!app->window) {
        return no_window("OpenGL 3.3");
    }
    glfwMakeContextCurrent(app->window);
    return gl_load() && renderer_create(&app->painter) && overlay_create(&app->sheet) ? CODE_OK : CODE_DISPLAY;
}

/* The one that was asked for comes first, and then the others that the command was built with. */
static exit_code list_backends(const char *name, backend_list *backends) {
    backend_list built;
    *backends = (backend_list){.count = 1};
    exit_code code = backend_open(name, &backends->items[0]);
    if (code == CODE_OK && (code = backends_open(&(text_list){0}, &built)) == CODE_OK) {
        for (size_t i = 0; i < built.count && backends->count < MAX_REPEATS; i++) {
            if (built.items[i] != backends->items[0]) {
                backends->items[backends->count++] = built.items[i];
            }
        }
    }
    return code;
}

static exit_code view(const view_options *options) {
    viewer app = {0};
    backend_list backends;
    exit_code code = list_backends(options->backend, &backends);
    code = code == CODE_OK ? session_open(&app.state, &options->stage, &backends, options->side_by_side) : code;
    if (code != CODE_OK) {
        return code;
    }
    code = open_window(&app);
    code = code == CODE_OK ? show(&app, options) : code;
    overlay_destroy(&app.sheet);
    renderer_destroy(&app.painter);
    glfwTerminate();
    session_close(&app.state);
    return code;
}

exit_code command_view(int argc, char **argv) {
    view_options given = {0};
    const command_option options[] = {
        {"backend", "NAME", "the backend's name or path (default: builtin)", .text = &given.backend},
        {"side-by-side", NULL, "start with the other backends beside it", .flag = &given.side_by_side},
        {"at", "SECONDS", "simulate this long before the first picture (default: 0)", .number = &given.at},
        {"screenshot", "FILE.png", "save that picture and exit, without showing a window", .text = &given.screenshot},
        STAGE_OPTIONS(given.stage)};
    const command_syntax syntax = {"view [SCENE] [OPTION]...",
                                   "Shows a scene in a window, which lists its keys.",
                                   options,
                                   COUNT_OF(options),
                                   {&given.stage.scene}};
    exit_code code;
    if (!command_parse(&syntax, argc, argv, &code)) {
        return code;
    }
    given.stage.scene = given.stage.scene ? given.stage.scene : scene_at(0)->name;
    return view(&given);
}
