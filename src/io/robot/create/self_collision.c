#include "io/robot/create/self_collision.h"

#include "io/common/memory.h"

enum {
    /* A robot whose links all lie in one place has a pair for every two of them; this bounds that work. */
    MAX_PAIRS = 1 << 21
};

/* Links whose bounds come this close, in metres, count as touching: twice the distance at which a contact ends. */
static const float nearness = 0.01f;

typedef struct pair_search {
    const robot_model *model;
    size_t *first_member, *next_member; /* of each group: the hosts that have colliders */
    import_list found;                  /* phy_collider */
    size_t pairs;
} pair_search;

bool robot_collides_with_parent(const robot_model *model, size_t link) {
    const size_t parent_group = robot_link_at(model, robot_link_at(model, link)->parent)->group;
    return parent_group == ROBOT_WORLD ? model->contact.with_fixed_parent : model->contact.with_parent;
}

static void count_pairs(pair_search *search, size_t count) {
    search->pairs += count;
    if (search->pairs > MAX_PAIRS) {
        import_fail(search->model->job, PHY_ERROR_LIMIT,
                    "more than the limit of %d pairs of the robot's parts touch or are neighbours", MAX_PAIRS);
    }
}

static void exclude(const robot_model *model, size_t a, size_t b) {
    const robot_link *first = robot_link_at(model, a), *second = robot_link_at(model, b);
    if (first->host != second->host && robot_link_at(model, first->host)->has_shapes &&
        robot_link_at(model, second->host)->has_shapes) {
        import_check(model->job, phy_body_set_pair_excluded(model->job->world, first->body, second->body, true));
    }
}

static void list_members(pair_search *search) {
    const robot_model *model = search->model;
    const size_t count = model->links.count;
    search->first_member = import_allocate(model->job, count, sizeof(size_t));
    search->next_member = import_allocate(model->job, count, sizeof(size_t));
    for (size_t i = 0; i < count; i++) {
        search->first_member[i] = IMPORT_NONE;
    }
    for (size_t i = 0; i < count; i++) {
        const robot_link *link = robot_link_at(model, i);
        if (link->has_shapes) {
            search->next_member[i] = search->first_member[link->group];
            search->first_member[link->group] = i;
        }
    }
}

static void exclude_groups(pair_search *search, size_t first, size_t second) {
    for (size_t a = search->first_member[first]; a != IMPORT_NONE; a = search->next_member[a]) {
        for (size_t b = search->first_member[second]; b != IMPORT_NONE; b = search->next_member[b]) {
            count_pairs(search, 1);
            exclude(search->model, a, b);
        }
    }
}

static bool is_alone(const pair_search *search, size_t group) {
    const size_t first = search->first_member[group];
    return first == IMPORT_NONE || search->next_member[first] == IMPORT_NONE;
}

static void exclude_from_ancestors(pair_search *search, size_t group) {
    const robot_model *model = search->model;
    const robot_link *head = robot_link_at(model, group), *parent = robot_link_at(model, head->parent);
    const robot_link *parent_head = robot_link_at(model, parent->group);
    const bool joint_excludes_them = head->axis_count == 1 && is_alone(search, group) &&
                                     is_alone(search, parent->group) && search->first_member[group] == head->host &&
                                     search->first_member[parent->group] == parent->host;
    if (!joint_excludes_them && !robot_collides_with_parent(model, group)) {
        exclude_groups(search, group, parent->group);
    }
    if (!model->contact.with_grandparent && parent_head->axis_count > 0) {
        exclude_groups(search, group, robot_link_at(model, parent_head->parent)->group);
    }
}

static size_t find_near(pair_search *search, phy_collider collider) {
    import_job *job = search->model->job;
    const phy_aabb box = phy_aabb_expand(phy_collider_bounds(job->world, collider), nearness);
    const phy_shape shape = phy_shape_box(phy_vec3_scale(phy_vec3_sub(box.upper, box.lower), 0.5f));
    const phy_pose pose = {phy_vec3_lerp(box.lower, box.upper, 0.5f), phy_quat_identity()};
    size_t count;
    while ((count = phy_query_overlap(job->world, shape, pose, NULL, search->found.items, search->found.count)) >
           search->found.count) {
        import_extend(job, &search->found, count, sizeof(phy_collider));
    }
    import_check(job, phy_last_error().status);
    count_pairs(search, count);
    return count;
}

/* Rigidly joined links that are apart stay apart, so they too need excluding only where they are near. */
static void exclude_near(pair_search *search, const robot_shape *shape) {
    const robot_model *model = search->model;
    const phy_world *world = model->job->world;
    const robot_link *link = robot_link_at(model, shape->link);
    if (!robot_is_dynamic(model, shape->link) || (is_alone(search, link->group) && model->contact.when_close)) {
        return;
    }
    const size_t count = find_near(search, shape->collider);
    const phy_collider *found = search->found.items;
    for (size_t i = 0; i < count; i++) {
        const uint64_t other = phy_collider_user_data(world, found[i]);
        const bool is_ours = other < model->links.count &&
                             robot_link_at(model, (size_t)other)->body.id == phy_collider_body(world, found[i]).id;
        if (is_ours && (!model->contact.when_close || robot_link_at(model, (size_t)other)->group == link->group)) {
            exclude(model, shape->link, (size_t)other);
        }
    }
}

/* Lifts an exclusion, and that of any joint between the two. */
static void include(const robot_model *model, robot_link_pair pair) {
    import_job *job = model->job;
    const phy_body a = robot_link_at(model, pair.a)->body, b = robot_link_at(model, pair.b)->body;
    import_check(job, phy_body_set_pair_excluded(job->world, a, b, false));
    const robot_link *heads[2] = {robot_link_at(model, robot_link_at(model, pair.a)->group),
                                  robot_link_at(model, robot_link_at(model, pair.b)->group)};
    for (int i = 0; i < 2; i++) {
        if (heads[i]->axis_count == 1) {
            const phy_joint joint = robot_axis_at(model, heads[i]->first_axis)->joint;
            const phy_joint_def def = phy_joint_definition(job->world, joint);
            if (def.body_a.id == (i == 0 ? b : a).id && def.body_b.id == (i == 0 ? a : b).id) {
                import_check(job, phy_joint_set_collide_connected(job->world, joint, true));
            }
        }
    }
}

void robot_exclude_pairs(robot_model *model) {
    pair_search search = {.model = model};
    import_nowhere(model->job);
    list_members(&search);
    for (size_t i = 1; i < model->links.count; i++) {
        if (robot_link_at(model, i)->axis_count > 0) {
            exclude_from_ancestors(&search, i);
        }
    }
    for (size_t i = 0; i < model->shapes.count; i++) {
        exclude_near(&search, (const robot_shape *)model->shapes.items + i);
    }
    const robot_link_pair *pairs = model->exclusions.items;
    for (size_t i = 0; i < model->exclusions.count; i++) {
        exclude(model, pairs[i].a, pairs[i].b);
    }
    for (size_t i = 0; i < model->inclusions.count; i++) {
        include(model, ((const robot_link_pair *)model->inclusions.items)[i]);
    }
}
