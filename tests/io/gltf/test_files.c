/* Containers, buffers, references, and files that must be refused. */
#include "documents.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SOLID "{'name':'it'," PHYSICS("'motion':{},'collider':{'geometry':{'mesh':0}}") "}"

static const char *with_buffer(const char *uri) {
    return document_text((document){.nodes = SOLID,
                                    .more = format_text(MESH_TABLES ",'buffers':[{'byteLength':81%s}]",
                                                        uri ? format_text(",'uri':'%s'", uri) : "")});
}

static void expect_tetrahedron(phy_world *world, const phy_gltf *gltf) {
    expect_text(gltf ? "" : phy_last_error().message, "");
    expect_near(phy_body_mass(world, body_named(world, "it")), 1000.0f / 6, 0.01f);
}

static char *make_container(size_t *size) {
    const char *json = with_buffer(NULL);
    const uint32_t json_size = (uint32_t)(strlen(json) + 3) / 4 * 4;
    *size = 12 + 8 + json_size + 8 + sizeof mesh_data;
    char *bytes = release_later(free, malloc(*size));
    memcpy(bytes, (const uint32_t[]){0x46546C67, 2, (uint32_t)*size, json_size, 0x4E4F534A}, 20); /* glTF, JSON */
    snprintf(bytes + 20, json_size + 1, "%-*s", (int)json_size, json);
    memcpy(bytes + 20 + json_size, (const uint32_t[]){sizeof mesh_data, 0x004E4942}, 8); /* BIN */
    memcpy(bytes + 28 + json_size, &mesh_data, sizeof mesh_data);
    return bytes;
}

static void a_binary_file_loads_and_every_shorter_one_is_refused(void) {
    phy_world *world = make_world();
    size_t size;
    const char *bytes = make_container(&size);
    for (size_t cut = 0; cut < size; cut++) {
        expect_failure(!phy_gltf_load_memory(world, bytes, cut, NULL), PHY_ERROR_FORMAT);
    }
    expect_tetrahedron(world, keep_result(phy_gltf_load_memory(world, bytes, size, NULL)));
}

static void a_byte_order_mark_and_odd_names_are_ordinary(void) {
    static const char *const files[] = {"d\xC3\xA9j\xC3\xA0 vu.bin", "d\xC3\xA9j\xC3\xA0 vu.bin", "100%25.bin",
                                        "a/b.bin"};
    static const char *const uris[] = {"d%C3%A9j%C3%A0%20vu.bin", "d\xC3\xA9j\xC3\xA0 vu.bin", "100%25.bin",
                                       ".\\\\a\\\\b.bin"};
    const unsigned choice = CHOOSE("escaped", "not escaped", "a literal percent", "backslashes");
    phy_world *world = make_world();
    enter_temporary_folder();
    write_bytes(format_text("my scene/%s", files[choice]), &mesh_data, sizeof mesh_data);
    const char *path =
        write_text("my scene/LEVEL.GLTF", format_text("\xEF\xBB\xBF\r\n%s\r\n", with_buffer(uris[choice])));
    expect_tetrahedron(world, keep_result(phy_gltf_load(world, path, NULL)));
}

static void a_buffer_outside_the_folder_is_read_only_with_a_search_path(void) {
    phy_world *world = make_world();
    enter_temporary_folder();
    write_bytes("scene2/data.bin", &mesh_data, sizeof mesh_data);
    expect(symlink("../scene2/data.bin", "scene/link.bin") == 0);
    const char *uris[] = {"../scene2/data.bin", "%2E%2E%2Fscene2/data.bin", "link.bin",
                          release_later(free, realpath("scene2/data.bin", NULL))};
    const char *path = write_text("scene/a.gltf", with_buffer(uris[CHOOSE("parent", "escaped", "link", "absolute")]));
    expect_failure(!phy_gltf_load(world, path, NULL), PHY_ERROR_FORMAT);
    expect_message("scene/a.gltf: /buffers/0/uri: ");
    phy_gltf_def def = phy_gltf_def_default();
    def.options.search_paths = (const char *const[]){"scene2"};
    def.options.search_path_count = 1;
    expect_tetrahedron(world, keep_result(phy_gltf_load(world, path, &def)));
}

static void bytes_in_memory_do_not_reach_the_working_folder(void) {
    enter_temporary_folder();
    write_bytes("data.bin", &mesh_data, sizeof mesh_data);
    expect_failure(!try_load(make_world(), with_buffer("data.bin"), NULL), PHY_ERROR_FORMAT);
}

