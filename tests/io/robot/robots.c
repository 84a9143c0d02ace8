#include "robots.h"

#include <string.h>

static void free_result(void *robot) {
    phy_robot_free(robot);
}

static const phy_robot *keep(phy_robot *robot) {
    return robot ? release_later(free_result, robot) : NULL;
}

const phy_robot *try_file(phy_world *world, const char *path, const phy_robot_def *def) {
    return keep(phy_robot_load(world, path, def));
}

const phy_robot *try_text(phy_world *world, const char *text, const phy_robot_def *def) {
    return keep(phy_robot_load_memory(world, text, strlen(text), def));
}

const phy_robot *loaded(const phy_robot *robot) {
    if (!robot) {
        trial_fail(__FILE__, __LINE__, "%s", phy_last_error().message);
    }
    return robot;
}

const phy_robot *load_text(phy_world *world, const char *text) {
    return loaded(try_text(world, text, NULL));
}

phy_joint joint_named(const phy_robot *robot, const char *name) {
    const phy_robot_joint *joint = phy_robot_find_joint(robot, name);
    expect(joint != NULL);
    return joint->joint;
}

phy_robot_def searching(const char *const *folder) {
    phy_robot_def def = phy_robot_def_default();
    def.options.search_paths = folder;
    def.options.search_path_count = 1;
    return def;
}

void expect_refusals(const char *root, const flawed_text *flaws, size_t count) {
    phy_world *world = make_world();
    for (size_t i = 0; i < count; i++) {
        expect(!try_text(world, format_text("<%s>\n%s</%s>", root, flaws[i].text, root), NULL));
        expect_message(flaws[i].message);
        expect_equal(phy_world_stats(world).nodes, 0);
    }
}
