#include "io/robot/urdf/mesh_files.h"

#include "io/common/files.h"
#include "io/common/memory.h"
#include "io/common/notes.h"
#include "io/robot/urdf/assimp.h"
#include "io/robot/urdf/sanitize.h"

#include <assimp/cimport.h>
#include <string.h>
#include <strings.h>

enum {
    MAX_POLYGON_CORNERS = 4096 /* cutting a polygon into triangles takes the square of its corners in time */
};

typedef struct mesh_format {
    const char *extension;
    import_bytes (*sanitize)(import_job *job, import_bytes bytes, const char *name);
    bool has_objects;
} mesh_format;

static const mesh_format formats[] = {
    {"dae", robot_sanitize_collada, true}, {"obj", robot_sanitize_obj, true}, {"stl", robot_sanitize_stl, false}};

typedef struct made_mesh {
    const char *path;
    phy_vec3 scale;
    robot_mesh_form form;
    phy_mesh *mesh;
} made_mesh;

typedef struct mesh_file {
    import_job *job;
    const char *name;
    const mesh_format *format;
    import_bytes bytes; /* sanitized */
    robot_importer *importer;
    const struct aiScene *scene;
    import_list vertices;    /* phy_vec3 */
    import_list corners;     /* size_t: three indices into the vertices for each triangle */
    import_list object_ends; /* size_t: where in the corners each object ends */
} mesh_file;

static const mesh_format *format_of(const char *name) {
    const char *dot = strrchr(name, '.');
    for (size_t i = 0; dot && i < IMPORT_COUNT_OF(formats); i++) {
        if (strcasecmp(dot + 1, formats[i].extension) == 0) {
            return &formats[i];
        }
    }
    return NULL;
}

static void end_object(mesh_file *file) {
    const size_t *ends = file->object_ends.items;
    if (file->corners.count > (file->object_ends.count ? ends[file->object_ends.count - 1] : 0)) {
        *IMPORT_APPEND(file->job, &file->object_ends, size_t) = file->corners.count;
    }
}

static void require_scene(mesh_file *file, const struct aiScene *scene) {
    if (!scene) {
        import_fail(file->job, PHY_ERROR_FORMAT, "%.300s", robot_importer_error(file->importer));
    }
    file->scene = scene;
}

/* A mesh counts once for each node that shows it. */
static void charge_node(const mesh_file *file, const struct aiNode *node) {
    for (size_t i = 0; i < node->mNumMeshes; i++) {
        const struct aiMesh *mesh = file->scene->mMeshes[node->mMeshes[i]];
        for (size_t face = 0; face < mesh->mNumFaces; face++) {
            const size_t corners = mesh->mFaces[face].mNumIndices;
            if (corners > MAX_POLYGON_CORNERS) {
                import_fail(file->job, PHY_ERROR_LIMIT, "a polygon has %zu corners, and the limit is %d", corners,
                            MAX_POLYGON_CORNERS);
            }
            import_charge_triangles(file->job, corners > 2 ? corners - 2 : 1);
        }
    }
    for (size_t i = 0; i < node->mNumChildren; i++) {
        charge_node(file, node->mChildren[i]);
    }
}

static phy_vec3 transformed(const struct aiMatrix4x4 *m, phy_vec3 v) {
    return phy_vec3_make(m->a1 * v.x + m->a2 * v.y + m->a3 * v.z + m->a4,
                         m->b1 * v.x + m->b2 * v.y + m->b3 * v.z + m->b4,
                         m->c1 * v.x + m->c2 * v.y + m->c3 * v.z + m->c4);
}

static void gather_mesh(mesh_file *file, const struct aiMesh *mesh, const struct aiMatrix4x4 *transform) {
    const size_t first = file->vertices.count;
    phy_vec3 *vertices = import_extend(file->job, &file->vertices, mesh->mNumVertices, sizeof *vertices);
    for (size_t i = 0; i < mesh->mNumVertices; i++) {
        const struct aiVector3D *given = &mesh->mVertices[i];
        vertices[i] = transformed(transform, phy_vec3_make(given->x, given->y, given->z));
        if (!isfinite(vertices[i].x + vertices[i].y + vertices[i].z)) {
            import_fail(file->job, PHY_ERROR_FORMAT, "a vertex is not finite");
        }
    }
    const bool is_mirrored = aiMatrix4Determinant(transform) < 0;
    for (size_t i = 0; i < mesh->mNumFaces; i++) {
        for (size_t k = 0; mesh->mFaces[i].mNumIndices == 3 && k < 3; k++) {
            *IMPORT_APPEND(file->job, &file->corners, size_t) =
                first + mesh->mFaces[i].mIndices[is_mirrored ? 2 - k : k];
        }
    }
}

/* The root's transform holds the file's unit. */
static void gather_node(mesh_file *file, const struct aiNode *node, struct aiMatrix4x4 transform) {
    aiMultiplyMatrix4(&transform, &node->mTransformation);
    for (size_t i = 0; i < node->mNumMeshes; i++) {
        gather_mesh(file, file->scene->mMeshes[node->mMeshes[i]], &transform);
    }
    if (file->format->has_objects) {
        end_object(file);
    }
    for (size_t i = 0; i < node->mNumChildren; i++) {
        gather_node(file, node->mChildren[i], transform);
    }
}

