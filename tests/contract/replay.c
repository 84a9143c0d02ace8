#include "replay.h"

#include "busy_world.h"
#include "command.h"
#include "scene.h"

#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

static void close_file(void *file) {
    fclose(file);
}

static FILE *make_temporary_file(void) {
    FILE *file = tmpfile();
    expect(file != NULL);
    return release_later(close_file, file);
}

static void run_this_program(FILE *input, FILE *output) {
    static char option[] = "--replay";
    const command *asked = current_command();
    char **arguments = allocate_for_trial((size_t)asked->argc + 2, sizeof *arguments);
    memcpy((void *)arguments, (const void *)asked->argv, (size_t)asked->argc * sizeof *arguments);
    arguments[asked->argc] = option;

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(input), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO);
    pid_t child = 0;
    const int error = posix_spawnp(&child, asked->argv[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    expect_equal(error, 0);
    int status = 0;
    expect(waitpid(child, &status, 0) == child);
    expect_equal(status, 0);
}

uint64_t replay_in_another_process(const phy_buffer *snapshot) {
    FILE *input = make_temporary_file();
    FILE *output = make_temporary_file();
    expect(fwrite(&snapshot->size, sizeof snapshot->size, 1, input) == 1 &&
           fwrite(snapshot->data, snapshot->size, 1, input) == 1);
    expect(fseek(input, 0, SEEK_SET) == 0);
    run_this_program(input, output);
    uint64_t hash = 0;
    expect(fseek(output, 0, SEEK_SET) == 0 && fread(&hash, sizeof hash, 1, output) == 1);
    return hash;
}

static void replay(void) {
    size_t size = 0;
    expect(fread(&size, sizeof size, 1, stdin) == 1);
    void *snapshot = allocate_for_trial(size, 1);
    expect(fread(snapshot, size, 1, stdin) == 1);
    phy_world *world = make_world();
    expect_ok(phy_world_restore(world, snapshot, size));
    expect(phy_world_restore_was_exact(world));
    const uint64_t hash = play(world, REPLAY_STEPS);
    expect(fwrite(&hash, sizeof hash, 1, stdout) == 1);
}

const test_case replay_from_input = CASE(replay);