static phy_aabb bounds_of_mesh(const char *mesh, const char *accessor, size_t triangles) {
    phy_world *world = make_world();
    const char *text = document_text((document){.nodes = "{'name':'it','mesh':0}", .more = MESHES});
    text = replaced(text, "'meshes':[", format_text("'meshes':[%s,", mesh));
    expect(try_load(world, replaced(text, "'type':'SCALAR'}]", format_text("'type':'SCALAR'}%s]", accessor)), NULL));
    const phy_collider collider = collider_of(world, body_named(world, "it"));
    expect_equal(phy_mesh_definition(phy_collider_definition(world, collider).shape.mesh).triangle_count, triangles);
    return phy_collider_bounds(world, collider);
}

static void strips_fans_whole_numbers_and_sparse_morphs_are_read(void) {
    const char *strip_and_fan =
        "{'primitives':[{'attributes':{'POSITION':0},'mode':5},{'attributes':{'POSITION':0},'mode':6},"
        "{'attributes':{'POSITION':0},'mode':1}]}";
    expect_vector(bounds_of_mesh(strip_and_fan, "", 3 + 3).upper, vec(1, 1, 1), 1e-5f);
    /* The indices as coordinates: (1, 2, 3), (0, 2, 1), (0, 1, 3). */
    const char *bytes = ",{'bufferView':1,'componentType':5121,'normalized':true,'count':3,'type':'VEC3'}";
    expect_vector(bounds_of_mesh("{'primitives':[{'attributes':{'POSITION':3}}]}", bytes, 1).upper,
                  vec(1.0f / 255, 2.0f / 255, 3.0f / 255), 1e-6f);
    /* Vertex 1 moves by half of (1, 0, 0), and vertex 2 by half of (0, 1, 0). */
    const char *morphed =
        "{'primitives':[{'attributes':{'POSITION':0},'indices':1,'targets':[{'POSITION':3}]}],'weights':[0.5]}";
    const char *sparse = ",{'componentType':5126,'count':5,'type':'VEC3','sparse':{'count':2,"
                         "'indices':{'bufferView':1,'componentType':5121},'values':{'bufferView':0,'byteOffset':12}}}";
    expect_vector(bounds_of_mesh(morphed, sparse, 4).upper, vec(1.5f, 1.5f, 1), 1e-5f);
}

static void the_def_or_the_file_chooses_the_scene(void) {
    phy_world *world = make_world();
    const char *text = document_text(
        (document){.nodes = "{},{}", .more = "'scene':1,'scenes':[{'nodes':[0]},{'name':'b','nodes':[1]}]"});
    const phy_gltf *chosen = try_load(world, text, NULL);
    expect(chosen && !chosen->nodes[0].node.id && chosen->nodes[1].node.id);
    expect_text(phy_node_name(world, chosen->root), "b");
    phy_gltf_def def = phy_gltf_def_default();
    def.scene = 0;
    expect(try_load(world, text, &def)->nodes[0].node.id);
    def.scene = 2;
    expect_failure(!try_load(world, text, &def), PHY_ERROR_INVALID);
    expect_failure(!try_load(world, text, &(phy_gltf_def){0}), PHY_ERROR_INVALID);
    expect_failure(!phy_gltf_load(world, NULL, NULL), PHY_ERROR_INVALID);
    expect_failure(!try_load(NULL, text, NULL), PHY_ERROR_INVALID);
}

static const char *seed_text(void) {
    return read_text(SEEDS_FOLDER "/everything.gltf");
}

