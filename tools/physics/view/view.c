/* physics view */
#include "../output.h"
#include "../progress.h"
#include "input.h"
#include "panels.h"
#include "renderer.h"
#include "screenshot.h"

enum {
    WINDOW_WIDTH = 1280,
    WINDOW_HEIGHT = 720,
    SAMPLES = 4,
    SETTLING_FRAMES = 4 /* that the panels take to act on an event and to find their sizes */
};

/* While nothing moves, the loop waits this long (s) for input instead of drawing the same picture. */
static const double idle_wait = 0.25;

typedef struct view_options {
    stage_options stage;
    text_list backends;
    const char *screenshot;
    double at;
    bool side_by_side;
} view_options;

typedef struct viewer {
    GLFWwindow *window;
    renderer painter;
    input controls;
    session state;
} viewer;

static void draw(viewer *app, GLuint framebuffer, viewport area) {
    const session *state = &app->state;
    const int count = (int)state->pane_count;
    const int covered = (int)(state->covered_share * (float)area.width);
    for (int i = 0; i < count; i++) {
        const int left = covered + (area.width - covered) * i / count;
        const int right = covered + (area.width - covered) * (i + 1) / count;
        const scene_type *scene = state->panes[i].loaded.built_in.type;
        const picture wanted = {.world = state->panes[i].loaded.world,
                                .waves = scene ? scene->waves : NULL,
                                .eye = session_eye(state, (size_t)i),
                                .layers = state->layers,
                                .see_through_walls = state->see_through_walls,
                                .held = state->panes[i].held,
                                .framebuffer = framebuffer,
                                .area = {left, 0, right - left, area.height}};
        renderer_draw(&app->painter, &wanted);
    }
    renderer_end_frame(&app->painter);
    panels_draw();
}

static void play(viewer *app) {
    glfwSwapInterval(1);
    glfwShowWindow(app->window);
    double last = glfwGetTime();
    int unsettled = SETTLING_FRAMES;
    while (!glfwWindowShouldClose(app->window)) {
        viewport area = {0};
        glfwGetFramebufferSize(app->window, &area.width, &area.height);
        const bool is_seen =
            area.width >= 2 * MAX_PANES && area.height > 0 && !glfwGetWindowAttrib(app->window, GLFW_ICONIFIED);
        if (is_seen) {
            panels_update(&app->state, NULL);
            draw(app, 0, area);
            glfwSwapBuffers(app->window);
        }
        const bool is_still = (app->state.paused || app->state.show_menu) && !app->state.rewinding;
        unsettled = is_still ? unsettled - 1 : SETTLING_FRAMES;
        if (!is_seen || unsettled <= 0) {
            const double since = glfwGetTime();
            glfwWaitEventsTimeout(idle_wait);
            last = glfwGetTime();
            unsettled = last - since < idle_wait ? SETTLING_FRAMES : 0;
        } else {
            glfwPollEvents();
        }
        input_poll(&app->controls);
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
        app->state.show_controls = false;
        for (int frame = 0; frame < SETTLING_FRAMES; frame++) {
            panels_update(&app->state, &area);
        }
        draw(app, framebuffer, area);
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
    input_attach(&app->controls, app->window, &app->state);
    return gl_load() && renderer_create(&app->painter) && panels_create(app->window) ? CODE_OK : CODE_DISPLAY;
}

static exit_code view(const view_options *options) {
    viewer app = {0};
    backend_list backends;
    exit_code code = backends_open_all(&options->backends, &backends);
    const size_t named = options->backends.count, pane_count = named > 1               ? named
                                                               : options->side_by_side ? MAX_PANES
                                                                                       : 1;
    if (named > MAX_PANES) {
        return command_fail(CODE_USAGE, "the viewer shows %d backends at most", MAX_PANES);
    }
    code = code == CODE_OK ? session_open(&app.state, &options->stage, &backends, pane_count) : code;
    if (code != CODE_OK) {
        return code;
    }
    code = open_window(&app);
    code = code == CODE_OK ? show(&app, options) : code;
    panels_destroy();
    renderer_destroy(&app.painter);
    glfwTerminate();
    session_close(&app.state);
    return code;
}

exit_code command_view(int argc, char **argv) {
    view_options given = {0};
    const command_option options[] = {
        {"backend", "NAME", "a backend's name or path (default: builtin); repeat it to show several",
         .list = &given.backends},
        {"side-by-side", NULL, "start with the other backends beside it", .flag = &given.side_by_side},
        {"at", "SECONDS", "simulate this long before the first picture (default: 0)", .number = &given.at},
        {"screenshot", "FILE.png", "save that picture and exit, without showing a window", .text = &given.screenshot},
        STAGE_OPTIONS(given.stage)};
    const command_syntax syntax = {"view [SCENE] [OPTION]...",
                                   "Shows a scene in a window, with its controls.",
                                   options,
                                   COUNT_OF(options),
                                   {&given.stage.scene}};
    exit_code code;
    if (!command_parse(&syntax, argc, argv, &code) ||
        (code = output_spare_scene(given.screenshot, given.stage.scene)) != CODE_OK) {
        return code;
    }
    given.stage.scene = given.stage.scene ? given.stage.scene : scene_at(0)->name;
    return view(&given);
}
