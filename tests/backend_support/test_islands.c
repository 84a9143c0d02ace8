#include "fixture.h"

#include "backends/support/islands.h"

enum {
    BODIES = 40,
    JOINTS = 24,
    CONTACTS = 8
};

static void add_bodies(fixture *f) {
    for (uint32_t i = 0; i < BODIES; i++) {
        add_body(f, i % 8 == 0 ? PHY_STATIC : PHY_DYNAMIC, phy_shape_sphere(1), phy_vec3_zero());
    }
    f->scene.joint_slots = JOINTS;
}

static uint32_t random_dynamic_body(fixture *f) {
    return random_below(f, BODIES / 8) * 8 + 1 + random_below(f, 7);
}

/* Removes, adds or replaces some of the joints. */
static void edit_joints(fixture *f, phyi_joint_graph *graph) {
    phy_change list[JOINTS];
    phy_changes changes = {.joints = list};
    for (uint32_t slot = 0; slot < JOINTS; slot++) {
        if (random_below(f, 3) == 0) {
            const uint32_t removed = f->joints[slot].active ? PHY_CHANGE_REMOVED : 0u;
            const uint32_t b = random_dynamic_body(f), a = random_below(f, BODIES);
            f->joints[slot] =
                (phy_scene_joint){.active = random_below(f, 4) > 0, .body_a = a == b ? PHY_NO_SLOT : a, .body_b = b};
            list[changes.joint_count++] =
                (phy_change){slot, removed | (f->joints[slot].active ? PHY_CHANGE_ADDED : 0u)};
        }
    }
    assert_true(phyi_joint_graph_commit(graph, NULL, &f->scene, &changes));
}

static void a_body_lists_its_joints_by_slot_whatever_the_order_of_the_edits(void **state) {
    fixture *f = *state;
    phyi_joint_graph graph = {0};
    add_bodies(f);
    for (int round = 0; round < 200; round++) {
        edit_joints(f, &graph);
        for (uint32_t body = 0; body < BODIES; body++) {
            uint32_t end = graph.first_ends.items[body] - 1;
            for (uint32_t slot = 0; slot < JOINTS; slot++) {
                if (f->joints[slot].active && (f->joints[slot].body_a == body || f->joints[slot].body_b == body)) {
                    assert_int_equal(end / PHYI_JOINT_ENDS, slot);
                    end = phyi_next_joint_end(&graph, end);
                }
            }
            assert_int_equal(end, PHY_NO_SLOT);
        }
    }
    phyi_joint_graph_free(&graph, NULL);
}

/* The slow way: gives b's whole group the label of a's. */
static void merge_labels(uint32_t labels[BODIES], uint32_t a, uint32_t b) {
    const uint32_t old = labels[b], label = labels[a];
    for (uint32_t i = 0; i < BODIES; i++) {
        labels[i] = labels[i] == old ? label : labels[i];
    }
}

static void expect_lists_to_match(const fixture *f, const phyi_islands *islands, uint32_t body_count,
                                  uint32_t joint_count) {
    assert_int_equal(islands->bodies.count, body_count);
    assert_int_equal(islands->joints.count, joint_count);
    for (uint32_t number = 0; number < islands->all.count; number++) {
        const phyi_island island = islands->all.items[number];
        for (uint32_t i = island.bodies.first; i < island.bodies.first + island.bodies.count; i++) {
            assert_int_equal(phyi_island_of(islands, islands->bodies.items[i]), number);
            assert_true(i == island.bodies.first || islands->bodies.items[i - 1] < islands->bodies.items[i]);
        }
        for (uint32_t i = island.joints.first; i < island.joints.first + island.joints.count; i++) {
            assert_int_equal(phyi_island_of(islands, f->joints[islands->joints.items[i]].body_b), number);
            assert_true(i == island.joints.first || islands->joints.items[i - 1] < islands->joints.items[i]);
        }
    }
}

static void islands_are_the_groups_that_contacts_and_joints_tie_but_not_through_static_bodies(void **state) {
    fixture *f = *state;
    phyi_joint_graph graph = {0};
    phyi_islands islands = {0};
    add_bodies(f);
    for (int round = 0; round < 100; round++) {
        uint32_t awake[BODIES], count = 0, joint_count = 0, labels[BODIES];
        for (uint32_t slot = 0; slot < BODIES; slot++) {
            labels[slot] = awake[count] = slot;
            count += f->bodies[slot].type == PHY_DYNAMIC;
        }
        edit_joints(f, &graph);
        assert_true(phyi_islands_begin(&islands, NULL, &f->scene, awake, count, NULL, 0));
        for (int i = 0; i < CONTACTS; i++) {
            const uint32_t a = random_dynamic_body(f), b = random_dynamic_body(f);
            phyi_islands_link(&islands, a, b);
            merge_labels(labels, a, b);
        }
        assert_true(phyi_islands_finish(&islands, NULL, &f->scene, &graph));
        for (const phy_scene_joint *joint = f->joints; joint < f->joints + JOINTS; joint++) {
            joint_count += joint->active;
            if (joint->active && joint->body_a != PHY_NO_SLOT && f->bodies[joint->body_a].type == PHY_DYNAMIC) {
                merge_labels(labels, joint->body_a, joint->body_b);
            }
        }
        for (uint32_t i = 0; i < count * count; i++) {
            const uint32_t a = awake[i / count], b = awake[i % count];
            assert_int_equal(phyi_island_of(&islands, a) == phyi_island_of(&islands, b), labels[a] == labels[b]);
        }
        expect_lists_to_match(f, &islands, count, joint_count);
    }
    phyi_islands_free(&islands, NULL);
    phyi_joint_graph_free(&graph, NULL);
}

static void a_connector_ties_islands_without_being_listed(void **state) {
    fixture *f = *state;
    phyi_joint_graph graph = {0};
    phyi_islands islands = {0};
    add_bodies(f);
    assert_true(phyi_joint_graph_commit(&graph, NULL, &f->scene, &(phy_changes){0}));
    assert_true(phyi_islands_begin(&islands, NULL, &f->scene, (uint32_t[]){1, 2, 3}, 3, (uint32_t[]){0, 8}, 2));
    phyi_islands_link(&islands, 0, 1);
    phyi_islands_link(&islands, 0, 3);
    assert_true(phyi_islands_finish(&islands, NULL, &f->scene, &graph));
    assert_int_equal(islands.all.count, 2);
    assert_memory_equal(islands.bodies.items, ((uint32_t[]){1, 3, 2}), 3 * sizeof(uint32_t));
    assert_int_equal(phyi_island_of(&islands, 0), 0);
    assert_int_equal(phyi_island_of(&islands, 8), PHY_NO_SLOT);
    phyi_islands_free(&islands, NULL);
    phyi_joint_graph_free(&graph, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_body_lists_its_joints_by_slot_whatever_the_order_of_the_edits),
        FIXTURE_TEST(islands_are_the_groups_that_contacts_and_joints_tie_but_not_through_static_bodies),
        FIXTURE_TEST(a_connector_ties_islands_without_being_listed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
