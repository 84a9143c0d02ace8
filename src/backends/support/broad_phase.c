#include "backends/support/broad_phase.h"

/* A leaf is padded by this share of its collider's reach, up to a limit, and by some steps of its travel, up to
 * another. More padding means fewer moves in the tree and more pairs to look at. */
static const float padding_share = 0.1f, most_padding = 0.1f /* m */;
static const float padded_steps = 3, most_padded_travel = 1 /* m */;

bool phyi_broad_phase_init(phyi_broad_phase *self, const phy_backend_host *host, float margin) {
    *self = (phyi_broad_phase){
        .host = host,
        .margin = margin,
        .trees = {host->geometry->tree_create(&host->allocator), host->geometry->tree_create(&host->allocator)}};
    return self->trees[0] && self->trees[1];
}

void phyi_broad_phase_free(phyi_broad_phase *self) {
    for (int i = 0; i < 2; i++) {
        if (self->trees[i]) {
            self->host->geometry->tree_destroy(self->trees[i]);
        }
    }
    phyi_free(&self->host->allocator, self->proxies.items);
    phyi_free(&self->host->allocator, self->move_buffer.items);
    phyi_free(&self->host->allocator, self->new_pairs.items);
}

bool phyi_broad_phase_reserve(phyi_broad_phase *self, const phy_scene *scene) {
    return PHYI_RESERVE(&self->host->allocator, self->proxies, scene->collider_slots) &&
           PHYI_RESERVE(&self->host->allocator, self->move_buffer, scene->collider_slots);
}

static void enqueue(phyi_broad_phase *self, uint32_t slot) {
    if (!self->proxies.items[slot].queued) {
        self->proxies.items[slot].queued = true;
        self->move_buffer.items[self->move_buffer.count++] = slot;
    }
}

void phyi_broad_phase_requeue(phyi_broad_phase *self, uint32_t slot) {
    self->proxies.items[slot].knows_pairs = false;
    enqueue(self, slot);
}

static bool contains(phy_aabb outer, phy_aabb inner) {
    return outer.lower.x <= inner.lower.x && outer.lower.y <= inner.lower.y && outer.lower.z <= inner.lower.z &&
           inner.upper.x <= outer.upper.x && inner.upper.y <= outer.upper.y && inner.upper.z <= outer.upper.z;
}

void phyi_broad_phase_place(phyi_broad_phase *self, const phy_scene *scene, uint32_t slot, phy_pose pose,
                            phy_vec3 travel, phy_vec3 turn) {
    phyi_proxy *proxy = &self->proxies.items[slot];
    const phy_aabb box = self->host->geometry->bounds(&phy_scene_collider_at(scene, slot)->shape, pose);
    proxy->slack = self->margin / 2 + phyi_extent_swing(&proxy->extent, turn);
    proxy->bounds = phyi_swept_box(phy_aabb_expand(box, proxy->slack), travel);
    proxy->escaped = !contains(proxy->fat, proxy->bounds);
}

static void fatten(phyi_proxy *proxy, phy_vec3 travel) {
    const float padding = proxy->is_static ? 0 : fminf(padding_share * proxy->extent.reach, most_padding);
    const float distance = phy_vec3_length(travel);
    const float steps = padded_steps * distance > most_padded_travel ? most_padded_travel / distance : padded_steps;
    proxy->fat = phyi_swept_box(phy_aabb_expand(proxy->bounds, padding), phy_vec3_scale(travel, steps));
    proxy->escaped = false;
}

void phyi_broad_phase_refit(phyi_broad_phase *self, uint32_t slot, phy_vec3 travel) {
    phyi_proxy *proxy = &self->proxies.items[slot];
    if (proxy->escaped) {
        fatten(proxy, travel);
        self->host->geometry->tree_move(self->trees[proxy->is_static], proxy->leaf, proxy->fat);
        enqueue(self, slot);
    }
}

bool phyi_broad_phase_set(phyi_broad_phase *self, const phy_scene *scene, uint32_t slot, phy_vec3 center,
                          phy_pose pose) {
    const phy_geometry_services *geometry = self->host->geometry;
    const phy_scene_collider *record = phy_scene_collider_at(scene, slot);
    phyi_proxy *proxy = &self->proxies.items[slot];
    phyi_broad_phase_remove(self, slot);
    proxy->body = record->body;
    proxy->is_static = phy_scene_body_at(scene, record->body)->type == PHY_STATIC;
    proxy->is_kinematic = phy_scene_body_at(scene, record->body)->type == PHY_KINEMATIC;
    proxy->extent = phyi_extent_of(geometry, record, center);
    phyi_broad_phase_place(self, scene, slot, pose, phy_vec3_zero(), phy_vec3_zero());
    fatten(proxy, phy_vec3_zero());
    if (!geometry->tree_reserve(self->trees[proxy->is_static], self->leaf_counts[proxy->is_static] + 1)) {
        return false;
    }
    proxy->leaf = geometry->tree_insert(self->trees[proxy->is_static], proxy->fat, slot);
    proxy->present = true;
    self->leaf_counts[proxy->is_static]++;
    self->kinematic_count += proxy->is_kinematic;
    phyi_broad_phase_requeue(self, slot);
    return true;
}

