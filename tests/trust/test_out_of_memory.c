/* Fails each allocation of a game in turn. Usage: test_trust_out_of_memory BACKEND [SEED] */
#include "heap.h"
#include "player.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum {
    CALLS = 150
};

static const phy_backend *backend;
static uint64_t seed = 3;
static player now;

/* For the calls that the player does not make. */
static void expect_success_or_no_change(phy_status status, uint64_t before) {
    now.out_of_memory += status == PHY_ERROR_OUT_OF_MEMORY;
    player_expect(&now, status == PHY_OK || status == PHY_ERROR_OUT_OF_MEMORY, "only a lack of memory fails it");
    assert_true(fingerprint(now.world) == before);
}

static void play(void) {
    now.audits_all = true;
    for (int i = 0; i < CALLS; i++) {
        player_call(&now);
    }
    phy_buffer image = {0};
    const uint64_t before = fingerprint(now.world);
    expect_success_or_no_change(phy_world_save(now.world, &image), before);
    expect_success_or_no_change(phy_world_set_backend(now.world, backend, NULL), before);
    if (image.size > 0) {
        expect_success_or_no_change(phy_world_restore(now.world, image.data, image.size), before);
    }
    phy_buffer_free(&image);
}

/* Returns whether the game got as far as the failing request. */
static bool play_with_failure(size_t request) {
    counted_heap heap = {.failing_request = request};
    if (player_start(&now, backend, seed, counted_allocator(&heap))) {
        play();
    } else {
        now.out_of_memory = phy_last_error().status == PHY_ERROR_OUT_OF_MEMORY;
    }
    const bool failed = heap.requests >= request;
    if (now.out_of_memory != failed) {
        fail_msg("request %zu failed, and %u calls reported it", request, now.out_of_memory);
    }
    heap.failing_request = 0;
    player_expect(&now, !now.world || phy_world_update(now.world, 0) == PHY_OK, "the world can still be used");
    assert_int_equal(phy_world_destroy(now.world), PHY_OK);
    assert_int_equal(heap.live_bytes, 0);
    return failed;
}

static void each_failed_allocation_is_reported_changes_nothing_and_leaks_nothing(void **state) {
    (void)state;
    size_t request = 1;
    while (play_with_failure(request)) {
        request++;
    }
    assert_true(request > 100); /* the game did reach the library's allocations */
}

int main(int argc, char **argv) {
    backend = phy_backend_load(argc > 1 ? argv[1] : NULL);
    seed = argc > 2 ? strtoull(argv[2], NULL, 10) : seed;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_failed_allocation_is_reported_changes_nothing_and_leaks_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