static void import_triangles(void *context) {
    mesh_file *file = context;
    require_scene(file,
                  robot_importer_read(file->importer, file->bytes.data, file->bytes.size, file->format->extension));
    if (file->scene->mNumMeshes > 0) {
        charge_node(file, file->scene->mRootNode);
        require_scene(file, robot_importer_triangulate(file->importer));
        gather_node(file, file->scene->mRootNode, (struct aiMatrix4x4){.a1 = 1, .b2 = 1, .c3 = 1, .d4 = 1});
        end_object(file);
    }
}

static void read_triangles(mesh_file *file, const char *path) {
    import_job *job = file->job;
    const char *outer_place = import_format(job, "%s", job->place);
    const char *name = import_format(job, "mesh \"%.110s\"", file->name);
    import_at(job, "%s", name);
    file->bytes = file->format->sanitize(job, import_read_file(job, path), name);
    import_at(job, "%s", name);
    file->importer = robot_importer_create();
    if (!file->importer) {
        import_fail(job, PHY_ERROR_OUT_OF_MEMORY, "out of memory");
    }
    const bool succeeded = file->bytes.size == 0 || import_guard(job, import_triangles, file);
    robot_importer_destroy(file->importer);
    if (!succeeded) {
        import_resume_failure(job);
    }
    import_at(job, "%s", outer_place);
}

static void fill_soup(robot_model *model, const mesh_file *file, phy_vec3 scale, size_t first, size_t end) {
    const size_t *corners = file->corners.items;
    const phy_vec3 *vertices = file->vertices.items;
    import_soup_clear(&model->soup);
    import_soup_begin_source(model->job, &model->soup, file->vertices.count);
    for (size_t i = first; i < end; i++) {
        phy_vec3 *vertex = import_soup_add_corner(model->job, &model->soup, corners[i]);
        if (vertex) {
            *vertex = phy_vec3_multiply(vertices[corners[i]], scale);
        }
    }
}

/* A file of several objects is how tools store a mesh that they have decomposed. */
static phy_mesh *make_hulls(robot_model *model, const mesh_file *file, phy_vec3 scale, bool *exact) {
    import_job *job = model->job;
    const size_t *ends = file->object_ends.items, count = file->object_ends.count;
    if (count == 1 || count > PHY_MAX_HULLS) {
        fill_soup(model, file, scale, 0, file->corners.count);
        return import_hull(job, &model->soup, exact);
    }
    import_list points = {0};
    uint32_t *sizes = import_allocate(job, count, sizeof *sizes);
    *exact = true;
    for (size_t i = 0; i < count; i++) {
        bool fits;
        fill_soup(model, file, scale, i ? ends[i - 1] : 0, ends[i]);
        const phy_mesh_def hull = phy_mesh_definition(import_hull(job, &model->soup, &fits));
        memcpy(import_extend(job, &points, hull.vertex_count, sizeof(phy_vec3)), hull.vertices,
               hull.vertex_count * sizeof(phy_vec3));
        sizes[i] = (uint32_t)hull.vertex_count;
        *exact &= fits;
    }
    phy_mesh_def def = phy_mesh_def_default(PHY_MESH_HULL_SET);
    def.vertices = points.items;
    def.vertex_count = points.count;
    def.hull_sizes = sizes;
    def.hull_count = count;
    return import_mesh(job, def);
}

static phy_mesh *make_mesh(robot_model *model, const mesh_file *file, phy_vec3 scale, robot_mesh_form form) {
    if (form != ROBOT_MESH_HULLS) {
        fill_soup(model, file, scale, 0, file->corners.count);
        return (form == ROBOT_MESH_SURFACE ? import_surface : import_convex_parts)(model->job, &model->soup);
    }
    bool exact;
    phy_mesh *hulls = make_hulls(model, file, scale, &exact);
    if (!exact) {
        import_note(model->job, PHY_IMPORT_APPROXIMATED,
                    "a moving link's mesh collides as its hull; concave=\"true\" on its <collision> decomposes it");
    }
    return hulls;
}

phy_mesh *robot_mesh_from_file(robot_model *model, const char *path, const char *name, phy_vec3 scale,
                               robot_mesh_form form) {
    const made_mesh *made = model->mesh_files.items;
    for (size_t i = 0; i < model->mesh_files.count; i++) {
        if (made[i].form == form && phy_vec3_distance(made[i].scale, scale) == 0 && strcmp(made[i].path, path) == 0) {
            return made[i].mesh;
        }
    }
    mesh_file file = {.job = model->job, .name = name, .format = format_of(name)};
    if (!file.format) {
        import_note(model->job, PHY_IMPORT_LEFT_OUT,
                    "\"%.200s\" does not collide: only COLLADA, STL and OBJ meshes are read", name);
        return NULL;
    }
    read_triangles(&file, path);
    if (file.corners.count == 0) {
        import_note(model->job, PHY_IMPORT_LEFT_OUT, "\"%.200s\" has no triangles", name);
    }
    const made_mesh result = {path, scale, form, file.corners.count ? make_mesh(model, &file, scale, form) : NULL};
    *IMPORT_APPEND(model->job, &model->mesh_files, made_mesh) = result;
    return result.mesh;
}
