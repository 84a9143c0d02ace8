/* Bars and the joints between them. */
#ifndef TESTS_BUILTIN_ASSEMBLY_H
#define TESTS_BUILTIN_ASSEMBLY_H

#include "observe.h"

enum {
    MOST_PARTS = 256
};

/* A world whose bodies touch nothing. */
typedef struct assembly {
    phy_world *world;
    phy_body bodies[MOST_PARTS];
    phy_joint joints[2 * MOST_PARTS];
    size_t body_count, joint_count;
} assembly;

/* It lasts until the trial ends. */
assembly *make_assembly(phy_world *world);

/* A slim box along `span`, which never sleeps. */
phy_body add_bar(assembly *parts, phy_vec3 from, phy_vec3 span, float mass);

phy_joint join(assembly *parts, phy_joint_def def);

#endif
