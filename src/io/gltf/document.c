#include "io/gltf/document.h"

#include "io/common/files.h"
#include "io/common/notes.h"
#include "io/gltf/values.h"

#include <string.h>

enum {
    GLB_HEADER_SIZE = 12,
    CHUNK_HEADER_SIZE = 8
};

/* Extensions that a file may require, by how their names start: those that are read, and those that only affect
 * looks. */
static const char *const accepted_extensions[] = {GLTF_PHYSICS,
                                                  GLTF_SHAPES,
                                                  "KHR_mesh_quantization",
                                                  "KHR_materials_",
                                                  "KHR_texture_",
                                                  "EXT_texture_",
                                                  "MSFT_texture_",
                                                  "KHR_lights_",
                                                  "EXT_lights_",
                                                  "KHR_node_",
                                                  "KHR_techniques_",
                                                  "KHR_xmp",
                                                  "KHR_draco_",
                                                  "EXT_meshopt_",
                                                  "KHR_meshopt_",
                                                  "EXT_mesh_gpu_instancing",
                                                  "VRM",
                                                  NULL};

/* Extensions that would change the simulation, and are not read. */
static const char *const unread_extensions[] = {
    "OMI_physics_",         "OMI_collider",      "MSFT_rigid_bodies", "MSFT_collision_",      "KHR_rigid_bodies",
    "KHR_collision_shapes", "KHR_interactivity", "VRMC_springBone_",  "VRMC_node_constraint", NULL};

/* Returns the JSON chunk. */
static import_bytes split_container(gltf_reader *reader, import_bytes file) {
    import_job *job = reader->job;
    import_at(job, "the GLB header");
    if (file.size < GLB_HEADER_SIZE) {
        import_fail(job, PHY_ERROR_FORMAT, "the file is truncated after %zu bytes", file.size);
    }
    const uint32_t version = import_read_unsigned(file.data + 4, 4);
    const size_t length = import_read_unsigned(file.data + 8, 4);
    if (version != 2) {
        import_fail(job, PHY_ERROR_UNSUPPORTED, "its version is %u, and only 2 is read", version);
    }
    if (length > file.size) {
        import_fail(job, PHY_ERROR_FORMAT, "the file is truncated: it has %zu of %zu bytes", file.size, length);
    }
    import_bytes json = {NULL, 0};
    for (size_t offset = GLB_HEADER_SIZE; offset + CHUNK_HEADER_SIZE <= length;) {
        const char *type = file.data + offset + 4;
        const import_bytes chunk = {file.data + offset + CHUNK_HEADER_SIZE,
                                    import_read_unsigned(file.data + offset, 4)};
        if (chunk.size > length - offset - CHUNK_HEADER_SIZE) {
            import_at(job, "the GLB chunk at byte %zu", offset);
            import_fail(job, PHY_ERROR_FORMAT, "its %zu bytes run past the file's %zu", chunk.size, length);
        }
        if (!json.data && memcmp(type, "JSON", 4) == 0) {
            json = chunk;
        } else if (!reader->binary_chunk.data && memcmp(type, "BIN", 4) == 0) {
            reader->binary_chunk = chunk;
        }
        offset += CHUNK_HEADER_SIZE + chunk.size;
    }
    if (!json.data) {
        import_fail(job, PHY_ERROR_FORMAT, "no JSON chunk follows it");
    }
    import_nowhere(job);
    return json;
}

/* Parsed values take up to 100 times the memory of their text. */
static void limit_values(import_job *job, import_bytes text) {
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++) {
        count += text.data[i] == ',' || text.data[i] == '[' || text.data[i] == '{';
    }
    if (count > PHY_IMPORT_MAX_JSON_VALUES) {
        import_fail(job, PHY_ERROR_LIMIT, "the document has about %zu values, and the limit is %d", count,
                    PHY_IMPORT_MAX_JSON_VALUES);
    }
}

static void parse_json(gltf_reader *reader, import_bytes text) {
    import_job *job = reader->job;
    while (text.size > 0 && text.data[text.size - 1] == 0) { /* some exporters pad a chunk with zeros */
        text.size--;
    }
    limit_values(job, text);
    json_error_t error;
    reader->document = json_loadb(text.data, text.size, JSON_DECODE_INT_AS_REAL, &error);
    if (!reader->document) {
        const enum json_error_code code = json_error_code(&error);
        import_at(job, "line %d, column %d", error.line, error.column);
        import_fail(job,
                    code == json_error_out_of_memory    ? PHY_ERROR_OUT_OF_MEMORY
                    : code == json_error_stack_overflow ? PHY_ERROR_LIMIT
                                                        : PHY_ERROR_FORMAT,
                    "not JSON in UTF-8, as glTF must be: %s", error.text);
    }
}

void gltf_parse(gltf_reader *reader, import_bytes bytes) {
    const bool is_binary = bytes.size >= 4 && memcmp(bytes.data, "glTF", 4) == 0;
    parse_json(reader, import_text(reader->job, is_binary ? split_container(reader, bytes) : bytes));
    const json_t *asset = gltf_object(reader, reader->document, "asset");
    const char *version = gltf_string(reader, asset, "version");
    if (!version) {
        import_fail(reader->job, PHY_ERROR_FORMAT, "this JSON is not glTF: it has no /asset/version");
    }
    const char *least = gltf_string(reader, asset, "minVersion");
    if (!import_starts_with(version, "2.") || (least && strcmp(least, "2.0") != 0)) {
        import_at(reader->job, "/asset");
        import_fail(reader->job, PHY_ERROR_UNSUPPORTED, "it needs glTF version %.20s, and only 2.0 is read",
                    least ? least : version);
    }
    reader->physics = gltf_extension(reader, reader->document, GLTF_PHYSICS);
}

static bool is_among(const char *name, const char *const *prefixes) {
    while (*prefixes && !import_starts_with(name, *prefixes)) {
        prefixes++;
    }
    return *prefixes != NULL;
}

void gltf_check_extensions(gltf_reader *reader) {
    const json_t *required = gltf_array(reader, reader->document, "extensionsRequired");
    import_at(reader->job, "/extensionsRequired");
    for (size_t i = 0; i < json_array_size(required); i++) {
        const char *name = gltf_string_at(reader, required, i);
        if (!is_among(name, accepted_extensions)) {
            import_fail(reader->job, PHY_ERROR_UNSUPPORTED, "the file needs %.100s, which is not read", name);
        }
    }
    const json_t *used = gltf_array(reader, reader->document, "extensionsUsed");
    import_at(reader->job, "/extensionsUsed");
    for (size_t i = 0; i < json_array_size(used); i++) {
        const char *name = gltf_string_at(reader, used, i);
        if (is_among(name, unread_extensions)) {
            import_note(reader->job, PHY_IMPORT_LEFT_OUT, "%.100s is not read", name);
        }
    }
}
