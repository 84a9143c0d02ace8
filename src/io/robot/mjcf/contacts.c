#include "io/robot/mjcf/contacts.h"

#include "io/common/memory.h"
#include "io/common/notes.h"
#include "io/robot/mjcf/passive.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_CLASSES = 64, /* the bits of a filter */
    MAX_KINDS = 1024  /* of surface, to be compared two by two */
};

/* MuJoCo lets two geoms meet if either's contype shares a bit with the other's conaffinity, where a filter needs both
 * ways to agree. So geoms that behave alike form a class, which gets a bit. */
typedef struct contact_class {
    int type, affinity;
    /* -1, unless a <pair> makes its body collide with one that it otherwise would not. Then the filters must keep the
     * two bodies' other geoms apart. */
    int body;
    const int *partners; /* the geoms that a <pair> names with each of its own, in order */
    size_t partner_count;
    uint64_t paired, mask; /* the classes of its partners, and all those that it meets */
} contact_class;

typedef struct contact_table {
    const mjcf_reader *reader;
    bool has_pairs; /* false if they need more classes than there are */
    contact_class classes[MAX_CLASSES];
    size_t count;
    size_t *of_geom; /* IMPORT_NONE for one that meets nothing */
    mjcf_surface *surfaces;
} contact_table;

static size_t group_of(const mjcf_reader *reader, int body) {
    return robot_link_at(reader->model, (size_t)body)->group;
}

static bool hangs_from(const robot_model *model, size_t group, size_t parent_group) {
    return parent_group != ROBOT_WORLD &&
           robot_link_at(model, robot_link_at(model, group)->parent)->group == parent_group;
}

static int compare_unsigned(const void *a, const void *b) {
    return (*(const unsigned *)a > *(const unsigned *)b) - (*(const unsigned *)a < *(const unsigned *)b);
}

/* Whether an <exclude>, or being parent and child, keeps the unpaired geoms of two bodies apart. */
static bool are_kept_apart(const mjcf_reader *reader, int a, int b) {
    const robot_model *model = reader->model;
    const unsigned signature = a < b ? (unsigned)a << 16 | (unsigned)b : (unsigned)b << 16 | (unsigned)a;
    const size_t first = group_of(reader, a), second = group_of(reader, b);
    return (!model->contact.with_parent && (hangs_from(model, first, second) || hangs_from(model, second, first))) ||
           (reader->compiled->nexclude > 0 &&
            bsearch(&signature, reader->compiled->exclude_signature, (size_t)reader->compiled->nexclude,
                    sizeof signature, compare_unsigned));
}

static robot_link_pair bodies_of_pair(const mjModel *compiled, int pair) {
    return (robot_link_pair){(size_t)compiled->geom_bodyid[compiled->pair_geom1[pair]],
                             (size_t)compiled->geom_bodyid[compiled->pair_geom2[pair]]};
}

static bool pair_acts(const mjcf_reader *reader, int pair) {
    const robot_link_pair bodies = bodies_of_pair(reader->compiled, pair);
    return robot_can_move_apart(reader->model, bodies.a, bodies.b);
}

static bool pair_overrides(const mjcf_reader *reader, int pair) {
    const robot_link_pair bodies = bodies_of_pair(reader->compiled, pair);
    return pair_acts(reader, pair) && are_kept_apart(reader, (int)bodies.a, (int)bodies.b);
}

