/* Long runs, and many at once. Usage: test_trust_soak_threads BACKEND [SIMULATED_MINUTES] */
#include "backends.h"
#include "heap.h"

#include <physics/physics.h>

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum {
    PAIRS = 8,
    STEPS_BETWEEN_SPAWNS = 10,
    STEPS_IN_A_MINUTE = 3600,
    WORLDS = 8
};

static const phy_backend *backends[2];
static unsigned minutes = 2;

/* Throws welded pairs at the ground through a trigger, where they break, and destroys the oldest. */
typedef struct mill {
    phy_world *world;
    phy_node pairs[PAIRS];
    unsigned breaks, failures;
} mill;

static phy_body add_piece(mill *m, phy_node parent, phy_shape shape, float x) {
    phy_body_def def = phy_body_def_default(PHY_DYNAMIC);
    def.parent = parent;
    def.pose.position.x = x;
    def.linear_velocity.y = -6;
    def.mass = 1;
    def.name = "piece";
    const phy_body body = phy_body_create(m->world, &def);
    const phy_collider_def collider = phy_collider_def_default(shape);
    m->failures += phy_collider_create(m->world, body, &collider).id == 0;
    return body;
}

static void spawn(mill *m, unsigned number) {
    phy_node *pair = &m->pairs[number % PAIRS];
    m->failures += pair->id != 0 && phy_node_destroy(m->world, *pair) != PHY_OK;
    phy_node_def def = phy_node_def_default();
    def.pose = phy_pose_make((phy_vec3){0.4f * (float)(number % 5), 2, 0.4f * (float)(number % 3)},
                             phy_quat_from_axis_angle((phy_vec3){1, 2, 3}, (float)(number % 7)));
    *pair = phy_node_create(m->world, &def);
    const float size = 0.2f + 0.001f * (float)(number % 100);
    const phy_vec3 corners[] = {{size, 0, 0}, {0, size, 0}, {0, 0, size}, {-size, -size, -size}};
    phy_mesh *hull = phy_mesh_create_hull(corners, 4);
    const phy_body a = add_piece(m, *pair, phy_shape_mesh(hull), -0.3f),
                   b = add_piece(m, *pair, phy_shape_box((phy_vec3){size, size, size}), 0.3f);
    phy_mesh_release(hull);
    phy_joint_def weld = phy_joint_def_fixed(m->world, a, b, def.pose.position);
    weld.break_force = 30;
    m->failures += phy_joint_create(m->world, &weld).id == 0;
}

static mill start_mill(const phy_backend *backend, phy_allocator allocator) {
    phy_world_def def = phy_world_def_default(backend);
    def.allocator = allocator;
    const mill m = {.world = phy_world_create(&def)};
    const phy_body_def ground_def = phy_body_def_default(PHY_STATIC);
    const phy_body ground = phy_body_create(m.world, &ground_def);
    phy_collider_def collider = phy_collider_def_default(phy_shape_plane());
    phy_collider_create(m.world, ground, &collider);
    collider.shape = phy_shape_sphere(1);
    collider.is_trigger = true;
    phy_collider_create(m.world, ground, &collider);
    return m;
}

static void run_mill(mill *m, unsigned steps) {
    for (unsigned i = 0; i < steps; i++) {
        const unsigned step = (unsigned)phy_world_step_count(m->world);
        if (step % STEPS_BETWEEN_SPAWNS == 0) {
            spawn(m, step / STEPS_BETWEEN_SPAWNS);
        }
        m->failures += phy_world_step(m->world) != PHY_OK;
        for (size_t e = 0; e < phy_world_event_count(m->world); e++) {
            m->breaks += phy_world_event(m->world, e)->type == PHY_JOINT_BREAK;
        }
    }
}

static void memory_stays_flat_through_spawning_breaking_and_destroying(void **state) {
    (void)state;
    counted_heap heap = {0};
    mill m = start_mill(backends[0], counted_allocator(&heap));
    run_mill(&m, STEPS_IN_A_MINUTE);
    const size_t warm_bytes = heap.live_bytes;
    run_mill(&m, (minutes - 1) * STEPS_IN_A_MINUTE);
    print_message("%zu bytes after 1 minute, %zu after %u; %u joints broke\n", warm_bytes, heap.live_bytes, minutes,
                  m.breaks);
    assert_int_equal(m.failures, 0);
    assert_true(m.breaks > minutes * STEPS_IN_A_MINUTE / STEPS_BETWEEN_SPAWNS / 2);
    /* Arrays grow by half when a busier moment than any before comes along; a leak would grow without end. */
    assert_true(heap.live_bytes <= warm_bytes + warm_bytes / 2);
    phy_world_destroy(m.world);
    assert_int_equal(heap.live_bytes, 0);
}

typedef struct job {
    unsigned index;
    uint64_t checksum;
} job;

static void *run_job(void *context) {
    job *j = context;
    mill m = start_mill(backends[j->index % 2], (phy_allocator){0});
    run_mill(&m, 100 + 10 * j->index);
    j->checksum = m.failures == 0 ? phy_world_checksum(m.world) : 0;
    phy_world_destroy(m.world);
    return NULL;
}

static void eight_worlds_of_mixed_backends_on_eight_threads_match_their_serial_runs(void **state) {
    (void)state;
    job jobs[WORLDS];
    pthread_t threads[WORLDS];
    for (unsigned i = 0; i < WORLDS; i++) {
        jobs[i].index = i;
        assert_int_equal(pthread_create(&threads[i], NULL, run_job, &jobs[i]), 0);
    }
    for (unsigned i = 0; i < WORLDS; i++) {
        assert_int_equal(pthread_join(threads[i], NULL), 0);
    }
    for (unsigned i = 0; i < WORLDS; i++) {
        job serial = {i, 0};
        run_job(&serial);
        assert_true(serial.checksum != 0 && serial.checksum == jobs[i].checksum);
    }
}

int main(int argc, char **argv) {
    choose_backends(argc > 1 ? argv[1] : NULL, backends);
    minutes = argc > 2 ? (unsigned)strtoul(argv[2], NULL, 10) : minutes;
#ifdef __SANITIZE_THREAD__ /* it has nothing to find in the soak, which runs on one thread */
    cmocka_set_test_filter("eight_worlds_*");
#endif
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_stays_flat_through_spawning_breaking_and_destroying),
        cmocka_unit_test(eight_worlds_of_mixed_backends_on_eight_threads_match_their_serial_runs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
