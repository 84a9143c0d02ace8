/* Usage: test_trust_random_calls BACKEND [CALLS [FIRST_SEED]]
 *
 * Each seed is one world. Only calls made once on BACKEND count toward CALLS: not replays, or those after a swap. */
#include "backends.h"
#include "calls.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum {
    CALLS_IN_AN_EPISODE = 100,
    EPISODES_IN_A_WORLD = 3, /* a call costs more as its world fills up, so most worlds are short */
    EPISODES_IN_A_LONG_WORLD = 10,
    LONG_WORLD_RARITY = 24
};

static const phy_backend *backends[2];
static uint64_t wanted_calls = DEFAULT_CALLS, first_seed = 1, calls_elsewhere;
static player now, saved; /* large, and the callbacks point to the first */

/* Returns the hash of where the calls led. */
static uint64_t play_episode(void) {
    for (int i = 0; i < CALLS_IN_AN_EPISODE; i++) {
        player_call(&now);
    }
    return fingerprint(&now) ^ now.history;
}

static void attach_backend(void) {
    const backend_options options = options_for(now.backend, now.options);
    player_expect(&now, phy_world_set_backend(now.world, now.backend, options_base(&options)) == PHY_OK,
                  "the backend can be changed");
}

/* What a snapshot does not hold is put back first. A full one may go to a new world. */
static void rewind_to(const phy_buffer *snapshot, bool moves) {
    const bool options_changed = now.options != saved.options;
    now = saved;
    phy_world_set_callbacks(now.world, now.before_step, now.after_step, &now);
    phy_world_set_contact_callbacks(now.world, player_contact_callbacks(&now));
    if (moves) {
        phy_world_destroy(now.world);
        now.lends_tasks = !now.lends_tasks;
        now.world = player_create_world(&now);
    } else if (options_changed) {
        attach_backend();
    }
    player_expect(&now, phy_world_restore(now.world, snapshot->data, snapshot->size) == PHY_OK,
                  "a snapshot can be restored");
}

static void play_and_replay(phy_buffer *snapshot) {
    const bool light = chance(&now, 2), moves = !light && chance(&now, 2);
    const phy_status status = (light ? phy_world_save_light : phy_world_save)(now.world, snapshot);
    player_expect(&now, status == PHY_OK, "a world can be saved");
    const uint64_t at_save = fingerprint(&now);
    now.owes_restore = light;
    saved = now;
    const uint64_t outcome = play_episode();
    rewind_to(snapshot, moves);
    player_expect(&now, fingerprint(&now) == at_save, "a restore brings back all that was saved");
    player_expect(&now, play_episode() == outcome, "a replay matches");
    now.owes_restore = false;
}

static void swap_to(const phy_backend *backend) {
    const uint64_t before = fingerprint(&now);
    now.backend = backend;
    now.options = 0;
    attach_backend();
    player_expect(&now, fingerprint(&now) == before, "a change of backend changes nothing else");
}

static void play_on_the_other_backend(void) {
    const uint64_t calls_before = now.calls;
    swap_to(backends[1]);
    play_episode();
    swap_to(backends[0]);
    calls_elsewhere += now.calls - calls_before;
}

static void expect_every_begin_to_end(void) {
    now.plays_in_callbacks = false;
    for (phy_node root = phy_node_first_child(now.world, (phy_node){0}); root.id != 0;
         root = phy_node_first_child(now.world, (phy_node){0})) {
        assert_int_equal(phy_node_destroy(now.world, root), PHY_OK);
    }
    player_expect(&now, phy_world_step(now.world) == PHY_OK, "an emptied world steps");
    player_read_events(&now);
    player_expect(&now, now.open_count == 0, "every begin or enter has its end or exit");
}

static void no_sequence_of_calls_breaks_the_model(void **state) {
    (void)state;
    phy_buffer snapshot = {0};
    uint64_t calls = 0, seed = first_seed;
    for (; calls - calls_elsewhere < wanted_calls; seed++) {
        assert_true(player_start(&now, backends[0], seed, (phy_allocator){0}));
        now.plays_in_callbacks = seed % 2 == 0;
        const int episodes = chance(&now, LONG_WORLD_RARITY) ? EPISODES_IN_A_LONG_WORLD : EPISODES_IN_A_WORLD;
        for (int episode = 0; episode < episodes; episode++) {
            if (chance(&now, 4)) {
                play_and_replay(&snapshot);
            } else if (chance(&now, 12)) {
                play_on_the_other_backend();
            } else {
                play_episode();
            }
        }
        expect_every_begin_to_end();
        calls += now.calls;
        assert_int_equal(phy_world_destroy(now.world), PHY_OK);
    }
    phy_buffer_free(&snapshot);
    print_message("%" PRIu64 " calls on %s, with seeds %" PRIu64 " to %" PRIu64 "\n", calls - calls_elsewhere,
                  phy_backend_name(backends[0]), first_seed, seed - 1);
}

int main(int argc, char **argv) {
    choose_backends(argc > 1 ? argv[1] : NULL, backends);
    wanted_calls = argc > 2 ? strtoull(argv[2], NULL, 10) : wanted_calls;
    first_seed = argc > 3 ? strtoull(argv[3], NULL, 10) : first_seed;
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_sequence_of_calls_breaks_the_model)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