/* The class that each geom would make by itself. */
static contact_class *describe_geoms(const mjcf_reader *reader, bool with_pairs) {
    import_job *job = reader->model->job;
    const mjModel *compiled = reader->compiled;
    import_list *partners = import_allocate(job, (size_t)compiled->ngeom, sizeof *partners);
    bool *is_overridden = import_allocate(job, (size_t)compiled->nbody, sizeof *is_overridden); /* by group */
    for (int pair = 0; with_pairs && pair < compiled->npair; pair++) {
        const int geoms[2] = {compiled->pair_geom1[pair], compiled->pair_geom2[pair]};
        for (int i = 0; i < 2 && pair_acts(reader, pair); i++) {
            *IMPORT_APPEND(job, &partners[geoms[i]], int) = geoms[1 - i];
            is_overridden[group_of(reader, compiled->geom_bodyid[geoms[i]])] |= pair_overrides(reader, pair);
        }
    }
    contact_class *classes = import_allocate(job, (size_t)compiled->ngeom, sizeof *classes);
    for (int geom = 0; geom < compiled->ngeom; geom++) {
        const int body = compiled->geom_bodyid[geom];
        if (partners[geom].count > 1) {
            qsort(partners[geom].items, partners[geom].count, sizeof(int), compare_unsigned);
        }
        classes[geom] = (contact_class){.type = compiled->geom_contype[geom],
                                        .affinity = compiled->geom_conaffinity[geom],
                                        .body = is_overridden[group_of(reader, body)] ? body : -1,
                                        .partners = partners[geom].items,
                                        .partner_count = partners[geom].count};
    }
    return classes;
}

static bool is_same_class(const contact_class *a, const contact_class *b) {
    return a->type == b->type && a->affinity == b->affinity && a->body == b->body &&
           a->partner_count == b->partner_count &&
           (a->partner_count == 0 || memcmp(a->partners, b->partners, a->partner_count * sizeof *a->partners) == 0);
}

/* False if there are too many. The first is MuJoCo's default, so a game's own colliders meet what a plain geom does. */
static bool sort_into_classes(contact_table *table, bool with_pairs) {
    const contact_class *own = describe_geoms(table->reader, with_pairs);
    table->has_pairs = with_pairs;
    table->classes[0] = (contact_class){.type = 1, .affinity = 1, .body = -1};
    table->count = 1;
    for (int geom = 0; geom < table->reader->compiled->ngeom; geom++) {
        table->of_geom[geom] = IMPORT_NONE;
        if (own[geom].type == 0 && own[geom].affinity == 0 && own[geom].partner_count == 0) {
            continue;
        }
        size_t i = 0;
        while (i < table->count && !is_same_class(&table->classes[i], &own[geom])) {
            i++;
        }
        if (i == MAX_CLASSES) {
            return false;
        }
        table->classes[i] = own[geom];
        table->count += i == table->count;
        table->of_geom[geom] = i;
    }
    return true;
}

static void set_masks(contact_table *table) {
    for (size_t i = 0; i < table->count; i++) {
        contact_class *a = &table->classes[i];
        for (size_t n = 0; n < a->partner_count; n++) {
            a->paired |= PHY_LAYER(table->of_geom[a->partners[n]]);
        }
        a->mask = a->paired;
        for (size_t j = 0; j < table->count; j++) {
            const contact_class *b = &table->classes[j];
            if (((a->type & b->affinity) || (b->type & a->affinity)) &&
                (a->body < 0 || b->body < 0 || !are_kept_apart(table->reader, a->body, b->body))) {
                a->mask |= PHY_LAYER(j);
            }
        }
    }
}

/* What a geom or a <pair> says of its contacts. */
typedef struct contact_settings {
    int dimension;
    const mjtNum *friction;
    mjtNum margin, adhesion;
    mjcf_softness softness;
    bool is_anisotropic;
} contact_settings;

static contact_settings overridden(const mjModel *compiled, contact_settings settings) {
    const mjOption *option = &compiled->opt;
    if (option->enableflags & mjENBL_OVERRIDE) {
        settings.friction = option->o_friction;
        settings.is_anisotropic = option->o_friction[0] != option->o_friction[1];
        settings.margin = option->o_margin;
        settings.softness = (mjcf_softness){option->o_solref, option->o_solimp};
    }
    return settings;
}

