#include "io/gltf/data/draco.h"

#include <draco/compression/mesh/mesh_edgebreaker_decoder.h>
#include <draco/compression/mesh/mesh_sequential_decoder.h>
#include <draco/core/varint_decoding.h>

#include <cstdio>
#include <exception>
#include <type_traits>

namespace {

/* A few bytes of Draco can stand for gigabytes, and draco::Decoder has no limits. This asks the request at the two
 * stages where the sizes are known and not yet allocated. */
template <class Method>
class LimitedDecoder final : public Method {
public:
    explicit LimitedDecoder(const gltf_draco_request &asked) : request(asked) {}

private:
    static constexpr bool is_sequential = std::is_same_v<Method, draco::MeshSequentialDecoder>;

    bool read_count(draco::DecoderBuffer *from, uint32_t *count) const {
        const bool is_plain = this->bitstream_version() < DRACO_BITSTREAM_VERSION(2, (is_sequential ? 2 : 0));
        return is_plain ? from->Decode(count) : draco::DecodeVarint(count, from);
    }

    /* The sequential method starts with the counts of faces and points. Edgebreaker has the vertices before the faces,
     * and one more count before those until version 2.2. */
    bool DecodeConnectivity() override {
        draco::DecoderBuffer ahead = *this->buffer();
        const int counts = is_sequential ? 1 : this->bitstream_version() < DRACO_BITSTREAM_VERSION(2, 2) ? 3 : 2;
        uint32_t faces = 0, points = 0;
        for (int i = 0; i < counts; i++) {
            if (!read_count(&ahead, &faces)) {
                return false;
            }
        }
        return (!is_sequential || read_count(&ahead, &points)) && request.allow_triangles(request.context, faces) &&
               request.allow_bytes(request.context, (3 * uint64_t{faces} + points) * sizeof(uint32_t)) &&
               Method::DecodeConnectivity();
    }

    bool DecodeAllAttributes() override {
        const draco::PointCloud &cloud = *this->point_cloud();
        uint64_t bytes = 0;
        for (int i = 0; i < cloud.num_attributes(); i++) {
            bytes += uint64_t{cloud.num_points()} * cloud.attribute(i)->num_components() * sizeof(uint32_t);
        }
        return request.allow_bytes(request.context, bytes) && Method::DecodeAllAttributes();
    }

    const gltf_draco_request &request;
};

draco::Status decode(const gltf_draco_request &request, draco::Mesh *mesh) {
    draco::DecoderBuffer buffer;
    buffer.Init(request.data, request.size);
    draco::DecoderBuffer ahead = buffer;
    draco::DracoHeader header;
    DRACO_RETURN_IF_ERROR(draco::PointCloudDecoder::DecodeHeader(&ahead, &header))
    const draco::DecoderOptions options;
    if (header.encoder_method == draco::MESH_SEQUENTIAL_ENCODING) {
        return LimitedDecoder<draco::MeshSequentialDecoder>(request).Decode(options, &buffer, mesh);
    }
    return LimitedDecoder<draco::MeshEdgebreakerDecoder>(request).Decode(options, &buffer, mesh);
}

int component_of(draco::DataType type) {
    switch (type) {
    case draco::DT_INT8:
        return 5120;
    case draco::DT_UINT8:
        return 5121;
    case draco::DT_INT16:
        return 5122;
    case draco::DT_UINT16:
        return 5123;
    case draco::DT_UINT32:
        return 5125;
    case draco::DT_FLOAT32:
        return 5126;
    default:
        return 0;
    }
}

/* Returns what is wrong, or NULL. */
const char *copy_out(const gltf_draco_request &request, const draco::Mesh &mesh, gltf_draco_mesh *out) {
    const draco::PointAttribute *attribute = mesh.GetAttributeByUniqueId(request.position_id);
    if (!attribute || attribute->num_components() != 3 || !component_of(attribute->data_type())) {
        return "it has no attribute of three coordinates with the id of POSITION";
    }
    out->point_count = mesh.num_points();
    out->triangle_count = mesh.num_faces();
    out->component = component_of(attribute->data_type());
    out->stride = static_cast<size_t>(attribute->byte_stride());
    auto *positions = static_cast<char *>(request.allocate(request.context, out->point_count * out->stride));
    auto *indices =
        static_cast<uint32_t *>(request.allocate(request.context, 3 * out->triangle_count * sizeof(uint32_t)));
    if (!positions || !indices) {
        return "out of memory";
    }
    for (uint32_t i = 0; i < mesh.num_points(); i++) {
        const draco::AttributeValueIndex value = attribute->mapped_index(draco::PointIndex(i));
        if (value.value() >= attribute->size()) {
            return "a point has no position";
        }
        attribute->GetValue(value, positions + i * out->stride);
    }
    for (uint32_t corner = 0; corner < 3 * mesh.num_faces(); corner++) {
        indices[corner] = mesh.face(draco::FaceIndex(corner / 3))[corner % 3].value();
    }
    out->positions = positions;
    out->indices = indices;
    return nullptr;
}

bool fail(gltf_draco_mesh *out, const char *cause) {
    std::snprintf(out->error, sizeof out->error, "%s", cause);
    return false;
}

} // namespace

bool gltf_draco_decode(const gltf_draco_request *request, gltf_draco_mesh *mesh) try {
    draco::Mesh decoded;
    const draco::Status status = decode(*request, &decoded);
    const char *flaw = status.ok() ? copy_out(*request, decoded, mesh) : status.error_msg();
    return !flaw || fail(mesh, flaw);
} catch (const std::exception &error) {
    return fail(mesh, error.what());
}
