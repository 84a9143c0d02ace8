#include "io/robot/urdf/mesh_files.h"

#include "io/common/files.h"
#include "io/common/memory.h"
#include "io/common/notes.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    STL_HEADER_SIZE = 84,  /* 80 bytes of text, and the count of triangles */
    STL_TRIANGLE_SIZE = 50 /* a normal, three corners and two spare bytes */
};

typedef struct made_mesh {
    const char *path;
    phy_vec3 scale;
    robot_mesh_form form;
    phy_mesh *mesh;
} made_mesh;

typedef struct mesh_file {
    import_job *job;
    const char *name;
    size_t line;
    import_list vertices;    /* phy_vec3 */
    import_list corners;     /* size_t: three indices into the vertices for each triangle */
    import_list object_ends; /* size_t: where in the corners each object ends */
} mesh_file;

static bool has_extension(const char *name, const char *extension) {
    const char *dot = strrchr(name, '.');
    return dot && strcasecmp(dot + 1, extension) == 0;
}

bool robot_can_read_mesh(const char *name) {
    return has_extension(name, "stl") || has_extension(name, "obj");
}

static _Noreturn void fail_in(const mesh_file *file, const char *cause) {
    const char *line = file->line ? import_format(file->job, ", line %zu", file->line) : "";
    import_fail(file->job, PHY_ERROR_FORMAT, "mesh \"%.200s\"%s: %s", file->name, line, cause);
}

static void add_vertex(mesh_file *file, const float v[3]) {
    if (!isfinite(v[0] + v[1] + v[2])) {
        fail_in(file, import_format(file->job, "vertex %zu is not finite", file->vertices.count + 1));
    }
    *IMPORT_APPEND(file->job, &file->vertices, phy_vec3) = phy_vec3_make(v[0], v[1], v[2]);
}

static void add_corner(mesh_file *file, size_t vertex) {
    import_charge_triangles(file->job, file->corners.count % 3 == 0);
    *IMPORT_APPEND(file->job, &file->corners, size_t) = vertex;
}

static void end_object(mesh_file *file) {
    const size_t *ends = file->object_ends.items;
    if (file->corners.count > (file->object_ends.count ? ends[file->object_ends.count - 1] : 0)) {
        *IMPORT_APPEND(file->job, &file->object_ends, size_t) = file->corners.count;
    }
}

static const char *skip_spaces(const char *text) {
    return text + strspn(text, " \t");
}

static bool ends_line(const char *text) {
    return strchr("\r\n#", *text) != NULL; /* the NUL too */
}

/* What follows a keyword at the start of the text, or NULL if it starts otherwise. */
static const char *after_keyword(const char *text, const char *keyword) {
    const size_t length = strlen(keyword);
    return strncasecmp(text, keyword, length) == 0 && strchr(" \t\r\n", text[length]) ? text + length : NULL;
}

static void read_vertex(mesh_file *file, const char *text) {
    float v[3];
    for (size_t i = 0; i < 3; i++) {
        text = skip_spaces(text);
        char *end;
        v[i] = strtof(text, &end);
        if (ends_line(text) || end == text || !strchr(" \t\r\n#", *end)) {
            fail_in(file, "a vertex needs three numbers, with \".\" as the decimal point");
        }
        text = end;
    }
    add_vertex(file, v);
}

/* Corners count from 1, or back from the last vertex so far. A polygon becomes a fan. */
static void read_face(mesh_file *file, const char *text) {
    size_t count = 0, first = 0, previous = 0;
    for (text = skip_spaces(text); !ends_line(text); count++) {
        const long long given = strtoll(text, NULL, 10), known = (long long)file->vertices.count;
        if (given == 0 || given > known || given < -known) {
            fail_in(file, import_format(file->job, "a face refers to vertex %lld, of %lld so far", given, known));
        }
        const size_t vertex = (size_t)(given > 0 ? given - 1 : known + given);
        if (count >= 2) {
            add_corner(file, first);
            add_corner(file, previous);
            add_corner(file, vertex);
        }
        first = count == 0 ? vertex : first;
        previous = vertex;
        text = skip_spaces(text + strcspn(text, " \t\r\n"));
    }
}

static void read_obj_line(mesh_file *file, const char *line) {
    const char *rest;
    if ((rest = after_keyword(line, "v")) != NULL) {
        read_vertex(file, rest);
    } else if ((rest = after_keyword(line, "f")) != NULL) {
        read_face(file, rest);
    } else if (after_keyword(line, "o")) {
        end_object(file);
    }
}

static void read_stl_line(mesh_file *file, const char *line) {
    const char *rest = after_keyword(line, "vertex");
    if (rest) {
        add_corner(file, file->vertices.count);
        read_vertex(file, rest);
    }
}

static void read_lines(mesh_file *file, const char *text, void (*read_line)(mesh_file *, const char *)) {
    for (file->line = 1; *text; file->line++) {
        read_line(file, skip_spaces(text));
        text += strcspn(text, "\r\n");
        text += import_starts_with(text, "\r\n") ? 2 : *text != 0;
    }
    file->line = 0;
}

/* Binary files may start with "solid" too, so the size decides. */
static void read_stl(mesh_file *file, import_bytes bytes) {
    const uint64_t count = bytes.size < STL_HEADER_SIZE ? 0 : import_read_unsigned(bytes.data + STL_HEADER_SIZE - 4, 4);
    if (STL_HEADER_SIZE + count * STL_TRIANGLE_SIZE > bytes.size) {
        if (memchr(bytes.data, 0, bytes.size)) {
            fail_in(file, "it is neither STL text in UTF-8 nor a whole binary STL file");
        }
        read_lines(file, import_text(file->job, bytes).data, read_stl_line);
        return;
    }
    for (size_t corner = 0; corner < 3 * count; corner++) {
        const char *at = bytes.data + STL_HEADER_SIZE + corner / 3 * STL_TRIANGLE_SIZE + 12 * (1 + corner % 3);
        add_corner(file, corner);
        add_vertex(file, (const float[]){import_read_float(at), import_read_float(at + 4), import_read_float(at + 8)});
    }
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
    mesh_file file = {.job = model->job, .name = name};
    const import_bytes bytes = import_read_file(model->job, path);
    if (has_extension(name, "stl")) {
        read_stl(&file, bytes);
    } else {
        read_lines(&file, import_text(model->job, bytes).data, read_obj_line);
    }
    if (file.corners.count == 0 || file.corners.count % 3 != 0) {
        fail_in(&file, file.corners.count ? "it ends in the middle of a triangle"
                                          : "it has no triangles, or is not text in UTF-8");
    }
    end_object(&file);
    const made_mesh result = {path, scale, form, make_mesh(model, &file, scale, form)};
    *IMPORT_APPEND(model->job, &model->mesh_files, made_mesh) = result;
    return result.mesh;
}
