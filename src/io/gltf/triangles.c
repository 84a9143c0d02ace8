#include "io/gltf/triangles.h"

#include "io/common/memory.h"
#include "io/common/notes.h"
#include "io/gltf/data/compressed.h"
#include "io/gltf/instances.h"
#include "io/gltf/values.h"

enum {
    MODE_TRIANGLES = 4, /* those below are points and lines */
    MODE_STRIP = 5,
    MODE_FAN = 6,
    /* A node or a primitive counts as this many triangles, so that many empty ones are not free. */
    VISIT_COST = 8
};

typedef struct morph {
    gltf_accessor offsets;
    float weight;
} morph;

typedef struct gathering {
    gltf_reader *reader;
    bool count_only;
    import_list morphs; /* of the primitive at hand */
} gathering;

static void open_morphs(gathering *task, const json_t *primitive, const json_t *weights, size_t vertex_count) {
    const gltf_reader *reader = task->reader;
    const json_t *targets = gltf_array(reader, primitive, "targets");
    task->morphs.count = 0;
    for (size_t i = 0; i < json_array_size(targets) && i < json_array_size(weights); i++) {
        const json_t *target = gltf_object_at(reader, targets, i);
        const float weight = gltf_number_at(reader, weights, i);
        import_charge_triangles(reader->job, task->count_only);
        if (weight != 0 && gltf_has(target, "POSITION")) {
            const morph active = {gltf_open_vectors(reader, target, "POSITION", 3, !task->count_only), weight};
            if (active.offsets.count != vertex_count) {
                gltf_fail(reader, target, "POSITION", "has %zu vertices, and its primitive %zu", active.offsets.count,
                          vertex_count);
            }
            *IMPORT_APPEND(reader->job, &task->morphs, morph) = active;
        }
    }
}

static phy_vec3 read_vertex(const gathering *task, const gltf_accessor *positions, size_t index) {
    const morph *morphs = task->morphs.items;
    phy_vec3 vertex = gltf_read_vector(positions, index);
    for (size_t i = 0; i < task->morphs.count; i++) {
        vertex = phy_vec3_add_scaled(vertex, gltf_read_vector(&morphs[i].offsets, index), morphs[i].weight);
    }
    if (!isfinite(phy_vec3_dot(vertex, vertex))) {
        gltf_fail(task->reader, positions->json, NULL, "vertex %zu is (%g, %g, %g), which is not finite or too large",
                  index, vertex.x, vertex.y, vertex.z);
    }
    return vertex;
}

/* Which of a primitive's elements is a corner of one of its triangles. A mirrored one is wound the other way, so that
 * a closed mesh still faces out. */
static size_t corner_element(size_t mode, size_t triangle, size_t corner, bool mirrored) {
    if (mirrored != (mode == MODE_STRIP && triangle % 2 == 1)) {
        corner = 2 - corner;
    }
    return mode == MODE_TRIANGLES ? 3 * triangle + corner : mode == MODE_FAN && corner == 0 ? 0 : triangle + corner;
}

