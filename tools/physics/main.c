/* The physics command: picks a subcommand. */
#include "command.h"
#include "scene.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

typedef struct subcommand {
    const char *name, *summary;
    exit_code (*run)(int argc, char **argv);
} subcommand;

#ifndef PHYSICS_HAS_VIEW
exit_code command_view(int argc, char **argv) {
    (void)argc;
    (void)argv;
    return command_fail(CODE_DISPLAY, "this build has no viewer, which needs GLFW, OpenGL, Dear ImGui and libpng");
}
#endif

static const subcommand subcommands[] = {
    {"backends", "show what each backend can do", command_backends},
    {"run", "simulate a scene, and print or save the result", command_run},
    {"compare", "simulate a scene on every backend, and show where they differ", command_compare},
    {"export", "write a scene as MJCF, for MuJoCo's own tools", command_export},
    {"view", "show a scene in a window, on one backend or all side by side", command_view},
};

static void print_help(FILE *out) {
    fputs("Usage: physics COMMAND [SCENE] [OPTION]...\n"
          "       physics --help | --version\n\n"
          "Commands (each takes --help):\n",
          out);
    for (size_t i = 0; i < COUNT_OF(subcommands); i++) {
        fprintf(out, "  %-17s %s\n", subcommands[i].name, subcommands[i].summary);
    }
    fputs("\nSCENE is a .gltf, .glb, .vrm, .urdf, .xml or .mjcf file, a snapshot, or one of:\n", out);
    for (size_t i = 0; i < scene_count(); i++) {
        fprintf(out, "  %-17s %s\n", scene_at(i)->name, scene_describe(scene_at(i)).text);
    }
    fputs("\nExit codes: 0 done; 1 the simulation failed; 2 bad arguments; 3 the scene cannot be loaded;\n"
          "4 the backend cannot be loaded; 5 a result cannot be written; 6 there is no display or OpenGL.\n",
          out);
}

static exit_code dispatch(int argc, char **argv) {
    if (argc < 2) {
        print_help(stderr);
        return CODE_USAGE;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        print_help(stdout);
        return CODE_OK;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("physics %s\n", phy_version());
        return CODE_OK;
    }
    for (size_t i = 0; i < COUNT_OF(subcommands); i++) {
        if (strcmp(argv[1], subcommands[i].name) == 0) {
            return subcommands[i].run(argc - 1, argv + 1);
        }
    }
    return command_fail(CODE_USAGE, "unknown command \"%s\"; see physics --help", argv[1]);
}

int main(int argc, char **argv) {
    const exit_code code = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        return (int)command_fail(CODE_OUTPUT, "cannot write to standard output: %s", strerror(errno));
    }
    return (int)code;
}
