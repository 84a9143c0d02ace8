#include "models.h"

enum {
    SEGMENTS = 24
};

typedef struct vertex {
    phy_vec3 corner, normal;
} vertex;

typedef struct kind {
    phy_shape_type type;
    phy_mesh *mesh;           /* retained, so that its address is not reused */
    GLuint array, buffers[2]; /* of vertices, and of instances */
    GLsizei vertex_count;
    list instances[2]; /* opaque, and translucent */
    bool used;
} kind;

static void upload_vertices(kind *model) {
    const phy_shape unit = {model->type, {1, 1, 1}, 1, 1, model->mesh};
    const size_t count = phy_shape_triangulate(unit, SEGMENTS, NULL, 0);
    phy_drawn_triangle *triangles = calloc(count + 1, sizeof *triangles);
    if (!triangles) {
        return;
    }
    phy_shape_triangulate(unit, SEGMENTS, triangles, count);
    for (size_t i = 0; i < count; i++) {
        const phy_drawn_triangle *t = &triangles[i];
        const vertex interleaved[3] = {
            {t->corners[0], t->normals[0]}, {t->corners[1], t->normals[1]}, {t->corners[2], t->normals[2]}};
        memcpy(&triangles[i], interleaved, sizeof interleaved);
    }
    gl.BufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(count * sizeof *triangles), triangles, GL_STATIC_DRAW);
    model->vertex_count = (GLsizei)(3 * count);
    free(triangles);
}

static void create_buffers(kind *model) {
    gl.GenVertexArrays(1, &model->array);
    gl.GenBuffers(2, model->buffers);
    gl.BindVertexArray(model->array);
    gl.BindBuffer(GL_ARRAY_BUFFER, model->buffers[0]);
    upload_vertices(model);
    gl_attribute(0, 3, sizeof(vertex), offsetof(vertex, corner), false);
    gl_attribute(1, 3, sizeof(vertex), offsetof(vertex, normal), false);
    gl.BindBuffer(GL_ARRAY_BUFFER, model->buffers[1]);
    gl_attribute(2, 3, sizeof(instance), offsetof(instance, pose.position), true);
    gl_attribute(3, 4, sizeof(instance), offsetof(instance, pose.rotation), true);
    gl_attribute(4, 3, sizeof(instance), offsetof(instance, scale), true);
    gl_attribute(5, 2, sizeof(instance), offsetof(instance, half_height), true);
    gl_attribute(6, 4, sizeof(instance), offsetof(instance, paint), true);
}

/* Colliders come in the same order in each frame, so the search starts where the last one ended. */
static kind *kind_of(models *set, const phy_shape *shape) {
    phy_mesh *mesh = shape->type == PHY_MESH ? shape->mesh : NULL;
    for (size_t i = 0; i < set->kinds.count; i++) {
        const size_t index = (set->last_used + i) % set->kinds.count;
        kind *model = (kind *)set->kinds.items + index;
        if (model->type == shape->type && model->mesh == mesh) {
            set->last_used = index;
            return model;
        }
    }
    kind *model = list_add(&set->kinds, &(kind){.type = shape->type, .mesh = mesh}, sizeof *model);
    if (model) {
        phy_mesh_retain(mesh);
        create_buffers(model);
    }
    return model;
}

void models_add(models *set, const phy_shape *shape, const instance *placed) {
    kind *model = kind_of(set, shape);
    if (model) {
        model->used = true;
        list_add(&model->instances[placed->paint.alpha < 1], placed, sizeof *placed);
    }
}

void models_draw(const models *set, bool translucent) {
    for (size_t i = 0; i < set->kinds.count; i++) {
        const kind *model = (const kind *)set->kinds.items + i;
        const list *instances = &model->instances[translucent];
        if (instances->count > 0) {
            const phy_mesh_type mesh_type = model->mesh ? phy_mesh_definition(model->mesh).type : PHY_MESH_HULL;
            const bool is_sheet = mesh_type == PHY_MESH_TRIANGLES || mesh_type == PHY_MESH_HEIGHTFIELD ||
                                  phy_shape_is_2d((phy_shape){.type = model->type, .mesh = model->mesh});
            (is_sheet ? gl.Disable : gl.Enable)(GL_CULL_FACE);
            gl.BindVertexArray(model->array);
            gl.BindBuffer(GL_ARRAY_BUFFER, model->buffers[1]);
            gl.BufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(instances->count * sizeof(instance)), instances->items,
                          GL_STREAM_DRAW);
            gl.DrawArraysInstanced(GL_TRIANGLES, 0, model->vertex_count, (GLsizei)instances->count);
        }
    }
    gl.Disable(GL_CULL_FACE);
}

static void destroy_kind(kind *model) {
    gl.DeleteVertexArrays(1, &model->array);
    gl.DeleteBuffers(2, model->buffers);
    phy_mesh_release(model->mesh);
    free(model->instances[0].items);
    free(model->instances[1].items);
}

void models_clear(models *set, bool evict) {
    kind *kinds = set->kinds.items;
    size_t kept = 0;
    for (size_t i = 0; i < set->kinds.count; i++) {
        if (evict && !kinds[i].used) {
            destroy_kind(&kinds[i]);
            continue;
        }
        kinds[i].instances[0].count = kinds[i].instances[1].count = 0;
        kinds[i].used = kinds[i].used && !evict;
        kinds[kept++] = kinds[i];
    }
    set->kinds.count = kept;
}

void models_destroy(models *set) {
    for (size_t i = 0; i < set->kinds.count; i++) {
        destroy_kind((kind *)set->kinds.items + i);
    }
    free(set->kinds.items);
}
