/* What a world asks of its allocator. */
#include "busy_world.h"
#include "topics.h"

#include <stdlib.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

typedef struct allocation_counts {
    size_t allocations, outstanding, bad_calls;
    size_t allowance; /* allocations left before they fail */
} allocation_counts;

static void *allocate(size_t size, void *context) {
    allocation_counts *counts = context;
    counts->bad_calls += size == 0;
    if (counts->allowance == 0 || size == 0) {
        return NULL;
    }
    counts->allowance--;
    counts->allocations++;
    counts->outstanding++;
    return malloc(size);
}

static void release(void *memory, void *context) {
    allocation_counts *counts = context;
    counts->bad_calls += memory == NULL;
    counts->outstanding--;
    free(memory);
}

static void check_for_leaks(void *context) {
    const allocation_counts *counts = context;
    if (counts->outstanding > 0 || counts->bad_calls > 0) {
        trial_miss("%zu blocks outlived their world, and %zu calls were for nothing", counts->outstanding,
                   counts->bad_calls);
    }
}

/* The counts are checked after the world is destroyed. */
static phy_world *make_counted_world(allocation_counts **counts) {
    *counts = release_later(check_for_leaks, allocate_for_trial(1, sizeof **counts));
    (*counts)->allowance = SIZE_MAX;
    phy_world_def def = world_def();
    def.allocator = (phy_allocator){allocate, release, *counts};
    return make_world_from(&def);
}

static void a_world_returns_all_the_memory_that_it_took(void) {
    allocation_counts *counts;
    phy_world *world = make_counted_world(&counts);
    phy_buffer *snapshot = make_buffer();
    fill_busy_world(world);
    play(world, 20);
    expect_ok(phy_world_save_light(world, snapshot));
    play(world, 20);
    expect_ok(phy_world_restore(world, snapshot->data, snapshot->size));
    expect_ok(phy_world_set_backend(world, subject().backend, subject().options));
    expect_ok(phy_world_reset(world));
    play(world, 5);
    expect(counts->outstanding > 0);
}

typedef struct arena {
    max_align_t *next, *end;
} arena;

static void *allocate_from_arena(size_t size, void *context) {
    arena *room = context;
    const size_t units = (size + sizeof *room->next - 1) / sizeof *room->next;
    if (units > (size_t)(room->end - room->next)) {
        return NULL;
    }
    room->next += units;
    return room->next - units;
}

static void keep_in_arena(void *memory, void *context) {
    (void)memory;
    (void)context;
}

/* Only glibc tells. */
static size_t bytes_held_by_malloc(void) {
#ifdef __GLIBC__
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
#else
    return 0;
#endif
}

static void an_engine_that_declares_the_worlds_allocator_takes_nothing_from_malloc(void) {
    require_feature(PHY_FEATURE_WORLD_ALLOCATOR);
    const size_t units = ((size_t)64 << 20) / sizeof(max_align_t);
    arena *room = allocate_for_trial(1, sizeof *room);
    room->next = allocate_for_trial(units, sizeof *room->next);
    room->end = room->next + units;
    phy_world_def def = world_def();
    def.allocator = (phy_allocator){allocate_from_arena, keep_in_arena, room};
    phy_world *world = make_world_from(&def);
    fill_busy_world(world);
    step(make_busy_world(), 1); /* whatever the process sets up once */
    const size_t held = bytes_held_by_malloc();
    const max_align_t *before = room->next;
    step(world, 30);
    expect(room->next > before);
    expect_equal(bytes_held_by_malloc(), held);
}

static void a_warm_step_allocates_nothing(void) {
    allocation_counts *counts;
    phy_world *world = make_counted_world(&counts);
    add_ground(world);
    for (int i = 0; i < 20; i++) {
        ADD(world, .at = {2 * (float)i, 0.5f + 0.1f * (float)(i % 2), 0}, .restitution = (float)(i % 2),
            .restless = true);
    }
    run(world, 2);
    const size_t warm = counts->allocations;
    run(world, 2);
    expect_equal(counts->allocations - warm, 0);
}

static void a_warm_rollback_in_place_neither_allocates_nor_rebuilds(void) {
    require_feature(PHY_FEATURE_SNAPSHOTS);
    allocation_counts *counts;
    phy_world *world = make_counted_world(&counts);
    phy_buffer *snapshot = make_buffer();
    fill_busy_world(world);
    run(world, 1);
    size_t allocations = 0;
    uint32_t rebuilds = 0;
    const void *bytes = NULL;
    for (int round = 0; round < 6; round++) {
        if (round == 3) {
            allocations = counts->allocations;
            rebuilds = phy_world_stats(world).rebuilds;
            bytes = snapshot->data;
        }
        expect_ok(phy_world_save_light(world, snapshot));
        step(world, 4);
        expect_ok(phy_world_restore(world, snapshot->data, snapshot->size));
    }
    expect_equal(counts->allocations - allocations, 0);
    expect_equal(phy_world_stats(world).rebuilds, rebuilds);
    expect(snapshot->data == bytes);
}

/* Makes the call with an allowance of 0, 1, 2 ... allocations, until it succeeds. */
static void fail_allocations_in_turn(phy_world *world, allocation_counts *counts,
                                     phy_status (*call)(phy_world *world)) {
    for (size_t allowance = 0;; allowance += 1 + allowance / 8) {
        const uint64_t checksum = phy_world_checksum(world);
        const phy_stats before = phy_world_stats(world);
        counts->allowance = allowance;
        const phy_status status = call(world);
        counts->allowance = SIZE_MAX;
        if (status == PHY_OK) {
            return;
        }
        expect_equal(status, PHY_ERROR_OUT_OF_MEMORY);
        expect_equal(phy_world_checksum(world), checksum);
        expect(phy_world_stats(world).nodes == before.nodes && phy_world_stats(world).colliders == before.colliders);
    }
}

static phy_status create_body(phy_world *world) {
    phy_body_def def = phy_body_def_default(PHY_DYNAMIC);
    def.pose = phy_pose_at(2 * (float)phy_world_stats(world).bodies, 0.5f, 0);
    def.name = "newest";
    return phy_body_create(world, &def).id ? PHY_OK : phy_last_error().status;
}

static phy_status create_collider(phy_world *world) {
    const phy_collider_def def = phy_collider_def_default(phy_shape_sphere(0.5f));
    return phy_collider_create(world, phy_body_find(world, "newest"), &def).id ? PHY_OK : phy_last_error().status;
}

static void a_call_that_runs_out_of_memory_changes_nothing(void) {
    allocation_counts *counts;
    phy_world *world = make_counted_world(&counts);
    add_ground(world);
    for (int i = 0; i < 20; i++) {
        fail_allocations_in_turn(world, counts, create_body);
        fail_allocations_in_turn(world, counts, create_collider);
        expect_ok(phy_node_set_name(world, phy_body_node(world, phy_body_find(world, "newest")), NULL));
        fail_allocations_in_turn(world, counts, phy_world_step);
        expect_equal(count_events(world, PHY_CONTACT_BEGIN), 1);
    }
}

TOPIC(memory, CASE(a_world_returns_all_the_memory_that_it_took),
      CASE(an_engine_that_declares_the_worlds_allocator_takes_nothing_from_malloc), CASE(a_warm_step_allocates_nothing),
      CASE(a_warm_rollback_in_place_neither_allocates_nor_rebuilds),
      CASE(a_call_that_runs_out_of_memory_changes_nothing));
