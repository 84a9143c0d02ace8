/* Compressed meshes and instances. */
#include "documents.h"

#include <meshoptimizer.h>

#define SOLID "{'name':'it'," PHYSICS("'motion':{},'collider':{'geometry':{'mesh':0}}") "}"

/* `more` has the meshes, the accessors and the views of a buffer that holds `data`. */
static const phy_gltf *try_with_data(phy_world *world, const char *nodes, const char *more, const void *data,
                                     size_t size) {
    write_bytes("scene/data.bin", data, size);
    more = format_text("%s,'buffers':[{'byteLength':%zu,'uri':'data.bin'},{'byteLength':4}]", more, size);
    const char *text = document_text((document){.nodes = nodes, .more = more});
    return keep_result(phy_gltf_load(world, write_text("scene/a.gltf", text), NULL));
}

static void expect_tetrahedron(phy_world *world, const phy_gltf *gltf) {
    expect_text(gltf ? "" : phy_last_error().message, "");
    expect_near(phy_body_mass(world, body_named(world, "it")), 1000.0f / 6, 0.01f);
    expect_equal(gltf->report.note_count, 0);
}

/* The tetrahedron of mesh 0, by Draco's sequential method and by Edgebreaker, with 8 bits to a coordinate. */
static const char draco_streams[2][77] = {
    "DRACO\2\2\1\0\0\0\4\4\1\0\1\2\3\1\0\3\0\2\3\2\1\1\1\0\t\3\0\0\2\0\1\1\0\3\3\1\x10\1\x30\3\0\x50\x82\x31\x30\x10"
    "\0\0\0\0\xFF\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x80\x3F\x08",
    "DRACO\2\2\1\1\0\0\0\4\4\0\3\0\0\1\x2F\1\1\x10\1\xFF\0\0\1\0\t\3\0\0\2\1\1\1\0\3\3\1\x20\1\x20\3\0\x20\x84\x50\xA2"
    "\1\0\0\0\0\xFF\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x80\x3F\x08"};
enum {
    DRACO_SIZE = sizeof *draco_streams - 1
};

static const phy_gltf *try_draco(phy_world *world, const char *stream, size_t size, int id) {
    return try_with_data(world, SOLID,
                         format_text("'meshes':[{'primitives':[{'attributes':{'POSITION':0},'indices':1,'extensions':{"
                                     "'KHR_draco_mesh_compression':{'bufferView':0,'attributes':{'POSITION':%d}}}}]}],"
                                     "'accessors':[{'componentType':5126,'count':4,'type':'VEC3'},"
                                     "{'componentType':5123,'count':12,'type':'SCALAR'}],"
                                     "'extensionsRequired':['KHR_draco_mesh_compression'],"
                                     "'bufferViews':[{'buffer':0,'byteLength':%zu}]",
                                     id, size),
                         stream, size);
}

static void a_draco_mesh_loads_and_a_shorter_one_is_refused(void) {
    const char *stream = draco_streams[CHOOSE("sequential", "Edgebreaker")];
    phy_world *world = make_world();
    enter_temporary_folder();
    for (size_t size = 0; size < DRACO_SIZE; size += 3) {
        expect_failure(!try_draco(world, stream, size, 0), PHY_ERROR_FORMAT);
        expect_message("/KHR_draco_mesh_compression: its data cannot be decoded");
    }
    expect_failure(!try_draco(world, stream, DRACO_SIZE, 1), PHY_ERROR_FORMAT);
    expect_equal(phy_world_stats(world).nodes, 0);
    expect_tetrahedron(world, try_draco(world, stream, DRACO_SIZE, 0));
}

/* Whatever the accessors say. The counts have seven bits to a byte, the lowest first. */
static void a_draco_mesh_that_would_be_too_large_is_not_decoded(void) {
    static const char many_faces[] = "DRACO\2\2\1\1\0\0\0\x80\x80\x80\x20\x80\x80\x80\x40";
    static const char many_points[] = "DRACO\2\2\1\0\0\0\1\x80\x80\x80\x80\4\1\0\0\0\0\1\0\0\0\2\0\0\0";
    phy_world *world = make_world();
    enter_temporary_folder();
    expect_failure(!try_draco(world, many_faces, sizeof many_faces, 0), PHY_ERROR_LIMIT);
    expect_message("triangles");
    expect_failure(!try_draco(world, many_points, sizeof many_points, 0), PHY_ERROR_LIMIT);
    expect_message("once decompressed");
}

typedef struct packed_mesh {
    unsigned char vertices[512], indices[512];
    const char *tables;
} packed_mesh;

