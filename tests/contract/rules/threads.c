/* Thread counts, job systems, and worlds on threads of their own. */
#include "busy_world.h"
#include "topics.h"

#include <pthread.h>

/* The busy world, with enough beside it that a backend finds work to share out. */
static phy_world *make_large_world(const phy_world_def *def) {
    phy_world *world = make_world_from(def);
    fill_busy_world(world);
    const phy_shape shape = declared().shapes & (1u << PHY_BOX) ? cube(0.5f) : phy_shape_sphere(0.5f);
    for (int i = 0; i < 300; i++) {
        const int row = i / 30;
        const int column = i / 3 % 10;
        ADD(world, .shape = shape, .at = {20 + 2 * (float)row, 0.52f + 1.02f * (float)(i % 3), 2 * (float)column},
            .turn = yaw(0.1f * (float)i));
    }
    return world;
}

static void run_backwards(phy_task_fn task, uint32_t count, void *data, void *context) {
    (void)context;
    for (uint32_t index = count; index-- > 0;) {
        task(index, index % 3, data);
    }
}

static void any_thread_count_or_job_system_gives_the_same_bits(void) {
    require_determinism(PHY_DETERMINISM_SAME_BUILD);
    phy_world_def def = world_def();
    const uint64_t alone = play(make_large_world(&def), 30);
    for (def.threads = 2; def.threads <= 3; def.threads++) {
        expect_equal(play(make_large_world(&def), 30), alone);
    }
    def.task_runner = (phy_task_runner){run_backwards, 3, NULL};
    expect_equal(play(make_large_world(&def), 30), alone);
}

static void a_thread_count_is_never_refused(void) {
    phy_world_def def = world_def();
    def.threads = 1000000;
    phy_world *world = make_world_from(&def);
    const phy_body ball = ADD(world, .mass = 1);
    step(world, 1);
    expect_near(speed_of(world, ball), GRAVITY * STEP, 1e-4);
}

typedef struct job {
    phy_world *world;
    size_t hits;
    phy_status status;
} job;

/* Other threads use no checks: a failed one would leave through the first thread's stack. */
static void run_together(void *(*work)(void *), job jobs[2]) {
    pthread_t other;
    expect_equal(pthread_create(&other, NULL, work, &jobs[1]), 0);
    work(&jobs[0]);
    expect_equal(pthread_join(other, NULL), 0);
}

static void *take_steps(void *context) {
    job *mine = context;
    for (int i = 0; i < 60 && mine->status == PHY_OK; i++) {
        mine->status = phy_world_step(mine->world);
    }
    return NULL;
}

static void separate_worlds_run_on_separate_threads(void) {
    require_determinism(PHY_DETERMINISM_SAME_BUILD);
    phy_world *alone = make_busy_world();
    step(alone, 60);
    job jobs[] = {{.world = make_busy_world()}, {.world = make_busy_world()}};
    run_together(take_steps, jobs);
    for (size_t i = 0; i < COUNT(jobs); i++) {
        expect_equal(jobs[i].status, PHY_OK);
        expect_equal(phy_world_checksum(jobs[i].world), phy_world_checksum(alone));
    }
}

static void *look_around(void *context) {
    job *mine = context;
    for (int i = 0; i < 100; i++) {
        phy_hit hit;
        if (phy_query_ray(mine->world, vec(0.04f * (float)i - 2, 9, 0), vec(0, -1, 0), INFINITY, NULL, &hit)) {
            mine->hits += phy_node_world_pose(mine->world, phy_body_node(mine->world, hit.body)).position.y > 0;
            mine->hits += phy_body_contacts(mine->world, hit.body, NULL, 0);
        }
    }
    return NULL;
}

static void queries_and_getters_run_together_between_steps(void) {
    phy_world *world = make_busy_world();
    for (int round = 0; round < 10; round++) {
        play(world, 3);
        job jobs[] = {{.world = world}, {.world = world}, {.world = world}};
        run_together(look_around, jobs);
        look_around(&jobs[2]);
        expect(jobs[2].hits > 0 && jobs[0].hits == jobs[2].hits && jobs[1].hits == jobs[2].hits);
    }
}

static void *fail_if_given_a_world(void *context) {
    job *mine = context;
    if (mine->world) {
        phy_body_wake(mine->world, NO_BODY);
    }
    mine->status = phy_last_error().status;
    return NULL;
}

static void each_thread_has_its_own_last_error(void) {
    job jobs[] = {{.world = NULL}, {.world = make_world()}};
    run_together(fail_if_given_a_world, jobs);
    expect_equal(jobs[1].status, PHY_ERROR_STALE_HANDLE);
    expect_equal(phy_last_error().status, PHY_OK);
}

TOPIC(threads, CASE(any_thread_count_or_job_system_gives_the_same_bits), CASE(a_thread_count_is_never_refused),
      CASE(separate_worlds_run_on_separate_threads), CASE(queries_and_getters_run_together_between_steps),
      CASE(each_thread_has_its_own_last_error));
