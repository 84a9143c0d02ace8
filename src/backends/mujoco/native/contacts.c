/* Which geoms collide, and with what friction.
 *
 * MuJoCo lets two geoms collide if either one's contype meets the other's conaffinity, where our filters need both. So
 * each distinct filter gets a bit as its contype, and the bits of those that it meets as its conaffinity. Filters past
 * the last bit share it, and exclusions take back the collisions that this adds. MuJoCo also gives a contact the
 * greater of the two frictions, so an explicit pair stands wherever our rule gives another. */
#include "backends/mujoco/native/copy.h"

#include "backends/support/scene.h"

enum {
    /* mj_step tests every explicit pair, with no broad phase. Those with a body that is not dynamic come first. */
    MAX_FRICTION_PAIRS = 10000
};

static bool is_shared(uint32_t kind) {
    return kind == PMJ_FILTER_BITS - 1;
}

/* MuJoCo's exclusions do not apply to a flex. So a body with a triangle mesh, and each that it is excluded from, gets
 * bits of its own, which leave the other's out. */
static void mark_excluded_meshes(const pmj_copy *copy) {
    const phy_scene *scene = copy->world->scene;
    for (uint32_t slot = 0; slot < scene->collider_slots; slot++) {
        const phy_scene_collider *collider = phy_scene_collider_at(scene, slot);
        if (!collider->active || phy_scene_body_at(scene, collider->body)->excluded_count == 0 ||
            collider->shape.type != PHY_MESH ||
            copy->world->host->geometry->mesh_type(collider->shape.mesh) != PHY_MESH_TRIANGLES) {
            continue;
        }
        for (uint32_t other = 0; other < scene->body_slots; other++) {
            if (copy->bodies.items[other].body && pmj_slot_is_dynamic(scene, other) &&
                scene->excluded(scene, collider->body, other)) {
                copy->bodies.items[other].has_own_bits = copy->bodies.items[collider->body].has_own_bits = true;
            }
        }
    }
}

static bool has_own_bits(const pmj_copy *copy, const phy_scene_collider *collider) {
    return copy->bodies.items[collider->body].has_own_bits;
}

static bool are_alike(const pmj_copy *copy, const phy_scene_collider *a, const phy_scene_collider *b) {
    return a->filter.membership == b->filter.membership && a->filter.mask == b->filter.mask && a->group == b->group &&
           (a->body == b->body || !(has_own_bits(copy, a) || has_own_bits(copy, b)));
}

static bool kinds_meet(const pmj_copy *copy, const phy_scene_collider *a, const phy_scene_collider *b) {
    const phy_scene *scene = copy->world->scene;
    return phy_collider_meets(a, b->filter, b->group) &&
           !(has_own_bits(copy, a) && has_own_bits(copy, b) &&
             (a->body == b->body || scene->excluded(scene, a->body, b->body)));
}

void pmj_sort_filters(pmj_copy *copy) {
    const phy_scene *scene = copy->world->scene;
    const phy_scene_collider *examples[PMJ_FILTER_BITS];
    uint32_t count = 0;
    mark_excluded_meshes(copy);
    for (uint32_t slot = 0; slot < scene->collider_slots; slot++) {
        const phy_scene_collider *collider = phy_scene_collider_at(scene, slot);
        if (!collider->active) {
            continue;
        }
        uint32_t kind = 0;
        while (kind < count && !is_shared(kind) && !are_alike(copy, collider, examples[kind])) {
            kind++;
        }
        if (kind == count) {
            examples[count++] = collider;
        }
        copy->colliders.items[slot].kind = kind;
        for (uint32_t other = 0; other < count; other++) {
            if (is_shared(other) ? is_shared(kind) : kinds_meet(copy, examples[other], collider)) {
                copy->affinities[kind] |= 1 << other;
                copy->affinities[other] |= 1 << kind;
            }
        }
    }
}

void pmj_set_filter(const pmj_copy *copy, uint32_t collider, int *contype, int *conaffinity) {
    const uint32_t kind = copy->colliders.items[collider].kind;
    *conaffinity = copy->affinities[kind];
    *contype = *conaffinity ? 1 << kind : 0;
}

/* Sliding and rolling. */
static void pair_friction(const phy_scene_collider *a, const phy_scene_collider *b, double friction[2]) {
    friction[0] = phy_pair_friction(&a->material, &b->material);
    friction[1] = phy_pair_rolling_resistance(&a->material, &a->shape, &b->material, &b->shape);
}

static int dimension_of(const double friction[2]) {
    return friction[1] > 0 ? 6 : friction[0] > 0 ? 3 : 1;
}

