#include "io/robot/mjcf/shapes.h"

#include "io/common/memory.h"
#include "io/common/notes.h"

enum {
    MAX_CLASSES = 32 /* the bits of a filter */
};

/* MuJoCo lets two geoms meet if either's contype shares a bit with the other's conaffinity, where a filter needs both
 * ways to agree. So geoms that behave alike form a class, which gets a bit. */
typedef struct contact_class {
    int type, affinity;
    int geom; /* -1, or the one geom in it, which a <pair> names */
    uint32_t mask;
} contact_class;

typedef struct class_table {
    contact_class classes[MAX_CLASSES];
    size_t count;
    size_t *of_geom; /* IMPORT_NONE for one that meets nothing */
} class_table;

/* False if there are too many. The first is MuJoCo's default, so a game's own colliders meet what a plain geom does. */
static bool sort_into_classes(class_table *table, const mjModel *compiled, const bool *is_paired) {
    table->classes[0] = (contact_class){1, 1, -1, 0};
    table->count = 1;
    for (int geom = 0; geom < compiled->ngeom; geom++) {
        const contact_class own = {compiled->geom_contype[geom], compiled->geom_conaffinity[geom],
                                   is_paired && is_paired[geom] ? geom : -1, 0};
        table->of_geom[geom] = IMPORT_NONE;
        if (own.type == 0 && own.affinity == 0 && own.geom < 0) {
            continue;
        }
        size_t i = 0;
        while (i < table->count && (table->classes[i].type != own.type || table->classes[i].affinity != own.affinity ||
                                    table->classes[i].geom != own.geom)) {
            i++;
        }
        if (i == MAX_CLASSES) {
            return false;
        }
        table->classes[i] = own;
        table->count += i == table->count;
        table->of_geom[geom] = i;
    }
    return true;
}

static class_table make_classes(import_job *job, const mjModel *compiled) {
    class_table table = {.of_geom = import_allocate(job, (size_t)compiled->ngeom, sizeof *table.of_geom)};
    bool *is_paired = import_allocate(job, (size_t)compiled->ngeom, sizeof *is_paired);
    for (int pair = 0; pair < compiled->npair; pair++) {
        is_paired[compiled->pair_geom1[pair]] = is_paired[compiled->pair_geom2[pair]] = true;
    }
    const bool has_pairs = sort_into_classes(&table, compiled, is_paired);
    import_nowhere(job);
    if (!has_pairs && !sort_into_classes(&table, compiled, NULL)) {
        import_fail(job, PHY_ERROR_LIMIT, "the geoms have more than the limit of %d kinds of contype and conaffinity",
                    MAX_CLASSES);
    }
    for (size_t a = 0; a < table.count; a++) {
        for (size_t b = 0; b < table.count; b++) {
            if (table.classes[a].type & table.classes[b].affinity) {
                table.classes[a].mask |= 1u << b;
                table.classes[b].mask |= 1u << a;
            }
        }
    }
    for (int pair = 0; pair < compiled->npair; pair++) {
        robot_mjcf_at(job, compiled, mjOBJ_PAIR, pair);
        if (has_pairs) {
            const size_t a = table.of_geom[compiled->pair_geom1[pair]], b = table.of_geom[compiled->pair_geom2[pair]];
            table.classes[a].mask |= 1u << b;
            table.classes[b].mask |= 1u << a;
            import_note(job, PHY_IMPORT_APPROXIMATED, "its geoms meet with their own friction, not the pair's");
        } else {
            import_note(job, PHY_IMPORT_LEFT_OUT, "pairs name more geoms than a filter's %d bits can tell apart",
                        MAX_CLASSES);
        }
    }
    return table;
}

static phy_mesh *make_ellipsoid(robot_model *model, phy_vec3 radii) {
    import_note(model->job, PHY_IMPORT_APPROXIMATED, "an ellipsoid became a hull");
    import_soup_clear(&model->soup);
    import_soup_add_sphere(model->job, &model->soup, 1, 0);
    phy_vec3 *corners = model->soup.vertices.items;
    for (size_t i = 0; i < model->soup.vertices.count; i++) {
        corners[i] = phy_vec3_multiply(corners[i], radii);
    }
    return import_hull(model->job, &model->soup, NULL);
}

/* MuJoCo too collides a mesh as its hull, unless its geom is a signed distance field. */
static phy_mesh *make_mesh(robot_model *model, const mjModel *compiled, int mesh, bool is_concave) {
    const float *vertices = compiled->mesh_vert + 3 * compiled->mesh_vertadr[mesh];
    const int *corners = compiled->mesh_face + 3 * compiled->mesh_faceadr[mesh];
    import_charge_triangles(model->job, (size_t)compiled->mesh_facenum[mesh]);
    import_soup_clear(&model->soup);
    for (int i = 0; i < compiled->mesh_vertnum[mesh]; i++) {
        *IMPORT_APPEND(model->job, &model->soup.vertices, phy_vec3) =
            phy_vec3_make(vertices[3 * i], vertices[3 * i + 1], vertices[3 * i + 2]);
    }
    for (int i = 0; is_concave && i < 3 * compiled->mesh_facenum[mesh]; i++) {
        *IMPORT_APPEND(model->job, &model->soup.indices, uint32_t) = (uint32_t)corners[i];
    }
    return is_concave ? import_convex_parts(model->job, &model->soup) : import_hull(model->job, &model->soup, NULL);
}

