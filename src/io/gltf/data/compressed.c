#include "io/gltf/data/compressed.h"

#include "io/common/files.h"
#include "io/common/memory.h"
#include "io/gltf/data/draco.h"
#include "io/gltf/data/views.h"
#include "io/gltf/values.h"

/* The decoder's questions are answered under a guard, since a failure must not jump over its frames. */
typedef struct decoding {
    import_job *job;
    bool count_only, is_counted;
    size_t triangles;
    uint64_t size;
    void *memory;
} decoding;

static bool allow_triangles(void *context, size_t count) {
    decoding *task = context;
    task->triangles = count;
    task->is_counted = true;
    return !task->count_only;
}

static void charge(void *context) {
    const decoding *task = context;
    import_charge_bytes(task->job, task->size);
}

static bool allow_bytes(void *context, uint64_t size) {
    decoding *task = context;
    task->size = size;
    return import_guard(task->job, charge, task);
}

static void take_memory(void *context) {
    decoding *task = context;
    task->memory = import_allocate(task->job, (size_t)task->size, 1);
}

static void *allocate(void *context, size_t size) {
    decoding *task = context;
    task->size = size;
    return import_guard(task->job, take_memory, task) ? task->memory : NULL;
}

/* A view's mesh is decoded once, however many scales it is used at. */
static const gltf_draco_mesh *decoded_mesh(const gltf_reader *reader, const json_t *extension, bool decode) {
    const json_t *ids = gltf_object(reader, extension, "attributes");
    const import_bytes bytes = gltf_view_bytes(reader, extension, true);
    gltf_view *view = &reader->views[gltf_size(reader, extension, "bufferView", 0)];
    if (!view->draco) {
        view->draco = import_allocate(reader->job, 1, sizeof *view->draco);
    }
    gltf_draco_mesh *mesh = view->draco;
    if (mesh->indices || (!decode && mesh->triangle_count > 0)) {
        return mesh;
    }
    decoding task = {.job = reader->job, .count_only = !decode};
    const gltf_draco_request request = {
        bytes.data, bytes.size, (uint32_t)gltf_size(reader, ids, "POSITION", 0), allow_triangles, allow_bytes,
        allocate,   &task};
    const bool succeeded = gltf_draco_decode(&request, mesh) || (task.count_only && task.is_counted);
    if (reader->job->status != PHY_OK) {
        import_resume_failure(reader->job);
    }
    if (!succeeded) {
        gltf_fail(reader, extension, NULL, "its data cannot be decoded: %s", mesh->error);
    }
    import_expect_triangles(reader->job, decode ? 0 : task.triangles);
    mesh->triangle_count = task.triangles;
    return mesh;
}

bool gltf_open_draco(const gltf_reader *reader, const json_t *primitive, bool decode, gltf_accessor *positions,
                     gltf_accessor *indices) {
    const json_t *extension = gltf_extension(reader, primitive, "KHR_draco_mesh_compression");
    const json_t *attributes = gltf_object(reader, primitive, "attributes");
    const json_t *described = gltf_reference(reader, attributes, "POSITION", reader->document, "accessors");
    if (!extension || gltf_has(described, "bufferView")) {
        return false;
    }
    gltf_require(reader, extension, "attributes");
    gltf_require(reader, gltf_object(reader, extension, "attributes"), "POSITION");
    const gltf_draco_mesh *mesh = decoded_mesh(reader, extension, decode);
    *positions = (gltf_accessor){.json = described,
                                 .count = decode ? mesh->point_count : gltf_size(reader, described, "count", 0),
                                 .width = 3,
                                 .component = (gltf_component)mesh->component,
                                 .normalized = gltf_flag(reader, described, "normalized"),
                                 .data = mesh->positions,
                                 .stride = mesh->stride};
    *indices = (gltf_accessor){.json = extension,
                               .count = 3 * mesh->triangle_count,
                               .width = 1,
                               .component = GLTF_UNSIGNED_INT,
                               .data = (const char *)mesh->indices,
                               .stride = sizeof *mesh->indices};
    return true;
}
