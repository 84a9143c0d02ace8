#include "backends/mujoco/collision/control.h"

#include "backends/support/contact_control.h"

#include <string.h>

static phy_contact_verdict ask(const pmj_world *world, const pmj_narrow_results *results, uint32_t first,
                               uint32_t end) {
    const pmj_manifold *manifold = &results->manifolds.items[first];
    for (uint32_t i = first + 1; i < end; i++) {
        manifold = results->manifolds.items[i].gap < manifold->gap ? &results->manifolds.items[i] : manifold;
    }
    const pmj_contact_point *points = results->points.items + manifold->first_point, *nearest = points;
    for (uint32_t i = 1; i < manifold->point_count; i++) {
        nearest = points[i].gap < nearest->gap ? &points[i] : nearest;
    }
    const vec center = world->bodies.items[manifold->bodies[1]].frame.position;
    const phy_contact_report report = {.collider_a = manifold->colliders[0],
                                       .collider_b = manifold->colliders[1],
                                       .point = vec_rounded(vec_add(center, nearest->offsets[1])),
                                       .normal = vec_rounded(nearest->normal),
                                       .separation = (float)nearest->gap,
                                       .triangle = manifold->triangle};
    return world->scene->control->decide(world->scene, &report);
}

static void apply(const phy_contact_verdict *verdict, const pmj_manifold *manifold, pmj_contact_point *point) {
    point->friction = verdict->changes & PHY_VERDICT_FRICTION ? verdict->friction : point->friction;
    point->restitution = verdict->changes & PHY_VERDICT_RESTITUTION ? verdict->restitution : point->restitution;
    if (verdict->changes & PHY_VERDICT_SURFACE_VELOCITY) {
        const vec change = vec_sub(vec_from(verdict->surface_velocity), manifold->surface_velocity);
        point->kinematic_velocity.linear = vec_add(point->kinematic_velocity.linear, vec_reject(change, point->normal));
    }
}

static void control(const pmj_world *world, pmj_narrow_results *results, uint32_t first, bool may_ask) {
    const phy_scene *scene = world->scene;
    if (!scene->control || first == results->manifolds.count) {
        return;
    }
    pmj_manifold *manifolds = results->manifolds.items;
    uint32_t kept = first, kept_points = manifolds[first].first_point;
    for (uint32_t end = first; first < results->manifolds.count;) {
        const uint32_t a = manifolds[first].colliders[0], b = manifolds[first].colliders[1];
        while (end < results->manifolds.count && manifolds[end].colliders[0] == a && manifolds[end].colliders[1] == b) {
            end++;
        }
        phy_contact_verdict verdict = {0};
        if (phy_scene_is_controlled(scene, a, b) && !scene->control->recall(scene, a, b, &verdict)) {
            verdict =
                may_ask ? ask(world, results, first, end) : (phy_contact_verdict){.changes = PHY_VERDICT_DISABLED};
        }
        for (first = phyi_verdict_disables(verdict) ? end : first; first < end; first++) {
            pmj_manifold *manifold = &manifolds[kept++];
            pmj_contact_point *points = results->points.items + kept_points;
            if (manifold != &manifolds[first]) {
                *manifold = manifolds[first];
                memmove(points, results->points.items + manifold->first_point, manifold->point_count * sizeof *points);
                manifold->first_point = kept_points;
            }
            for (uint32_t i = 0; i < manifold->point_count && verdict.changes != 0; i++) {
                apply(&verdict, manifold, &points[i]);
            }
            kept_points += manifold->point_count;
        }
    }
    results->manifolds.count = kept;
    results->points.count = kept_points;
}

void pmj_control_contacts(pmj_world *world, uint32_t first) {
    control(world, &world->results, first, true);
}

void pmj_recall_verdicts(const pmj_world *world, pmj_narrow_results *results, uint32_t first) {
    control(world, results, first, false);
}