/* Standing along Z, the library's rows run toward -Y and start at a corner, where MuJoCo's run toward +Y. */
static void set_heightfield(import_job *job, const mjModel *compiled, int field, phy_collider_def *collider) {
    const phy_vec3 size = robot_mjcf_vector(compiled->hfield_size + 4 * field);
    const float *elevations = compiled->hfield_data + compiled->hfield_adr[field];
    phy_mesh_def def = phy_mesh_def_default(PHY_MESH_HEIGHTFIELD);
    def.columns = (size_t)compiled->hfield_ncol[field];
    def.rows = (size_t)compiled->hfield_nrow[field];
    def.column_spacing = 2 * size.x / (float)(def.columns - 1);
    def.row_spacing = 2 * size.y / (float)(def.rows - 1);
    import_charge_triangles(job, 2 * def.rows * def.columns);
    float *heights = import_allocate(job, def.rows * def.columns, sizeof *heights);
    for (size_t i = 0; i < def.rows * def.columns; i++) {
        heights[i] = size.z * elevations[(def.rows - 1 - i / def.columns) * def.columns + i % def.columns];
    }
    def.heights = heights;
    collider->shape = phy_shape_mesh(import_mesh(job, def));
    collider->pose.position = phy_pose_transform(collider->pose, phy_vec3_make(-size.x, size.y, 0));
    robot_stand_along_z(collider);
}

/* `meshes` has two places for each of the model's: its hull, and its decomposition. */
static void set_shape(robot_model *model, const mjModel *compiled, int geom, phy_mesh **meshes, phy_collider_def *def) {
    const phy_vec3 size = robot_mjcf_vector(compiled->geom_size + 3 * geom);
    const int type = compiled->geom_type[geom], asset = compiled->geom_dataid[geom];
    if (type == mjGEOM_SPHERE || type == mjGEOM_BOX) {
        def->shape = type == mjGEOM_BOX ? phy_shape_box(size) : phy_shape_sphere(size.x);
    } else if (type == mjGEOM_PLANE || type == mjGEOM_CAPSULE || type == mjGEOM_CYLINDER) {
        def->shape = type == mjGEOM_PLANE     ? phy_shape_plane()
                     : type == mjGEOM_CAPSULE ? phy_shape_capsule(size.x, size.y)
                                              : phy_shape_cylinder(size.x, size.y);
        robot_stand_along_z(def);
    } else if (type == mjGEOM_ELLIPSOID) {
        def->shape = phy_shape_mesh(make_ellipsoid(model, size));
    } else if (type == mjGEOM_HFIELD) {
        set_heightfield(model->job, compiled, asset, def);
    } else {
        phy_mesh **made = &meshes[2 * asset + (type == mjGEOM_SDF)];
        *made = *made ? *made : make_mesh(model, compiled, asset, type == mjGEOM_SDF);
        def->shape = phy_shape_mesh(*made);
    }
}

/* MuJoCo gives a pair the larger friction, and none if both geoms have a condim of 1. */
static void set_material(import_job *job, const mjModel *compiled, int geom, phy_collider_def *def) {
    const phy_quat geom_axes = robot_mjcf_rotation(compiled->geom_quat + 4 * geom);
    const mjtNum *belt = compiled->geom_surfacevel + 6 * geom;
    def->material.friction = compiled->geom_condim[geom] == 1 ? 0 : (float)compiled->geom_friction[3 * geom];
    def->material.friction_combine = PHY_COMBINE_MAXIMUM;
    def->material.surface_velocity =
        phy_quat_unrotate(def->pose.rotation, phy_quat_rotate(geom_axes, robot_mjcf_vector(belt)));
    const struct {
        bool applies;
        const char *what;
    } unread[] = {{compiled->geom_condim[geom] > 3, "torsional and rolling friction"},
                  {compiled->geom_priority[geom] != 0, "priority"},
                  {compiled->geom_margin[geom] != 0, "margin"},
                  {compiled->geom_adhesion[geom] != 0, "adhesion"},
                  {compiled->geom_solref[mjNREF * geom] < 0 || compiled->geom_solref[mjNREF * geom + 1] < 1,
                   "bounce through solref"},
                  {robot_mjcf_any(belt + 3, 3), "angular surface velocity"}};
    for (size_t i = 0; i < IMPORT_COUNT_OF(unread); i++) {
        if (unread[i].applies) {
            import_note(job, PHY_IMPORT_LEFT_OUT, "its %s is not read", unread[i].what);
        }
    }
}

void robot_read_mjcf_shapes(robot_model *model, const mjModel *compiled) {
    import_job *job = model->job;
    const class_table table = make_classes(job, compiled);
    const bool has_contact = !(compiled->opt.disableflags & (mjDSBL_CONTACT | mjDSBL_CONSTRAINT));
    phy_mesh **meshes = import_allocate(job, 2 * (size_t)compiled->nmesh, sizeof(phy_mesh *));
    for (int geom = 0; geom < compiled->ngeom; geom++) {
        const size_t kind = table.of_geom[geom];
        if (kind != IMPORT_NONE) {
            robot_mjcf_at(job, compiled, mjOBJ_GEOM, geom);
            robot_shape *shape = robot_add_shape(model, (size_t)compiled->geom_bodyid[geom],
                                                 robot_mjcf_pose(compiled->geom_pos, compiled->geom_quat, geom));
            shape->def.filter = (phy_filter){1u << kind, has_contact ? table.classes[kind].mask : 0};
            set_shape(model, compiled, geom, meshes, &shape->def);
            set_material(job, compiled, geom, &shape->def);
        }
    }
    for (int i = 0; i < compiled->nexclude; i++) {
        const uint32_t bodies = (uint32_t)compiled->exclude_signature[i];
        *IMPORT_APPEND(job, &model->exclusions, robot_link_pair) = (robot_link_pair){bodies >> 16, bodies & 0xFFFF};
    }
}
