#include "io/robot/mjcf/shapes.h"

#include "io/common/memory.h"
#include "io/common/notes.h"
#include "io/robot/mjcf/contacts.h"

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

/* MuJoCo too collides a mesh as its hull, unless its geom is a signed distance field. Its graph of the hull heeds
 * maxhullvert. That starts with the counts of corners and faces, then each corner's first edge, then each one's vertex.
 */
static phy_mesh *make_mesh(robot_model *model, const mjModel *compiled, int mesh, bool is_concave) {
    const float *vertices = compiled->mesh_vert + 3 * compiled->mesh_vertadr[mesh];
    const int *corners = compiled->mesh_face + 3 * compiled->mesh_faceadr[mesh];
    import_charge_triangles(model->job, (size_t)compiled->mesh_facenum[mesh]);
    import_soup_clear(&model->soup);
    const int *graph =
        is_concave || compiled->mesh_graphadr[mesh] < 0 ? NULL : compiled->mesh_graph + compiled->mesh_graphadr[mesh];
    for (int i = 0; i < (graph ? graph[0] : compiled->mesh_vertnum[mesh]); i++) {
        const float *vertex = vertices + 3 * (graph ? graph[2 + graph[0] + i] : i);
        *IMPORT_APPEND(model->job, &model->soup.vertices, phy_vec3) = phy_vec3_make(vertex[0], vertex[1], vertex[2]);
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

static void set_surface_velocity(import_job *job, const mjModel *compiled, int geom, phy_collider_def *def) {
    const mjtNum *belt = MJCF_RECENT(compiled->geom_surfacevel + 6 * geom, (const mjtNum[6]){0});
    const phy_quat geom_axes = robot_mjcf_rotation(compiled->geom_quat + 4 * geom);
    def->material.surface_velocity =
        phy_quat_unrotate(def->pose.rotation, phy_quat_rotate(geom_axes, robot_mjcf_vector(belt)));
    if (robot_mjcf_any(belt + 3, 3)) {
        import_note(job, PHY_IMPORT_LEFT_OUT, "its angular surface velocity is not read");
    }
}

static void set_surface(const mjcf_surface *surface, phy_collider_def *def) {
    def->filter = (phy_filter){0, 0};
    def->wide_filter = surface->filter;
    def->material.friction = surface->friction;
    def->material.friction_combine = surface->friction_combine;
}

void robot_read_mjcf_shapes(const mjcf_reader *reader) {
    robot_model *model = reader->model;
    const mjModel *compiled = reader->compiled;
    const mjcf_surface *surfaces = robot_read_mjcf_contacts(reader);
    phy_mesh **meshes = import_allocate(model->job, 2 * (size_t)compiled->nmesh, sizeof(phy_mesh *));
    for (int geom = 0; geom < compiled->ngeom; geom++) {
        if (surfaces[geom].filter.membership != 0) {
            robot_mjcf_at(model->job, compiled, mjOBJ_GEOM, geom);
            robot_shape *shape = robot_add_shape(model, (size_t)compiled->geom_bodyid[geom],
                                                 robot_mjcf_pose(compiled->geom_pos, compiled->geom_quat, geom));
            set_shape(model, compiled, geom, meshes, &shape->def);
            set_surface(&surfaces[geom], &shape->def);
            set_surface_velocity(model->job, compiled, geom, &shape->def);
        }
    }
}
