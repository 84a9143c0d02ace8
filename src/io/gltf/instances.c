#include "io/gltf/instances.h"

#include "base/values.h"
#include "io/gltf/nodes.h"
#include "io/gltf/values.h"

/* A file may have only attributes of its own, which then give the count. */
void gltf_count_instances(gltf_reader *reader, gltf_node *node) {
    const json_t *extension = gltf_extension(reader, node->json, "EXT_mesh_gpu_instancing");
    const json_t *attributes = gltf_object(reader, extension, "attributes");
    if (!gltf_has(node->json, "mesh") || json_object_size(attributes) == 0) {
        return;
    }
    const char *first = json_object_iter_key(json_object_iter((json_t *)attributes));
    node->instancing = attributes;
    node->instance_count =
        gltf_size(reader, gltf_reference(reader, attributes, first, reader->document, "accessors"), "count", 0);
    if (node->instance_count > PHY_IMPORT_MAX_NODES - reader->node_count - reader->instance_count) {
        gltf_at_node(reader, node);
        import_fail(reader->job, PHY_ERROR_LIMIT, "its %zu instances take the file past the limit of %d nodes",
                    node->instance_count, PHY_IMPORT_MAX_NODES);
    }
    reader->instance_count += node->instance_count;
}

static gltf_accessor open_attribute(const gltf_reader *reader, const gltf_node *node, const char *key, size_t width) {
    if (!gltf_has(node->instancing, key)) {
        return (gltf_accessor){0};
    }
    const size_t count = gltf_open_vectors(reader, node->instancing, key, width, false).count;
    if (count != node->instance_count) {
        gltf_fail(reader, node->instancing, key, "has %zu instances, and the first attribute %zu", count,
                  node->instance_count);
    }
    return gltf_open_vectors(reader, node->instancing, key, width, true);
}

gltf_instances gltf_open_instances(const gltf_reader *reader, const gltf_node *node) {
    return (gltf_instances){node->instance_count, open_attribute(reader, node, "TRANSLATION", 3),
                            open_attribute(reader, node, "ROTATION", 4), open_attribute(reader, node, "SCALE", 3)};
}

static phy_vec3 read_vector(const gltf_reader *reader, const gltf_accessor *accessor, size_t index, float fallback) {
    const phy_vec3 v = accessor->json ? gltf_read_vector(accessor, index) : phy_vec3_make(fallback, fallback, fallback);
    if (!(phy_vec3_length(v) <= PHYI_LARGEST)) {
        gltf_fail(reader, accessor->json, NULL, "instance %zu is (%g, %g, %g), which is not finite or too large", index,
                  v.x, v.y, v.z);
    }
    return v;
}

gltf_node gltf_read_instance(const gltf_reader *reader, const gltf_instances *instances, size_t index) {
    const gltf_accessor *rotations = &instances->rotations;
    const phy_quat rotation = rotations->json ? gltf_read_quaternion(rotations, index) : phy_quat_identity();
    if (!isnormal(phy_quat_dot(rotation, rotation))) {
        gltf_fail(reader, rotations->json, NULL, "instance %zu is zero or not finite, but must be a unit quaternion",
                  index);
    }
    gltf_node instance = {0};
    gltf_set_transform(&instance, read_vector(reader, &instances->translations, index, 0), phy_quat_normalize(rotation),
                       read_vector(reader, &instances->scales, index, 1));
    return instance;
}
