/* A game loop at 120 frames a second over physics that cannot keep up: first stepping the world itself, then leaving
 * that to a worker. Usage: worker [builtin|bullet|mujoco] */
#include <physics/physics.h>

#include <stdio.h>
#include <stdlib.h>
#include <threads.h>
#include <time.h>

enum {
    FRAME_RATE = 120,
    FRAMES = 120,
    INLINE_FRAMES = 5, /* enough to see what they cost */
    BOXES = 50,
    FRAMES_A_SHOT = 10
};

static const double STEP_COST = 0.04; /* s: over twice the time that a step simulates, on any machine */

static double now(void) {
    struct timespec time;
    timespec_get(&time, TIME_UTC);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void sleep_until(double time) {
    const double wait = time - now();
    if (wait > 0) {
        thrd_sleep(&(struct timespec){.tv_nsec = (long)(wait * 1e9)}, NULL);
    }
}

static void stop_on_error(phy_error error, void *context) {
    (void)context;
    fprintf(stderr, "%s\n", error.message);
    exit(EXIT_FAILURE);
}

/* Stands for a scene that is far too heavy: it keeps a processor busy, as that would. */
static void overload(phy_world *world, double dt, void *context) {
    (void)world;
    (void)dt;
    (void)context;
    for (const double end = now() + STEP_COST; now() < end;) {
    }
}

static phy_world *create_world(const char *backend_name) {
    phy_world_def def = phy_world_def_default(phy_backend_load(backend_name));
    if (!def.backend) {
        stop_on_error(phy_last_error(), NULL);
    }
    def.on_error = stop_on_error;
    def.before_step = overload;
    phy_world *world = phy_world_create(&def);

    const phy_body_def ground = phy_body_def_default(PHY_STATIC);
    const phy_collider_def plane = phy_collider_def_default(phy_shape_plane());
    phy_collider_create(world, phy_body_create(world, &ground), &plane);
    const phy_collider_def cube = phy_collider_def_default(phy_shape_box((phy_vec3){0.5f, 0.5f, 0.5f}));
    for (int i = 0; i < BOXES; ++i) {
        phy_body_def box = phy_body_def_default(PHY_DYNAMIC);
        box.pose = phy_pose_at((float)(i % 10), 0.5f + floorf((float)i / 10), 0);
        phy_collider_create(world, phy_body_create(world, &box), &cube);
    }
    return world;
}

static double frame_rate_without_a_worker(phy_world *world) {
    const double start = now();
    double elapsed = 1.0 / 60;
    for (int frame = 0; frame < INLINE_FRAMES; ++frame) {
        const double before = now();
        phy_world_update(world, elapsed);
        sleep_until(before + 1.0 / FRAME_RATE);
        elapsed = now() - before;
    }
    return INLINE_FRAMES / (now() - start);
}

static void shoot(phy_worker *worker, int shot) {
    phy_body_def ball = phy_body_def_default(PHY_DYNAMIC);
    ball.pose = phy_pose_at((float)shot, 2, 1.2f);
    ball.linear_velocity.z = -10;
    const phy_collider_def sphere = phy_collider_def_default(phy_shape_sphere(0.4f));
    if (phy_worker_spawn(worker, (uint64_t)shot, &ball, &sphere, 1) != PHY_OK) {
        stop_on_error(phy_last_error(), NULL);
    }
}

typedef struct tally {
    size_t spawned, events;
    float highest; /* of the bodies as drawn */
} tally;

static void draw(const phy_frame *frame, tally *seen) {
    for (size_t i = 0; i < frame->result_count; ++i) {
        const phy_command_result result = phy_frame_result(frame, i);
        seen->spawned += result.type == PHY_COMMAND_SPAWN && result.error.status == PHY_OK;
    }
    seen->events += frame->event_count;
    const float blend = phy_frame_blend_factor(frame);
    for (size_t i = 0; i < frame->body_count; ++i) {
        const phy_pose pose = phy_frame_interpolated_pose(frame, i, blend);
        seen->highest = fmaxf(seen->highest, pose.position.y);
    }
}

static int by_value(const void *a, const void *b) {
    const double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

static bool play_with_a_worker(phy_world *world) {
    const uint64_t first_step = phy_world_step_count(world);
    const phy_worker_def def = phy_worker_def_default();
    phy_worker *worker = phy_worker_create(world, &def);
    tally seen = {0};
    double busy[FRAMES];
    const double start = now();
    for (int frame = 0; frame < FRAMES; ++frame) {
        const double before = now();
        if (frame % FRAMES_A_SHOT == 0) {
            shoot(worker, frame / FRAMES_A_SHOT);
        }
        draw(phy_worker_take_frame(worker), &seen);
        busy[frame] = now() - before;
        sleep_until(start + (double)(frame + 1) / FRAME_RATE);
    }
    const double rate = FRAMES / (now() - start);

    phy_worker_stop(worker);
    const phy_frame *last = phy_worker_take_frame(worker);
    draw(last, &seen);
    qsort(busy, FRAMES, sizeof *busy, by_value);
    printf("with a worker:    %5.1f frames a second, each busy for %.3f ms (median) and %.3f ms at worst\n", rate,
           1000 * busy[FRAMES / 2], 1000 * busy[FRAMES - 1]);
    printf("physics took %d steps and dropped %d; %zu balls and %zu events came back; the top box was %.1f m up\n",
           (int)(last->step_count - first_step), (int)last->dropped_steps, seen.spawned, seen.events, seen.highest);
    const bool good = rate > 0.9 * FRAME_RATE && busy[FRAMES / 2] < 0.1 / FRAME_RATE && last->dropped_steps > 0 &&
                      seen.spawned == FRAMES / FRAMES_A_SHOT;
    phy_worker_destroy(worker);
    return good;
}

int main(int argc, char **argv) {
    phy_world *world = create_world(argc > 1 ? argv[1] : "builtin");
    printf("without a worker: %5.1f frames a second\n", frame_rate_without_a_worker(world));
    const bool good = play_with_a_worker(world);
    phy_world_destroy(world);
    return good ? EXIT_SUCCESS : EXIT_FAILURE;
}
