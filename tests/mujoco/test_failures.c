/* MuJoCo's errors and warnings become a status, and the game's own handler is left alone. */
#include "cases.h"

#include <physics/mujoco.h>

#include <mujoco/mujoco.h>

#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>

static int messages, caught;
static jmp_buf after_error;

static void count_text(const char *text) {
    (void)text;
    messages++;
}

/* Installs a process-wide handler that counts, or with false takes it away. */
#if mjVERSION_HEADER >= 3010000
static void count_message(const mjLogMessage *message) {
    count_text(message->subject);
}

static void count_messages(bool on) {
    expect((mju_setLogHandler(on ? count_message : NULL) == count_message) != on);
}
#else
static void count_messages(bool on) {
    expect((mju_user_warning == count_text) != on);
    mju_user_warning = on ? count_text : NULL;
}
#endif

static void catch_message(const char *text, bool is_error) {
    (void)text;
    caught++;
    if (is_error) {
        longjmp(after_error, 1);
    }
}

static void *warn(void *unused) {
    mju_warning("another thread's");
    return unused;
}

static void a_thread_catches_its_own_messages_and_no_others(void) {
    messages = caught = 0;
    count_messages(true);
    expect(phy_mujoco_catch_messages(catch_message) == NULL);
    mju_warning("this thread's");
    if (setjmp(after_error) == 0) {
        mju_error("this thread's");
    }
    pthread_t other;
    expect_equal(pthread_create(&other, NULL, warn, NULL), 0);
    pthread_join(other, NULL);
    expect(phy_mujoco_catch_messages(NULL) == catch_message);
    mju_warning("the game's own");
    count_messages(false);
    expect_equal(caught, 2);
    expect_equal(messages, 2);
}

/* One dense island needs many times the arena that a model starts with. Gauss-Seidel's matrix outgrows it with a
 * warning, and Newton's factors then with an error, which MuJoCo drops if that warning was jumped out of. */
static void a_full_arena_grows_without_a_word(void) {
    phy_mujoco_options options = phy_mujoco_options_default();
    options.solver = CHOOSE("Gauss-Seidel", "Newton") ? PHY_MUJOCO_SOLVER_NEWTON : PHY_MUJOCO_SOLVER_GAUSS_SEIDEL;
    phy_world_def def = world_def();
    def.backend_options = &options.base;
    phy_world *world = make_world_from(&def);
    add_ground(world);
    phy_body top = NO_BODY;
    for (int row = 0; row < 8; row++) {
        for (int i = 0; i < 8 - row; i++) {
            top = ADD(world, .shape = cube(0.5f), .at = {1.1f * ((float)i + 0.5f * (float)row), 0.5f + (float)row, 0});
        }
    }
    count_messages(true);
    messages = 0;
    step(world, 10);
    mju_warning("the game's own");
    count_messages(false);
    expect_equal(messages, 1);
    expect_near(height_of(world, top), 7.5f, 0.01f);
}

static void a_body_that_leaves_the_range_of_numbers_is_named_and_nothing_is_lost(void) {
    phy_world *world = make_world();
    const phy_body stone = ADD(world, .at = {0, 5, 0});
    const phy_body rocket = ADD(world, .name = "rocket", .at = {9.99e11f, 0, 0});
    expect_ok(phy_body_set_speed_limits(world, rocket, 1e12f, 200));
    expect_ok(phy_body_set_linear_velocity(world, rocket, vec(5e11f, 0, 0)));
    expect_status(phy_world_step(world), PHY_ERROR_DIVERGED);
    expect_message("rocket");
    expect_near(height_of(world, stone), 5, 0);
    expect_ok(phy_body_destroy(world, rocket));
    step(world, 1);
    expect_near(speed_of(world, stone), GRAVITY * STEP, 1e-6f);
}

typedef struct budget {
    int left, live;
} budget;

static void *allocate(size_t size, void *context) {
    budget *own = context;
    if (own->left-- == 0) {
        return NULL;
    }
    own->live++;
    return malloc(size);
}

static void release(void *memory, void *context) {
    ((budget *)context)->live--;
    free(memory);
}

static void each_allocation_of_a_step_can_fail_and_the_step_be_retried(void) {
    static budget memory;
    int failures = 0;
    for (bool failed = true; failed; failures += failed) {
        memory = (budget){.left = -1};
        phy_world_def def = world_def();
        def.allocator = (phy_allocator){allocate, release, &memory};
        phy_world *world = phy_world_create(&def);
        add_ground(world);
        const phy_body a = ADD(world, .at = {0, 0.5f, 0}), b = ADD(world, .at = {2, 0.5f, 0});
        DRIVE(world, add_hinge(world, a, b, vec(1, 0.5f, 0), X_AXIS), .stiffness = 10);
        memory.left = failures;
        const phy_status status = phy_world_step(world);
        failed = memory.left < 0;
        memory.left = -1;
        expect_equal(status, failed ? PHY_ERROR_OUT_OF_MEMORY : PHY_OK);
        step(world, 1);
        expect_near(height_of(world, b), 0.5f, 0.001f);
        expect_ok(phy_world_destroy(world));
        expect_equal(memory.live, 0);
    }
    expect_above(failures, 20);
}

int main(int argc, char **argv) {
    static const test_case cases[] = {CASE(a_thread_catches_its_own_messages_and_no_others),
                                      CASE(a_full_arena_grows_without_a_word),
                                      CASE(a_body_that_leaves_the_range_of_numbers_is_named_and_nothing_is_lost),
                                      CASE(each_allocation_of_a_step_can_fail_and_the_step_be_retried)};
    return run_cases(phy_backend_mujoco(), argc, argv, cases, COUNT(cases), false);
}