void pmj_set_friction(const phy_scene_collider *collider, int *condim, double friction[3]) {
    double own[2];
    pair_friction(collider, collider, own);
    *condim = dimension_of(own);
    mju_copy3(friction, (double[]){own[0], 0, own[1]});
}

static bool needs_own_friction(const phy_scene_collider *a, const phy_scene_collider *b) {
    double both[2], first[2], second[2];
    pair_friction(a, b, both);
    pair_friction(a, a, first);
    pair_friction(b, b, second);
    return fabs(both[0] - greater(first[0], second[0])) > 1e-3 * both[0] ||
           fabs(both[1] - greater(first[1], second[1])) > 1e-3 * both[1];
}

/* Returns how many pairs of geoms that took. */
static uint32_t add_pairs(const pmj_copy *copy, uint32_t a, uint32_t b) {
    const uint32_t across = copy->colliders.items[a].geom_count, count = across * copy->colliders.items[b].geom_count;
    double friction[2];
    pair_friction(phy_scene_collider_at(copy->world->scene, a), phy_scene_collider_at(copy->world->scene, b), friction);
    for (uint32_t i = 0; i < count; i++) {
        mjsPair *pair = mjs_addPair(copy->spec, NULL);
        mjs_setString(pair->geomname1, pmj_geom_name(copy, a, i % across).text);
        mjs_setString(pair->geomname2, pmj_geom_name(copy, b, i / across).text);
        pair->condim = dimension_of(friction);
        mju_copy(pair->friction, (double[]){friction[0], friction[0], 0, friction[1], friction[1]}, 5);
    }
    return count;
}

static bool collide_by_mistake(pmj_copy *copy, uint32_t body_a, uint32_t body_b) {
    const phy_scene *scene = copy->world->scene;
    bool found = false;
    PHYI_EACH_ACTIVE_COLLIDER (a, scene, body_a) {
        PHYI_EACH_ACTIVE_COLLIDER (b, scene, body_b) {
            const int affinity = copy->affinities[copy->colliders.items[a].kind];
            if ((affinity & 1 << copy->colliders.items[b].kind) && !phy_scene_collides(scene, a, b)) {
                found = true;
                if (!copy->colliders.items[b].first_geom) {
                    pmj_add_note(copy, PMJ_NOTE_MESH_FILTER, body_b);
                }
            }
        }
    }
    return found;
}

static void add_rules(pmj_copy *copy, uint32_t body_a, uint32_t body_b, uint32_t *friction_pairs) {
    const phy_scene *scene = copy->world->scene;
    const bool is_excluded = collide_by_mistake(copy, body_a, body_b);
    if (is_excluded) {
        mjsExclude *exclusion = mjs_addExclude(copy->spec);
        mjs_setString(exclusion->bodyname1, copy->bodies.items[body_a].name.text);
        mjs_setString(exclusion->bodyname2, copy->bodies.items[body_b].name.text);
    }
    PHYI_EACH_ACTIVE_COLLIDER (a, scene, body_a) {
        PHYI_EACH_ACTIVE_COLLIDER (b, scene, body_b) {
            if (!phy_scene_collides(scene, a, b)) {
                continue;
            }
            if (is_excluded) {
                add_pairs(copy, a, b);
            } else if (needs_own_friction(phy_scene_collider_at(scene, a), phy_scene_collider_at(scene, b))) {
                const uint64_t count =
                    (uint64_t)copy->colliders.items[a].geom_count * copy->colliders.items[b].geom_count;
                if (count == 0 || *friction_pairs + count > MAX_FRICTION_PAIRS) {
                    pmj_add_note(copy, PMJ_NOTE_FRICTION, body_a);
                } else {
                    *friction_pairs += add_pairs(copy, a, b);
                }
            }
        }
    }
}

void pmj_add_contact_rules(pmj_copy *copy) {
    const phy_scene *scene = copy->world->scene;
    uint32_t friction_pairs = 0;
    for (int both_dynamic = 0; both_dynamic < 2; both_dynamic++) {
        for (uint32_t a = 0; a < scene->body_slots; a++) {
            if (!copy->bodies.items[a].body || !pmj_slot_is_dynamic(scene, a)) {
                continue;
            }
            for (uint32_t b = both_dynamic ? a + 1 : 0; b < scene->body_slots; b++) {
                if (copy->bodies.items[b].body && pmj_slot_is_dynamic(scene, b) == (both_dynamic != 0)) {
                    add_rules(copy, a, b, &friction_pairs);
                }
            }
        }
    }
}