static void gather_primitive(gathering *task, const json_t *primitive, const json_t *weights, gltf_affine transform) {
    gltf_reader *reader = task->reader;
    size_t mode =
        gltf_has(primitive, "mode") ? gltf_index(reader, primitive, "mode", MODE_FAN + 1, "modes") : MODE_TRIANGLES;
    const json_t *attributes = gltf_object(reader, primitive, "attributes");
    if (mode < MODE_TRIANGLES || !gltf_has(attributes, "POSITION")) {
        return;
    }
    const bool decode = !task->count_only;
    bool is_indexed = true;
    gltf_accessor positions, elements;
    if (gltf_open_draco(reader, primitive, decode, &positions, &elements)) {
        mode = MODE_TRIANGLES;
    } else {
        positions = gltf_open_vectors(reader, attributes, "POSITION", 3, decode);
        is_indexed = gltf_has(primitive, "indices");
        elements = is_indexed ? gltf_open_indices(reader, primitive, "indices", decode) : positions;
    }
    if (mode == MODE_TRIANGLES && elements.count % 3 != 0) {
        gltf_fail(reader, elements.json, "count", "is %zu, but triangles need a multiple of 3", elements.count);
    }
    const size_t triangles = mode == MODE_TRIANGLES ? elements.count / 3 : elements.count < 3 ? 0 : elements.count - 2;
    open_morphs(task, primitive, weights, positions.count);
    if (task->count_only) {
        for (size_t pass = 0; pass <= task->morphs.count; pass++) {
            import_charge_triangles(reader->job, triangles);
        }
        return;
    }
    const bool mirrored = gltf_linear_determinant(transform.linear) < 0;
    import_soup_begin_source(reader->job, &reader->soup, positions.count);
    for (size_t corner = 0; corner < 3 * triangles; corner++) {
        const size_t element = corner_element(mode, corner / 3, corner % 3, mirrored);
        const size_t index = is_indexed ? gltf_read_index(&elements, element) : element;
        if (index >= positions.count) {
            gltf_fail(reader, elements.json, NULL, "index %zu is %zu, but must be below %zu, the number of vertices",
                      element, index, positions.count);
        }
        phy_vec3 *vertex = import_soup_add_corner(reader->job, &reader->soup, index);
        if (vertex) {
            *vertex = phy_vec3_add(transform.origin,
                                   gltf_linear_apply(transform.linear, read_vertex(task, &positions, index)));
        }
    }
}

/* `weights` are a node's, or NULL for the mesh's own. */
static void gather_mesh(gathering *task, const json_t *mesh, const json_t *weights, gltf_affine transform) {
    const gltf_reader *reader = task->reader;
    const json_t *primitives = gltf_array(reader, mesh, "primitives");
    for (size_t i = 0; i < json_array_size(primitives); i++) {
        const json_t *primitive = gltf_object_at(reader, primitives, i);
        import_charge_triangles(reader->job, task->count_only ? VISIT_COST : 0);
        gather_primitive(task, primitive, weights ? weights : gltf_array(reader, mesh, "weights"), transform);
    }
}

static void gather_node(gathering *task, const gltf_node *node, bool with_children, gltf_affine transform) {
    const gltf_reader *reader = task->reader;
    import_charge_triangles(reader->job, task->count_only ? VISIT_COST : 0);
    if (task->count_only && gltf_has(node->json, "skin")) {
        import_note(reader->job, PHY_IMPORT_APPROXIMATED, "a skinned mesh collides as it is before skinning");
    }
    const json_t *mesh = gltf_reference(reader, node->json, "mesh", reader->document, "meshes");
    const json_t *weights = gltf_array(reader, node->json, "weights");
    if (with_children && node->instancing) {
        const gltf_instances instances = gltf_open_instances(reader, node);
        for (size_t i = 0; i < instances.count; i++) {
            import_charge_triangles(reader->job, task->count_only);
            const gltf_affine local = gltf_read_instance(reader, &instances, i).local;
            if (!gltf_linear_is_zero(local.linear)) {
                gather_mesh(task, mesh, weights, gltf_affine_multiply(transform, local));
            }
        }
    } else {
        gather_mesh(task, mesh, weights, transform);
    }
    const json_t *children = with_children ? gltf_array(reader, node->json, "children") : NULL;
    for (size_t i = 0; i < json_array_size(children); i++) {
        const gltf_node *child = &reader->nodes[gltf_index_at(reader, children, i, reader->node_count, "nodes")];
        gather_node(task, child, true, gltf_affine_multiply(transform, child->local));
    }
}

void gltf_gather_triangles(gltf_reader *reader, gltf_source source, gltf_linear stretch, bool count_only) {
    gathering task = {.reader = reader, .count_only = count_only};
    const gltf_affine transform = {stretch, {0, 0, 0}};
    if (source.node) {
        gather_node(&task, source.node, source.children, transform);
    } else {
        gather_mesh(&task, source.mesh, NULL, transform);
    }
}
