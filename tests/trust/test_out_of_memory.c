/* Fails each allocation in turn. Usage: test_trust_out_of_memory BACKEND [SEED] */
#include "calls.h"
#include "heap.h"

#include <physics/backend.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum {
    CALLS_IN_A_GAME = 80,
    LEAST_GAME_REQUESTS = 200,
    MOST_TRIES = 100, /* for random arguments that a call accepts */
    MOST_WORLDS = 10  /* for one that has an object that it accepts */
};

static const phy_backend *backend;
static uint64_t seed = 3;
static player now, furnished;
static counted_heap heap;

/* Ends a trial, and returns whether it got as far as the failing request. A worker gets over a frame that it has no
 * memory for by trying again, so it may have nothing to report. */
static bool finish(void) {
    const bool failed = heap.requests >= heap.failing_request;
    const bool may_absorb = now.now.call == call_named("worker_shift");
    player_expect(&now, now.out_of_memory == failed || (may_absorb && now.out_of_memory == 0),
                  "a failed allocation is reported once");
    heap.failing_request = 0;
    player_expect(&now, !failed || !now.world || phy_world_step(now.world) == PHY_OK, "the world can still be used");
    assert_int_equal(phy_world_destroy(now.world), PHY_OK);
    assert_int_equal(heap.live_bytes, 0);
    return failed;
}

static bool play_with_failure(size_t request) {
    heap = (counted_heap){.failing_request = request};
    if (player_start(&now, backend, seed, counted_allocator(&heap))) {
        now.audits_all = true;
        for (int i = 0; i < CALLS_IN_A_GAME && heap.requests < request; i++) {
            player_call(&now);
        }
    } else {
        now.out_of_memory = phy_last_error().status == PHY_ERROR_OUT_OF_MEMORY;
    }
    return finish();
}

static void each_failed_allocation_of_a_game_is_reported_changes_nothing_and_leaks_nothing(void **state) {
    (void)state;
    for (size_t requests = 0; requests < LEAST_GAME_REQUESTS; seed++) {
        size_t request = 1;
        while (play_with_failure(request)) {
            request++;
        }
        assert_true(request > 1); /* the allocator is in use */
        requests += request;
    }
}

/* Leaves `furnished` a player whose world, in the snapshot, has something of every kind, and has been stepped. */
static void furnish(phy_buffer *snapshot) {
    static const struct {
        const char *call;
        int count;
    } plan[] = {{"body_create", 8},    {"collider_create", 12}, {"joint_create", 2},
                {"rig_create", 1},     {"character_create", 1}, {"ragdoll_create", 1},
                {"vehicle_create", 1}, {"water_create", 1},     {"world_step", 2}};
    assert_true(player_start(&now, backend, seed++, (phy_allocator){0}));
    if (now.is_flat) { /* it could have no rig */
        phy_world_destroy(now.world);
        assert_true(player_start(&now, backend, seed++, (phy_allocator){0}));
    }
    for (size_t i = 0; i < COUNT(plan); i++) {
        for (int made = 0, tries = 0; made < plan[i].count; tries++) {
            assert_true(tries < MOST_TRIES);
            made += player_make(&now, call_named(plan[i].call)) == PHY_OK;
        }
    }
    assert_int_equal(phy_world_save(now.world, snapshot), PHY_OK);
    assert_int_equal(phy_world_destroy(now.world), PHY_OK);
    furnished = now;
}

/* A world that has just been restored has no room to spare, so a call allocates all that it ever would. */
static phy_status make_with_failure(const phy_buffer *snapshot, const random_call *call, size_t request) {
    heap = (counted_heap){0};
    now = furnished;
    now.audits_all = true;
    now.allocator = counted_allocator(&heap);
    now.world = player_create_world(&now);
    assert_int_equal(phy_world_restore(now.world, snapshot->data, snapshot->size), PHY_OK);
    heap.failing_request = request == SIZE_MAX ? SIZE_MAX : heap.requests + request;
    return player_make(&now, call);
}

/* Leaves `furnished` about to choose arguments that the call accepts. */
static void find_arguments(phy_buffer *snapshot, const random_call *call) {
    phy_status status = PHY_ERROR_INVALID;
    for (int tries = 1; status != PHY_OK; tries++) {
        if (tries % MOST_TRIES == 0) {
            furnish(snapshot);
        }
        furnished.random += MOST_TRIES;
        status = make_with_failure(snapshot, call, SIZE_MAX);
        player_expect(&now, tries < MOST_TRIES * MOST_WORLDS, "the call can succeed");
        finish();
    }
}

/* Returns how many allocations the call makes. */
static size_t fail_each_allocation_of(phy_buffer *snapshot, const random_call *call) {
    find_arguments(snapshot, call);
    size_t request = 0;
    do {
        make_with_failure(snapshot, call, ++request);
    } while (finish());
    return request - 1;
}

static void every_call_can_succeed_and_survives_the_failure_of_each_of_its_allocations(void **state) {
    (void)state;
    phy_buffer snapshot = {0};
    size_t allocations = 0, allocating_calls = 0;
    furnish(&snapshot);
    for (size_t topic = 0; topic < call_topic_count; topic++) {
        for (size_t i = 0; i < call_topics[topic]->count; i++) {
            const random_call *call = &call_topics[topic]->calls[i];
            const bool has_no_answer = call == call_named("world_native") && !backend->world->native;
            const size_t count = has_no_answer ? 0 : fail_each_allocation_of(&snapshot, call);
            allocations += count;
            allocating_calls += count > 0;
        }
    }
    phy_buffer_free(&snapshot);
    print_message("%zu allocations failed, in %zu calls\n", allocations, allocating_calls);
    assert_true(allocating_calls >= 12); /* at the least, those that create, save, restore and step */
}

int main(int argc, char **argv) {
    backend = phy_backend_load(argc > 1 ? argv[1] : NULL);
    seed = argc > 2 ? strtoull(argv[2], NULL, 10) : seed;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_failed_allocation_of_a_game_is_reported_changes_nothing_and_leaks_nothing),
        cmocka_unit_test(every_call_can_succeed_and_survives_the_failure_of_each_of_its_allocations)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