static void a_flaw_is_named_by_its_place_and_leaves_the_world_as_it_was(void) {
    static const struct {
        const char *from, *to, *message;
    } flaws[] = {{"'scenes':[", "'scenes':[,", "line 1, column"},
                 {"'version':'2.0'", "'version':'1.0'", "only 2.0 is read"},
                 {"'extensionsRequired':[", "'extensionsRequired':['ACME_magic',", "needs ACME_magic"},
                 {"'children':[2,3]", "'children':[2,30]", "/nodes/1/children/1: is 30, but must be below 10"},
                 {"'children':[2,3]", "'children':[2,-1]", "/nodes/1/children/1: is -1"},
                 {"'children':[6]", "'children':[6,2]", "already a child of node 1"},
                 {"'mesh':2,", "'mesh':2,'children':[7],", "in a cycle"},
                 {"'mass':2", "'mass':'2'", "/motion/mass: is \"2\", but must be a number"},
                 {"'mass':2", "'mass':-2", "/motion/mass: is -2, but must be 0 or more"},
                 {"[0,0.6,0,0.8]", "[0,0,0,0]", "/nodes/1/rotation: is zero"},
                 {"'translation':[0,2,0]", "'translation':[0,2e300,0]", "/nodes/1/translation/1: is 2e+300"},
                 {"'shape':4", "'shape':5", "/geometry/shape: is 5, but must be below 5"},
                 {"'shape':4", "'shape':4,'node':7", "exactly one of"},
                 {"'radius':1", "'radius':0", "/shapes/1/sphere/radius: is 0, but must be positive"},
                 {"'nodes':[6]", "'nodes':[2]", "must be a descendant"},
                 {"'average'", "'mean'", "must be average, minimum, maximum or multiply"},
                 {"'count':12", "'count':4000000000", "/accessors/1: its count of 4000000000"},
                 {"'count':12", "'count':11", "a multiple of 3"},
                 {"'byteOffset':60", "'byteOffset':61", "/bufferViews/1: its 21 bytes from offset 61"},
                 {"'byteStride':12", "'byteStride':4", "less than an element's 12 bytes"},
                 {"'byteLength':81", "'byteLength':82", "only 81 bytes"},
                 {"'byteOffset':60", "'byteOffset':0", "must rise"},
                 {"'indices':2", "'indices':0", "unsigned whole scalars"},
                 {"AwEE'", "AwEJ'", "index 17 is 9, but must be below 5"},
                 {"base64,AAAA", "base64,AA!A", "is not base64"},
                 {"base64,AAAAAAAA", "base64,AADAfwAA", "vertex 0 is (nan"},
                 {"'connectedNode':4,", "", "/joint/connectedNode: is missing"},
                 {"'min':-1,'max':1", "'min':2,'max':1", "/physicsJoints/1/limits/1: its min of 2 is above"},
                 {"'axis':1,'positionTarget'", "'axis':3,'positionTarget'", "/drives/0/axis: is 3"}};
    phy_world *world = make_world();
    ADD(world, .at = {0, 1, 0});
    step(world, 1);
    const uint64_t checksum = phy_world_checksum(world);
    const char *text = seed_text();
    for (size_t i = 0; i < COUNT(flaws); i++) {
        expect(!try_load(world, replaced(text, flaws[i].from, flaws[i].to), NULL));
        expect_message(flaws[i].message);
        expect(phy_world_checksum(world) == checksum && phy_world_stats(world).nodes == 1);
    }
    expect(try_load(world, text, NULL));
}

/* `count` nodes, each written by `format` from its index plus one, and then an empty one. */
static const char *many_nodes(const char *before, const char *after, size_t count) {
    char *nodes = release_later(free, malloc(count * (strlen(before) + strlen(after) + 12) + 3));
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        length += (size_t)sprintf(nodes + length, "%s%zu%s,", before, i + 1, after);
    }
    memcpy(nodes + length, "{}", 3);
    return nodes;
}

static void a_tree_loads_up_to_the_limit_of_depth(void) {
    phy_world *world = make_world();
    LOAD(world, .nodes = many_nodes("{'children':[", "]}", PHY_IMPORT_MAX_DEPTH - 1));
    const document deeper = {.nodes = many_nodes("{'children':[", "]}", PHY_IMPORT_MAX_DEPTH)};
    expect_failure(!try_load(world, document_text(deeper), NULL), PHY_ERROR_LIMIT);
}

static void a_mesh_used_at_too_many_scales_is_refused_before_any_is_built(void) {
    enum {
        TRIANGLES = 1 << 14
    };
    const document parts = {
        .nodes = many_nodes("{'mesh':0,'scale':[1,1,", "]}", PHY_IMPORT_MAX_TRIANGLES / TRIANGLES + 1),
        .more = format_text("'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]}],'extras':'%*s',"
                            "'accessors':[{'componentType':5126,'count':%d,'type':'VEC3'}]",
                            3 * TRIANGLES, "", 3 * TRIANGLES)};
    expect_failure(!try_load(make_world(), document_text(parts), NULL), PHY_ERROR_LIMIT);
    expect_message("triangles");
}

static bool load_seed(phy_world *world) {
    phy_gltf *gltf = phy_gltf_load(world, SEEDS_FOLDER "/everything.gltf", NULL);
    const bool loaded = gltf != NULL;
    phy_gltf_free(gltf);
    return loaded;
}

static void running_out_of_memory_anywhere_leaves_nothing_behind(void) {
    fail_each_allocation(load_seed);
}

MAIN(CASE(a_binary_file_loads_and_every_shorter_one_is_refused), CASE(a_byte_order_mark_and_odd_names_are_ordinary),
     CASE(a_buffer_outside_the_folder_is_read_only_with_a_search_path),
     CASE(bytes_in_memory_do_not_reach_the_working_folder), CASE(strips_fans_whole_numbers_and_sparse_morphs_are_read),
     CASE(the_def_or_the_file_chooses_the_scene), CASE(a_flaw_is_named_by_its_place_and_leaves_the_world_as_it_was),
     CASE(a_tree_loads_up_to_the_limit_of_depth), CASE(a_mesh_used_at_too_many_scales_is_refused_before_any_is_built),
     CASE(running_out_of_memory_anywhere_leaves_nothing_behind))
