#include "io/robot/urdf/assimp.h"

#include <assimp/IOSystem.hpp>
#include <assimp/Importer.hpp>
#include <assimp/config.h>
#include <assimp/postprocess.h>

#include <memory>

namespace {

/* A mesh may name materials and textures anywhere on the disk, and a collider needs none of them. */
struct NoFiles final : Assimp::IOSystem {
    bool Exists(const char *) const override {
        return false;
    }
    char getOsSeparator() const override {
        return '/';
    }
    Assimp::IOStream *Open(const char *, const char *) override {
        return nullptr;
    }
    void Close(Assimp::IOStream *) override {}
};

} // namespace

struct robot_importer {
    Assimp::Importer assimp;
};

/* ROS takes a COLLADA file's coordinates as they stand, whichever axis the file says is up. */
robot_importer *robot_importer_create(void) try {
    auto importer = std::make_unique<robot_importer>();
    importer->assimp.SetIOHandler(new NoFiles);
    importer->assimp.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, true);
    importer->assimp.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
    importer->assimp.SetPropertyInteger(AI_CONFIG_PP_RVC_FLAGS, aiComponent_NORMALS | aiComponent_COLORS |
                                                                    aiComponent_TANGENTS_AND_BITANGENTS |
                                                                    aiComponent_TEXCOORDS);
    return importer.release();
} catch (const std::bad_alloc &) {
    return nullptr;
}

void robot_importer_destroy(robot_importer *importer) {
    delete importer;
}

/* Assimp catches its own exceptions. */
const aiScene *robot_importer_read(robot_importer *importer, const char *data, size_t size, const char *format) {
    return importer->assimp.ReadFileFromMemory(data, size, 0, format);
}

const aiScene *robot_importer_triangulate(robot_importer *importer) {
    return importer->assimp.ApplyPostProcessing(aiProcess_RemoveComponent | aiProcess_Triangulate |
                                                aiProcess_JoinIdenticalVertices);
}

const char *robot_importer_error(const robot_importer *importer) {
    return importer->assimp.GetErrorString();
}