static contact_settings geom_settings(const mjModel *compiled, int geom) {
    return overridden(
        compiled, (contact_settings){compiled->geom_condim[geom], compiled->geom_friction + 3 * geom,
                                     compiled->geom_margin[geom], MJCF_RECENT(compiled->geom_adhesion[geom], 0),
                                     robot_mjcf_softness(compiled->geom_solref, compiled->geom_solimp, geom), false});
}

static contact_settings pair_settings(const mjModel *compiled, int pair) {
    const mjtNum *friction = compiled->pair_friction + 5 * pair;
    return overridden(compiled,
                      (contact_settings){compiled->pair_dim[pair], friction, compiled->pair_margin[pair],
                                         MJCF_RECENT(compiled->pair_adhesion[pair], 0),
                                         robot_mjcf_softness(compiled->pair_solref, compiled->pair_solimp, pair),
                                         friction[0] != friction[1]});
}

static float sliding_friction(contact_settings settings) {
    return settings.dimension == 1 ? 0 : (float)settings.friction[0];
}

static void note_unread(import_job *job, contact_settings settings) {
    const struct {
        bool applies;
        const char *what;
    } unread[] = {{settings.dimension > 3, "torsional and rolling friction"},
                  {settings.dimension > 1 && settings.is_anisotropic, "second sliding friction"},
                  {settings.margin != 0, "margin"},
                  {settings.adhesion != 0, "adhesion"},
                  {robot_mjcf_is_soft(settings.softness), "softness or bounce through solref and solimp"}};
    for (size_t i = 0; i < IMPORT_COUNT_OF(unread); i++) {
        if (unread[i].applies) {
            import_note(job, PHY_IMPORT_LEFT_OUT, "its %s is not read", unread[i].what);
        }
    }
}

/* Friction. MuJoCo chooses it for each pair of geoms, and the library from their two materials. Each material starts
 * with its geom's friction and the rule that the larger counts. Two passes over the contacts that can happen then
 * adjust the materials, and a third notes the contacts that still differ. Geoms that are alike in all that matters
 * here are one kind, which the first of them stands for. */

typedef struct surface_kind {
    size_t contact_class;
    int priority;
    bool has_friction, is_dynamic;
    int paired_geom; /* -1, or the geom itself if a <pair> names it */
    float friction;
    int geom;
    bool has_several;
} surface_kind;

static bool is_same_kind(const surface_kind *a, const surface_kind *b) {
    return a->contact_class == b->contact_class && a->priority == b->priority && a->has_friction == b->has_friction &&
           a->is_dynamic == b->is_dynamic && a->paired_geom == b->paired_geom && a->friction == b->friction;
}

typedef void friction_pass(contact_table *table, int geom, int other, float wanted);

/* A geom with a condim of 1 has no friction of its own, but its coefficient counts against one that has. */
static void lend_friction(contact_table *table, int geom, int other, float wanted) {
    if (wanted > table->surfaces[other].friction &&
        wanted == (float)geom_settings(table->reader->compiled, geom).friction[0]) {
        table->surfaces[geom].friction = wanted;
    }
}

static void prefer_lower_friction(contact_table *table, int geom, int other, float wanted) {
    if (wanted == table->surfaces[geom].friction && wanted < table->surfaces[other].friction) {
        table->surfaces[geom].friction_combine = PHY_COMBINE_MINIMUM;
    }
}

static void note_other_friction(contact_table *table, int geom, int other, float wanted) {
    const mjcf_surface *a = &table->surfaces[geom], *b = &table->surfaces[other];
    const bool takes_lower = a->friction_combine == PHY_COMBINE_MINIMUM || b->friction_combine == PHY_COMBINE_MINIMUM;
    if (geom <= other && wanted != (takes_lower ? fminf : fmaxf)(a->friction, b->friction)) {
        robot_mjcf_at(table->reader->model->job, table->reader->compiled, mjOBJ_GEOM, geom);
        import_note(
            table->reader->model->job, PHY_IMPORT_APPROXIMATED,
            "one material cannot give the frictions that condim, priority and pairs give it against different geoms");
    }
}

