/* The world being drawn and the game's callbacks, with the helpers that call them. */
#ifndef PHYSICS_KIT_DEBUG_DRAW_PEN_H
#define PHYSICS_KIT_DEBUG_DRAW_PEN_H

#include <physics/physics.h>

typedef struct phyi_pen {
    const phy_world *world;
    phy_debug_draw_def def;
} phyi_pen;

/* Does nothing unless the layer was asked for, with a callback, and the line is near the def's bounds. */
static inline void phyi_pen_line(const phyi_pen *pen, phy_vec3 from, phy_vec3 to, phy_draw_layer layer) {
    if (pen->def.line && (pen->def.layers & layer) &&
        phy_aabb_overlaps(phy_aabb_union((phy_aabb){from, from}, (phy_aabb){to, to}), pen->def.bounds)) {
        pen->def.line(from, to, layer, pen->def.context);
    }
}

/* Where a body is drawn; the identity for none. */
static inline phy_pose phyi_pen_pose(const phyi_pen *pen, phy_body body) {
    if (!body.id) {
        return phy_pose_identity();
    }
    return pen->def.interpolate ? phy_body_interpolated_pose(pen->world, body) : phy_body_pose(pen->world, body);
}

#endif
