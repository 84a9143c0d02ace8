#include "game.h"
#include "window.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] = "Usage: game [--backend NAME] [--replay FILE [--headless]] [--record FILE]\n"
                            "  --backend   builtin (the default), bullet or mujoco\n"
                            "  --replay    takes the keys from a script, such as win.keys\n"
                            "  --headless  with no window, as fast as it can; fails unless the script wins\n"
                            "  --record    writes the keys that were played as a script\n";

typedef struct options {
    const char *backend, *replay, *record;
    bool headless;
} options;

static bool read_options(int argc, char **argv, options *chosen) {
    for (int index = 1; index < argc; ++index) {
        const bool has_value = index + 1 < argc;
        if (strcmp(argv[index], "--headless") == 0) {
            chosen->headless = true;
        } else if (strcmp(argv[index], "--backend") == 0 && has_value) {
            chosen->backend = argv[++index];
        } else if (strcmp(argv[index], "--replay") == 0 && has_value) {
            chosen->replay = argv[++index];
        } else if (strcmp(argv[index], "--record") == 0 && has_value) {
            chosen->record = argv[++index];
        } else {
            return false;
        }
    }
    return chosen->replay || !chosen->headless;
}

/* Returns NULL, or why the game could not go on. */
static const char *play(game_state *game, bool headless) {
    if (!headless) {
#ifdef GAME_HAS_WINDOW
        return window_play(game);
#else
        return "this build has no window; --headless replays a script without one";
#endif
    }
    while (!game->progress.won && !script_is_over(game->replay)) {
        /* Frames of a 144 Hz display, so that most of them take no step. */
        if (!game_advance(game, 1.0 / 144)) {
            return phy_last_error().message;
        }
    }
    return NULL;
}

static void print_outcome(const game_state *game) {
    const phy_vec3 feet = phy_character_state_of(game->world, game->level.player).pose.position;
    printf("%s at (%.1f, %.1f, %.1f) after %.2f s. Gems: %d of %d. Restarts: %d. Thuds: %d.\n",
           game->progress.won ? "Won" : "Stopped", feet.x, feet.y, feet.z, phy_world_time(game->world),
           game->progress.gems, LEVEL_GEMS, game->restarts, game->thuds);
}

int main(int argc, char **argv) {
    options chosen = {.backend = "builtin"};
    if (!read_options(argc, argv, &chosen)) {
        fputs(usage, stderr);
        return 2;
    }
    static script replay;
    static script recording;
    if (chosen.replay && !script_read(&replay, chosen.replay)) {
        return EXIT_FAILURE;
    }

    const phy_backend *backend = phy_backend_load(chosen.backend);
    game_state game = {0};
    const char *problem;
    if (backend && game_start(&game, backend)) {
        game.replay = chosen.replay ? &replay : NULL;
        game.recording = chosen.record ? &recording : NULL;
        problem = play(&game, chosen.headless);
    } else {
        problem = phy_last_error().message;
    }

    if (problem) {
        fprintf(stderr, "game: %s\n", problem);
    } else {
        print_outcome(&game);
    }
    const bool recorded = recording.length == 0 || script_write(&recording, chosen.record);
    const bool succeeded = !problem && recorded && (game.progress.won || !chosen.headless);
    game_end(&game);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