static packed_mesh pack_tetrahedron(bool is_filtered, bool as_sequence) {
    static const unsigned indices[] = {1, 2, 3, 0, 2, 1, 0, 1, 3, 0, 3, 2};
    /* The exponential filter has an exponent in the top byte, and a whole number below: 4 * 2^-2. */
    static const uint32_t filtered[12] = {[3] = 0xFE000004, [7] = 0xFE000004, [11] = 0xFE000004};
    packed_mesh mesh = {0};
    const size_t vertex_size = meshopt_encodeVertexBuffer(
        mesh.vertices, sizeof mesh.vertices, is_filtered ? (const void *)filtered : mesh_data.vertices, 4, 12);
    const size_t index_size = (as_sequence ? meshopt_encodeIndexSequence : meshopt_encodeIndexBuffer)(
        mesh.indices, sizeof mesh.indices, indices, COUNT(indices));
    mesh.tables = quoted(format_text(
        "'meshes':[{'primitives':[{'attributes':{'POSITION':0},'indices':1}]}],"
        "'accessors':[{'bufferView':0,'componentType':5126,'count':4,'type':'VEC3'},"
        "{'bufferView':1,'componentType':5123,'count':12,'type':'SCALAR'}],'bufferViews':["
        "{'buffer':1,'byteLength':48,'extensions':{'KHR_meshopt_compression':{'buffer':0,'byteLength':%zu,"
        "'count':4,'byteStride':12,'mode':'ATTRIBUTES','filter':'%s'}}},"
        "{'buffer':1,'byteLength':24,'extensions':{'EXT_meshopt_compression':{'buffer':0,'byteOffset':512,"
        "'byteLength':%zu,'count':12,'byteStride':2,'mode':'%s'}}}]",
        vertex_size, is_filtered ? "EXPONENTIAL" : "NONE", index_size, as_sequence ? "INDICES" : "TRIANGLES"));
    return mesh;
}

static void a_meshopt_mesh_loads_in_each_mode(void) {
    const bool is_filtered = CHOOSE("plain", "filtered");
    const packed_mesh mesh = pack_tetrahedron(is_filtered, CHOOSE("triangles", "a sequence"));
    phy_world *world = make_world();
    enter_temporary_folder();
    expect_tetrahedron(world, try_with_data(world, SOLID, mesh.tables, &mesh, 1024));
}

static void a_meshopt_view_that_is_damaged_or_too_large_is_refused(void) {
    static const struct {
        const char *from, *to, *message;
    } flaws[] = {{"'count':4,'byteStride'", "'count':400000000,'byteStride'", "once decompressed"},
                 {"'count':4,'byteStride'", "'count':4000000,'byteStride'", "do not decode to 4000000 elements"},
                 {"'count':4,'byteStride'", "'count':3,'byteStride'", "runs past its bufferView's 36 bytes"},
                 {"'byteOffset':512", "'byteOffset':511", "do not decode"},
                 {"'byteOffset':512", "'byteOffset':1020", "run past its buffer's 1024"},
                 {"'byteStride':2", "'byteStride':3", "cannot have 12 elements of 3 bytes"},
                 {"'NONE'", "'QUATERNION'", "cannot have 4 elements of 12 bytes"},
                 {"'EXT_meshopt_compression'", "'other'", "/buffers/1/uri: is missing"}};
    const packed_mesh mesh = pack_tetrahedron(false, false);
    phy_world *world = make_world();
    enter_temporary_folder();
    for (size_t i = 0; i < COUNT(flaws); i++) {
        expect(!try_with_data(world, SOLID, replaced(mesh.tables, flaws[i].from, flaws[i].to), &mesh, 1024));
        expect_message(flaws[i].message);
        expect_equal(phy_world_stats(world).nodes, 0);
    }
}

typedef struct instance_data {
    float vertices[12];
    uint8_t indices[12];
    float translations[9], scales[9];
    int16_t rotations[12];
} instance_data;

/* The second is a quarter turn about Z, and the third has a scale of 0. */
static const instance_data three_instances = {{0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1},
                                              {1, 2, 3, 0, 2, 1, 0, 1, 3, 0, 3, 2},
                                              {4, 0, 0, 9, 0, 0, 20, 0, 0},
                                              {1, 1, 1, 3, 1, -1, 0, 0, 0},
                                              {0, 0, 0, 32767, 0, 0, 23170, 23170, 0, 0, 0, 32767}};