static float friction_between(const surface_kind *a, const surface_kind *b) {
    if (a->priority != b->priority) {
        const surface_kind *first = a->priority > b->priority ? a : b;
        return first->has_friction ? first->friction : 0;
    }
    return a->has_friction || b->has_friction ? fmaxf(a->friction, b->friction) : 0;
}

static void run_pass(contact_table *table, const import_list *list, friction_pass *pass) {
    const mjModel *compiled = table->reader->compiled;
    const surface_kind *kinds = list->items;
    for (size_t i = 0; i < list->count; i++) {
        const contact_class *own = &table->classes[kinds[i].contact_class];
        for (size_t j = 0; j < list->count; j++) {
            if ((own->mask & ~own->paired & PHY_LAYER(kinds[j].contact_class)) && (i != j || kinds[i].has_several) &&
                (kinds[i].is_dynamic || kinds[j].is_dynamic)) {
                pass(table, kinds[i].geom, kinds[j].geom, friction_between(&kinds[i], &kinds[j]));
            }
        }
    }
    for (int pair = 0; table->has_pairs && pair < compiled->npair; pair++) {
        if (pair_acts(table->reader, pair)) {
            const float wanted = sliding_friction(pair_settings(compiled, pair));
            pass(table, compiled->pair_geom1[pair], compiled->pair_geom2[pair], wanted);
            pass(table, compiled->pair_geom2[pair], compiled->pair_geom1[pair], wanted);
        }
    }
}

/* Lists the kinds, and stores the geom that stands for each geom. False if there are too many. */
static bool sort_into_kinds(const contact_table *table, import_list *list, int *stand_ins) {
    const mjModel *compiled = table->reader->compiled;
    for (int geom = 0; geom < compiled->ngeom && list->count <= MAX_KINDS; geom++) {
        const size_t own_class = table->of_geom[geom];
        stand_ins[geom] = geom;
        if (own_class == IMPORT_NONE) {
            continue;
        }
        const contact_settings settings = geom_settings(compiled, geom);
        const surface_kind own = {own_class,
                                  compiled->geom_priority[geom],
                                  settings.dimension > 1,
                                  robot_is_dynamic(table->reader->model, (size_t)compiled->geom_bodyid[geom]),
                                  table->classes[own_class].partner_count > 0 ? geom : -1,
                                  (float)settings.friction[0],
                                  geom,
                                  false};
        surface_kind *kinds = list->items;
        size_t i = 0;
        while (i < list->count && !is_same_kind(&kinds[i], &own)) {
            i++;
        }
        if (i < list->count) {
            kinds[i].has_several = true;
            stand_ins[geom] = kinds[i].geom;
        } else {
            *IMPORT_APPEND(table->reader->model->job, list, surface_kind) = own;
        }
    }
    return list->count <= MAX_KINDS;
}

static bool has_plain_friction(const mjModel *compiled) {
    bool plain = compiled->npair == 0;
    for (int geom = 0; geom < compiled->ngeom && plain; geom++) {
        plain = compiled->geom_priority[geom] == 0 && compiled->geom_condim[geom] > 1;
    }
    return plain;
}

static void adjust_friction(contact_table *table) {
    import_job *job = table->reader->model->job;
    const mjModel *compiled = table->reader->compiled;
    int *stand_ins = import_allocate(job, (size_t)compiled->ngeom, sizeof *stand_ins);
    import_list kinds = {0};
    if (!sort_into_kinds(table, &kinds, stand_ins)) {
        import_nowhere(job);
        import_note(job, PHY_IMPORT_APPROXIMATED,
                    "with over %d kinds of surface, every contact takes the larger friction", MAX_KINDS);
        return;
    }
    run_pass(table, &kinds, lend_friction);
    run_pass(table, &kinds, prefer_lower_friction);
    run_pass(table, &kinds, note_other_friction);
    for (int geom = 0; geom < compiled->ngeom; geom++) {
        table->surfaces[geom] = table->surfaces[stand_ins[geom]];
    }
}