void phyi_broad_phase_remove(phyi_broad_phase *self, uint32_t slot) {
    phyi_proxy *proxy = &self->proxies.items[slot];
    if (proxy->present) {
        self->host->geometry->tree_remove(self->trees[proxy->is_static], proxy->leaf);
        self->leaf_counts[proxy->is_static]--;
        self->kinematic_count -= proxy->is_kinematic;
        proxy->present = false;
    }
}

static void query_leaves(const phyi_broad_phase *self, phy_aabb box, bool with_static, phy_tree_fn visit,
                         void *context) {
    for (int is_static = 0; is_static <= with_static; is_static++) {
        self->host->geometry->tree_query(self->trees[is_static], box, visit, context);
    }
}

typedef struct box_query {
    const phyi_proxy *proxies;
    phy_aabb box;
    phy_tree_fn visit;
    void *context;
    bool goes_on;
} box_query;

static bool visit_if_bounds_meet(uint32_t slot, void *context) {
    box_query *query = context;
    query->goes_on = query->goes_on && (!phyi_boxes_overlap(&query->proxies[slot].bounds, &query->box) ||
                                        query->visit(slot, query->context));
    return query->goes_on;
}

void phyi_broad_phase_query(const phyi_broad_phase *self, phy_aabb box, bool with_static, phy_tree_fn visit,
                            void *context) {
    query_leaves(self, box, with_static, visit_if_bounds_meet,
                 &(box_query){self->proxies.items, box, visit, context, true});
}

static void find_in_one_tree(const void *index, phy_aabb box, bool is_static, phy_tree_fn visit, void *context) {
    const phyi_broad_phase *self = index;
    self->host->geometry->tree_query(self->trees[is_static], box, visit_if_bounds_meet,
                                     &(box_query){self->proxies.items, box, visit, context, true});
}

static phyi_extent extent_of(const void *index, uint32_t collider) {
    return ((const phyi_broad_phase *)index)->proxies.items[collider].extent;
}

phyi_surroundings phyi_broad_phase_surroundings(const phyi_broad_phase *self, const phy_scene *scene) {
    return (phyi_surroundings){
        self->host->geometry, scene, self->kinematic_count > 0, self, find_in_one_tree, extent_of, NULL};
}

typedef struct pair_search {
    phyi_broad_phase *self;
    const phy_scene *scene;
    phyi_moves_fn moves;
    const void *context;
    uint32_t slot; /* of the proxy that is searching */
    bool proxy_moves, out_of_memory;
} pair_search;

static bool add_if_new(uint32_t other_slot, void *context) {
    pair_search *search = context;
    phyi_broad_phase *self = search->self;
    const phyi_proxy *proxy = &self->proxies.items[search->slot], *other = &self->proxies.items[other_slot];
    const bool other_finds_it = other->queued && other_slot < search->slot && !other->is_static && !proxy->is_static;
    if (other_finds_it ||
        (proxy->knows_pairs && other->knows_pairs && phyi_boxes_overlap(&proxy->searched, &other->searched)) ||
        !(search->proxy_moves || search->moves(other->body, search->context)) ||
        !phy_scene_collides(search->scene, search->slot, other_slot)) {
        return true;
    }
    if (!PHYI_RESERVE(&self->host->allocator, self->new_pairs, (size_t)self->new_pairs.count + 1)) {
        search->out_of_memory = true;
        return false;
    }
    self->new_pairs.items[self->new_pairs.count++] = (phyi_collider_pair){search->slot, other_slot};
    return true;
}

phy_status phyi_broad_phase_find_pairs(phyi_broad_phase *self, const phy_scene *scene, phyi_moves_fn moves,
                                       const void *context) {
    pair_search search = {.self = self, .scene = scene, .moves = moves, .context = context};
    self->new_pairs.count = 0;
    for (uint32_t i = 0; i < self->move_buffer.count; i++) {
        search.slot = self->move_buffer.items[i];
        const phyi_proxy *proxy = &self->proxies.items[search.slot];
        if (!proxy->present) {
            continue;
        }
        search.proxy_moves = moves(proxy->body, context);
        const bool meets_static = search.proxy_moves && phy_scene_body_at(scene, proxy->body)->type == PHY_DYNAMIC;
        query_leaves(self, proxy->fat, meets_static, add_if_new, &search);
        if (search.out_of_memory) {
            return self->host->fail(self->host, PHY_ERROR_OUT_OF_MEMORY, PHY_NO_SLOT, "out of memory");
        }
        if (self->new_pairs.count > PHYI_MAX_PAIRS + (size_t)PHYI_MAX_PAIRS_PER_COLLIDER * scene->collider_slots) {
            return self->host->fail(
                self->host, PHY_ERROR_LIMIT, proxy->body,
                "too many colliders overlap; the limit is 2,097,152 pairs, and 32 more for each collider");
        }
    }
    for (uint32_t i = 0; i < self->move_buffer.count; i++) {
        phyi_proxy *proxy = &self->proxies.items[self->move_buffer.items[i]];
        proxy->queued = false;
        proxy->knows_pairs = true;
        proxy->searched = proxy->fat;
    }
    self->move_buffer.count = 0;
    return PHY_OK;
}
