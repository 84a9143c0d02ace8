/* The figure of the dancer scene, for whatever wants to move it in other ways. It faces +Z, with its feet at its root.
 */
#ifndef SCENES_DANCER_H
#define SCENES_DANCER_H

#include <physics/physics.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    DANCER_ROOT,
    DANCER_HIPS,
    DANCER_CHEST,
    DANCER_HEAD,
    DANCER_LEFT_LEG,
    DANCER_RIGHT_LEG,
    DANCER_FIRST_HAIR, /* strand after strand, each from its root */
    DANCER_STRANDS = 20,
    DANCER_STRAND_LINKS = 8,
    DANCER_FIRST_PANEL = DANCER_FIRST_HAIR + DANCER_STRANDS * DANCER_STRAND_LINKS, /* gore after gore, from the waist */
    DANCER_GORES = 12,
    DANCER_GORE_PANELS = 6,
    DANCER_LINKS = DANCER_GORES * DANCER_GORE_PANELS,
    DANCER_BONES = DANCER_FIRST_PANEL + DANCER_LINKS
};

typedef struct dancer_figure {
    phy_bone bones[DANCER_BONES];
    phy_cross_link links[DANCER_LINKS];
    phy_pose rest[DANCER_BONES]; /* local poses */
} dancer_figure;

/* Creates the figure's nodes, of which the root is named "dancer", and returns the def of its rig. */
phy_rig_def dancer_describe(phy_world *world, phy_pose where, dancer_figure *figure);

#ifdef __cplusplus
}
#endif
#endif