static bool meets_only_partners(const mjModel *compiled, int geom) {
    return compiled->geom_contype[geom] == 0 && compiled->geom_conaffinity[geom] == 0;
}

/* A geom that meets only its partners takes the friction of a pair. */
static void read_pair(contact_table *table, int pair) {
    robot_model *model = table->reader->model;
    const mjModel *compiled = table->reader->compiled;
    const contact_settings settings = pair_settings(compiled, pair);
    robot_mjcf_at(model->job, compiled, mjOBJ_PAIR, pair);
    if (!table->has_pairs) {
        import_note(model->job, PHY_IMPORT_LEFT_OUT, "pairs name more geoms than a filter's %d bits can tell apart",
                    MAX_CLASSES);
        return;
    }
    note_unread(model->job, settings);
    if (robot_mjcf_any(compiled->pair_solreffriction + mjNREF * pair, mjNREF)) {
        import_note(model->job, PHY_IMPORT_LEFT_OUT, "its solreffriction is not read");
    }
    const int geoms[2] = {compiled->pair_geom1[pair], compiled->pair_geom2[pair]};
    for (int i = 0; i < 2; i++) {
        if (meets_only_partners(compiled, geoms[i])) {
            table->surfaces[geoms[i]].friction = sliding_friction(settings);
        }
    }
    if (pair_overrides(table->reader, pair)) {
        *IMPORT_APPEND(model->job, &model->inclusions, robot_link_pair) = bodies_of_pair(compiled, pair);
    }
}

const mjcf_surface *robot_read_mjcf_contacts(const mjcf_reader *reader) {
    robot_model *model = reader->model;
    import_job *job = model->job;
    const mjModel *compiled = reader->compiled;
    const bool has_contact = robot_mjcf_enabled(compiled, mjDSBL_CONTACT | mjDSBL_CONSTRAINT);
    contact_table table = {.reader = reader,
                           .of_geom = import_allocate(job, (size_t)compiled->ngeom, sizeof *table.of_geom),
                           .surfaces = import_allocate(job, (size_t)compiled->ngeom, sizeof *table.surfaces)};
    if (!sort_into_classes(&table, true) && !sort_into_classes(&table, false)) {
        import_nowhere(job);
        import_fail(job, PHY_ERROR_LIMIT, "the geoms have more than the limit of %d kinds of contype and conaffinity",
                    MAX_CLASSES);
    }
    set_masks(&table);
    for (int geom = 0; geom < compiled->ngeom; geom++) {
        const size_t own = table.of_geom[geom];
        if (own != IMPORT_NONE) {
            table.surfaces[geom] = (mjcf_surface){{PHY_LAYER(own), has_contact ? table.classes[own].mask : 0},
                                                  sliding_friction(geom_settings(compiled, geom)),
                                                  PHY_COMBINE_MAXIMUM};
        }
        if (has_contact && !meets_only_partners(compiled, geom)) {
            robot_mjcf_at(job, compiled, mjOBJ_GEOM, geom);
            note_unread(job, geom_settings(compiled, geom));
        }
    }
    for (int pair = 0; has_contact && pair < compiled->npair; pair++) {
        if (pair_acts(reader, pair)) {
            read_pair(&table, pair);
        }
    }
    if (has_contact && !has_plain_friction(compiled)) {
        adjust_friction(&table);
    }
    for (int i = 0; i < compiled->nexclude; i++) {
        const uint32_t bodies = (uint32_t)compiled->exclude_signature[i];
        *IMPORT_APPEND(job, &model->exclusions, robot_link_pair) = (robot_link_pair){bodies >> 16, bodies & 0xFFFF};
    }
    return table.surfaces;
}