#define INSTANCE_TABLES                                                                                                \
    "'meshes':[{'primitives':[{'attributes':{'POSITION':0},'indices':1}]}],"                                           \
    "'extensionsRequired':['EXT_mesh_gpu_instancing'],'bufferViews':[{'buffer':0,'byteLength':156}],"                  \
    "'accessors':[{'bufferView':0,'componentType':5126,'count':4,'type':'VEC3'},"                                      \
    "{'bufferView':0,'byteOffset':48,'componentType':5121,'count':12,'type':'SCALAR'},"                                \
    "{'bufferView':0,'byteOffset':60,'componentType':5126,'count':3,'type':'VEC3'},"                                   \
    "{'bufferView':0,'byteOffset':96,'componentType':5126,'count':3,'type':'VEC3'},"                                   \
    "{'bufferView':0,'byteOffset':132,'componentType':5122,'normalized':true,'count':3,'type':'VEC4'},"                \
    "{'componentType':5126,'count':2000000,'type':'VEC3'}]"
#define INSTANCES "'EXT_mesh_gpu_instancing':{'attributes':{'TRANSLATION':2,'SCALE':3,'ROTATION':4}}"
#define PLACED "'name':'it','translation':[0,10,0],'scale':[2,2,2]"
#define COLLIDER(geometry) "'KHR_physics_rigid_bodies':{'collider':{'geometry':{" geometry "}}}"

static void a_mesh_collides_at_each_instance_and_not_at_its_node(void) {
    static const char *const nodes[] = {
        "{" PLACED ",'mesh':0,'extensions':{" INSTANCES "}}",
        "{" PLACED ",'mesh':0,'extensions':{" INSTANCES "," COLLIDER("'mesh':0") "}}",
        "{" PLACED ",'mesh':0,'extensions':{" INSTANCES "," COLLIDER("'node':0,'convexHull':true") "}}",
        "{" PLACED ",'extensions':{" COLLIDER("'node':1") "}},{'mesh':0,'extensions':{" INSTANCES "}}"};
    const unsigned choice = CHOOSE("a plain file", "its mesh", "its own node", "another node");
    phy_world *world = make_world();
    enter_temporary_folder();
    const phy_gltf *gltf =
        try_with_data(world, nodes[choice], INSTANCE_TABLES, &three_instances, sizeof three_instances);
    expect(gltf && gltf->report.note_count == 0);
    expect_equal(phy_world_stats(world).colliders, choice == 3 ? 1 : 2);
    /* Before the node's transform, the first fills (4, 0, 0) to (5, 1, 1), and the second (8, 0, -1) to (9, 3, 0). */
    const phy_aabb bounds = phy_body_bounds(world, body_named(world, "it"));
    expect_vector(bounds.lower, vec(8, 10, -2), 1e-3f);
    expect_vector(bounds.upper, vec(18, 16, 2), 1e-3f);
}

static void instances_that_are_too_many_or_disagree_are_refused(void) {
    const char *node = quoted(format_text("{'mesh':0,'extensions':{" INSTANCES "}}"));
    phy_world *world = make_world();
    enter_temporary_folder();
    instance_data data = three_instances;
    expect_failure(!try_with_data(world, replaced(node, ":2", ":5"), INSTANCE_TABLES, &data, sizeof data),
                   PHY_ERROR_LIMIT);
    expect(!try_with_data(world, replaced(node, ":3", ":0"), INSTANCE_TABLES, &data, sizeof data));
    expect_message("/attributes/SCALE: has 4 instances");
    data.translations[4] = NAN;
    expect(!try_with_data(world, node, INSTANCE_TABLES, &data, sizeof data));
    expect_message("instance 1 is (9, nan, 0)");
}

static bool load_again(phy_world *world) {
    phy_gltf *gltf = phy_gltf_load(world, "scene/a.gltf", NULL);
    const bool loaded = gltf != NULL;
    phy_gltf_free(gltf);
    return loaded;
}

static void running_out_of_memory_in_the_decoder_leaves_nothing_behind(void) {
    enter_temporary_folder();
    try_draco(make_world(), draco_streams[1], DRACO_SIZE, 0);
    fail_each_allocation(load_again);
}

MAIN(CASE(a_draco_mesh_loads_and_a_shorter_one_is_refused), CASE(a_draco_mesh_that_would_be_too_large_is_not_decoded),
     CASE(a_meshopt_mesh_loads_in_each_mode), CASE(a_meshopt_view_that_is_damaged_or_too_large_is_refused),
     CASE(a_mesh_collides_at_each_instance_and_not_at_its_node),
     CASE(instances_that_are_too_many_or_disagree_are_refused),
     CASE(running_out_of_memory_in_the_decoder_leaves_nothing_behind))
